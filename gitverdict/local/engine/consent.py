"""A person's agreement that the state may go to a cloud, and the calls that are left of it."""

import threading
from collections.abc import Collection

from gitverdict.errors import VerdictError
from gitverdict.settings.table import CLOUD_PROVIDERS

CLOUD_CALLS = 20

_STAY = "or stay here: git verdict engine config provider local"
FOR_A_RUN = "a person runs this again with --allow-cloud, and for more calls adds --cloud-calls N"
FOR_A_DAEMON = "a person agrees again: git verdict engine start --allow-cloud [--cloud-calls N]"
FOR_AN_ENGINE = "with a person's agreement, make another DecisionEngine(allow_cloud=True, cloud_calls=N)"


class ConsentNeeded(VerdictError):
    kind = "consent_needed"


class Consent:
    """Nothing adds to it once it is made. Engines that share one share its count, from any thread."""

    def __init__(self, providers: Collection[str] = (), calls: int = CLOUD_CALLS, renewal: str = FOR_A_RUN) -> None:
        if isinstance(calls, bool) or not isinstance(calls, int) or calls < 1:
            raise VerdictError(
                f"cloud_calls is {calls!r}, not a whole number above 0", f"leave it out, for {CLOUD_CALLS}"
            )
        self.providers = [name for name in CLOUD_PROVIDERS if name in providers]
        self._calls = self._left = calls
        self._renewal = renewal
        self._counting = threading.Lock()

    def left(self, provider: str) -> int:
        return self._left if provider in self.providers else 0

    def require(self, provider: str) -> None:
        if provider not in self.providers:
            raise ConsentNeeded(
                f"the provider {provider} would send the state off this machine, and nobody has agreed to that",
                f"a person adds --allow-cloud for one run; {_STAY}",
            )
        if not self._left:
            raise ConsentNeeded(
                f"the calls to {provider} that a person agreed to are used up, {self._calls} of {self._calls}",
                f"{self._renewal}; {_STAY}",
            )

    def spend(self, provider: str) -> None:
        """Before each request, since one that fails has sent the state too."""
        with self._counting:
            self.require(provider)
            self._left -= 1
