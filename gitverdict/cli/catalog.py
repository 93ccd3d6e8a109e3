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
        "Set up": {
            "init": ("setup:init", "Install the commit gate"),
            "doctor": ("setup:doctor", "Check that the gate is on and the records are sound"),
            "demo": ("setup:demo", "Take a tour in a scratch repository"),
            "config": ("keys:config", "Store a model provider's key"),
            "completion": ("completion:completion", "Print the shell completion script"),
            "integrate": ("integrate:integrate", "Wire a coding agent to gitverdict"),
        },
        "Decide": {
            "decide": ("decide:decide", "Get one verdict and a plan for an idea"),
            "record": ("decide:record", "Freeze a decision of your own, with no model"),
            "plan": ("decide:plan", "Make the plan that a decision lacks"),
            "context": ("context:context", "Goals, constraints and preferences that inform verdicts"),
        },
        "Follow decisions": {
            "list": ("browse:list_", "List decisions"),
            "show": ("browse:show", "Show one decision"),
            "search": ("browse:search", "Find decisions"),
            "todo": ("progress:todo", "Show the open tasks"),
            "done": ("progress:done", "Tick a task"),
            "close": ("progress:close", "Record how a decision turned out"),
            "why": ("why:why", "Trace a line to its commit, review and decision"),
        },
        "Share": {
            "sync": ("share:sync", "Exchange decisions and review records with a remote"),
            "import": ("share:import_", "Take in a verdict-ai folder"),
            "export": ("share:export", "Write Markdown decision records"),
            "report": ("report:report", "Write one HTML page of decisions and reviews"),
        },
        "Judge locally": {
            "shield": ("shield:shield", "Say whether a command is destructive"),
            "triage": ("triage:triage", "Say why a command failed"),
            "run": ("triage:run", "Run a command and show only what matters"),
            "subagent": ("triage:subagent", "Say whether a subagent answered"),
            "skills": ("skills:skills", "Shortlist the skills for a task"),
            "evaluate": ("evaluate:evaluate", "Answer typed questions about a state"),
            "where": ("evaluate:where", "Say how a choice among N options is answered"),
            "engine": ("engine:engine", "Manage the local models and their daemon"),
        },
        "Serve": {
            "mcp": ("mcp:mcp", "Serve the tools over MCP on stdio"),
            "bridge": ("bridge:bridge", "Serve the local judgments as JSON Lines on stdio"),
        },
    },
    "Help on one command: git verdict help COMMAND\nReviews and commits: git agent-verdict -h",
)

agent_verdict = Program(
    "git agent-verdict",
    "Earn, write and check the review trailers of a commit.",
    {
        "Review and commit": {
            "attest": ("attest:attest", "Start the review of the staged change"),
            "await": ("attest:await_", "Wait for the review and print its findings"),
            "commit": ("attest:commit", "Commit exactly what passed"),
        },
        "Steer a review": {
            "status": ("steer:status", "Show where each gate stands"),
            "abort": ("steer:abort", "Stop the running review"),
            "reset": ("steer:reset", "Start over; the trailer counts it"),
            "waive": ("steer:waive", "Overrule a gate, as a person"),
        },
        "Check without committing": {
            "review": ("review:review", "Run the gates on the index or on past commits"),
            "audit": ("review:audit", "Run the gates over every tracked file"),
        },
        "Prove": {
            "verify": ("verify:verify", "Check that each commit carries a verdict for its own change"),
            "log": ("history:log", "List who reviewed what"),
            "show": ("history:show", "Show a commit's findings"),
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
