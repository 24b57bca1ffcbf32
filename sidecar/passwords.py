"""The dashboard's password, which is only ever kept as a salted hash."""

from werkzeug.security import check_password_hash, generate_password_hash


def hash_password(password: str) -> str:
    # scrypt would add 34 MB to each sign-in, to protect a hash that lies in the same file as the shop's keys.
    return generate_password_hash(password, method="pbkdf2:sha256:600000")


def check_password(password_hash: str, password: str) -> bool:
    try:
        return check_password_hash(password_hash, password)
    except (ValueError, TypeError):  # not a hash at all, so no password fits it
        return False
