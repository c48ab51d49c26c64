"""Make up a passphrase, and notice a weak one."""

import secrets

_WORDS = 8  # of 11 bits each
_JUDGED = 32  # letters; judging more takes long, and a longer one is plainly weak only if its start is
_PLAINLY_WEAK = 1e10  # guesses: where zxcvbn starts to call a passphrase safe behind a slow hash


def generated() -> str:
    """From BIP 39's English list, whose words are hard to mistake for each other."""
    from mnemonic import Mnemonic

    words = Mnemonic("english").wordlist
    return "-".join(secrets.choice(words) for _ in range(_WORDS))


def is_weak(passphrase: str) -> bool:
    from zxcvbn import zxcvbn

    return zxcvbn(passphrase[:_JUDGED])["guesses"] < _PLAINLY_WEAK
