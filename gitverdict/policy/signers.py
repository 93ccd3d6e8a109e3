"""The public keys of those whose signature a gate can ask for."""

from gitverdict.policy.gate import is_plain_name
from gitverdict.settings.project import Entries, PolicyError

Signers = dict[str, frozenset[str]]  # by name in lower case: each key as its type, a space and its base64


def read_signers(sections: dict[str, Entries]) -> Signers:
    signers: Signers = {}
    for name, entries in sections.items():
        if not is_plain_name(name):
            raise PolicyError(f"signer \"{name}\" may have only letters, digits, '.', '_' and '-' in its name")
        for key, value in entries:
            if key != "key":
                raise PolicyError(f"signer \"{name}\" has the unknown key '{key}' (known: key)")
            signers[name.lower()] = signers.get(name.lower(), frozenset()) | {_public_key(name, value or "")}
    return signers


def _public_key(signer: str, line: str) -> str:
    from binascii import a2b_base64

    kind, encoded, *_comment = *line.split(), "", ""
    try:
        blob = a2b_base64(encoded, strict_mode=True)
        names_its_kind = blob.startswith(len(kind).to_bytes(4) + kind.encode())
    except ValueError:
        blob, names_its_kind = b"", False
    if not names_its_kind or (kind == "ssh-ed25519" and len(blob) != 51):
        # The value is not shown: it may be the private half, pasted by mistake.
        raise PolicyError(f'signer "{signer}" has a key that is not the line of a .pub file, as in: ssh-ed25519 AAAA…')
    return f"{kind} {encoded}"
