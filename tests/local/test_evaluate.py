import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gitverdict
from gitverdict import DecisionEngine, VerdictError
from gitverdict.local.evaluate.claims import claim_of, statement_in_any_language
from gitverdict.local.evaluate.questions import check_state, parse_questions
from tests.support.engine import CHARGED, PORTUGUESE, TEAMS, add_encoder, add_nli, choice, noul, score

FAILURES = {
    "network": "Connection or timeout issue",
    "permission": "Access denied or authentication failure",
    "syntax": "Syntax or parsing error in code",
    "other": "Unrelated error",
}
TRACEBACK = (
    "Traceback (most recent call last):\n  File \"app.py\", line 4\n    print(1\nSyntaxError: '(' was never closed"
)


def decided(state, questions, **settings):
    return DecisionEngine(**settings).evaluate(state, questions)["decisions"]["q"]


@pytest.mark.parametrize("criteria", [FAILURES, list(FAILURES)])
def test_a_traceback_is_classed_as_syntax(criteria):
    assert decided({"command": "python app.py", "stderr": TRACEBACK}, choice(criteria))["choice"] == "syntax"


def test_the_order_of_options_has_no_say():
    forward = decided(CHARGED, choice(TEAMS))
    assert forward["choice"] == "billing"
    backward = decided(CHARGED, choice(dict(reversed(TEAMS.items()))))
    assert backward["distribution"] == pytest.approx(forward["distribution"], abs=1e-5)


def test_it_abstains_on_twins_on_unrelated_text_and_under_the_threshold():
    assert decided(CHARGED, choice({"a": "refunds", "b": "refunds"}), margin=0)["choice"] is None
    assert decided("Penguins huddle in the Antarctic winter", choice())["choice"] is None
    assert "threshold" in decided(CHARGED, choice(), threshold=1)["reason"]


def test_none_of_these_wins_only_when_nothing_else_fits():
    options = choice(TEAMS | {"rest": "None of the above"})
    assert decided("Penguins huddle in the Antarctic winter", options)["choice"] == "rest"
    assert decided(CHARGED, options)["choice"] == "billing"


def test_a_field_in_backticks_is_all_that_is_read():
    state = {"earlier": CHARGED, "latest": "I cannot log in, there is a bug"}
    assert decided(state, choice(instructions="Who handles `latest`?"))["choice"] == "support"
    assert decided(state, choice(instructions="Who handles `earlier`?"))["choice"] == "billing"


def test_255_options():
    decision = decided(CHARGED, choice([f"shelf {number}" for number in range(254)] + ["double charge"]))
    assert decision["choice"] == "double charge"
    assert math.isclose(sum(decision["distribution"].values()), 1, abs_tol=1e-3)


@pytest.mark.parametrize(
    ("text", "english"),
    [
        (PORTUGUESE, False),
        ("Wecker für morgen stellen", False),
        ("ricordami il matrimonio", False),
        ("明天会下雨吗", False),
        ("Где моя карта?", False),
        ("Play me a song by Édith Piaf", True),
        ("kubectl rollout undo deploy/api", True),
        ("pytest mypy", True),
        (TRACEBACK, True),
    ],
)
def test_which_texts_are_english(text, english):
    assert DecisionEngine().models.reads_english(text) is english


def test_it_abstains_on_text_that_no_model_at_hand_can_read(models):
    answer = DecisionEngine(folder=models).evaluate(PORTUGUESE, choice())
    assert answer["decisions"]["q"]["choice"] is None
    assert len(set(answer["decisions"]["q"]["distribution"].values())) == 1
    assert "multilingual" in answer["notes"][0]
    add_encoder(models, "multilingual")
    assert "multilingual" in DecisionEngine(folder=models).evaluate(PORTUGUESE, choice())["model"]


def test_without_nli_a_topic_is_judged_by_similarity_and_the_rest_is_left(models):
    questions = {"topic": noul("Is this about money?")["q"], "level": score("How bad?", ["low", "high"])["q"]}
    answer = DecisionEngine(folder=models).evaluate(CHARGED, questions)
    assert [decision["choice"] for decision in answer["decisions"].values()] == ["yes", None]
    assert "all-MiniLM-L6-v2 answered by similarity" in answer["notes"][0]
    assert decided(CHARGED, noul("Is the message not about money?"), folder=models)["choice"] == "no"


def test_nli_answers_facts_and_scores(models):
    add_nli(models, {"passed": 9, "failed": -9, "furious": 9})
    assert decided("the tests passed", noul("Is the build green?"), folder=models)["choice"] == "yes"
    assert decided("the tests failed", noul("Is the build green?"), folder=models)["choice"] == "no"
    level = decided("give it back", score("How angry is she?", ["calm", "cross", "furious"]), folder=models)
    assert level["choice"] == "furious"
    assert level["score"] == pytest.approx(level["distribution"]["cross"] + 2 * level["confidence"], abs=1e-3)


