"""Decide once, review every commit, prove it later."""

__version__ = "0.1.0"

__all__ = ["DecisionEngine", "VerdictError", "evaluate", "shield", "skills", "subagent", "triage", "where"]

# The commit hook imports this package, so each public name loads on first use.
_HOMES = {
    "DecisionEngine": "local.engine.core",
    "VerdictError": "errors",
    "evaluate": "local.engine.shared",
    "shield": "shield",
    "skills": "local.engine.shared",
    "subagent": "triage.subagent",
    "triage": "triage",
    "where": "local.engine.shared",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitverdict.errors import VerdictError
    from gitverdict.local.engine.core import DecisionEngine
    from gitverdict.local.engine.shared import evaluate, skills, where
    from gitverdict.shield import shield
    from gitverdict.triage import triage
    from gitverdict.triage.subagent import subagent
else:
    import sys

    class _Package(type(sys)):
        def __getattr__(self, name):
            if name not in _HOMES:
                raise AttributeError(f"module 'gitverdict' has no attribute '{name}'")
            setattr(self, name, getattr(__import__(f"gitverdict.{_HOMES[name]}", fromlist=[name]), name))
            return getattr(self, name)

        def __setattr__(self, name, value):
            # Importing the folder shield/ or triage/ would put it in the place of the public function.
            if not (name in _HOMES and isinstance(value, type(sys))):
                super().__setattr__(name, value)

        def __dir__(self):
            return [*__all__, "__version__"]

    sys.modules[__name__].__class__ = _Package
