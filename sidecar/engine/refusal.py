"""What a person's request ends in when it cannot be carried out."""

from collections.abc import Iterator
from contextlib import contextmanager

from sidecar.engine.order_index import NoSuchNumber
from sidecar.errors import RemoteError
from sidecar.ops.availability import ServiceDown


class NotPossible(Exception):
    """Says why, in words for the person who asked."""


@contextmanager
def refusing() -> Iterator[None]:
    """For reading the orders that a person names. They are told why that failed."""
    try:
        yield
    except (NoSuchNumber, ServiceDown, RemoteError) as error:
        raise NotPossible(str(error)) from None
