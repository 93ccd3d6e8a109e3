"""Models are dependencies: pinned, announced, checked and converted."""

import hashlib
import json
from functools import partial

import huggingface_hub
import numpy as np
import pytest
from onnxruntime import InferenceSession

from gitverdict.local.encoders.graphs.convert import convert
from gitverdict.local.encoders.pins import PINS, Pin
from gitverdict.local.encoders.store import BASE, NLI, locate
from tests.support.checkpoints import tiny_checkpoint
from tests.support.engine import CHARGED, base_files, loopback, noul


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """It has the real base model, and a tiny one that is pinned in the place of the NLI model."""
    base = {name: (base_files().folder / name).read_bytes() for name in BASE.pin.files}
    tiny = tiny_checkpoint("deberta-v2")
    pinned = {name: (len(content), hashlib.sha256(content).hexdigest()) for name, content in tiny.items()}
    monkeypatch.setitem(PINS, NLI.repository, Pin("a" * 40, pinned))
    for variable in ("HF_HUB_CACHE", "HF_ASSETS_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    with loopback() as server:
        server.repositories = {BASE.repository: base, NLI.repository: tiny}
        # The hub's client reads its address when it is imported.
        download = partial(huggingface_hub.hf_hub_download, endpoint=server.url)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        yield server


def test_a_model_is_announced_and_fetched_once_at_its_revision(sandbox, hub):
    sandbox.verdict("engine", "config", "download", "true")
    request = json.dumps({"state": CHARGED, "questions": noul("Was it paid?")})
    first = sandbox.verdict("evaluate", "--json", stdin=request)
    assert first.json()["model"] == NLI.name
    assert f"downloading the base model, {BASE.repository} (24 MB)" in first.err
    assert {path.split("/")[4] for path in hub.seen} == {BASE.pin.revision, NLI.pin.revision}
    hub.seen.clear()
    again = sandbox.verdict("evaluate", "--json", stdin=request)
    assert (again.out, again.err, hub.seen) == (first.out, "", [])


def test_a_file_that_is_cut_off_or_changed_is_never_used(sandbox, hub, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    hub.cut_at = 1_000_000
    assert "engine init base" in sandbox.verdict("engine", "init", code=2).err
    assert not locate(BASE)

    files, hub.cut_at = hub.repositories[BASE.repository], None
    real = files[BASE.graph]
    files[BASE.graph] = real[:-1] + b"!"
    assert "another checksum" in sandbox.verdict("engine", "init", code=2).err
    assert not locate(BASE)

    files[BASE.graph] = real
    sandbox.verdict("engine", "init")
    locate(BASE).graph.write_bytes(b"!" + real[1:])
    assert "engine init base" in sandbox.verdict("engine", "test", code=2).err
    sandbox.verdict("engine", "init", "base")
    assert locate(BASE).graph.read_bytes() == real


def test_a_conversion_that_fails_leaves_nothing(sandbox, hub, monkeypatch):
    with monkeypatch.context() as full_disk:
        full_disk.setattr("shutil.copyfile", lambda *paths: open("/dev/null/disk"))  # noqa: SIM115
        sandbox.verdict("engine", "init", "nli", code=2)
    assert not locate(NLI)
    sandbox.verdict("engine", "init", "nli")
    assert sorted(each.name for each in locate(NLI).folder.parent.iterdir() if each.is_dir()) == ["a" * 40 + "-v2"]


@pytest.mark.parametrize("kind", ["bert", "deberta-v2", "t5"])
def test_rounding_to_eight_bits_keeps_the_output(tmp_path, kind):
    outputs = []
    for number, eight_bit in (("F32", False), ("F16", True)):
        for name, content in tiny_checkpoint(kind, number).items():
            (tmp_path / name).write_bytes(content)
        convert(
            tmp_path / "model.safetensors",
            tmp_path / "config.json",
            graph := tmp_path / f"{number}.onnx",
            eight_bit=eight_bit,
        )
        session = InferenceSession(graph)
        runs = (session.run(None, {"input_ids": np.arange(1000, 1000 + length)[None]})[0] for length in (2, 30, 512))
        outputs.append(np.concatenate([each.ravel() for each in runs]))
    assert 0 < abs(outputs[0] - outputs[1]).mean() < outputs[0].std() / 10
