"""A session that reaches only what is mounted on it, with no costly cookies, proxies or redirects."""

from email.utils import formatdate

import requests


class Session(requests.Session):
    def __init__(self, clock):
        super().__init__()
        self._clock = clock
        self.adapters.clear()

    def request(self, method, url, params=None, data=None, headers=None, auth=None, json=None, **unused):
        request = requests.PreparedRequest()
        request.method, request.url = method.upper(), f"{url}?{request._encode_params(params)}" if params else url
        request.headers = requests.structures.CaseInsensitiveDict({**self.headers, **(headers or {})})
        request.prepare_body(data, None, json)
        if auth := auth or self.auth:
            request.prepare_auth(auth)
        reply = self.get_adapter(url).send(request)
        reply.headers["Date"] = formatdate(self._clock(), usegmt=True)
        return requests.hooks.dispatch_hook("response", self.hooks, reply)
