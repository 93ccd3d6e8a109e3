"""`git verdict integrate`, on settings as users really keep them."""

import json
import os
import sys
import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.integrations.agents.json_text import JsonText
from gitverdict.integrations.agents.toml_text import with_table

AGENTS = ["claude", "codex", "gemini", "pi", "cursor", "copilot", "opencode"]
each_agent = pytest.mark.parametrize("agent", AGENTS)
SKILL = ".agents/skills/gitverdict/SKILL.md"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint é"}]}
THEIR_SERVERS = {"mcpServers": {"docs": {"command": "docs", "args": []}}}
THEIR_TOML = '# mine\nmodel = "m"  # why\nnote = """\n[not.a.table]\n"""\n\n[mcp_servers.docs]\ncommand = "docs"\n'
THEIRS = {
    "claude": {".claude/settings.json": {"hooks": {"PreToolUse": [THEIR_HOOK]}, "a": 1.0}, ".mcp.json": THEIR_SERVERS},
    "codex": {".codex/hooks.json": {"hooks": {"Stop": [THEIR_HOOK]}}, ".codex/config.toml": THEIR_TOML},
    "gemini": {".gemini/settings.json": {"url": "http://x/*y*/", **THEIR_SERVERS}},
    "pi": {".pi/mcp.json": THEIR_SERVERS},
    "cursor": {".cursor/hooks.json": {"version": 1, "hooks": {"stop": [{"command": "./lint"}]}}},
    "copilot": {".github/mcp.json": THEIR_SERVERS},
    "opencode": {"opencode.json": {"mcp": {"docs": {"type": "local", "command": ["docs"]}}}},
}
SAVED = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace("  ", "\t"),
    "one-line": lambda text: json.dumps(json.loads(text)) if text.startswith("{") else text,
}


def files(folder):
    found = (path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts)
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in found}


