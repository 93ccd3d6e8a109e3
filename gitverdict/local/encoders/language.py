"""Is a text English? Code, logs and names count as English, since the English models read them best."""

import re
from typing import TYPE_CHECKING

from gitverdict.local.words import COMMON_WORDS

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

_SAMPLE = 2000
# A word that stands alone: not part of a path, an option or an identifier.
_PLAIN_WORD = re.compile(r"(?<![\w/.\\$=<-])[^\W\d_]+(?![\w/(=>-]|\.\w)")
# These two are slow to compile, so that is left until a text needs them.
_OTHER_SCRIPT = r"[^\W\d_\x00-\u024f\u1e00-\u1eff]"
_DENSE_SCRIPT = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
# The little words of the larger languages in Latin script, less those that English or a shell also has.
_FOREIGN = frozenset(
    """aber al alla alle ama anda anche auch auf aus av avec ben bir bitte bu che ci com como con cosa cual da dai dal
    dan dans das de degli dei del della delle dem den der des det di die diese diesen dieses dos du dua
    ein eine einem einen einer
    el ella em en er es esta estas este esto est et eu foi fui gibt gli hay heute het hoe ich ik il im ini ist itu
    jag jak je jeg jest kan kann la las le les lo los ma mais mein meine meinem meinen meiner mes meu mi mia mich mie
    miei mijn minha mio mir mis mit moi mon morgen muito muy na nach nao nei nel nella nicht nie niet noch nos nous och
    oder og oggi ou para pas pelo pero por posso pour qual quale quando que quel quelle quero questa questo qui quiero
    sara saya se ser sie sind sono su sul sulla sur te tem tengo tidak uma un una und une uno untuk van ve vom von voor
    vorrei vous wann wie wird wo yang zu zum zur""".split()  # noqa: SIM905
)
_FOREIGN_ENDINGS = ("a", "e", "i", "o", "en", "ar", "ig", "ich", "ung", "cht")
# English to the base model's vocabulary, but just as common in other languages.
_SHARED = frozenset("a am an as do in is i me no so was will on he has her to of my we be by s t".split())  # noqa: SIM905
# The vocabulary is sorted by frequency, and foreign words that it holds whole lie past this place.
_EVERYDAY_WORDS = 15000


def is_english(text: str, vocabulary: "CompiledTokenizer") -> bool:
    text = text[:_SAMPLE]
    english = foreign = 0.0
    if not text.isascii():
        foreign = len(re.findall(_OTHER_SCRIPT, text)) / 5 + len(re.findall(_DENSE_SCRIPT, text))
    unknown = []
    names_stand_out = not text.isupper() and not text.istitle()
    for place, written in enumerate(_PLAIN_WORD.findall(text)):
        word = written.lower()
        # A capital marks a name or a title, which may be in any language.
        weight = 0.2 if place and names_stand_out and written != word else 1.0
        if word in _FOREIGN or not word.isascii():
            foreign += weight
        elif word in _SHARED or len(word) < 3:
            english += weight * 0.3 * (word in COMMON_WORDS)
        elif word in COMMON_WORDS:
            english += weight
        elif (token := vocabulary.token_to_id(word)) is None:
            unknown.append(word)
        elif token < _EVERYDAY_WORDS:
            english += weight * 0.6
    # Unknown words are jargon unless something else is foreign, or they end as Romance and German words do.
    foreign += 0.4 * sum(foreign > 0 or (len(word) > 4 and word.endswith(_FOREIGN_ENDINGS)) for word in unknown)
    return foreign <= max(english, 0.5)
