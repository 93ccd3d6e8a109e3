"""What a path says about a file's purpose."""

import re

_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__mocks__|specs?|e2e|cypress|testing|[\w.-]+[_-]tests?|tests?[_-][\w.-]+)/"
    r"|(?:^|/)src/(?:it|\w+Test|testFixtures)/"
    r"|(?:^|/)(?:test_[^/]*|tests?|conftest|test-[^/]*)\.\w+$"
    r"|[._-](?:tests?|spec|cy|e2e|test-d)\.\w+$"
    r"|(?:[a-z0-9]Tests?|[a-z]IT|TestCase)\.\w+$"
)
_TEST_SUPPORT = re.compile(
    r"(?:^|[/_.-])(?:mocks?|fakes?|stubs?|dummy|test[_-]?(?:utils?|helpers?|setup|support|lib|kit|server)"
    r"|setup[_-]?tests?"
    r"|stories|bench|benches|benchmarks?|fuzz|[a-z]+test(?<!latest)(?<!contest)(?<!attest))[/_.-]",
    re.IGNORECASE,
)
_FIXTURE = re.compile(
    r"(?:^|/)_*(?:fixtures?|test[_-]?data|snapshots?|golden|corpus)_*/|\.(?:snap|golden|patch|diff|rej)$"
    r"|(?:^|/)(?:tests?|spec)/(?:.*/)?(?:data|resources|cases|samples|files|inputs?|ui)/",
    re.IGNORECASE,
)
_SAMPLE = re.compile(r"(?:^|/)_?(?:docs?|docs_src|examples?|samples?|templates?|tutorials?|exercises?)/", re.IGNORECASE)
_VENDORED = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed)?|third[_-]?party|node_modules|site-packages|dist|_*generated_*|\.yarn)/"
    r"|[._](?:min\.js|pb\.go|pb2\.pyi?|pb2_grpc\.py|gen\.\w+|generated\.\w+)$"
)
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".asciidoc", ".org", ".tex", ".txt")
_CODE = re.compile(
    r"\.(?:c|cc|cpp|cxx|h|hpp|cs|fs|rb|php|swift|kt|kts|scala|groovy|clj|exs?|erl|hs|ml|lua|pl|pm|r|jl|dart|zig|nim|mm?"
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
    return bool(_TEST.search(path))


def is_test_support(path: str) -> bool:
    """Tests, and the doubles and helpers that only tests use."""
    return is_test(path) or bool(_TEST_SUPPORT.search(path))


def is_fixture(path: str) -> bool:
    """Data for tests, which may look like anything."""
    return bool(_FIXTURE.search(path))


def is_sample(path: str) -> bool:
    """Code written to be read, which may leave parts out."""
    return bool(_SAMPLE.search(path))


def is_vendored(path: str) -> bool:
    return bool(_VENDORED.search(path))


def is_prose(path: str) -> bool:
    name = file_name(path).lower()
    return name.endswith(_PROSE) and not name.startswith(("requirements", "constraints", "cmakelists"))


def is_code(path: str) -> bool:
    """In a programming language that has no module in `languages`."""
    return bool(_CODE.fullmatch(suffix(path)))
