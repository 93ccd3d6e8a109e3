import pytest

from gitverdict.decisions import binding, health
from gitverdict.decisions.refs import add_fetch_refspecs
from gitverdict.decisions.tags import decision_of_ref
from gitverdict.integrations.forges.triggers import triggered_workflows
from tests.support.decisions import record, show, statuses, team
from tests.support.sandbox import Sandbox


def set_prefix(sandbox, prefix):
    sandbox.commit({".gitverdict": f"[decisions]\n\ttagPrefix = {prefix}\n" if prefix else ""})


def whole(sandbox):
    """The decisions in force, none of which is damaged."""
    assert health.problems(sandbox.repo) == []
    return {each.id for each in binding.in_force(sandbox.repo)}


def test_decisions_stay_whole_in_every_clone_whatever_the_policy_says_there(tmp_path):
    remote, ann, bob = team(tmp_path)
    puller = remote.clone(tmp_path / "puller")
    add_fetch_refspecs(puller.repo)
    tags = {}
    for prefix in ("decisions/", "adr/", ""):
        set_prefix(ann, prefix)
        made = record(ann, f"Under {prefix}", "--task", "Do it")
        tags[made] = f"{prefix or 'verdict/'}{made}"
    assert ann.verdict("sync", "--json").json()["sent"] == sorted(tags)
    assert bob.verdict("sync", "--json").json()["received"] == sorted(tags)
    puller.git("pull", "--prune")
    for clone in (ann, bob, puller, remote, remote.clone(tmp_path / "without-notes")):
        assert whole(clone) == set(tags) and clone.git("tag").split() == sorted(tags.values())
    assert {made: show(bob, tag)["tag"] for made, tag in tags.items()} == tags
    first = bob.verdict("export", "--json").json()["files"][0]
    assert "`decisions/" in (bob.path / first).read_text()
    remote.git("fsck", "--strict")


@pytest.mark.parametrize("damage", [["-d", "{}"], ["-f", "{}", "HEAD"], ["-f", "{}", "{}^{{tree}}"]])
def test_a_damaged_tag_is_repaired_under_its_own_name(sandbox, damage):
    set_prefix(sandbox, "decisions/")
    made = record(sandbox)
    set_prefix(sandbox, "")
    sandbox.git("tag", *(word.format(f"decisions/{made}") for word in damage))
    (problem,) = health.problems(sandbox.repo)
    assert f"decisions/{made}" in problem.cause and binding.require_in_force(sandbox.repo, made)
    sandbox.run(*problem.next_step.removeprefix("restore it with ").partition(";")[0].split())
    assert whole(sandbox) == {made} and sandbox.git("tag") == f"decisions/{made}"


def test_without_notes_a_flattened_or_reworded_tag_still_binds(sandbox):
    set_prefix(sandbox, "decisions/")
    made = record(sandbox)
    sandbox.git("update-ref", "-d", "refs/notes/verdict")
    for options in (["-fam", "Other words"], ["-f"]):
        sandbox.git("tag", *options, f"decisions/{made}", f"decisions/{made}^{{tree}}")
        assert binding.require_in_force(sandbox.repo, made) and show(sandbox, made, code=1)["damaged"]


def test_one_id_under_two_prefixes_is_one_decision(sandbox):
    sandbox.commit({"a": "1"})
    made = record(sandbox)
    sandbox.git("tag", f"copy/{made}", f"verdict/{made}")
    sandbox.git("tag", "-am", "Other words", f"again/{made}", f"verdict/{made}^{{tree}}")
    sandbox.git("tag", f"wrong/{made}", "HEAD")
    assert whole(sandbox) == {made} and len(sandbox.verdict("list", "--json").json()) == 1


def test_other_tags_under_the_prefix_are_not_read_sent_or_taken(tmp_path):
    remote, ann, bob = team(tmp_path)
    set_prefix(ann, "release/")
    commit, tree = ann.git("rev-parse", "HEAD", "HEAD^{tree}").split()
    foreign = {"release/1.0": commit, f"release/{commit[:12]}": commit, f"release/{tree[:12]}": tree}
    for name, target in foreign.items():
        ann.git("tag", "-am", "A build", name, target)
    remote.git("tag", "release/0123456789ab", "main")
    made = record(ann)
    assert ann.verdict("sync", "--json").json()["sent"] == bob.verdict("sync", "--json").json()["received"] == [made]
    assert whole(ann) == whole(bob) == {made} and bob.git("tag") == f"release/{made}"
    assert set(remote.git("tag").split()) == {f"release/{made}", "release/0123456789ab"}

    def named(name, *objects):
        return decision_of_ref(ann.repo, f"refs/tags/{name}", *objects)

    tag = ann.git("rev-parse", f"release/{made}")
    assert [named(name, None, ann.git("rev-parse", name)) for name in foreign] == [None] * 3
    assert {named(f"release/{made}", *update) for update in [(None, tag), (tag, None), (tag, commit)]} == {made}
    assert named(f"verdict/{made}", None, commit) == made
    assert decision_of_ref(ann.repo, f"refs/heads/verdict/{made}", tag) is None


