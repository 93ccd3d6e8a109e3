"""Finding decisions by what they say."""

import math
from collections import Counter
from collections.abc import Sequence

from gitverdict.decisions.fields import Decision
from gitverdict.decisions.ledger import Ledger
from gitverdict.decisions.state import Listed, newest_first, rows_of
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.local.ranking import rank
from gitverdict.local.words import WordIndex, terms

# The most texts that a local model is asked to read. Beyond that, words alone decide.
_MODEL_TEXTS = 200
_QUERY_TERMS = 64


def _shortlist(query: str, texts: Sequence[str], size: int) -> list[int]:
    """The texts that hold the query's rarest words, by plain substring search: far quicker than an index."""
    folded = [text.casefold() for text in texts]
    scores: dict[int, float] = {}
    for term in [query.casefold().strip(), *(term for term, _ in Counter(terms(query)).most_common(_QUERY_TERMS))]:
        holders = [index for index, text in enumerate(folded) if term in text]
        rarity = math.log(1 + len(texts) / (len(holders) or 1))
        for index in holders:
            scores[index] = scores.get(index, 0) + rarity
    return sorted(scores, key=lambda index: (-scores[index], index))[:size]


def _by_words(query: str, texts: Sequence[str]) -> list[tuple[int, float]]:
    return sorted(enumerate(WordIndex(texts).scores(query)), key=lambda pair: -pair[1])


def most_related(about: str, texts: Sequence[str], limit: int) -> list[int]:
    """Indexes, best first: all of them if they fit within `limit`, since no shared word proves nothing."""
    if len(texts) <= limit:
        return [index for index, _ in _by_words(about, texts)]
    near = range(len(texts)) if len(texts) <= _MODEL_TEXTS else _shortlist(about, texts, _MODEL_TEXTS)
    return [near[index] for index, _ in rank(about, [texts[index] for index in near], limit)]


def _searched_text(decision: Decision) -> str:
    scope, alternative = decision["scope"], decision["alternative"]
    parts = [decision["verdict_summary"], decision["idea"], decision["reasoning"], decision["context"]]
    parts += [alternative["description"], alternative["why_better"]] if alternative else []
    return "\n".join([*parts, *scope["included"], *scope["excluded"], *scope["constraints"], *decision["forbid"]])


def search(repo: Repo, text: str, limit: int = 20) -> list[Listed]:
    """Best first: those that hold the text as it is, then those that share its words or its meaning."""
    if not (phrase := text.casefold().strip()):
        raise VerdictError("there is nothing to search for", 'git verdict search "some words", or git verdict list')
    ledger = Ledger(repo)
    ids = ledger.ids
    few = len(ids) <= _MODEL_TEXTS
    if not few:
        stored = ledger.files("decision.json", ids)
        raw = [each + stored.get(each, b"").decode(errors="replace") for each in ids]
        ids = [ids[index] for index in _shortlist(text, raw, max(_MODEL_TEXTS, limit))]
    decisions = ledger.decisions(newest_first(ledger, ids))
    ids, texts = list(decisions), [_searched_text(decision) for decision in decisions.values()]
    if few:
        scores = dict(rank(text, texts, limit))
    else:
        scores = {index: score for index, score in _by_words(text, texts) if score > 0}
    exact = {
        index
        for index, each in enumerate(ids)
        if phrase in texts[index].casefold() or (len(phrase) >= 6 and each.startswith(phrase))
    }
    best = sorted(exact | set(scores), key=lambda index: (index not in exact, -scores.get(index, 0), index))
    return rows_of(ledger, [ids[index] for index in best[:limit]])
