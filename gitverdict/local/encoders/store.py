"""Which models there are, and where they lie on disk."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.local.encoders.pins import PINS, Pin
from gitverdict.system.extras import install_command, is_installed
from gitverdict.system.files import replace_file
from gitverdict.system.folders import cache_folder

CHECKPOINT, CONVERTED = "model.safetensors", "model.onnx"
_ARM = os.uname().machine.lower() in ("arm64", "aarch64")
_INT8 = "onnx/model_qint8_arm64.onnx" if _ARM else "onnx/model_quint8_avx2.onnx"


class Spec(NamedTuple):
    role: str
    repository: str
    graph: str = CONVERTED  # in the repository's own layout
    tokenizer: str = "tokenizer.json"
    eight_bit: bool = False  # when converted

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def pin(self) -> Pin:
        return PINS[self.repository]

    @property
    def is_converted(self) -> bool:
        return CHECKPOINT in self.pin.files


BASE = Spec("base", "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
MULTILINGUAL = Spec("multilingual", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", _INT8)
NLI = Spec("nli", "cross-encoder/nli-deberta-v3-xsmall", _INT8)
XNLI = Spec("xnli", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", eight_bit=True)
ZEROSHOT = Spec("zeroshot", "MoritzLaurer/deberta-v3-base-zeroshot-v2.0", eight_bit=True)
READER = Spec("reader", "google/flan-t5-base", eight_bit=True)
LAYA = Spec("laya", "receptron/laya-onnx", "laya.onnx", "tokenizer/tokenizer.json")
SPECS = {spec.role: spec for spec in (BASE, MULTILINGUAL, NLI, XNLI, ZEROSHOT, READER, LAYA)}
# What `engine init` takes.
BUNDLES = {role: [spec] for role, spec in SPECS.items()} | {
    "all": [BASE, MULTILINGUAL, NLI, XNLI],
    "accurate": [BASE, MULTILINGUAL, ZEROSHOT, READER],
}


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
    return cached / "snapshots" / spec.pin.revision


def fetched_files(spec: Spec) -> Files:
    """Where they are once it is fetched."""
    if spec.is_converted:
        folder = hub_folder("HF_ASSETS_CACHE", "assets") / "gitverdict" / spec.name / f"{spec.pin.revision}-v2"
    else:
        folder = snapshot_folder(spec)
    return Files(folder, folder / (CONVERTED if spec.is_converted else spec.graph), folder / spec.tokenizer)


def is_as_pinned(spec: Spec, name: str) -> bool:
    """Whether the hub's cache has this file whole. It is hashed once, and again if it changes."""
    file, (size, checksum) = snapshot_folder(spec) / name, spec.pin.files[name]
    if not file.is_file() or (about := file.stat()).st_size != size:
        return False
    receipt = os.path.join(cache_folder(), "checked", f"{checksum}-{about.st_ino}-{about.st_ctime_ns}")
    if os.path.exists(receipt):
        return True
    import hashlib

    with file.open("rb") as content:
        if hashlib.file_digest(content, "sha256").hexdigest() != checksum:
            return False
    with suppress(OSError):
        replace_file(receipt, b"")
    return True


def locate(spec: Spec, own_folder: str = "") -> Files | None:
    """As fetched, or in the user's own folder: under the model's role or name, or for the base, at its top."""
    if own_folder:
        names = [spec.role, spec.name, ""] if spec in (BASE, LAYA) else [spec.role, spec.name]
        folders = [Path(own_folder, name) for name in names]
        graphs = (spec.graph,) if spec is LAYA else (spec.graph, CONVERTED, f"onnx/{CONVERTED}")
        places = [Files(folder, folder / graph, folder / spec.tokenizer) for folder in folders for graph in graphs]
    else:
        is_sound = spec.is_converted or all(is_as_pinned(spec, name) for name in spec.pin.files)
        places = [fetched_files(spec)] if is_sound else []
    return next((files for files in places if files.graph.is_file() and files.tokenizer.is_file()), None)
