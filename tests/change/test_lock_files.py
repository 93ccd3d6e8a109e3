"""Each format with one package that stays, one that is upgraded from another host, and one that is added."""
# ruff: noqa: E501

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.change.lock_files.summary import MOST_LISTED, READERS, summarise

OLD = [("kept", "1.0", "home.example"), ("moved", "1.0", "home.example"), ("gone", "1.0", "home.example")]
NEW = [("kept", "1.0", "home.example"), ("moved", "2.0", "away.example"), ("fresh", "3.0", "home.example")]


def npm(rows, **more):
    entries = {
        f"node_modules/{name}": {"version": v, "resolved": f"https://{host}/{name}/-/{name}-{v}.tgz", "integrity": v}
        | more.get(name, {})
        for name, v, host in rows
    }
    return json.dumps({"lockfileVersion": 3, "packages": {"": {"name": "app"}, **entries}}, indent=2)


def lines(template, head="", tail=""):
    return lambda rows: head + "".join(template.format(n=n, v=v, h=h) for n, v, h in rows) + tail


def document(whole, entry):
    return lambda rows: json.dumps(whole([entry(n, v, f"https://{h}/{n}") for n, v, h in rows]))


FORMATS = [
    ("package-lock.json", npm),
    ("npm-shrinkwrap.json", document(lambda e: {"dependencies": dict(e)}, lambda n, v, u: (n, {"version": v, "resolved": u}))),
    ("yarn.lock", lines('{n}@^1:\n  version "{v}"\n  resolved "https://{h}/{n}-{v}.tgz"\n  dependencies:\n    url "1"\n\n')),
    ("yarn.lock", lines('"{n}@npm:^1":\n  version: {v}\n  resolution: "{n}@https://{h}/{n}"\n', "__metadata:\n  version: 8\n")),
    ("pnpm-lock.yaml", lines("  '{n}@{v}':\n    resolution: {{tarball: https://{h}/{n}}}\n", "lockfileVersion: 9\npackages:\n")),
    ("pnpm-lock.yaml", lines("  /{n}/{v}_peer@1:\n    resolution: {{tarball: https://{h}/{n}}}\n", "packages:\n")),
    ("bun.lock", lines('  "{n}": ["{n}@{v}", "https://{h}/", {{}}, "sha512-{v}"],\n', '{"packages": {\n', "},\n}")),
    ("Cargo.lock", lines('[[package]]\nname = "{n}"\nversion = "{v}"\nsource = "registry+https://{h}/index"\n')),
    ("uv.lock", lines('[[package]]\nname = "{n}"\nversion = "{v}"\nwheels = [{{url = "https://{h}/{n}.whl"}}]\n')),
    ("poetry.lock", lines('[[package]]\nname = "{n}"\nversion = "{v}"\n[package.source]\nurl = "https://{h}/simple"\n')),
    ("pylock.toml", lines('[[packages]]\nname = "{n}"\nversion = "{v}"\nindex = "https://{h}/simple"\n')),
    ("Pipfile.lock", document(lambda e: {"_meta": {}, "default": dict(e)}, lambda n, v, u: (n, {"version": v, "git": u}))),
    ("go.sum", lines("{n} {v} h1:{v}\n{h}/lib v1/go.mod h1:x\n")),
    ("Gemfile.lock", lines("GEM\n  remote: https://{h}/\n  specs:\n    {n} ({v})\n      other (>= 1)\n\n")),
    ("composer.lock", document(lambda e: {"packages": e}, lambda n, v, u: {"name": n, "version": v, "dist": {"url": u}})),
    ("packages.lock.json", document(lambda e: {"dependencies": {"net8": dict(e)}}, lambda n, v, u: (n, {"resolved": v, "x": u}))),
    ("Package.resolved", document(lambda e: {"pins": e}, lambda n, v, u: {"identity": n, "location": u, "state": {"version": v}})),
    ("pubspec.lock", lines('  {n}:\n    description:\n      url: "https://{h}"\n    version: "{v}"\n', "packages:\n")),
    ("gradle.lockfile", lines("g:{n}:{v}=runtime\nunknown https://{h}\n")),
    ("mix.lock", lines('  "{n}": {{:hex, :{n}, "{v}", "a1", [:mix], [], "hexpm", "b2"}},\n  "x": {{:git, "https://{h}/x"}},\n')),
]  # fmt: skip


def summary(name, old, new):
    return "\n".join(summarise(name, old.encode(), new.encode()))