def loaded(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


def their_files(agent, saved=SAVED["plain"]):
    def text(content):
        return content if isinstance(content, str) else json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    return {name: saved(text(content)) for name, content in THEIRS[agent].items()}


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    return whole[: len(part)] == part if isinstance(part, list) else whole == part


@each_agent
def test_it_is_repeatable_and_removal_leaves_nothing(sandbox, agent, home):
    said = sandbox.verdict("integrate", agent)
    written = files(sandbox.path)
    assert all(name in said.out for name, content in written.items() if content)
    assert "trust" in said.err
    assert "next: git verdict init" in said.err
    assert sandbox.verdict("integrate", agent.upper()).out == "nothing to change\n"
    assert files(sandbox.path) == written
    sandbox.verdict("integrate", agent, "--remove")
    assert files(sandbox.path) == {}
    assert sandbox.verdict("integrate", agent, "--remove", "--json").json() == {
        "changes": [],
        "warnings": [],
        "next": [],
    }
    assert list(files(home)) == [".gitconfig"]


def test_project_files_name_no_path_and_pass_our_own_gate(sandbox, home):
    sandbox.commit({".gitverdict": '[gate "integrity"]\ncheck = all\n', "src/a.py": ""})
    for agent in AGENTS:
        type(sandbox)(sandbox.path / "src").verdict("integrate", agent)
    everything = b"".join(filter(None, files(sandbox.path).values())).decode()
    assert not [place for place in (sandbox.path, home, sys.prefix) if str(place) in everything]
    sandbox.git("add", "-A")
    assert sandbox.agent_verdict("attest", "--intent", "Wire the agents", "--commit", "--json").json()["findings"] == []
    front = yaml.safe_load((sandbox.path / SKILL).read_text().split("---")[1])
    assert front["name"] == "gitverdict"
    assert 0 < len(front["description"]) <= 1024


@each_agent
@pytest.mark.parametrize("saved", SAVED)
def test_their_settings_survive_byte_for_byte(sandbox, agent, saved):
    theirs = their_files(agent, SAVED[saved])
    sandbox.write(theirs)
    before, values = files(sandbox.path), {name: loaded(sandbox.path / name) for name in theirs}
    sandbox.verdict("integrate", agent)
    for name, value in values.items():
        data = (sandbox.path / name).read_bytes()
        assert b"git-verdict" in data
        assert holds(loaded(sandbox.path / name), value)
        if saved == "windows":
            assert data.startswith(b"\xef\xbb\xbf")
            assert data.count(b"\n") == data.count(b"\r\n")
    sandbox.verdict("integrate", agent, "--remove")
    assert files(sandbox.path) == before


def test_comments_stay_where_they_were(sandbox):
    text = '// top\n{\n  /* a "b" */ "hooks": {\n    // none yet\n  },\n  "theme": "dark" // last, }\n}\n'
    sandbox.write({".gemini/settings.json": text})
    assert sandbox.verdict("integrate", "gemini", "--json").json()["warnings"] == []
    merged = (sandbox.path / ".gemini/settings.json").read_text()
    assert '"theme": "dark", // last, }\n' in merged
    assert list(JsonText(merged).value) == ["hooks", "theme", "mcpServers"]
    sandbox.verdict("integrate", "gemini", "--remove")
    assert (sandbox.path / ".gemini/settings.json").read_text() == text


@pytest.mark.parametrize(
    ("agent", "name", "text", "fault"),
    [
        ("claude", ".claude/settings.json", "{} // c", "comments"),
        ("codex", ".codex/hooks.json", "\ufeff{}", "byte-order mark"),
        ("gemini", ".gemini/settings.json", "\ufeff{}", "byte-order mark"),
    ],
)
def test_a_file_that_the_agent_would_ignore_is_named(sandbox, agent, name, text, fault):
    sandbox.write({name: text})
    (warning,) = sandbox.verdict("integrate", agent, "--json").json()["warnings"]
    assert name in warning
    assert fault in warning


@each_agent
def test_linked_dotfiles_stay_links_and_keep_their_mode(sandbox, agent, tmp_path):
    targets = {}
    for number, (name, text) in enumerate(their_files(agent).items()):
        targets[name] = target = tmp_path / f"dotfile-{number}"
        target.write_text("" if number else text)
        target.chmod(0o640)
        (sandbox.path / name).parent.mkdir(exist_ok=True)
        (sandbox.path / name).symlink_to(target)
    for options in ([], ["--remove"]):
        said = sandbox.verdict("integrate", agent, *options).out
        for name, target in targets.items():
            assert (sandbox.path / name).is_symlink()
            assert str(target) in said
            assert target.stat().st_mode & 0o777 == 0o640
            assert ("git-verdict" in target.read_text()) == (not options)


@pytest.mark.parametrize(
    ("agent", "name", "content"),
    [
        ("claude", ".mcp.json", '{"a": 1,}'),
        ("claude", ".mcp.json", "[]"),
        ("claude", ".mcp.json", '{"mcpServers": []}'),
        ("claude", ".mcp.json", "{}".encode("utf-16")),
        ("claude", ".mcp.json", "[" * 100_000),
        ("claude", ".claude/settings.json", '{"hooks": {"PreToolUse": {}}}'),
        ("claude", ".claude/settings.json", '{"hooks": "none"}'),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", 'mcp_servers = { docs = { command = "docs" } }'),
        ("codex", ".codex/config.toml", "mcp_servers = 1"),
        ("codex", ".codex", ""),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_edited_is_named_and_nothing_changes(sandbox, agent, name, content):
    sandbox.write({name: content})
    before = files(sandbox.path)
    error = sandbox.verdict("integrate", agent, code=2).err
    assert name in error
    assert "nothing was changed" in error
    assert files(sandbox.path) == before


def test_what_the_user_added_around_our_entries_stays(sandbox):
    sandbox.verdict("integrate", "codex")
    hooks, config = sandbox.path / ".codex/hooks.json", sandbox.path / ".codex/config.toml"
    settings = loaded(hooks)
    ours = settings["hooks"]["PreToolUse"][0]["hooks"]
    ours[0]["timeout"] = 99
    ours += THEIR_HOOK["hooks"]
    hooks.write_text(json.dumps(settings))
    later = '\n# trusted\n[projects."/a"]\ntrust_level = "trusted"\n'
    config.write_text(config.read_text().replace("3600", "5") + '[mcp_servers.gitverdict.env]\nA = "b"\n' + later)
    assert sandbox.verdict("integrate", "codex").out == "nothing to change\n"
    sandbox.verdict("integrate", "codex", "--remove")
    assert loaded(hooks) == {"hooks": {"PreToolUse": [THEIR_HOOK | {"matcher": "Bash|apply_patch"}]}}
    assert config.read_text() == later


@pytest.mark.parametrize("agent", ["gemini", "codex"])
def test_entries_of_an_earlier_installation_are_brought_up_to_date(sandbox, agent):
    sandbox.verdict("integrate", agent)
    current = files(sandbox.path)
    sandbox.write({name: current[name].replace(b'"git-verdict', b'"/old/git-verdict') for name in THEIRS[agent]})
    sandbox.verdict("integrate", agent)
    assert files(sandbox.path) == current


def test_the_first_releases_settings_work_and_are_upgraded(sandbox):
    sandbox.verdict("integrate", "codex")
    current = loaded(sandbox.path / ".codex/hooks.json")
    line = "git-verdict agent-hook codex || sh -c 'echo \"gitverdict could not check this command.\" >&2; exit 2'"
    group = {"matcher": "Bash", "hooks": [{"type": "command", "command": line, "timeout": 99}]}
    config = (sandbox.path / ".codex/config.toml").read_text()
    sandbox.write({".codex/hooks.json": json.dumps({"hooks": {"PreToolUse": [group]}})})
    sandbox.write({".codex/config.toml": config.replace("required = false", "required = true")})
    assert '"deny"' in sandbox.run("sh", "-c", line, stdin='{"tool_input": {"command": "git commit -n"}}').out
    assert "add --require" in sandbox.verdict("integrate", "codex").err
    current["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = 99
    assert loaded(sandbox.path / ".codex/hooks.json") == current
    assert (sandbox.path / ".codex/config.toml").read_text() == config


def test_their_own_server_and_an_edited_skill_are_left_alone(sandbox):
    sandbox.verdict("integrate", "pi")
    edited = (sandbox.path / SKILL).read_text().replace("## Never", "## Not ever")
    theirs = {SKILL: edited, ".pi/mcp.json": '{"mcpServers": {"gitverdict": {"command": "uvx"}}}'}
    sandbox.write(theirs)
    for options in ([], ["--remove"]):
        assert len(sandbox.verdict("integrate", "pi", "--json", *options).json()["warnings"]) == 2
        assert {name: (sandbox.path / name).read_text() for name in theirs} == theirs


def test_a_skill_checked_out_with_crlf_is_still_ours(sandbox):
    sandbox.verdict("integrate", "codex")
    sandbox.write({SKILL: (sandbox.path / SKILL).read_text().replace("\n", "\r\n")})
    assert sandbox.verdict("integrate", "codex").out == "nothing to change\n"
    sandbox.verdict("integrate", "codex", "--remove")
    assert files(sandbox.path) == {}


def test_a_shared_skill_goes_with_the_last_agent_that_reads_it(sandbox):
    (sandbox.path / ".agents/skills").mkdir(parents=True)
    (sandbox.path / ".claude").mkdir()
    (sandbox.path / ".claude/skills").symlink_to("../.agents/skills")
    for agent in AGENTS:
        sandbox.verdict("integrate", agent)
    for agent in [*AGENTS[1:], "claude"]:
        assert (sandbox.path / SKILL).exists()
        sandbox.verdict("integrate", agent, "--remove")
    assert not (sandbox.path / SKILL).exists()


@pytest.mark.parametrize(
    ("agent", "variable", "usual", "moved"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude.json", ".claude.json"),
        ("codex", "CODEX_HOME", ".codex/config.toml", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", ".copilot/hooks/gitverdict.json", "mcp-config.json"),
        ("pi", "PI_CODING_AGENT_DIR", ".pi/agent/mcp.json", "mcp.json"),
    ],
)
def test_user_files_go_where_the_agent_looks(sandbox, home, tmp_path, monkeypatch, agent, variable, usual, moved):
    outside = type(sandbox)(home)
    assert "--user" in outside.verdict("integrate", agent, code=2).err
    outside.verdict("integrate", agent, "--user")
    assert os.path.join(os.path.dirname(sys.executable), "git-verdict") in (home / usual).read_text()
    assert agent != "claude" or (home / usual).stat().st_mode & 0o777 == 0o600
    outside.verdict("integrate", agent, "--user", "--remove")
    assert [name for name, content in files(home).items() if content] == [".gitconfig"]
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    sandbox.verdict("integrate", agent, "--user")
    assert (tmp_path / "moved" / moved).exists()
    sandbox.verdict("integrate", agent, "--user", "--remove")
    assert files(tmp_path / "moved") == files(sandbox.path) == {}


def test_without_the_extra_no_server_is_promised(sandbox, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "pip install mcp" in sandbox.verdict("integrate", "codex").err
    assert not (sandbox.path / ".codex/config.toml").exists()
    assert "pip install mcp" in sandbox.verdict("mcp", code=2).err


def test_a_program_that_is_not_on_the_path_is_pointed_out(sandbox, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "on the agent's PATH" in sandbox.verdict("integrate", "claude").err


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_toml_table_goes_from_among_the_users_own(newline):
    pieces = [
        "[s.theirs]\na = 1\n",
        '\n[s."ours"]\nb = 2\n',
        "\n# mine\n[p]\n",
        "[s.ours.env]\nC = 3\n",
        "# too\n[s.z]\n",
    ]
    whole, rest = ("".join(each).replace("\n", newline) for each in (pieces, pieces[::2]))
    assert with_table(whole, "s", "ours", None) == rest
    assert with_table(whole, "s", "ours", {"b": 4}) == rest + newline.join(["", "[s.ours]", "b = 4", ""])


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\/*,}\n', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('ab"/', max_size=2), inner, max_size=3),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n", ' // c", }\n', " /* c, ] */", "// c \n", "/* c\n*/ "])


@given(st.dictionaries(st.sampled_from("xyz"), VALUES), VALUES, st.data())
def test_an_edit_changes_one_value_whatever_the_comments(document, value, data):
    text = "".join(data.draw(GAPS) + piece for piece in json.JSONEncoder().iterencode(document)) + data.draw(GAPS)
    settings = JsonText(text)
    settings.put(["new", "list", 0], value)
    assert settings.value == {**document, "new": {"list": [value]}}
    settings.delete(["new", "list", 0])
    assert settings.value == document
    assert settings.text.count("c") == text.count("c")
    for key in data.draw(st.permutations([key for key, old in document.items() if not isinstance(old, dict | list)])):
        settings.delete([key])
        del document[key]
        assert settings.value == document
