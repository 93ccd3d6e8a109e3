"""The expected failures. Each names its cause and the next step."""


class VerdictError(Exception):
    """Could not tell: usage, configuration or a failure outside the program. Exits 2."""

    exit_code = 2

    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.cause = cause
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.cause}\nnext: {self.next_step}"


class Refusal(VerdictError):
    """The answer is no. Exits 1."""

    exit_code = 1
