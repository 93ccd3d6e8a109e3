"""A model's one-time download."""

import time
from pathlib import Path

from gitverdict.local.encoders.store import Files, ModelUnavailable, Spec, converted_graph, hub_folder, snapshot_folder
from gitverdict.system.files import replacing
from gitverdict.text import one_line

_RETRY_AFTER_SECONDS = 300
_failures: dict[Path, tuple[float, str, str]] = {}


def fetch(spec: Spec, *, retry: bool = False) -> Files:
    """Download, with progress on a terminal. A failure is remembered a while, so that a batch does not repeat it."""
    place = snapshot_folder(spec).parent
    failed_at, cause, next_step = _failures.get(place, (0.0, "", ""))
    if retry or not cause or time.monotonic() - failed_at > _RETRY_AFTER_SECONDS:
        try:
            return _download(spec)
        except ModelUnavailable as error:
            cause, next_step = error.cause, error.next_step
        except Exception as error:  # the hub's client, its HTTP library and the disk each have errors of their own
            cause = f"{spec.repository} could not be downloaded: {one_line(str(error)).partition('. ')[0][:200]}"
            next_step = f"check the way to huggingface.co, then: git verdict engine init {spec.role}"
        _failures[place] = (time.monotonic(), cause, next_step)
    raise ModelUnavailable(cause, next_step)


def _download(spec: Spec) -> Files:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    def get(name: str) -> Path:
        return Path(hf_hub_download(spec.repository, name, cache_dir=hub_folder("HF_HUB_CACHE", "hub")))

    tokenizer = get(spec.tokenizer)
    for name in spec.others:
        get(name)
    try:
        graph = get(spec.graph)
    except (EntryNotFoundError, HfHubHTTPError):
        if not spec.convertible:
            raise
        from gitverdict.local.encoders.convert import convert

        graph = converted_graph(spec, snapshot_folder(spec))
        weights, config = get("model.safetensors"), get("config.json")
        with replacing(graph) as draft:
            convert(weights, config, Path(draft))
    return Files(snapshot_folder(spec), graph, tokenizer)
