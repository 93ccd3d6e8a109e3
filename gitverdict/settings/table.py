"""Every key that gitverdict reads from its sections of git config. The settings page is made from this."""

from gitverdict.settings.kinds import Choice, Count, Flag, Folder, GitSetting, Repeated, Seconds, Share, Text

CLOUD_PROVIDERS = ("typesafe", "openrouter")

RUNNER = Text("agent-verdict.runner", "The [backend](models.md) for reviews. `claude` means `claude-code`")
REVIEW_MODEL = Text("agent-verdict.model", "The runner's model, where a gate names none")
SMALL_MODEL = Text("agent-verdict.smallModel", "The model that checks the intent")
BASE_URL = Text("agent-verdict.baseUrl", "The `openai` backend's server. Unset: `OPENAI_BASE_URL`, else OpenAI")
OPENAI_API = Choice(
    "agent-verdict.openaiApi",
    "The `openai` backend's API. Unset: `responses` for OpenAI itself, else `chat`",
    None,
    ("chat", "responses"),
)
COMMAND = Text("agent-verdict.command", "The `command` backend's shell command")
JOBS = Count("agent-verdict.jobs", "Model gates that run at once. 1 runs them in order, up to the first block", 4)
PART_SIZE = Count("agent-verdict.partSize", "Characters of diff in one call to a model; never under 2,000", 120_000)
SIGNING_KEY = Text("agent-verdict.signingKey", "The path of the SSH key that [signs verdicts](branches.md#signers)")

MAINTAINERS = Text(
    "agent-verdict.maintainers", "On a [server](enforcement.md), and for a signer: a file of SSH allowed signers"
)
UNGUARDED = Repeated("agent-verdict.unguarded", "On a server: refs that are not verified")
GUARDED = Repeated("agent-verdict.guarded", "On a server, under `unit = branch`: more branches that need verdicts")
RECHECK = Flag("agent-verdict.recheck", "On a server: run the offline checks again on every push", False)

PYTHON = Text("agent-verdict.python", "Set by `init`: the Python that a tracked hook starts")
PACKAGE = Text("agent-verdict.package", "Set by `init`: the folder from which a tracked hook imports gitverdict")
EARLIER_HOOKS = Text("agent-verdict.earlierHooksPath", "Set by `init --shared`: the folder of hooks that still run")
REPLACED_HOOKS = Text(
    "agent-verdict.replacedHooksPath", "Set by `init --shared`: the `core.hooksPath` that `--uninstall` puts back"
)

DECISION_PROVIDER = Text("verdict.provider", "The backend for decisions. `claude` and `gemini` mean the APIs")
DECISION_MODEL = Text("verdict.model", "The model for decisions")
SHIELD_ALLOW = Repeated("verdict.shieldAllow", "Rules that the [shield](shield.md) lets through; `*` is a wildcard")
SHIELD_ALLOW_PATH = Repeated("verdict.shieldAllowPath", "Paths that the shield lets a command destroy")

PROVIDER = Choice("verdict-engine.provider", "Who answers questions", "local", ("local", "laya", *CLOUD_PROVIDERS))
MODEL = Text(
    "verdict-engine.model",
    "For `local`: `auto`; `accurate`, which adds larger models; `base`, which uses no other model; or `multilingual`, "
    "which skips the guess at the language. For a cloud: its model's id. Changing the provider resets it",
    "auto",
    "a model's name",
)
DEVICE = Choice(
    "verdict-engine.device",
    "`cuda` and `coreml` need an onnxruntime built for them; `auto` is the best installed. Only `cpu` has been tested",
    "cpu",
    ("cpu", "cuda", "coreml", "auto"),
)
THRESHOLD = Share("verdict-engine.threshold", "Abstain when the best option's probability is lower", 0.0)
MARGIN = Share("verdict-engine.margin", "Abstain when the best option leads the next by less", 0.05)
DOWNLOAD = Flag("verdict-engine.download", "With `false`, only `engine init` fetches models", True)
FOLDER = Folder("verdict-engine.folder", "Read models from here alone", "")
IDLE = Seconds("verdict-engine.idle", "Time without a request, after which the daemon exits", 1800)

SETTINGS = [each for each in list(globals().values()) if isinstance(each, GitSetting)]
# What the provider `local` narrows MODEL to.
LOCAL_MODEL = Choice(MODEL.key, MODEL.meaning, "auto", ("auto", "base", "multilingual", "accurate"))


def section(name: str) -> dict[str, GitSetting]:
    """A section's settings, by the name that follows the dot."""
    return {each.key.partition(".")[2]: each for each in SETTINGS if each.key.startswith(f"{name}.")}
