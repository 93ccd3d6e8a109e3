"""Decide once, review every commit, prove it later."""

__version__ = "0.1.0"

__all__ = ["DecisionEngine", "VerdictError", "evaluate", "shield", "skills", "subagent", "triage", "where"]

# The commit hook imports this package, so each public name loads on first use.
_HOMES = {
    "DecisionEngine": "system_one.engine.core",
    "VerdictError": "errors",
    "evaluate": "system_one.evaluate",
    "shield": "system_one.shield",
    "skills": "system_one.skills",
    "subagent": "system_one.subagent",
    "triage": "system_one.triage",
    "where": "system_one.evaluate",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitverdict.errors import VerdictError
    from gitverdict.system_one.engine.core import DecisionEngine
    from gitverdict.system_one.evaluate import evaluate, where
    from gitverdict.system_one.shield import shield
    from gitverdict.system_one.skills import skills
    from gitverdict.system_one.subagent import subagent
    from gitverdict.system_one.triage import triage
else:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'gitverdict' has no attribute '{name}'")
        globals()[name] = getattr(__import__(f"gitverdict.{_HOMES[name]}", fromlist=[name]), name)
        return globals()[name]

    def __dir__():
        return [*__all__, "__version__"]
