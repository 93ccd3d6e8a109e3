"""The expected failures. Each names its cause and the next step."""

from gitverdict.text import without_passwords


class VerdictError(Exception):
    """Could not tell: usage, configuration or a failure outside the program. Exits 2."""

    exit_code = 2

    def __init__(self, cause: str, next_step: str) -> None:
        self.cause = without_passwords(cause)
        self.next_step = without_passwords(next_step)
        super().__init__(self.cause, self.next_step)

    def to_json(self) -> dict[str, str]:
        return {"message": self.cause, "next": self.next_step}

    def __str__(self) -> str:
        return f"{self.cause}\nnext: {self.next_step}"


class Refusal(VerdictError):
    """The answer is no. Exits 1."""

    exit_code = 1
