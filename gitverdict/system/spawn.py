"""Child processes without `subprocess`, whose import alone would double the hook's cost."""

import os
import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

DEFAULT_SECONDS = 30 * 60.0  # for a command or a model call
_SIGPIPE = 13
_CHUNK = 1 << 16


class Done:
    __slots__ = ("code", "err", "out")

    def __init__(self, code: int, out: bytes, err: bytes) -> None:
        self.code = code
        self.out = out
        self.err = err


class Child:
    """A program that starts at once, so that several can work side by side."""

    _keeps_input_open = False

    def __init__(self, argv: list[str], env: dict[str, str], stdin: bytes = b"", *, own_session: bool = False) -> None:
        child_in, self._in = os.pipe()
        self._out, child_out = os.pipe()
        self._err, child_err = os.pipe()
        ends = (child_in, child_out, child_err)
        try:
            self._start(argv, env, ends, own_session)
        except OSError:
            ends += (self._in, self._out, self._err)  # type: ignore[assignment]
            raise
        finally:
            for end in ends:
                os.close(end)
        os.set_blocking(self._in, False)
        self._unsent = memoryview(stdin)
        self._chunks: dict[int, list[bytes]] = {self._out: [], self._err: []}
        self._open = {self._in: select.POLLOUT, self._out: select.POLLIN, self._err: select.POLLIN}
        self._pump(self._in)

    def _start(self, argv: list[str], env: dict[str, str], ends: tuple[int, int, int], own_session: bool) -> None:
        redirects = [(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(ends)]
        try:
            pid = os.posix_spawnp(argv[0], argv, env, file_actions=redirects, setsigdef=[_SIGPIPE], setsid=own_session)
            self._wait: Callable[[], int] = lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        except NotImplementedError:
            # Built for an old C library, as conda-forge's Python is. In a mere process group, a prompt would hang.
            from subprocess import Popen

            given, out, err = ends
            self._wait = Popen(argv, env=env, stdin=given, stdout=out, stderr=err, start_new_session=True).wait

    def _pump(self, pipe: int) -> bool:
        """Move one chunk through `pipe`, and say whether it is still open."""
        if pipe == self._in:
            try:
                self._unsent = self._unsent[os.write(pipe, self._unsent[:_CHUNK]) :]
            except BrokenPipeError:
                self._unsent = self._unsent[:0]
            more = bool(self._unsent) or self._keeps_input_open
        else:
            self._chunks[pipe].append(chunk := os.read(pipe, _CHUNK))
            more = bool(chunk)
        if not more:
            os.close(pipe)
            del self._open[pipe]
        return more

    def _reap(self) -> Done:
        return Done(self._wait(), b"".join(self._chunks[self._out]), b"".join(self._chunks[self._err]))


class Helper(Child):
    """A program that answers one request after another, until it is dropped. It is not for several threads."""

    _keeps_input_open = True

    def ask(self, request: bytes, ending: bytes, *beside: Child) -> Done:
        """Its output up to `ending`. If it ends first, the code is not 0 and it takes no more requests.

        The children `beside` it are fed and drained meanwhile, so that a full pipe does not hold them up.
        """
        self._unsent, self._chunks = memoryview(request), {self._out: [], self._err: []}
        poller, owners = _watch(self, *beside)
        last = b""
        while not last.endswith(ending):
            for pipe, _ in poller.poll():
                if not owners[pipe]._pump(pipe) or (pipe == self._in and not self._unsent):
                    poller.unregister(pipe)
                if pipe == self._out:
                    last = (last + self._chunks[pipe][-1])[-len(ending) :]
            if self._out not in self._open and self._err not in self._open:
                return Done(1, b"", self._reap().err)
        return Done(0, b"".join(self._chunks.pop(self._out)), b"")

    def __del__(self) -> None:
        pipes = getattr(self, "_open", {})  # none if it could not start
        for pipe in pipes:
            os.close(pipe)
        if len(pipes) > 1:
            self._wait()


def _watch(*children: Child) -> "tuple[select.poll, dict[int, Child]]":
    owners = {pipe: child for child in children for pipe in child._open}
    poller = select.poll()
    for pipe, child in owners.items():
        poller.register(pipe, child._open[pipe])
    return poller, owners


def wait_for(*children: Child) -> list[Done]:
    """Feed and drain all the children together until each has ended."""
    poller, owners = _watch(*children)
    while owners:
        for pipe, _ in poller.poll():
            if not owners[pipe]._pump(pipe):
                poller.unregister(pipe)
                del owners[pipe]
    return [child._reap() for child in children]
