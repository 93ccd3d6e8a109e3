"""Cloud services and infrastructure tools."""

import re

from gitverdict.shield.calls import ELSEWHERE, Call, Effects, Hit, Options, Script, by_program
from gitverdict.shield.families.databases import TASK_RUNNERS
from gitverdict.shield.patterns import is_rehearsal, subcommands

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
        azd|railway down
        ansible-playbook ... *destroy*|*teardown* !--check|-C|--list-*|--syntax-check
        eb terminate
        {TASK_RUNNERS} destroy|teardown|nuke|*-destroy|*:destroy !-n
        {TASK_RUNNERS} run destroy|teardown|nuke|*-destroy|*:destroy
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
        gh repo sync --force
        vault secrets|auth disable
    """,
}

# Tools whose subcommands are nouns and then a verb.
_SERVICES = """gcloud bq az doctl hcloud linode linode-cli vultr vultr-cli scw civo oci ibmcloud aliyun openstack exo
    heroku fly flyctl vercel netlify railway render firebase supabase wrangler neon neonctl pscale turso atlas cf gh
    glab tea vault consul nomad argocd argo flux velero kn tkn rosa databricks snow airflow prefect temporal mlflow dvc
    wandb hf huggingface-cli modal stripe twilio sentry-cli doppler op jf jfrog ceph rbd rados gluster rpk nats influx
    confluent pulsar-admin govc juju dokku kamal ddev lando appwrite convex sf lxc incus wp nova cinder"""
_DELETES = "delete|destroy|purge|wipe|erase|drop|terminate|nuke|teardown|obliterate|truncate|unpublish"
_SERVICE_DELETES = rf"(?:batch-|bulk-|force-)?(?:{_DELETES})(?:[-_:][\w:-]+)?|rm|remove|del|prune|deregister"
# After one of these, a word such as `delete` is a name or a search term.
_OTHER_VERBS = r"""(?x)(?:list|get|show|describe|create|add|set|put|update)(?:-[\w-]+)?|ls|view|search|find|grep|query
    |read|logs?|tail|status|help|docs|explain|info|new|init|install|generate|gen|cp|edit|comment|checkout|clone|test
    |spec|check|lint|build|plan|preview|diff|wait|watch|invoke|call|run|exec|ssh|start|stop|restart|deploy|apply|sync
    |push|pull|merge|close|ready|review|trigger|open|download|upload|config|alias|extension|plugins?|components"""
_NOUNS_LIKE_VERBS = ("gcloud run", "gcloud deploy", "az search", "gh run")
_AWS_GLOBAL = "--profile --region --output --endpoint-url --query --color --ca-bundle --cli-read-timeout"
_WEB_VALUED = "-X -d -H -u -o -F -A --request --method --data --data-raw --data-binary --header --output --user"


def names_deletion(args: list[str], is_service: bool) -> bool:
    """Whether a verb for deleting stands among the subcommands. For any other tool, only the plainest cases count."""
    verbs = _SERVICE_DELETES if is_service else f"(?:{_DELETES})(?:-all)?"
    words = subcommands(args)[: 6 if is_service else 3]
    for place, arg in enumerate(args[:12]):
        # What follows an option is taken for its value, unless the option is one that never has any.
        if arg in words or (place and args[place - 1] in ("--quiet", "-q", "--yes", "-y", "--force", "--verbose")):
            if re.fullmatch(rf"(?:[\w-]+:)*(?:{verbs})", arg[:100]):
                return True
            if re.fullmatch(_OTHER_VERBS, arg) or not re.fullmatch(r"[\w:-]+", arg):
                break
    return False


def _service(call: Call) -> Effects:
    args = [arg for arg in call.args if arg not in ("alpha", "beta")]
    first = "".join(subcommands(args)[:1])
    if f"{call.program} {first}" in _NOUNS_LIKE_VERBS:
        args.remove(first)
    if args[:1] == ["api"]:
        yield from _web_request(call)
    elif not is_rehearsal(args) and names_deletion(args, is_service=True):
        yield Hit("cloud.storage" if "storage" in args[:3] else "cloud.delete")


def _aws(call: Call) -> Effects:
    service, action, *_ = [*Options(call.args, _AWS_GLOBAL).operands, "", ""]
    deletes = r"(?:batch-|admin-|force-)?(?:delete|terminate|purge|deregister|release-add|schedule-key-del|close-acc)"
    if re.match(deletes, action) and not is_rehearsal(call.args):
        yield Hit("cloud.storage" if service == "s3api" else "cloud.delete")
    elif action == "send-command":
        for text in re.findall(r"""commands"?[=:] ?\[?["']?([^"'\]]+)""", " ".join(call.args)):
            yield Script(text, "", call.shell.child(folder=ELSEWHERE))


def _web_request(call: Call) -> Effects:
    options = Options(call.args, _WEB_VALUED)
    methods = options.values("-X --request --method") or options.operands[:1]
    if "DELETE" in map(str.upper, methods) or any("/_delete_by_query" in url for url in options.operands):
        yield Hit("cloud.delete")


JUDGES = by_program({_SERVICES: _service, "aws awslocal": _aws, "curl wget http https xh": _web_request})
