"""Which models there are, and where they lie on disk."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.system.extras import install_command, is_installed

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


def hub_folder(variable: str, name: str) -> Path:
    """As huggingface_hub finds it, without that slow import."""
    home = os.environ.get("HF_HOME") or os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.path.expandvars(os.environ.get(variable) or os.path.join(home, name))).expanduser()


def snapshot_folder(spec: Spec) -> Path:
    cached = hub_folder("HF_HUB_CACHE", "hub") / f"models--{spec.repository.replace('/', '--')}"
    main = cached / "refs/main"
    return cached / "snapshots" / (main.read_text().strip() if main.is_file() else "main")


def converted_graph(spec: Spec, snapshot: Path) -> Path:
    return hub_folder("HF_ASSETS_CACHE", "assets") / "gitverdict" / spec.name / snapshot.name / "model-v1.onnx"


def locate(spec: Spec, own_folder: str = "") -> Files | None:
    """In the hub's cache, or in the user's own folder: under the model's role or name, or for the base, at its top."""
    if own_folder:
        names = [spec.role, spec.name, ""] if spec in (BASE, LAYA) else [spec.role, spec.name]
        folders = [Path(own_folder, name) for name in names]
        graphs = (spec.graph,) if spec is LAYA else (spec.graph, "model.onnx", "onnx/model.onnx")
        places = [(folder, folder / graph) for folder in folders for graph in graphs]
    else:
        snapshot = snapshot_folder(spec)
        whole = all((snapshot / name).is_file() for name in spec.others)
        places = [(snapshot, snapshot / spec.graph), (snapshot, converted_graph(spec, snapshot))] if whole else []
    found = (Files(folder, graph, folder / spec.tokenizer) for folder, graph in places)
    return next((files for files in found if files.graph.is_file() and files.tokenizer.is_file()), None)
