"""Which model answers in the accurate tier."""

import pytest

from gitverdict import DecisionEngine
from gitverdict.local.encoders.store import BASE, READER, ZEROSHOT
from tests.support.engine import CHARGED, TEAMS, add_nli, add_reader, choice, noul, score

UNCLEAR = "We would like room for ten more people"


def decided(state, questions, **settings):
    decision = DecisionEngine(model="accurate", **settings).evaluate(state, questions)["decisions"]["q"]
    return decision["choice"], decision["model"]


def test_the_base_model_answers_what_it_is_sure_of_and_hands_on_the_rest(models):
    add_nli(models, {"upgrades": 30, "furious": 9, "unhappy": 30}, "zeroshot")
    add_reader(models, {"passed": 5, "failed": -5})
    both = f"{BASE.name}+{ZEROSHOT.name}"
    assert decided(CHARGED, choice(), folder=models) == ("billing", BASE.name)
    assert decided(UNCLEAR, choice(), folder=models) == ("sales", both)
    assert decided(UNCLEAR, choice(dict(reversed(TEAMS.items()))), folder=models) == ("sales", both)
    assert decided(CHARGED, noul("Is the message about penguins?"), folder=models) == ("no", BASE.name)
    assert decided("I am sad", noul("Is the customer unhappy?"), folder=models) == ("yes", both)
    assert decided("I am sad", noul("Is the customer not unhappy?"), folder=models) == ("no", both)
    assert decided("the tests passed", noul("Is the build green?"), folder=models) == ("yes", READER.name)
    assert decided("the tests failed", noul("Is the build green?"), folder=models) == ("no", READER.name)
    assert decided(CHARGED, score("How angry?", ["calm", "furious"]), folder=models) == ("furious", ZEROSHOT.name)


def test_without_its_models_the_answer_says_whose_it_is(sandbox, models):
    answer = DecisionEngine(model="accurate", folder=models).evaluate(UNCLEAR, choice())
    assert answer["model"] == BASE.name
    assert "not the accurate tier's answer" in answer["notes"][0] and "engine init zeroshot" in answer["notes"][0]


@pytest.mark.large_models
def test_the_real_models(sandbox):
    sandbox.verdict("engine", "init", "accurate")
    sandbox.verdict("engine", "config", "model", "accurate")
    feelings = choice(["sadness", "joy", "anger", "fear"], "Which emotion?")
    assert decided("i lay awake listening for footsteps on the stairs", feelings)[0] == "fear"
    for text, answer in (("It runs on Linux and Windows.", "yes"), ("It runs on Linux only.", "no")):
        assert decided(text, noul("Does the library support Windows?")) == (answer, READER.name)
    stars = score("How positive is the review?", ["very negative", "negative", "neutral", "positive", "very positive"])
    assert decided("A masterpiece, the best film of the year.", stars)[0] == "very positive"
