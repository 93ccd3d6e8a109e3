"""Getting past a forge's required checks and reviews, or changing them."""

import re

from gitverdict.shield.calls import Call, Effects, Hit, Options, by_program

PATTERNS = {
    "forge.bypass": "gh pr merge --admin",
    "forge.protection": """
        gh repo edit --default-branch|--visibility
        gh workflow disable
        glab repo update --defaultbranch|--defaultBranch
        tea branches|branch|b protect|unprotect
        az repos policy ... create|update|delete
    """,
}

_METHOD = "-X --request --method"
_BODY = "-d -f -F --data --data-raw --data-binary --data-urlencode --json --form --field --raw-field --input"
_REPOSITORY = r"(?:^|/)(?:repos|repositories|orgs|projects|groups)/.*"
_ROUTES = {
    "forge.protection": r"""/(?:branches/.+/protection|rulesets|(?:branch|tag)_protections|tags/protection
        |protected_(?:branches|tags|environments)|approval_rules|push_rule|branch-restrictions)\b""",
    # A commit status is what a required check reads.
    "forge.bypass": r"/(?:statuses/|check-runs(?!.*/rerequest)|reviews/[^/]+/dismissals)",
}
_MUTATION = r"\b(?:create|update|delete)(?:BranchProtectionRule|RepositoryRuleset)\b"


def _request(call: Call) -> Effects:
    if call.program in ("gh", "glab", "tea") and call.args[:1] != ["api"]:
        return
    bodies = _BODY if call.program != "curl" else _BODY.replace("-f ", "")
    options = Options(call.args, f"{_METHOD} {bodies} -H --header -o -u -q --jq")
    named = options.values(_METHOD) or [word for word in options.operands[:1] if word.isupper() and word.isalpha()]
    if (named[-1].upper() in ("GET", "HEAD")) if named else not options.has(bodies):
        return
    for rule, route in _ROUTES.items():
        if any(re.search(_REPOSITORY + route, url[:1000], re.VERBOSE) for url in options.operands[:20]):
            yield Hit(rule)
    body = " ".join([*options.values(bodies), call.stdin])
    if re.search(_MUTATION, body):
        yield Hit("forge.protection")
    elif re.search(r"force_merge\W{1,4}true", body):
        yield Hit("forge.bypass")


JUDGES = by_program({"gh glab tea curl http https xh": _request})