def test_other_languages_get_a_yes_or_no_and_a_score_or_the_reason_why_not(models):
    questions = {"urgent": noul("É urgente?")["q"], "level": score("Qual a gravidade?", ["baixa", "alta"])["q"]}
    refused = DecisionEngine(folder=models).evaluate(PORTUGUESE, questions)["decisions"].values()
    assert [(each["choice"], "engine init xnli" in each["reason"]) for each in refused] == [(None, True)] * 2
    add_nli(models, {"urgent": 6, "alta": 6}, "xnli")
    answered = DecisionEngine(folder=models).evaluate(PORTUGUESE, questions)["decisions"].values()
    assert [each["choice"] for each in answered] == ["yes", "alta"]


def test_questions_become_statements():
    asked = ["¿Quiere cancelar?", "Est-ce que c'est résolu ?", "用户是在投诉吗？"]
    assert list(map(statement_in_any_language, asked)) == ["Quiere cancelar.", "C'est résolu.", "用户是在投诉."]
    assert claim_of("Is the customer asking for a refund?")[:2] == ("The customer is asking for a refund.", "refund")
    assert claim_of("Did the tests pass?")[:2] == ("The tests did pass.", "")


@pytest.mark.parametrize(
    ("state", "questions", "fault"),
    [
        ("x" * 65537, choice(), "65,536"),
        (" ", choice(), "empty"),
        ("x", {str(n): choice()["q"] for n in range(33)}, "limit is 32"),
        ("x", choice(list(map(str, range(256)))), "255"),
        ("x", choice(["only"]), "from 2"),
        ("x", score("?", list("abcdefghijk")), "10 levels"),
        ("x", score("?", ["low", "low"]), "the same"),
        ("x", {"q": {"type": "essay"}}, "type"),
        ("x", noul(""), "no instructions"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_limits(state, questions, fault):
    with pytest.raises(VerdictError, match=fault):
        gitverdict.evaluate(state, questions)


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)


@given(JSON, st.sampled_from(["choice", "score", "noul"]), JSON, JSON)
def test_any_json_is_understood_or_refused(state, kind, instructions, criteria):
    try:
        [question] = parse_questions({"q": {"type": kind, "instructions": instructions, "criteria": criteria}}).values()
        check_state(state)
    except VerdictError as error:
        assert error.next_step
    else:
        assert len(set(question.labels)) == len(question.descriptions) >= 2


def test_the_command_takes_arguments_or_a_request(sandbox):
    asked = sandbox.verdict("evaluate", CHARGED, "--ask", "Who?", "--option", "billing=refunds", "--option", "legal")
    assert asked.out.startswith("answer: billing")
    request = "\ufeff" + json.dumps({"state": CHARGED, "questions": choice()}, indent=1)
    assert sandbox.verdict("evaluate", "--json", stdin=request).json()["decisions"]["q"]["choice"] == "billing"


def test_calibration_follows_a_users_labels(sandbox, home):
    rows = [
        {"state": CHARGED, "questions": choice(), "expected": {"q": team}}
        for team in ["billing", "billing", "Sales"] * 8
    ]
    sandbox.write(
        {
            "rows.jsonl": "\ufeff" + "\r\n".join(map(json.dumps, rows)),
            "few.jsonl": json.dumps(rows[0]),
            "bad.jsonl": "\n{",
        }
    )
    before = decided(CHARGED, choice())["confidence"]
    [fit] = sandbox.verdict("engine", "calibrate", "rows.jsonl", "--json").json()["fits"].values()
    assert fit["error"] < fit["error_before"]
    assert decided(CHARGED, choice())["confidence"] < 0.8 < before
    assert "too few" in sandbox.verdict("engine", "calibrate", "few.jsonl", code=2).err
    assert "line 2" in sandbox.verdict("engine", "calibrate", "bad.jsonl", code=2).err
    (home / ".local/share/gitverdict/calibration.json").write_text('{"version": 9}')
    with pytest.raises(VerdictError, match="version 9"):
        decided(CHARGED, choice())
    sandbox.verdict("engine", "calibrate", "--reset")
    assert decided(CHARGED, choice())["confidence"] == before


@pytest.mark.large_models
def test_the_large_models(sandbox):
    sandbox.verdict("engine", "init", "all")
    assert decided(PORTUGUESE, choice())["choice"] == "billing"
    assert decided(CHARGED, noul("Is the customer asking for a refund?"))["choice"] == "yes"
    assert decided(CHARGED, noul("Is the customer happy?"))["choice"] == "no"
    assert decided("3 tests failed.", noul("Did the tests pass?"))["choice"] == "no"
    complaint = {
        "urgent": noul("O cliente tem pressa?")["q"],
        "level": score("Qual a gravidade?", ["baixa", "media", "alta"])["q"],
    }
    decisions = gitverdict.evaluate({"message": PORTUGUESE}, complaint)["decisions"]
    assert [each["choice"] for each in decisions.values()] == ["yes", "alta"]
    anger = score("How frustrated is the customer?", ["calm", "annoyed", "furious"])
    assert decided("Thieves! I am outraged.", anger)["score"] > 1.3 > decided("Thanks, all is well.", anger)["score"]
