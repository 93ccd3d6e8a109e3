"""Which files are not the project's own work. A folder's name alone never says so."""

import re
from functools import cached_property

from gitverdict.checks import paths
from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.inputs import CheckInput
from gitverdict.checks.languages import language_of

_HEAD = 600
_BUNDLE, _MINIFIED = r"(?:^|/)(?:dist|build|docs?|static|public|assets)/.*\.[cm]?js$", 2000
_GENERATED = (
    r"(?i)@generated|generated [\s\S]{0,200}do not (?:edit|modify|make)|<auto-?generated"
    r"|(?:auto-?|automatically )generated (?:by|file|from)"
)
_GENERATORS_NAME = r"[._](?:min\.js|pb\.(?:go|cc|h|swift)|pb2\.pyi?|pb2_grpc\.py|gen\.\w+|generated\.\w+|Designer\.cs)$"
# What a package manager writes, beside the code that it copies.
_INSTALLED = r"(?:^|/)(?:node_modules|site-packages|\.yarn|vendor/\w+\.(?:com|org|in|io))/"
_RECEIPTS = ("modules.txt", "autoload.php", ".cargo-checksum.json", "Manifest.lock", "vendor.txt")
_COPIES = (
    r"(?i)(?:^|/)(?:_?vendor(?:ed)?|third[_-]?party|3rd[_-]?party|extern(?:al)?|deps|bundled|Pods"
    r"|g(?:oogle)?test|[a-z]+-\d+\.[\d.]+)/"
)
_BUILD_FILE = r"/(?:CMakeLists\.txt|meson\.build|Makefile(?:\.am)?|[\w.-]+\.(?:cmake|csproj|gradle))$"
_NOTICE = r"(?i)copyright|licen[cs]e"
_RECORDING = r"(?i:tests?/(?:.*/)?_*snapshots_*/)|\.(?:snap|golden|patch|diff|rej)$"


class Roles:
    def __init__(self, change: CheckInput) -> None:
        self._change = change

    def of(self, edit: Edit) -> str:
        """`generated`, `vendored`, `fixture` or nothing: by the old version, which the change cannot dress up."""
        first = edit.old if edit.old.exists else edit.new
        if is_generated(first):
            return "generated"
        if self._is_vendored(first) or (
            re.search(_COPIES, first.path) and edit.new.exists and self._is_vendored(edit.new)
        ):
            return "vendored"
        return "fixture" if is_fixture(first.path) else self._declared.get(first.path, "")

    def _is_vendored(self, file: SourceText) -> bool:
        folder = re.search(_COPIES, file.path)
        if not folder:
            language = language_of(file.path)
            if language and language.finds("copied_file", file.path) and re.search(_NOTICE, file.text[:_HEAD]):
                return True
            return bool(re.search(_INSTALLED, file.path))
        root = file.path[: folder.end()]
        package = root + file.path[folder.end() :].partition("/")[0] + "/"
        receipts = (self._change.read(place + name) for place in (root, package) for name in (*_RECEIPTS, "LICENSE"))
        return bool(re.search(_NOTICE, file.text[:_HEAD])) or any(each is not None for each in receipts)

    @cached_property
    def _declared(self) -> dict[str, str]:
        return dict(self._change.declared_roles())


def is_generated(file: SourceText) -> bool:
    head = file.text[:_HEAD]
    if re.search(_BUNDLE, file.path) and max(map(len, file.lines[:_HEAD]), default=0) > _MINIFIED:
        return True
    return bool(re.search(_GENERATORS_NAME, file.path) or ("generated" in head.lower() and re.search(_GENERATED, head)))


def is_fixture(path: str) -> bool:
    """What tests read and do not run, which may look like anything."""
    language = language_of(path)
    if language:
        return language.finds("fixture_file", path)
    if re.search(_BUILD_FILE, path) and not re.search(r"(?i)fixture|data|sample|example", path):
        return False  # it builds or runs the tests
    return bool(re.search(_RECORDING, path)) or (
        paths.is_test(path.rpartition("/")[0] + "/") and not paths.is_code(path)
    )


def is_for_tests(path: str) -> bool:
    language = language_of(path)
    return paths.is_test_support(path) or bool(language and language.finds("test_file", path))
