"""Every command of both executables, with where it lives. Their help is printed from here, without loading click."""


class Program:
    """`sections` maps a title to its commands: name -> (module:attribute under gitverdict.cli, one-line help)."""

    def __init__(self, name: str, about: str, sections: dict[str, dict[str, tuple[str, str]]], epilog: str) -> None:
        self.name = name
        self.about = about
        self.targets = {name: target for section in sections.values() for name, (target, _) in section.items()}
        lines = [f"Usage: {name} [-h] [-V] COMMAND [ARGS]...", "", about]
        for title, commands in sections.items():
            lines += ["", f"{title}:", *(f"  {command:<12}{summary}" for command, (_, summary) in commands.items())]
        self.help = "\n".join([*lines, "", epilog])


verdict = Program(
    "git verdict",
    "Decide once, review every commit, prove it later.",
    {
        "Start here": {
            "init": ("setup.init:init", "Have every commit of this repository reviewed"),
            "integrate": ("setup.integrate:integrate", "Wire a coding agent to gitverdict"),
            "record": ("decisions.decide:record", "Store a decision that later changes must keep to"),
            "report": ("gate.history:report", "Write one HTML page of decisions and reviews"),
            "doctor": ("setup.init:doctor", "Check that the gates are on, and say what to mend"),
        },
        "Set up": {
            "demo": ("setup.init:demo", "Take a tour in a scratch repository"),
            "config": ("setup.keys:config", "Store a model provider's key"),
            "completion": ("setup.completion:completion", "Print the shell completion script"),
        },
        "Decide with a model": {
            "decide": ("decisions.decide:decide", "Get one verdict and a plan for an idea"),
            "accept": ("decisions.decide:accept", "Freeze a verdict that decide --propose gave"),
            "plan": ("decisions.decide:plan", "Make the plan that a decision lacks"),
            "context": ("decisions.context:context", "Goals, constraints and preferences that inform verdicts"),
        },
        "Follow decisions": {
            "list": ("decisions.browse:list_", "List decisions"),
            "show": ("decisions.browse:show", "Show one decision"),
            "search": ("decisions.browse:search", "Find decisions"),
            "todo": ("decisions.progress:todo", "Show the open tasks"),
            "done": ("decisions.progress:done", "Tick a task"),
            "close": ("decisions.progress:close", "Record how a decision turned out"),
            "why": ("gate.history:why", "Trace a line to its commit, review and decision"),
        },
        "Share": {
            "sync": ("decisions.share:sync", "Exchange decisions and review records with a remote"),
            "import": ("decisions.share:import_", "Take in a verdict-ai folder"),
            "export": ("decisions.share:export", "Write each decision as a Markdown file"),
        },
        "Judge locally": {
            "shield": ("local.shield:shield", "Say whether a command is destructive"),
            "triage": ("local.triage:triage", "Say why a command failed"),
            "run": ("local.triage:run", "Run a command and show only what matters"),
            "subagent": ("local.triage:subagent", "Say whether a subagent answered"),
            "skills": ("local.evaluate:skills", "Shortlist the skills for a task"),
            "evaluate": ("local.evaluate:evaluate", "Answer typed questions about a state"),
            "where": ("local.evaluate:where", "Say how a choice among N options is answered"),
            "engine": ("local.engine:engine", "Manage the local models and their daemon"),
        },
        "Serve": {
            "mcp": ("serve.servers:mcp", "Serve the tools over MCP on stdio"),
            "bridge": ("serve.servers:bridge", "Serve the local judgments as JSON Lines on stdio"),
        },
    },
    'To review and commit: git add FILES && git agent-verdict attest --intent "what it does" --commit\n'
    "More on reviews:      git agent-verdict -h\n"
    "Help on one command:  git verdict help COMMAND",
)

agent_verdict = Program(
    "git agent-verdict",
    "Review a change, commit it with the proof of that review, and check that proof later.",
    {
        "Review and commit": {
            "attest": ("gate.attest:attest", "Start the review of the staged change"),
            "await": ("gate.attest:await_", "Wait for the review and print its findings"),
            "commit": ("gate.attest:commit", "Commit exactly what passed"),
        },
        "Steer a review": {
            "status": ("gate.status:status", "Show where each gate stands"),
            "abort": ("gate.status:abort", "Stop the running review"),
            "reset": ("gate.status:reset", "Start the review over, and say so in the commit"),
            "dispute": ("gate.answers:dispute", "Put a model's finding to a second reviewer"),
            "dismiss": ("gate.answers:dismiss", "Overrule one finding, as a person"),
            "waive": ("gate.status:waive", "Overrule a gate, as a person"),
        },
        "Check without committing": {
            "review": ("gate.review:review", "Run the gates on the index or on past commits"),
            "audit": ("gate.review:audit", "Run the gates over every tracked file"),
            "rerun": ("gate.rerun:rerun", "Run a gate's tests on old or new code"),
            "rules": ("gate.rules:rules", "List the offline checks' rules, or explain one"),
        },
        "Prove": {
            "verify": ("gate.verify:verify", "Check that each commit carries a verdict for its own change"),
            "log": ("gate.history:log", "List who reviewed what"),
            "show": ("gate.history:show", "Show a commit's findings"),
            "forge": ("gate.forge:forge", "Put a job's findings on the pull request"),
        },
    },
    'The usual way: git add FILES && git agent-verdict attest --intent "what it does" --commit\n\n'
    "Instead of a command:\n"
    "  --repo-setup-guide      How to set up gates\n"
    "  --standards [NAME]      The shipped standards\n"
    "  --reviewer-prompt GATE  What that gate's reviewer is told\n"
    "  hook commit-msg FILE    The hook's check, for a hook manager",
)

PROGRAMS = (verdict, agent_verdict)
