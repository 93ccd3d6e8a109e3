"""SSH signatures on verdicts, as `ssh-keygen -Y` makes them."""

import binascii
import hashlib
import os
from collections.abc import Collection
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.git.calls import SIGNING_KEY_VARIABLE, outside_environment
from gitverdict.git.repo import Repo
from gitverdict.settings.table import MAINTAINERS, SIGNING_KEY
from gitverdict.system.files import replace_file
from gitverdict.system.spawn import Child, Done, wait_for

# A signature that git or anything else made with the same key is never taken for one of ours.
NAMESPACE = "gitverdict"

_MAGIC = b"SSHSIG"
_HASHES = {b"sha256": hashlib.sha256, b"sha512": hashlib.sha512}


class SigningKey(NamedTuple):
    path: str = ""
    text: str = ""
    public: str = ""

    def sign(self, content: bytes) -> str:
        with TemporaryDirectory(prefix="gitverdict-key-") as folder:
            path = self.path or os.path.join(folder, "key")
            if self.text:
                # A forge's form for secrets gives CRLF and drops the last newline. OpenSSH takes neither.
                lines = self.text.removeprefix("\ufeff").strip().splitlines()
                replace_file(path, os.fsencode("\n".join([*lines, ""])), 0o600)
            done = _ssh_keygen("sign", "-n", NAMESPACE, "-f", path, content=content)
        if done.code:
            said = os.fsdecode(done.err).strip().replace(path, self.path or "the key")
            raise VerdictError(
                f"cannot sign with {SIGNING_KEY_VARIABLE if self.text else SIGNING_KEY.key}: {said}",
                "give a private SSH key that needs no passphrase, or one that ssh-agent holds; "
                "to make one: ssh-keygen -t ed25519 -N '' -f verdict-key",
            )
        return "".join(done.out.decode().splitlines()[1:-1])


def signing_key(repo: Repo) -> SigningKey | None:
    """The key that is set, tried once so that a bad one is found before a review is paid for."""
    if text := os.environ.get(SIGNING_KEY_VARIABLE, "").strip():
        key = SigningKey(text=text)
    elif path := SIGNING_KEY.read(repo.settings):
        key = SigningKey(os.path.join(repo.root, os.path.expanduser(path)))
    else:
        return None
    return key._replace(public=claimed_key(key.sign(b"")))


def maintainers_file(repo: Repo) -> str | None:
    path = MAINTAINERS.read(repo.settings)
    return path and os.path.join(repo.root, os.path.expanduser(path))


def claimed_key(signature: str) -> str:
    """The public key that a signature names, in the policy's form. That is not yet a sign that it holds."""
    try:
        blob = _fields(signature)[0]
        return f"{_strings(blob)[0].decode()} {binascii.b2a_base64(blob, newline=False).decode()}"
    except (ValueError, IndexError):
        return ""


def fingerprint_of_signer(signature: str, content: bytes) -> str:
    """As `ssh-keygen -l` prints it. Empty unless the signature holds."""
    if not is_signed_by({claimed_key(signature)} - {""}, signature, content):
        return ""
    digest = hashlib.sha256(_fields(signature)[0]).digest()
    return "SHA256:" + binascii.b2a_base64(digest, newline=False).decode().rstrip("=")


def is_signed_by(keys: Collection[str], signature: str, content: bytes) -> bool:
    key = claimed_key(signature)
    if key not in keys:
        return False
    if key.startswith("ssh-ed25519 "):
        return _holds_for_ed25519(signature, content)
    with TemporaryDirectory(prefix="gitverdict-signers-") as folder:
        replace_file(signers := os.path.join(folder, "signers"), f"signer {key}\n".encode())
        return is_signed_by_one_of(signers, signature, content)


def is_signed_by_one_of(signers_file: str, signature: str, content: bytes) -> bool:
    """By a key in a file of SSH allowed signers."""
    with TemporaryDirectory(prefix="gitverdict-signature-") as folder:
        armored = f"-----BEGIN SSH SIGNATURE-----\n{signature}\n-----END SSH SIGNATURE-----\n"
        replace_file(path := os.path.join(folder, "signature"), armored.encode(errors="replace"))
        files = ("-f", os.path.abspath(signers_file), "-s", path)
        names = os.fsdecode(_ssh_keygen("find-principals", *files).out).splitlines()
        return any(
            not _ssh_keygen("verify", "-n", NAMESPACE, "-I", name, *files, content=content).code for name in names
        )


def _holds_for_ed25519(signature: str, content: bytes) -> bool:
    """In this process, since starting ssh-keygen would cost thirty times all else that `verify` does for a commit."""
    from nacl.bindings import crypto_sign_open
    from nacl.exceptions import BadSignatureError

    try:
        key, _namespace, _reserved, algorithm, made = _fields(signature)
        (_, public), (_, proof) = _strings(key), _strings(made)
        fields = (NAMESPACE.encode(), b"", algorithm, _HASHES[algorithm](content).digest())
        signed = _MAGIC + b"".join(len(field).to_bytes(4) + field for field in fields)
        return (len(public), len(proof)) == (32, 64) and crypto_sign_open(proof + signed, public) == signed
    except (ValueError, KeyError, BadSignatureError):
        return False


def _fields(signature: str) -> list[bytes]:
    blob = binascii.a2b_base64(signature, strict_mode=True)
    if not blob.startswith(_MAGIC + b"\0\0\0\1"):
        raise ValueError("not an SSH signature")
    return _strings(blob[len(_MAGIC) + 4 :])


def _strings(blob: bytes) -> list[bytes]:
    strings, position = [], 0
    while position < len(blob):
        start = position + 4
        position = start + int.from_bytes(blob[position:start])
        strings.append(blob[start:position])
    return strings


def _ssh_keygen(*args: str, content: bytes = b"") -> Done:
    # Apart from the terminal, a key with a passphrase fails at once. A detached review could not ask for one.
    env = outside_environment() | {"SSH_ASKPASS_REQUIRE": "never"}
    try:
        return wait_for(Child(["ssh-keygen", "-Y", *args], env, content, own_session=True))[0]
    except FileNotFoundError:
        raise VerdictError(
            "ssh-keygen is not on PATH, and signatures need it", "install OpenSSH 8.2 or later"
        ) from None
