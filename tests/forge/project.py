"""A project on the Gitea, set up by the steps that `init --ci` prints."""

import base64
import json
import shutil

from tests.forge.gitea import send
from tests.forge.runner import Runner
from tests.support.fake_model import FakeModel
from tests.support.gate import APP, signing_key, wait_until
from tests.support.sandbox import Sandbox

POLICY = """\
[policy]
    version = 2
    unit = branch
[signer "ci"]
    key = {key}
[gate "integrity"]
    check = all
    signer = ci
[gate "tests"]
    run = sh check.sh
    signer = ci
[gate "style"]
    rule = names explain themselves
    signer = ci
"""
_ALIKE = "".join(f"    step_{number}()\n" for number in range(9))
TWINS = f"def first():\n{_ALIKE}\n\ndef second():\n{_ALIKE}"
FILES = {"app.py": APP, "twins.py": TWINS, "check.sh": "test ! -e broken\n"}


def key_pair(folder, name):
    """The private key's path, and the public key as a policy has it."""
    signing_key(folder, name)
    return folder / name, " ".join((folder / f"{name}.pub").read_text().split()[:2])


class Project:
    """`work` is the owner's clone. Nothing is ever committed there through a hook."""

    def __init__(self, gitea, act, folder, name, forge="gitea", policy=POLICY, private=False):
        self.gitea, self.folder, self.path = gitea, folder, f"owner/{name}"
        self.model = FakeModel(folder / "model")
        self.key, public_key = key_pair(folder, "ci")
        gitea.api("POST", "user/repos", {"name": name, "default_branch": "main", "private": private})
        self.api("PUT", "collaborators/bot", {"permission": "write"})
        scopes = ["write:repository", "write:issue", "read:user"]
        token = gitea.api("POST", "users/bot/tokens", {"name": name, "scopes": scopes}, user="bot")["sha1"]
        self.secrets = {"GITVERDICT_FORGE_TOKEN": token, "GITVERDICT_SIGNING_KEY": self.key.read_text()}
        for secret, value in self.secrets.items():
            self.api("PUT", f"actions/secrets/{secret}", {"data": value})
        self.set_variable("GITVERDICT_RUNNER", "command")
        # The reviewer also notes what it could see from where it was started.
        reviewer = f"find . -printf '%y %p\\n' >> {folder}/reviewer-saw; {self.model.command}"
        self.git_config = f"[agent-verdict]\n    command = {json.dumps(reviewer)}\n"
        self.runner = Runner(gitea, self.path, act, self.git_config)

        self.work = Sandbox.create(folder / "work")
        self.work.commit({".gitverdict": policy.format(key=public_key), **FILES}, "Start")
        self.work.verdict("init", "--ci", forge)
        shutil.rmtree(self.work.path / ".git/hooks")
        self.work.git("add", "--all")
        self.start = self.work.commit({"README.md": "# App\n"}, "Add the jobs")
        self.work.git("remote", "add", "origin", gitea.address(self.path))
        self.work.git("push", "-q", "origin", "main")
        wait_until(lambda: gitea.attempt("GET", f"repos/{self.path}/branches/main")[0] == 200)

    def api(self, method, path, body=None, user="owner"):
        return self.gitea.api(method, f"repos/{self.path}/{path}".rstrip("/"), body, user)

    def set_variable(self, name, value):
        self.api("POST", f"actions/variables/{name}", {"value": value})

    def require_check(self):
        rule = {"rule_name": "main", "enable_status_check": True, "status_check_contexts": ["gitverdict / verify*"]}
        self.api("POST", "branch_protections", rule | {"block_admin_merge_override": True})

    def branch(self, name, *changes):
        """A commit for each change, on top of the forge's main. Returns the commits."""
        self.work.git("fetch", "-q", "origin")
        self.work.git("switch", "-q", "--no-track", "-c", name, "origin/main")
        return [self.work.commit(change, f"Change {', '.join(change)}") for change in changes]

    def push(self, name, user="owner"):
        project = self.path.replace("owner", user, 1)
        if self.gitea.attempt("GET", f"repos/{project}", user=user)[0] == 404:
            self.api("POST", "forks", {}, user)
        self.work.git("push", "-q", self.gitea.address(project, user), name)

    def open(self, name, user="owner", title="Change the app"):
        head = name if user == "owner" else f"{user}:{name}"
        return self.api("POST", "pulls", {"base": "main", "head": head, "title": title}, user)["number"]

    def propose(self, name, *changes, user="owner"):
        self.branch(name, *changes)
        self.push(name, user)
        return self.open(name, user)

    def edit_on_the_web(self, path, text, **where):
        known = self.api("GET", f"contents/{path}")["sha"]
        content = base64.b64encode(text.encode()).decode()
        self.api("PUT", f"contents/{path}", {"sha": known, "content": content, "message": f"Update {path}", **where})

    def wait_for_head(self, number, commit):
        wait_until(lambda: self.work.git("ls-remote", "origin", f"refs/pull/{number}/head").startswith(commit))

    def try_merge(self, number, style):
        """Gitea's answer, once it has looked at the pull request."""
        answers = []

        def is_answered():
            body = {"Do": style, "delete_branch_after_merge": True}
            answers.append(self.gitea.attempt("POST", f"repos/{self.path}/pulls/{number}/merge", body))
            return "try again later" not in str(answers[-1][1])

        wait_until(is_answered)
        return answers[-1]

    def merge(self, number, style):
        status, answer = self.try_merge(number, style)
        assert status == 200, answer

    def comments(self, number):
        return self.api("GET", f"issues/{number}/comments")

    def block_on_page(self, number):
        """The HTML of our comment's code block, as a visitor gets it."""
        page = send("GET", f"{self.gitea.url}/{self.path}/pulls/{number}")[1]
        return page.partition("<strong>gitverdict:")[2].partition("<pre")[2].partition("</pre>")[0]

    def fresh_clone(self, name):
        """By someone with no account."""
        self.work.git("clone", "-q", f"{self.gitea.url}/{self.path}.git", self.folder / name)
        return Sandbox(self.folder / name)


def results(jobs):
    return {name: job.result for name, job in jobs.items()}


def assert_passed(jobs):
    assert set(results(jobs).values()) == {"success"}, "\n".join(job.log for job in jobs.values())
