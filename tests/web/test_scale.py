"""Cost is counted in SQLite's own steps, which no busy machine can change."""

import itertools

from sidecar.ledger import database, reports, work
from sidecar.views import status
from tests.web.crowd import crowd
from tests.web.owner import PAGES

MORE = (
    "/cases/1020",
    "/cases/1040",
    "/cases?kind=dispute",
    "/cases?deadline=1",
    "/timeline/1020",
    "/orders?q=1020",
    "/orders?q=pi_1020",
    "/orders?q=none",
    "/orders?q=12.34",
    "/orders?q=Nr.+77",
    "/orders?after=1100_0",
)


def test_no_page_works_harder_as_the_database_grows(shop, owner, monkeypatch):
    steps, connect = itertools.count(), database.connect

    def counting(path, mode):
        db = connect(path, mode)
        if mode == "ro":
            db.conn.set_progress_handler(lambda: next(steps) < 0, 1)
        return db

    def cost(path):
        before = next(steps)
        owner.read(path)
        return next(steps) - before

    def costs():
        owner.read("/")
        return {path: min(cost(path), cost(path)) for path in (*PAGES, *MORE)}

    monkeypatch.setattr(database, "connect", counting)
    monkeypatch.setattr(reports, "MOST_COUNTED", 20)
    shop.restart()
    crowd(shop, 1000, 1999)
    small = costs()
    crowd(shop, 2000, 4999)
    assert {path: (small[path], large) for path, large in costs().items() if large > 1.2 * small[path] + 100} == {}


def test_a_backlog_is_paged_in_order_across_its_queues_without_reading_it_all(shop):
    with shop.ctx.ledger.write() as db:
        for number in range(3000):
            work.wake(db, ("order", "stripe")[number % 2], number, number // 7, background=number % 3 == 0)
    db, queues, steps = shop.ctx.ledger.read(), status.queues(shop.ctx.config), itertools.count()
    assert [int(row.ref) for row in reports.WORK.every(db, *queues)] == list(range(3000))
    assert reports.WORK.count(db, *queues) == reports.MOST_COUNTED
    db.conn.set_progress_handler(lambda: next(steps) < 0, 1)
    reports.WORK.page(db, *queues)
    assert next(steps) < 10_000
