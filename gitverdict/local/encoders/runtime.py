"""One ONNX model with its tokenizer."""

import os
import re
import threading
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gitverdict.local.encoders.store import BASE, Files, ModelUnavailable, Spec
from gitverdict.system.extras import switch_off_onnxruntime_telemetry
from gitverdict.system.files import replacing
from gitverdict.system.folders import cache_folder
from gitverdict.text import one_line

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

Array = np.ndarray[Any, np.dtype[Any]]

ACCELERATORS = {"cuda": "CUDAExecutionProvider", "coreml": "CoreMLExecutionProvider"}
_CPU = "CPUExecutionProvider"
_SURROGATES = re.compile("[\ud800-\udfff]")

# Here, since the environment must not change while a tokenizer loads in another thread.
switch_off_onnxruntime_telemetry()


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True) + 1e-12)
    return scaled


def encodable(text: str) -> str:
    """JSON and file names can hold half characters, which a tokenizer refuses."""
    return text if text.isascii() else _SURROGATES.sub(" ", text)


def devices() -> list[str]:
    """Those that the installed onnxruntime was built for, best first."""
    import onnxruntime

    built = onnxruntime.get_available_providers()
    return [name for name, provider in ACCELERATORS.items() if provider in built] + ["cpu"]


class Model:
    def __init__(self, spec: Spec, files: Files, device: str) -> None:
        self.spec = spec
        self.files = files
        about = files.graph.stat()
        self.identity = f"{files.graph.resolve()}:{about.st_size}:{about.st_mtime_ns}"
        # Both halves are slow to load and neither holds the interpreter's lock, so they load side by side.
        loading = threading.Thread(target=self._load_tokenizer)
        loading.start()
        try:
            self._session = self._open(device)
        except ModelUnavailable:
            raise
        except Exception as error:  # onnxruntime's errors share no other base
            raise self._broken(files.graph, error) from None
        finally:
            loading.join()
        if self._tokenizer_error:
            raise self._broken(files.tokenizer, self._tokenizer_error)
        self._inputs = {given.name for given in self._session.get_inputs()}
        self._load()

    def _load(self) -> None:
        """Whatever else a kind of model needs."""

    def _load_tokenizer(self) -> None:
        from tokenizers import Tokenizer

        self._tokenizer_error: Exception | None = None
        try:
            tokenizer = Tokenizer.from_file(self.files.tokenizer)
            tokenizer.padding = tokenizer.truncation = None
            self.tokenizer: CompiledTokenizer = tokenizer.compile()
        except Exception as error:
            self._tokenizer_error = error

    def _broken(self, path: Path, error: Exception) -> ModelUnavailable:
        cause = f"the {self.spec.role} model at {path} does not work: {one_line(str(error))[:200]}"
        return ModelUnavailable(cause, f"delete {path.resolve()}, then: git verdict engine init {self.spec.role}")

    def _open(self, device: str) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        if device == "auto":
            device = devices()[0]
        elif device not in devices():
            raise ModelUnavailable(
                f"the installed onnxruntime has no {ACCELERATORS[device]}",
                f"install a build of onnxruntime for {device}, or: git verdict engine config device cpu",
            )
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if self.spec is not BASE or device != "cpu":
            # Each model would otherwise keep the memory of its longest text, and several are loaded at once.
            options.enable_cpu_mem_arena = options.enable_mem_pattern = False
            providers = [_CPU] if device == "cpu" else [ACCELERATORS[device], _CPU]
            return onnxruntime.InferenceSession(self.files.graph, options, providers)
        # A pass is too short to gain from more threads, and optimising the graph costs more than the first answer.
        options.intra_op_num_threads = 1
        levels = onnxruntime.GraphOptimizationLevel
        key = zlib.crc32(os.fsencode(f"{self.identity}:{onnxruntime.__version__}:{os.uname().machine}"))
        saved = Path(cache_folder(), "optimised", f"{key:08x}.onnx")
        try:
            if saved.exists():
                options.graph_optimization_level = levels.ORT_DISABLE_ALL
                return onnxruntime.InferenceSession(saved, options, [_CPU])
            options.graph_optimization_level = levels.ORT_ENABLE_EXTENDED
            with replacing(saved) as draft:
                options.optimized_model_filepath = draft
                return onnxruntime.InferenceSession(self.files.graph, options, [_CPU])
        except Exception:  # the cache is damaged, full or read-only; the model may still be sound
            if os.access(saved.parent, os.W_OK):
                saved.unlink(missing_ok=True)
            options.graph_optimization_level = levels.ORT_ENABLE_EXTENDED
            options.optimized_model_filepath = ""
            return onnxruntime.InferenceSession(self.files.graph, options, [_CPU])

    def token_ids(self, text: str) -> list[int]:
        """Without the model's markers, even where the text spells one."""
        return self.tokenizer.encode(encodable(text), add_special_tokens=False, encode_special_tokens=True).ids

    def run(self, ids: list[int], **more: Array) -> Array:
        """The first output for one text. An 8-bit model scales a batch as one, so its texts would sway each other."""
        row = np.array([ids], np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row), **more}
        try:
            output: Array = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        except Exception as error:
            raise self._broken(self.files.graph, error) from None
        return output
