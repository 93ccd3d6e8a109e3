"""A runner for Gitea Actions: Gitea picks the workflow, its secrets and its token, and `act` runs each job."""

import base64

import yaml

from tests.forge.gitea import send
from tests.support.gate import wait_until


class Runner:
    def __init__(self, gitea, project, act, git_config):
        self._url, self._act, self.git_config = gitea.url, act, git_config
        self._login = {}
        token = gitea.api("POST", f"repos/{project}/actions/runners/registration-token")["token"]
        runner = self._call("Register", {"name": project, "token": token, "labels": ["ubuntu-latest"]})["runner"]
        self._login = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}

    def _call(self, method, body):
        status, answer = send("POST", f"{self._url}/api/actions/runner.v1.RunnerService/{method}", body, self._login)
        assert status == 200, answer
        return answer

    def run_workflow(self, installs=False):
        """The next run's jobs by name, up to its last."""
        jobs = {}
        while "verify" not in jobs:
            jobs |= self.run_job(installs)
        return jobs

    def run_job(self, installs=False, with_token=None):
        """`with_token` is called with the job's own token, while that is valid."""
        answer = {}
        wait_until(lambda: answer.update(self._call("FetchTask", {})) or "task" in answer)
        task = answer["task"]
        if with_token:
            with_token(task["context"]["token"])
        workflow = yaml.safe_load(base64.b64decode(task["workflowPayload"]))
        ((name, definition),) = workflow["jobs"].items()
        # As in Gitea's own runner, a stand-in has the result and the outputs of each job that came before.
        definition["needs"] = list(task.get("needs", {}))
        for earlier, need in task.get("needs", {}).items():
            workflow["jobs"][earlier] = {
                "runs-on": "ubuntu-latest",
                "outputs": need.get("outputs", {}),
                "steps": [{"run": "true" if need["result"] == "RESULT_SUCCESS" else "false"}],
            }
        context, variables = task["context"], task.get("vars", {})
        job = self._act.run(workflow, context, task["secrets"], variables, self.git_config, installs)[name]
        outputs = {key: job.outputs.get(value, "") for key, value in definition.get("outputs", {}).items()}
        state = {"id": task["id"], "result": f"RESULT_{job.result.upper()}"}
        self._call("UpdateTask", {"state": state, "outputs": outputs})
        return {name: job}
