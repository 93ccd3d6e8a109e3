"""The manual is checked like code."""

import re
import sys

import pytest

from tools.reference import ROOT, generated

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name)
def test_the_examples_run(sandbox, page):
    sandbox.commit({"README.md": "# Example\n"})
    sandbox.run("bash", "-exc", "\n".join(blocks(page, "sh")))
    for program in blocks(page, "python"):
        sandbox.run(sys.executable, "-c", program)


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {ROOT / link for link in links[PAGES[0]]} >= set(PAGES[1:])


def test_the_reference_and_the_man_pages_are_current():
    assert [file.name for file, content in generated().items() if file.read_text() != content] == [], "make reference"
