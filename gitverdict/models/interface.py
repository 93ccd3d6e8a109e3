"""What every backend offers: answer this with JSON that fits this schema, or fail."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from gitverdict.errors import VerdictError
from gitverdict.system.spawn import DEFAULT_SECONDS

# `attest` chooses a backend before it starts the review, and should not wait for pydantic to do so.
if TYPE_CHECKING:
    from pydantic import BaseModel

Shape = TypeVar("Shape", bound="BaseModel")


class ModelError(VerdictError):
    """No valid answer. Never a verdict."""


@dataclass(frozen=True)
class Tool:
    """Something that a model on an API may call. Agent programs use their own tools on `Request.folder`."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    call: Callable[[Mapping[str, Any]], str]


@dataclass(frozen=True)
class Request(Generic[Shape]):
    purpose: str  # intent, review, dispute, verdict or plan
    system: str  # standing instructions, which the provider may cache
    prompt: str
    shape: type[Shape]
    model: str | None = None  # None: the backend's default
    small: bool = False  # with no `model`, the backend's small one
    folder: str | None = None  # a read-only snapshot, already free of agent instructions and settings
    tools: Sequence[Tool] = ()
    seconds: float = DEFAULT_SECONDS  # one deadline for all attempts
    # Reads an answer that is not JSON, for a prompt that asks for another form. Raises ValueError.
    read_prose: Callable[[str], Shape] | None = None
    note: Callable[[str, str], None] = lambda kind, text: None  # hears each thing that is said, for a transcript


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    calls: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Answer(Generic[Shape]):
    value: Shape
    model: str  # the model that really answered; `command` for that backend
    usage: Usage = field(default_factory=Usage)
    no_tools: str = ""  # why the model had to answer without the request's tools


class Backend(Protocol):
    @property
    def name(self) -> str:
        """anthropic, openai, google, claude-code, codex, gemini-cli, pi or command."""

    def model_for(self, requested: str | None) -> str:
        """The model that a request for `requested` would ask for, without a call."""

    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        """A validated answer, or ModelError. Safe to call from several threads."""
