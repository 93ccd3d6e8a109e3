"""Which of these texts bear on a query?"""

from collections.abc import Sequence

from gitverdict.errors import VerdictError
from gitverdict.local.words import WordIndex

# The cosine from which a text that shares no word with the query is still about the same thing.
RELATED = 0.18


def rank(query: str, texts: Sequence[str], limit: int) -> list[tuple[int, float]]:
    """(index, score) of the texts that fit, best first. Never downloads: with no model on disk, words decide."""
    if not texts or not query.strip():
        return []
    shared = WordIndex(texts).scores(query)
    scores, closeness = _by_meaning(query, texts, shared) or (shared, [0.0] * len(texts))
    fitting = [(index, score) for index, score in enumerate(scores) if shared[index] or closeness[index] >= RELATED]
    return sorted(fitting, key=lambda pair: -pair[1])[:limit]


def _by_meaning(query: str, texts: Sequence[str], shared: list[float]) -> tuple[list[float], list[float]] | None:
    from gitverdict.local.encoders.store import BASE, locate
    from gitverdict.local.settings import read_settings

    try:
        settings = read_settings()._replace(download=False)
        if not locate(BASE, settings.folder):
            return None
        from gitverdict.local.encoders.loaded import LoadedModels
        from gitverdict.local.ranking.meaning import MeaningIndex

        encoder = LoadedModels(settings).encoder_for(query)
        return MeaningIndex([("", text) for text in texts], encoder).scores(query, shared)
    except VerdictError:  # `doctor` reports a broken model or setting; a review must not stop for one
        return None
