"""What a path says about a file, by the conventions of test runners and build tools."""

import re

_TEST = (
    r"(?i:(?:^|/)(?:tests?|__tests__|__mocks__|specs?|e2e|cypress|testing|[\w.-]+[._-](?:tests?|specs)|tests?[_-][\w.-]+)/)"
    r"|(?:^|/)(?:src/(?:it|testFixtures)|\w+Tests?|testdata)/"
    r"|(?:^|/)(?:tests?|conftest|test[_-][^/]*)\.\w+$|[._-](?:tests?|spec|cy|e2e|test-d|unittest)\.[\w.]+$"
)
_TEST_SUPPORT = (
    r"(?i)(?:^|[/_.-])(?:mocks?|fakes?|test[_-]?(?:utils?|helpers?|setup|support|lib|kit|server)|setup[_-]?tests?"
    r"|stories|bench(?:es|marks?)?|fuzz|[a-z]+test(?<!latest)(?<!contest)(?<!attest))[/_.-]"
)
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".asciidoc", ".org", ".tex", ".txt")
_CODE = (
    r"\.(?:fs|scala|groovy|clj|exs?|erl|hs|ml|lua|pl|pm|r|jl|dart|zig|nim|mm?"
    r"|vue|svelte|astro|sh|bash|zsh|ps1|sql|pyx|ipynb|sol|elm|vb|f90|cu)"
)


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    return file_name(path).partition(".")[0]


def suffix(path: str) -> str:
    _, dot, ending = file_name(path).rpartition(".")
    return dot + ending.lower() if dot else ""


def is_test(path: str) -> bool:
    return bool(re.search(_TEST, path))


def is_test_support(path: str) -> bool:
    """Tests, and the doubles, helpers and data that only tests use."""
    return is_test(path) or bool(re.search(_TEST_SUPPORT, path))


def is_prose(path: str) -> bool:
    name = file_name(path).lower()
    return name.endswith(_PROSE) and not name.startswith(("requirements", "constraints", "cmakelists"))


def is_code(path: str) -> bool:
    """In a programming language that has no folder in `languages`."""
    return bool(re.fullmatch(_CODE, suffix(path)))


def module_of(path: str) -> str:
    """The same for a file and for its tests: `CartTest.java`, `test_cart.py` and `cart.rb` give `cart`."""
    return re.sub(r"(?i)^test[_-]?|[_-]?(?:tests?|spec)$|[_-]", "", stem(path)).lower()
