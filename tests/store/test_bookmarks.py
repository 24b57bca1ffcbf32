import secrets

import pytest

from sidecar.store import bookmarks
from sidecar.store.transport import Refused


def test_a_bookmark_is_one_disabled_webhook_that_only_its_own_label_finds(site):
    label = secrets.randbelow(10**9)
    assert bookmarks.read(site.client, label) == (0, None)
    webhook = bookmarks.write(site.client, label, 1, None)
    try:
        assert bookmarks.write(site.client, label, 12, webhook) == webhook
        assert [bookmarks.read(site.client, each) for each in (label, label // 10)] == [(12, webhook), (0, None)]
        assert site.get(f"webhooks/{webhook}").json()["status"] == "disabled"
    finally:
        site.api.delete(f"webhooks/{webhook}", params={"force": "true"})
    with pytest.raises(Refused, match="webhook_invalid_id"):
        bookmarks.write(site.client, label, 13, webhook)
