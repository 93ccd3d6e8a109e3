"""From a task and a catalogue to a shortlist."""

import heapq
import re
from functools import lru_cache

from gitverdict.local.answers import ListedSkill, Shortlist
from gitverdict.local.encoders.encoder import Encoder
from gitverdict.local.encoders.loaded import LoadedModels
from gitverdict.local.encoders.store import BASE, ModelUnavailable
from gitverdict.local.ranking.meaning import MeaningIndex
from gitverdict.local.skills.catalog import Catalog
from gitverdict.local.words import COMMON_WORDS, WordIndex, spaced, words

# Cosines: something fits when the closest skill reaches the first, and then those under the second are left out.
_SOMETHING_FITS = 0.2
_WITH_A_SHARED_WORD = 0.15
_UNRELATED = 0.05
_CALLED_BEFORE = re.compile(
    r"(?:(?<!\w)[$/@`]|\b(?:use|using|with|via|run|invoke|call|ask|skill:?)\s+(?:the\s+)?['\"]?)$"
)
_CALLED_AFTER = re.compile(r"['\"`]?\s+(?:skill|tool|plugin)\b")


class _Index:
    def __init__(self, catalog: Catalog) -> None:
        self.skills = catalog.skills
        self.entries = [(spaced(skill.name), skill.description) for skill in self.skills]
        self.words = WordIndex([" ".join(entry) for entry in self.entries])
        self._meanings: dict[Encoder, MeaningIndex] = {}
        self._by_first_word: dict[str, list[int]] = {}
        for index, skill in enumerate(self.skills):
            self._by_first_word.setdefault((words(skill.name) or [""])[0], []).append(index)

    def meaning(self, encoder: Encoder) -> MeaningIndex:
        if encoder not in self._meanings:
            self._meanings[encoder] = MeaningIndex(self.entries, encoder)
        return self._meanings[encoder]

    def named_in(self, task: str) -> dict[int, int]:
        """2 for a skill that the task plainly calls for; 1 where its name is a word that no other skill uses."""
        task = task.lower()
        named = {}
        for index in (index for word in set(words(task)) for index in self._by_first_word.get(word, ())):
            name = self.skills[index].name.lower()
            if name not in task:
                continue
            for mention in re.finditer(rf"(?<![\w.-])(?<!\w/){re.escape(name)}(?![\w-]|[./]\w)", task):
                coined = spaced(self.skills[index].name).lower() != name
                before = task[max(0, mention.start() - 20) : mention.start()]
                if (
                    coined
                    or task.strip() == name
                    or _CALLED_BEFORE.search(before)
                    or _CALLED_AFTER.match(task, mention.end())
                ):
                    named[index] = 2
                elif " " in name or (name not in COMMON_WORDS and self.words.holders(name) == 1):
                    named.setdefault(index, 1)
        return named


_index_of = lru_cache(maxsize=8)(_Index)
forget_indexes = _index_of.cache_clear


def _has_a_known_word(task: str, encoder: Encoder) -> bool:
    """The pieces of a nonsense word always resemble some skill's name."""
    return encoder.spec is not BASE or any(encoder.tokenizer.token_to_id(word) is not None for word in words(task))


def shortlist(task: str, catalog: Catalog, limit: int, models: LoadedModels) -> Shortlist:
    if not catalog.skills:
        none = "no skills were found; name a JSON list or a folder of skills with --catalog"
        return {"shortlist": [], "model": "none", "notes": [*catalog.notes, none]}
    index = _index_of(catalog)
    shared = index.words.scores(task)
    notes = list(catalog.notes)
    try:
        encoder = models.encoder_for(task)
        scores, closeness = index.meaning(encoder).scores(task, shared)
        model = encoder.spec.name
        best = max(range(len(scores)), key=scores.__getitem__)
        fits = max(closeness) >= _SOMETHING_FITS or (shared[best] and closeness[best] >= _WITH_A_SHARED_WORD)
        fits = fits and (any(shared) or _has_a_known_word(task, encoder))
        fitting = (
            [place for place, cosine in enumerate(closeness) if cosine >= _UNRELATED or shared[place]] if fits else []
        )
    except ModelUnavailable as error:
        notes.append(f"{error.cause}; ranked by shared words (BM25) alone. To mend it: {error.next_step}")
        model, scores = "bm25", [score / (score + 10) for score in shared]
        fitting = [place for place, score in enumerate(shared) if score]
    named = index.named_in(task)
    lift = max(scores) - min(scores) + 0.01
    for place, plainness in named.items():
        scores[place] += plainness * lift
    listed: list[ListedSkill] = []
    for place in heapq.nlargest(limit, sorted({*fitting, *named}), key=scores.__getitem__):
        name, description, path = index.skills[place]
        listed.append({"name": name, "score": round(scores[place], 4), "description": description, "path": path})
    return {"shortlist": listed, "model": model, "notes": notes}
