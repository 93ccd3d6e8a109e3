"""A model's one-time download."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from gitverdict.local.encoders.store import (
    CHECKPOINT,
    CONVERTED,
    Files,
    ModelUnavailable,
    Spec,
    fetched_files,
    hub_folder,
    is_as_pinned,
    locate,
    snapshot_folder,
)
from gitverdict.system.locks import locked
from gitverdict.text import one_line

_RETRY_AFTER_SECONDS = 300
_failures: dict[Path, tuple[float, str, str]] = {}


def fetch(spec: Spec, *, retry: bool = False) -> Files:
    """Download, with progress on a terminal. A failure is remembered a while, so that a batch does not repeat it."""
    place = snapshot_folder(spec)
    failed_at, cause, next_step = _failures.get(place, (0.0, "", ""))
    if retry or not cause or time.monotonic() - failed_at > _RETRY_AFTER_SECONDS:
        try:
            _download(spec)
            if spec.is_converted:
                _convert(spec)
            return fetched_files(spec)
        except ModelUnavailable as error:
            cause, next_step = error.cause, error.next_step
        except Exception as error:  # the hub's client, its HTTP library and the disk each have errors of their own
            cause = f"{spec.repository} could not be downloaded: {one_line(str(error)).partition('. ')[0][:200]}"
            next_step = f"check the way to huggingface.co and the disk, then: git verdict engine init {spec.role}"
        _failures[place] = (time.monotonic(), cause, next_step)
    raise ModelUnavailable(cause, next_step)


def _download(spec: Spec) -> None:
    from huggingface_hub import hf_hub_download

    cache = hub_folder("HF_HUB_CACHE", "hub")
    wanted = {name: size for name, (size, _) in spec.pin.files.items() if not is_as_pinned(spec, name)}
    if wanted:
        megabytes = -(-sum(wanted.values()) // 10**6)
        print(f"downloading the {spec.role} model, {spec.repository} ({megabytes:,} MB), into {cache}", file=sys.stderr)
    for name in wanted:
        _discard(snapshot_folder(spec) / name)
        file = hf_hub_download(spec.repository, name, revision=spec.pin.revision, cache_dir=cache)
        if not is_as_pinned(spec, name):
            _discard(Path(file))
            raise ModelUnavailable(
                f"{name} of {spec.repository} arrived with another checksum than the pinned one, and is not used",
                f"check HF_ENDPOINT and any proxy, then: git verdict engine init {spec.role}",
            )


def _discard(file: Path) -> None:
    """The hub's cache has a link, and the content that it names."""
    for each in (file.resolve(), file):
        each.unlink(missing_ok=True)


def _convert(spec: Spec) -> None:
    """The folder appears whole or not at all, and has all that the model needs."""
    from gitverdict.local.encoders.graphs.convert import convert

    source, folder = snapshot_folder(spec), fetched_files(spec).folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locked(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if locate(spec):
            return
        (draft := Path(scratch, "draft")).mkdir()
        convert(source / CHECKPOINT, source / "config.json", draft / CONVERTED, eight_bit=spec.eight_bit)
        for name in spec.pin.files.keys() - {CHECKPOINT}:
            shutil.copyfile(source / name, draft / name)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
