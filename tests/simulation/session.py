"""A session that reaches only what is mounted on it, with no costly cookies, proxies or redirects."""

import requests


class Session(requests.Session):
    def __init__(self):
        super().__init__()
        self.adapters.clear()

    def request(self, method, url, params=None, data=None, headers=None, auth=None, json=None, **unused):
        request = requests.PreparedRequest()
        request.method, request.url = method.upper(), f"{url}?{request._encode_params(params)}" if params else url
        request.headers = requests.structures.CaseInsensitiveDict({**self.headers, **(headers or {})})
        request.prepare_body(data, None, json)
        if auth := auth or self.auth:
            request.prepare_auth(auth)
        return self.get_adapter(url).send(request)
