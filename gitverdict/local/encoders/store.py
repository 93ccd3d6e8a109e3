"""Which models there are, where they lie on disk, and their one-time download."""

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.system.extras import install_command, is_installed
from gitverdict.text import one_line

_RETRY_AFTER_SECONDS = 300
_ARM = os.uname().machine.lower() in ("arm64", "aarch64")
_INT8 = "onnx/model_qint8_arm64.onnx" if _ARM else "onnx/model_quint8_avx2.onnx"


class Spec(NamedTuple):
    role: str
    repository: str
    graph: str
    tokenizer: str = "tokenizer.json"
    others: tuple[str, ...] = ()
    convertible: bool = False  # from safetensors, where the hub does not serve `graph`

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


BASE = Spec("base", "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
MULTILINGUAL = Spec(
    "multilingual", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", _INT8, convertible=True
)
NLI = Spec("nli", "cross-encoder/nli-deberta-v3-xsmall", _INT8, others=("config.json",), convertible=True)
LAYA = Spec(
    "laya", "receptron/laya-onnx", "laya.onnx", "tokenizer/tokenizer.json", ("laya_config.json", "laya.onnx.data")
)
SPECS = {spec.role: spec for spec in (BASE, MULTILINGUAL, NLI, LAYA)}


class ModelUnavailable(VerdictError):
    """Not on disk, not to be fetched, or not loadable."""


def require_runtime() -> None:
    if not is_installed("onnxruntime"):
        python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
        raise ModelUnavailable(
            f"the local models need onnxruntime, which is not installed, and may have no build for {python} here",
            f"{install_command('onnxruntime')}  # if that finds none, install gitverdict under Python 3.13",
        )


class Files(NamedTuple):
    folder: Path
    graph: Path
    tokenizer: Path


def _hub_folder(variable: str, name: str) -> Path:
    """As huggingface_hub finds it, without that slow import."""
    home = os.environ.get("HF_HOME") or os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.path.expandvars(os.environ.get(variable) or os.path.join(home, name))).expanduser()


def _snapshot(spec: Spec) -> Path:
    cached = _hub_folder("HF_HUB_CACHE", "hub") / f"models--{spec.repository.replace('/', '--')}"
    main = cached / "refs/main"
    return cached / "snapshots" / (main.read_text().strip() if main.is_file() else "main")


def _converted(spec: Spec, snapshot: Path) -> Path:
    return _hub_folder("HF_ASSETS_CACHE", "assets") / "gitverdict" / spec.name / snapshot.name / "model-v1.onnx"


def locate(spec: Spec, own_folder: str = "") -> Files | None:
    """In the hub's cache, or in the user's own folder: under the model's role or name, or for the base, at its top."""
    if own_folder:
        folders = [
            Path(own_folder, spec.role),
            Path(own_folder, spec.name),
            *[Path(own_folder)] * (spec in (BASE, LAYA)),
        ]
        graphs = (spec.graph,) if spec is LAYA else (spec.graph, "model.onnx", "onnx/model.onnx")
        places = [(folder, folder / graph) for folder in folders for graph in graphs]
    else:
        snapshot = _snapshot(spec)
        whole = all((snapshot / name).is_file() for name in spec.others)
        places = [(snapshot, snapshot / spec.graph), (snapshot, _converted(spec, snapshot))] if whole else []
    found = (Files(folder, graph, folder / spec.tokenizer) for folder, graph in places)
    return next((files for files in found if files.graph.is_file() and files.tokenizer.is_file()), None)


_failures: dict[Path, tuple[float, str]] = {}


def fetch(spec: Spec, *, retry: bool = False) -> Files:
    """Download, with progress on a terminal. A failure is remembered a while, so that a batch does not repeat it."""
    place = _snapshot(spec).parent
    failed_at, cause = _failures.get(place, (0.0, ""))
    if retry or not cause or time.monotonic() - failed_at > _RETRY_AFTER_SECONDS:
        try:
            return _download(spec)
        except Exception as error:  # the hub's client, its HTTP library and the disk each have errors of their own
            cause = f"{spec.repository} could not be downloaded: {one_line(str(error)).partition('. ')[0][:200]}"
            _failures[place] = (time.monotonic(), cause)
    raise ModelUnavailable(cause, f"check the way to huggingface.co, then: git verdict engine init {spec.role}")


def _download(spec: Spec) -> Files:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    def get(name: str) -> Path:
        return Path(hf_hub_download(spec.repository, name, cache_dir=_hub_folder("HF_HUB_CACHE", "hub")))

    tokenizer = get(spec.tokenizer)
    for name in spec.others:
        get(name)
    try:
        graph = get(spec.graph)
    except (EntryNotFoundError, HfHubHTTPError):
        if not spec.convertible:
            raise
        from gitverdict.local.encoders.convert import convert

        graph = _converted(spec, _snapshot(spec))
        graph.parent.mkdir(parents=True, exist_ok=True)
        draft = graph.with_suffix(f".{os.getpid()}.onnx")
        try:
            convert(get("model.safetensors"), get("config.json"), draft)
            draft.replace(graph)
        finally:
            draft.unlink(missing_ok=True)
    return Files(_snapshot(spec), graph, tokenizer)