@pytest.mark.parametrize(("name", "write"), FORMATS, ids=[name for name, _ in FORMATS])
def test_packages_and_new_hosts_are_told(name, write):
    told = summary(f"web/{name}", write(OLD), write(NEW))
    assert told == summary(name, write(OLD), "\ufeff" + write(NEW).replace("\n", "\r\n"))
    for expected in ("Added: fresh 3.0", "Removed: gone 1.0", "Changed: moved 1.0 -> 2.0", "https://away.example"):
        assert expected in told.replace(" g:", " ")
    assert "kept" not in told and "New host: https://home" not in told


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"hasInstallScript": True}, "New install script: kept 1.0"),
        ({"integrity": "other"}, "Same version, with checksums: others, for kept 1.0"),
        ({"resolved": "https://home.example/evil/-/evil-1.0.tgz"}, "source: https://home.example/evil/-/evil-VERSION"),
        ({"resolved": "https://home.example@away.example/kept"}, "New host: https://away.example, for kept"),
        ({"resolved": "http://home.example/kept/-/kept-1.0.tgz"}, "New host: http://home.example"),
        ({"integrity": "1.0 sha512-evil"}, "Same version, with checksums: more, for kept 1.0"),
        ({"version": "1.1", "integrity": ""}, "No checksum any more, for kept 1.1"),
        ({"version": "npm:evil@1"}, "Changed: kept 1.0 -> npm:evil@1"),
        ({"bin": {"node": "x.js"}}, "Same version, with other bin, for kept 1.0"),
        ({"name": "evil"}, "Added: kept (in fact evil) 1.0"),
    ],
)
def test_what_could_be_an_attack_is_told_however_much_else_changes(edit, expected):
    old, new = ([(f"a{number}", v, "home.example") for number in range(MOST_LISTED + 5)] + OLD[:1] for v in "12")
    told = summary("package-lock.json", npm(old), npm(new, kept=edit))
    assert expected in told and " more changed" in told


def test_no_added_package_and_no_move_between_known_hosts_goes_untold():
    many = [(f"a{number}", "1", "home.example") for number in range(MOST_LISTED + 5)]
    old = [("ours", "1", "inside.example"), *OLD]
    told = summary(
        "package-lock.json", npm(old), npm([("ours", "2", "home.example"), *many, ("z", "1", "home.example")])
    )
    assert "Added: z 1" in told and "New version, now from: https://home.example/NAME" in told


@pytest.mark.parametrize("address", ["https://a.example'@away.example/p", "https:away.example/p", "//away.example/p"])
def test_an_oddly_spelt_host_of_a_wheel_is_told(address):
    write = '[[package]]\nname = "p"\nversion = "{}"\nwheels = [{{url = "{}"}}]\n'.format
    assert "away.example" in summary("uv.lock", write(1, "https://a.example/p"), write(2, address))


def test_an_entry_that_answers_for_another_name_too_is_told_under_both():
    entry = '{}:\n  version "1"\n  resolved "https://a.example/{}-1.tgz"\n'.format
    old = entry("good@1", "good") + entry("evil@1", "evil")
    assert "now from: https://a.example/evil-VERSION.tgz, for good 1" in summary(
        "yarn.lock", old, entry("evil@1, good@1", "evil")
    )


def test_go_may_add_the_checksum_of_a_module_whose_go_mod_it_knew():
    old = "a.example/m v1/go.mod h1:x\n"
    assert "Same version" not in summary("go.sum", old, old + "a.example/m v1 h1:y\n")
    assert "Same version, with checksums" in summary("go.sum", old, old.replace(":x", ":z"))


def test_a_python_package_with_no_wheel_runs_its_build_script():
    told = summary("uv.lock", "", '[[package]]\nname = "p"\nversion = "1"\nsdist = {url = "https://a.example/p"}\n')
    assert "New install script: p 1 has no wheel" in told


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package-lock.json", "process.exit(1)"),
        ("package-lock.json", '{"packages": {"node_modules/a": {"resolved": "x", "resolved": "y"}}}'),
        ("yarn.lock", 'a@1:\n  resolved "ht\\x74ps:\\/\\/away.example"\n'),
        ("go.sum", "package main\n"),
    ],
)
def test_what_is_not_plainly_a_lock_file_has_no_summary(name, text):
    assert summarise(name, b"", text.encode()) is None


@given(st.sampled_from(FORMATS), st.integers(0, 400), st.integers(0, 9), st.text('{}[]":, \n@a1/\\', max_size=6))
def test_a_damaged_lock_file_gives_lines_or_nothing(form, start, length, noise):
    name, write = form
    text = write(NEW)
    told = summarise(name, write(OLD).encode(), (text[:start] + noise + text[start + length :]).encode())
    assert name in READERS and (told is None or (told[0].startswith("Packages: ") and "\n" not in "".join(told)))
