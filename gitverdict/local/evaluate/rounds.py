"""A choice among more options than a model can read at once: heats, then a final among the best of each."""

import zlib
from collections.abc import Callable, Sequence

CAP = 20


def in_rounds(options: Sequence[str], logits_of: Callable[[Sequence[str]], list[float]]) -> list[float]:
    """A logit for every option. Options are seated by content, so the order in which they came has no say."""
    seated = sorted(set(options), key=lambda option: (zlib.crc32(option.encode("utf-8", "replace")), option))
    count = -(-len(seated) // CAP)
    heats = [dict(zip(seated[n::count], logits_of(seated[n::count]), strict=True)) for n in range(count)]
    if count == 1:
        return [heats[0][option] for option in options]
    advancing = [sorted(heat, key=heat.__getitem__, reverse=True)[: CAP // count] for heat in heats]
    finalists = [option for group in advancing for option in group]
    logits = dict(zip(finalists, logits_of(finalists), strict=True))
    for heat, group in zip(heats, advancing, strict=True):
        # One that fell out stays as far behind its heat's winner as it was.
        logits = {option: logits[group[0]] + logit - heat[group[0]] for option, logit in heat.items()} | logits
    return [logits[option] for option in options]
