"""What a person still has to do on the forge, once the jobs are written."""

from collections.abc import Iterator

SIGNER_FILE = ".gitlab/gitverdict-signer.yml"

_KEY_PAIR = (
    "make a key pair outside the repository: ssh-keygen -t ed25519 -N '' -f ~/gitverdict-ci; in .gitverdict, put the "
    'public key under [signer "ci"] as key = ..., and give each gate signer = ci'
)
_SECRETS = "GITVERDICT_SIGNING_KEY (the private key's text) and, for model gates, ANTHROPIC_API_KEY"
_FOR_SIGNING = {
    "github": [
        f"make an environment named gitverdict that only the default branch may use, with the secrets {_SECRETS}"
    ],
    "gitea": [
        "give a bot account write access, and make it a token with write:repository, write:issue and read:user",
        f"set the secrets GITVERDICT_FORGE_TOKEN (that token), {_SECRETS}",
    ],
    "gitlab": [
        "make an access token of this project with the role Developer and the scopes api and write_repository",
        f"make a second project that only maintainers can write to, with {SIGNER_FILE} as its .gitlab-ci.yml",
        f"there, set the protected variables GITVERDICT_FORGE_TOKEN (that token), {_SECRETS}",
        "there, make a pipeline trigger token; here, add a webhook for merge request events with its address",
    ],
}
_FOR_VERIFYING = {
    "github": [
        "in a public repository, allow pull_request_target for this workflow under Settings, Actions, Policies",
        'once the workflow is on the default branch, make "verify" a required check',
    ],
    "gitea": ["once the workflow is on the default branch, require the status check 'gitverdict / verify*'"],
    "gitlab": ['turn on "Pipelines must succeed" for merge requests'],
}


def steps_left(forge: str, *, signs: bool, has_signer: bool, has_source: bool) -> Iterator[str]:
    if not has_source:
        yield "set the variable GITVERDICT_SOURCE to the address that pip installs gitverdict from"
    if signs and not has_signer:
        yield _KEY_PAIR
    if signs:
        yield from _FOR_SIGNING[forge]
    yield from _FOR_VERIFYING[forge]
