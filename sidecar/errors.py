"""The one error that adapters raise. Money that disagrees is not an error: it is a case."""


class RemoteError(Exception):
    """A call to an outside service failed. The message is ours, and safe to store and show."""

    code = ""  # WordPress's own, if it refused the request
    said = ""  # its words, which can name a customer: never kept or shown

    def __init__(
        self,
        message: str,
        *,
        permanent: bool = False,
        outage: bool = False,
        retry_after: float = 0,
        in_flight: float = 0,
        throttled: bool = False,
        transient: bool = False,
    ) -> None:
        super().__init__(message)
        self.permanent = permanent  # the same request will never work
        self.outage = outage  # certainly the service's fault; otherwise a probe tells
        self.retry_after = retry_after
        self.in_flight = in_flight  # for how many seconds the request may still take effect
        self.throttled = throttled  # the service says that we have asked too often
        self.transient = transient  # the same request may well work in a moment


class Unclear(RemoteError):
    """The gateway answers, but what it shows of one payment does not add up."""
