"""The one place where an error becomes a message and an exit code."""

from __future__ import annotations

import os
import sys

from gitverdict.cli.output import tell
from gitverdict.errors import VerdictError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def guarded(command: Callable[[list[str]], int]) -> int:
    try:
        return command(sys.argv[1:])
    except VerdictError as error:
        tell(f"{'refused' if error.exit_code == 1 else 'error'}: {error.cause}", "bad")
        tell(f"next: {error.next_step}")
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        tell(f"error: {error}", "bad")
        tell("next: fix that path, its permissions or the free disk space, then run this command again")
        return 2
    except Exception:
        # Python's own exit code for a crash is 1, which here means "no".
        import traceback

        tell(traceback.format_exc())
        tell("next: this is a bug in gitverdict; report the lines above")
        return 2
