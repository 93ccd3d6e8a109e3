"""Reading what a gate with evidence found."""


def review(sandbox, files=None, *options):
    if files:
        sandbox.stage(files)
    result = sandbox.agent_verdict("review", "--json", *options, code=None)
    assert result.code in (0, 1), result.text
    return result.json()


def rules(reviewed):
    return [f"{each['severity']} {each['rule']}" for each in reviewed["findings"] if each["gate"] != "integrity"]


def finding(reviewed):
    (found,) = (each for each in reviewed["findings"] if each["gate"] != "integrity")
    return found


def shown_by(sandbox, found, code=1):
    """Run the command that a finding names, exactly as printed."""
    return sandbox.run("sh", "-c", found["fix"].partition("To see it: ")[2], code=code)
