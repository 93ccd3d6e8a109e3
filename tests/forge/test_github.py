"""GitHub's workflow, run whole by `act`. The Gitea stands in for GitHub's git server and its API of comments."""

import pytest
import yaml

from tests.forge.project import assert_passed, results
from tests.support.gate import edited

pytestmark = pytest.mark.forge


def test_a_pull_request_is_annotated_then_signed_and_the_merge_queue_only_verifies(new_project, act):
    project = new_project(forge="github")
    workflow = (project.work.path / ".github/workflows/gitverdict.yml").read_text()
    secrets = {"GITHUB_TOKEN": project.secrets["GITVERDICT_FORGE_TOKEN"], **project.secrets}

    def run(event_name, event):
        places = {"server_url": project.gitea.url, "api_url": f"{project.gitea.url}/api/v1", "repository": project.path}
        context = {"event_name": event_name, "event": event, **places}
        return act.run(yaml.safe_load(workflow), context, secrets, {"GITVERDICT_RUNNER": "command"}, project.git_config)

    def review():
        project.wait_for_head(number, project.work.git("rev-parse", "topic"))
        return run("pull_request_target", {"pull_request": project.api("GET", f"pulls/{number}")})

    def queue(name, change):
        (squash,) = project.branch(f"gh-readonly-queue/main/{name}", change)
        project.push(f"gh-readonly-queue/main/{name}")
        return run("merge_group", {"merge_group": {"base_ref": "refs/heads/main", "head_sha": squash}})

    project.model.object_to("value_5 = 'changed'", line=6, problem="Say more.\n##[warning]made up")
    number = project.propose("topic", edited(5), user="stranger")
    jobs = review()
    assert results(jobs) == {"commands": "success", "attest": "failure", "verify": "failure"}
    (annotation,) = jobs["attest"].commands
    assert (annotation["command"], annotation["kvPairs"]) == (
        "error",
        {"title": "style", "file": "app.py", "line": "6"},
    )
    assert [each["kvPairs"]["title"] for each in jobs["verify"].commands] == ["commit-missing"]

    project.work.commit(edited(5, "better"))
    project.push("topic", "stranger")
    assert_passed(review())
    (comment,) = project.comments(number)
    assert "passed" in comment["body"]

    assert results(queue("same", edited(5, "better"))) == {
        "commands": "skipped",
        "attest": "skipped",
        "verify": "success",
    }
    assert queue("more", edited(5, "better") | {"extra.py": "extra = 1\n"})["verify"].result == "failure"
