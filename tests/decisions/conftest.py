import pytest

from tests.support.decisions import PLAN, VERDICT
from tests.support.fake_model import FakeModel


@pytest.fixture
def model(sandbox, tmp_path):
    model = FakeModel(tmp_path / "model").serve(sandbox)
    model.answer("verdict", VERDICT)
    model.answer("plan", PLAN)
    return model