@pytest.mark.parametrize("prefix", ["v", "a/b/", "/", "-x/", "Verdict/", "a*/", "../"])
def test_a_bad_prefix_is_named_and_nothing_is_frozen(sandbox, prefix):
    set_prefix(sandbox, prefix)
    assert "decisions.tagPrefix" in sandbox.verdict("record", "Use SQLite", code=2).err
    assert statuses(sandbox) == {}


GITHUB, GITLAB = ".github/workflows/release.yml", ".gitlab-ci.yml"
PUBLISH = "\njobs:\n  publish:\n    if: startsWith(github.ref, 'refs/tags/%s')"
SETTING, NARROW = "decisions.tagPrefix decisions/", "no prefix escapes it"


def test_the_workflows_that_a_decision_could_start_are_named(sandbox):
    actions = {
        "on: {push: {tags: ['v*']}}": SETTING,
        "on: {push: {tags: v**}}": SETTING,
        "on: {push: {tags: ['**']}}": NARROW,
        "on: [push]" + PUBLISH % "v": SETTING,
        "on: push" + PUBLISH % "": NARROW,
        "on: {push: {tags: ['**', '!verdict/**']}}": None,
        "on: {push: {tags: ['v[0-9]+.*', 'v*.*.*', '*']}}": None,
        "on: {push: {branches: [main]}}" + PUBLISH % "v": None,
        "on: {push: {tags-ignore: ['verdict/*']}}" + PUBLISH % "v": None,
        "on: push": None,
        "on: {push: {tags: ['+', {a: b}]}}": None,
        "on: [": None,
        "": None,
    }
    gitlab = {
        "job: {rules: [{if: '$CI_COMMIT_TAG =~ /^v/ && $DEPLOY'}]}": SETTING,
        "job: {only: ['/^v.*$/'], script: !reference [.setup, script]}": SETTING,
        "job: {rules: [{if: $CI_COMMIT_TAG}]}": NARROW,
        "job: {only: {refs: [tags]}}": NARROW,
        "job: {only: [tags], except: [/^verdict/]}": None,
        "job: {rules: [{if: '$CI_COMMIT_TAG =~ /^v\\d+/'}, {if: $CI_COMMIT_TAG == null}]}": None,
        "job: {rules: [{if: $CI_COMMIT_TAG, when: never}, {when: always}]}": None,
        "job: {rules: [{if: '$CI_COMMIT_TAG && $CI_COMMIT_TAG !~ /^verdict/'}]}": None,
        "workflow: {rules: [{if: $CI_COMMIT_TAG}]}\njob: {script: make}": None,
    }
    folders = [".github/workflows", ".gitea/workflows", ".forgejo/workflows"]
    cases = {f"{folders[place % 3]}/{place}.yaml": case for place, case in enumerate(actions.items())}
    cases |= {f".gitlab/ci/{place}.yml": case for place, case in enumerate(gitlab.items())}
    sandbox.stage({path: text for path, (text, _) in cases.items()})
    sandbox.write({GITHUB: "on: {push: {tags: ['v*']}} # not tracked"})
    found = {problem.cause.split()[0]: problem.next_step for problem in triggered_workflows(sandbox.repo)}
    assert set(found) == {path for path, (_, step) in cases.items() if step}
    assert all(cases[path][1] in step for path, step in found.items())


def test_the_advice_for_a_workflow_settles_it_and_commits_nothing_else(sandbox, tmp_path, monkeypatch):
    sandbox.commit({GITHUB: "on: {push: {tags: ['v*']}}", GITLAB: "job: {only: [/^v/]}", "src/a": ""})
    assert triggered_workflows(sandbox.clone(tmp_path / "bare", "--bare").repo) == []
    sandbox.stage({"other": ""})
    monkeypatch.chdir(sandbox.path / "src")
    problem, _ = triggered_workflows(sandbox.repo)
    Sandbox(sandbox.path / "src").run("sh", "-c", problem.next_step.partition(": ")[2])
    assert triggered_workflows(sandbox.repo) == [] and sandbox.git("diff", "--cached", "--name-only") == "other"
    assert show(sandbox, record(sandbox))["tag"].startswith("decisions/")
