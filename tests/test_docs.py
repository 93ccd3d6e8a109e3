"""The manual is checked like code."""

import re
import sys

import pytest

from tools.reference import ROOT, generated

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = "sh|console|python"
ID = r"\b(?:[0-9a-f]{12}|[0-9a-f]{32})\b"


def blocks(page, language):
    return re.findall(rf"^```({language})\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def is_as_shown(shown, printed):
    """Ids may differ, and `...` stands for whatever the page leaves out."""
    pattern = ".*".join(re.escape(piece.strip()) for piece in re.sub(ID, "ID", shown).split("..."))
    return re.fullmatch(pattern, re.sub(ID, "ID", printed).strip(), re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, EXAMPLES)], ids=lambda page: str(page.relative_to(ROOT))
)
def test_the_examples_run_and_print_what_is_shown(sandbox, page):
    sandbox.commit({"README.md": "# Example\n"})
    script, shown = [], []
    for language, text in blocks(page, "sh|console"):
        if language == "sh":
            script.append(f"{{ {text}}} >&2")
            continue
        for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            script.append(f"{{ {command}\n}} 2>&1 || true; printf '\\0'")
            shown.append(output)
    printed = sandbox.run("bash", "-ec", "\n".join(script)).out.replace(str(sandbox.path), "/home/ada").split("\0")
    for expected, output in zip(shown, printed[:-1], strict=True):
        assert is_as_shown(expected, output), f"the page shows:\n{expected}\nthe command prints:\n{output}"
    for _, program in blocks(page, "python"):
        sandbox.run(sys.executable, "-c", program)


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {ROOT / link for link in links[PAGES[0]]} >= set(PAGES[1:])


def test_the_reference_and_the_man_pages_are_current():
    assert [file.name for file, content in generated().items() if file.read_text() != content] == [], "make reference"
