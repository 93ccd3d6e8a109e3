import pytest

from tests.support.engine import FAKE_KEY, add_encoder, base_files, loopback


@pytest.fixture(autouse=True)
def base_model(home, request):
    """On disk; no test but those of the large models fetches another."""
    base_files()
    if not request.node.get_closest_marker("large_models"):
        with open(home / ".gitconfig", "a") as config:
            config.write("[verdict-engine]\n    download = false\n")


@pytest.fixture
def models(tmp_path):
    """A folder with the base model alone."""
    return add_encoder(tmp_path / "models")


@pytest.fixture
def cloud(monkeypatch):
    """Both decision APIs, configured with keys, on loopback."""
    with loopback() as server:
        for provider in ("TYPESAFE", "OPENROUTER"):
            monkeypatch.setenv(f"{provider}_BASE_URL", server.url)
            monkeypatch.setenv(f"{provider}_API_KEY", FAKE_KEY)
        answer = {
            "type": "choice",
            "choice": "billing",
            "confidence": 0.9,
            "probabilities": {"billing": 0.9, "sales": 0.1},
        }
        server.reply = {"model": "jev-1", "usage": {"input_tokens": 1, "output_tokens": 1}, "answers": {"q": answer}}
        yield server
