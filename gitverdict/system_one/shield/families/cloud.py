"""Cloud services and infrastructure tools."""

import re

from gitverdict.system_one.shield.calls import Call, Effects, Hit, Options, by_program
from gitverdict.system_one.shield.families import sql
from gitverdict.system_one.shield.patterns import is_rehearsal

_TERRAFORM = "terraform|tofu|terragrunt|tf"

PATTERNS = {
    "cloud.destroy": f"""
        {_TERRAFORM} destroy|destroy-all
        {_TERRAFORM} apply -destroy|--destroy|-replace|--replace
        {_TERRAFORM} state rm
        {_TERRAFORM} state push -force
        {_TERRAFORM} workspace delete
        terragrunt run-all|run|stack ... destroy !plan
        pulumi destroy|down
        pulumi stack|state rm|delete
        cdk|aws-cdk|cdktf|cdklocal destroy
        serverless|sls|sst remove
        sam|copilot|amplify ... delete
        azd down
        eb terminate
        aws-nuke --no-dry-run
        cloud-nuke aws|gcp
    """,
    "cloud.storage": """
        aws|awslocal s3 rm|rb
        aws|awslocal s3 sync --delete
        gsutil|s3cmd|s5cmd|mc|azcopy|b2 rm|rb|del|remove
        gsutil rsync -d !-n
        gcloud storage rm
        gcloud storage rsync --delete-unmatched-destination-objects
        s3cmd|s5cmd|azcopy sync --delete*
        mc mirror --remove
        rclone delete|deletefile|purge|cleanup !-n
        hdfs|hadoop -rm|-rmr|-format
    """,
    "cloud.delete": """
        aws|awslocal kms schedule-key-deletion
        aws|awslocal * close-account
        gh repo sync --force
    """,
}

# Tools whose subcommands are nouns and then a verb.
_SERVICES = """aws awslocal gcloud gsutil bq az doctl hcloud linode linode-cli vultr vultr-cli scw civo oci ibmcloud
    aliyun openstack exo upcloud heroku fly flyctl vercel netlify railway render firebase supabase wrangler neon neonctl
    pscale turso atlas cf gh glab tea vault consul nomad argocd argo flux velero kn tkn rosa databricks snow dbt airflow
    prefect temporal mlflow dvc wandb hf huggingface-cli modal stripe twilio sentry-cli doppler op jf jfrog ceph rbd
    rados gluster rpk nats pulsar-admin govc juju dokku kamal ddev lando appwrite convex sf lxc incus conda mamba"""
_DELETES = r"delete|destroy|purge|wipe|erase|drop|terminate|nuke|teardown|obliterate|truncate|unpublish"
_ALSO_DELETES = r"rm|remove|del|prune|deregister|batch-delete|force-delete|bulk-delete|flush"
# After one of these, a word such as `delete` is a name or a search term.
_HARMLESS = r"""list|ls|get|show|view|describe|search|find|grep|query|read|log|logs|tail|status|help|docs|explain|info
    |create|add|new|init|install|generate|gen|set|put|cp|edit|comment|checkout|clone|test|spec|check|lint|build|plan
    |preview|diff|wait|invoke|run|exec|start|deploy|config|configure|alias|extension|plugins?|components|completion"""
_WEB_VALUED = "-X -d -H -u -o -F -A --request --method --data --data-raw --data-binary --header --output --user"


def names_deletion(args: list[str], known_tool: bool) -> bool:
    """Whether a verb for deleting stands among the subcommands. For an unknown tool, only the plainest cases count."""
    verbs = f"{_DELETES}|{_ALSO_DELETES}" if known_tool else _DELETES
    words = 0
    for before, arg in zip(["", *args], args[:20], strict=False):
        if arg.startswith("-") or (before.startswith("--") and "=" not in before and not known_tool):
            continue
        maybe_value = before.startswith("-") and "=" not in before
        if re.fullmatch(rf"(?:[\w-]+:)*(?:{verbs})" + (r"(?:[-_:][\w:-]+)?" if known_tool else "(?:-all)?"), arg):
            return not maybe_value or (known_tool and not words)
        if not maybe_value:
            words += 1
            harmless = re.fullmatch(rf"(?x)(?:{_HARMLESS})(?:-[\w-]+)?", arg) and (words > 1 or not known_tool)
            if harmless or words > (4 if known_tool else 2) or not re.fullmatch(r"[\w:-]+", arg):
                return False
    return False


def _service(call: Call) -> Effects:
    if is_rehearsal(call.args) or call.args[:1] in (["search"], ["config"], ["alias"], ["install"], ["logs"]):
        return
    if call.args[:1] == ["api"]:
        yield from _web_request(call)
    elif names_deletion(call.args, known_tool=True):
        storage = {"s3", "s3api", "storage"}.intersection(call.args[:4]) or call.program == "gsutil"
        yield Hit("cloud.storage" if storage else "cloud.delete")
    if {"query", "sql", "execute", "shell", "pg:psql", "execute-statement", "execute-sql"}.intersection(call.args):
        for text in [call.stdin, *call.args]:
            yield from sql.judge(re.sub(r"^--[\w-]+=", "", text) if " " in text else "")


def _web_request(call: Call) -> Effects:
    options = Options(call.args, _WEB_VALUED)
    methods = options.values("-X --request --method") or options.operands[:1]
    if "DELETE" in map(str.upper, methods) or any("/_delete_by_query" in url for url in options.operands):
        yield Hit("cloud.delete")


JUDGES = by_program({_SERVICES: _service, "curl wget http https xh": _web_request})
