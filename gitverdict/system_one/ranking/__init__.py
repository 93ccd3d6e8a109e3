"""Which of these texts bear on a query?"""

from collections.abc import Sequence

from gitverdict.system_one.ranking.words import WordIndex


def rank(query: str, texts: Sequence[str], limit: int) -> list[tuple[int, float]]:
    """(index, score) of the texts that fit, best first. Never downloads: with no model on disk, words decide."""
    fitting = [(index, score) for index, score in enumerate(WordIndex(texts).scores(query)) if score > 0]
    return sorted(fitting, key=lambda pair: -pair[1])[:limit]
