-- woo-sidecar's database. It holds identifiers, amounts, times and reasons, and no customer data.
-- Times are Unix seconds. Amounts are decimal text in major units.

-- Cursors, the cut-off, the brake, and the shop and accounts that this database belongs to.
CREATE TABLE state (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
) STRICT, WITHOUT ROWID;

-- The inbox: each event once, whether it was delivered or found by polling.
CREATE TABLE events (
    seq         INTEGER PRIMARY KEY,
    gateway     TEXT NOT NULL,
    account     TEXT NOT NULL,     -- '' is the key's own account
    mode        TEXT NOT NULL CONSTRAINT known_mode CHECK (mode IN ('live', 'test')),
    id          TEXT NOT NULL,
    type        TEXT NOT NULL,
    ref         TEXT NOT NULL,     -- finds the payment at the gateway; '' if the event is of no interest
    claimed_state        TEXT,
    payment_created_at     REAL NOT NULL,
    created_at  REAL NOT NULL,
    received_at REAL NOT NULL,
    deliveries  INTEGER NOT NULL,  -- 0 while only polling has seen it
    trusted     INTEGER NOT NULL,  -- 0 where the gateway does not sign
    ignored     TEXT CONSTRAINT known_cause CHECK (ignored IN ('other_mode', 'other_account')),
    CONSTRAINT stored_once UNIQUE (id, gateway, account, mode)
) STRICT;
CREATE INDEX events_by_ref ON events (ref) WHERE ref != '';
CREATE INDEX events_ignored ON events (ignored, received_at) WHERE ignored IS NOT NULL;
CREATE INDEX events_undelivered ON events (gateway, received_at) WHERE deliveries = 0;

-- One row per payment or order that needs a look, however many events asked for it.
CREATE TABLE work (
    queue      TEXT NOT NULL,     -- 'order', or the gateway of a payment
    ref        TEXT NOT NULL,
    background INTEGER NOT NULL,  -- sweeps give way to everything else
    due_at     REAL,              -- while leased, the lease's end; NULL once the retries are used up
    since      REAL NOT NULL,     -- when the wait for this look began
    wakes      INTEGER NOT NULL DEFAULT 0,  -- moves if it is asked for again during a lease
    attempts   INTEGER NOT NULL DEFAULT 0,
    token      TEXT,
    owner      TEXT,
    error      TEXT,
    refresh_level       INTEGER NOT NULL,  -- 0 none, 1 a state was announced, 2 anything may have changed
    claimed_state       TEXT,
    claimed_state_at    REAL NOT NULL,
    payment_created_at    REAL NOT NULL,
    asked      INTEGER NOT NULL,  -- a person asked for history to be acted on
    snapshot   TEXT,              -- a reading that came with a list, and saves a request
    PRIMARY KEY (queue, ref),
    CONSTRAINT lease_ends CHECK (token IS NULL OR (due_at IS NOT NULL AND owner IS NOT NULL))
) STRICT;
CREATE INDEX work_due ON work (queue, background, due_at);

-- Inserting here asks for a look, and folds the request into any that is already waiting.
CREATE VIEW wake AS
    SELECT queue, ref, background, due_at, refresh_level, claimed_state, claimed_state_at, payment_created_at, asked, snapshot FROM work;
CREATE TRIGGER wake_work INSTEAD OF INSERT ON wake BEGIN
    INSERT INTO work (queue, ref, background, due_at, since, refresh_level, claimed_state, claimed_state_at, payment_created_at, asked, snapshot)
    VALUES (new.queue, new.ref, new.background, new.due_at, new.due_at, new.refresh_level, new.claimed_state, new.claimed_state_at,
            new.payment_created_at, new.asked, new.snapshot)
    ON CONFLICT (queue, ref) DO UPDATE SET
        wakes      = wakes + 1,
        background = min(background, excluded.background),
        attempts   = iif(due_at IS NULL, 0, attempts),
        due_at     = iif(token IS NULL, min(coalesce(due_at, excluded.due_at), excluded.due_at), due_at),
        since      = min(since, excluded.since),
        claimed_state       = iif(excluded.claimed_state IS NOT NULL AND excluded.claimed_state_at >= claimed_state_at, excluded.claimed_state, claimed_state),
        claimed_state_at    = max(claimed_state_at, excluded.claimed_state_at),
        payment_created_at    = iif(payment_created_at, payment_created_at, excluded.payment_created_at),
        asked      = max(asked, excluded.asked),
        snapshot   = iif(refresh_level, NULL, excluded.snapshot),  -- news may be younger than the reading
        refresh_level       = max(refresh_level, excluded.refresh_level);
END;

-- An event cannot be stored without its work.
CREATE TRIGGER event_wakes AFTER INSERT ON events WHEN new.ref != '' AND new.ignored IS NULL BEGIN
    INSERT INTO wake VALUES (new.gateway, new.ref, 0, new.received_at, iif(new.claimed_state IS NULL, 2, 1), new.claimed_state,
                             iif(new.claimed_state IS NULL, 0, new.created_at), new.payment_created_at, 0, NULL);
END;
-- Anyone can send an unsigned event, so an earlier copy must not shadow the real one.
CREATE TRIGGER unsigned_repeat_wakes AFTER UPDATE OF deliveries ON events
WHEN NOT new.trusted AND new.deliveries > old.deliveries AND new.ref != '' AND new.ignored IS NULL BEGIN
    INSERT INTO wake VALUES (new.gateway, new.ref, 0, new.received_at, 2, NULL, 0, 0, 0, NULL);
END;

-- An order is its id and its key: a restored WordPress reuses ids.
CREATE TABLE orders (
    ref       INTEGER PRIMARY KEY,
    id        INTEGER NOT NULL,
    key_hash  TEXT NOT NULL,
    number    TEXT NOT NULL,
    status    TEXT NOT NULL,
    total     TEXT NOT NULL,
    currency  TEXT NOT NULL,
    paid_at   REAL,
    gone      INTEGER NOT NULL DEFAULT 0,
    memory    TEXT NOT NULL DEFAULT '{}',  -- rules.facts.Memory
    reason    TEXT NOT NULL DEFAULT '',    -- of the latest decision
    looked_at REAL NOT NULL,
    CONSTRAINT one_per_identity UNIQUE (id, key_hash)
) STRICT;
CREATE INDEX orders_by_number ON orders (number);

-- The latest reading of each payment. One payment settles at most one order.
CREATE TABLE payments (
    gateway    TEXT NOT NULL,
    id         TEXT NOT NULL,
    order_ref  INTEGER REFERENCES orders,
    verdict    TEXT NOT NULL CONSTRAINT known_verdict CHECK (verdict IN ('matched', 'foreign', 'unmatched')),
    reason     TEXT NOT NULL,
    state      TEXT NOT NULL,
    amount     TEXT NOT NULL,
    currency   TEXT NOT NULL,
    changed_at REAL NOT NULL,
    snapshot   TEXT NOT NULL,  -- rules.payment.Payment
    PRIMARY KEY (gateway, id),
    CONSTRAINT matched_has_order CHECK ((verdict = 'matched') = (order_ref IS NOT NULL))
) STRICT;
CREATE INDEX payments_by_order ON payments (order_ref) WHERE order_ref IS NOT NULL;
CREATE INDEX payments_by_time ON payments (verdict, changed_at);

-- Every id by which a payment is known, and 'key:HASH' for the order key that it names.
CREATE TABLE payment_refs (
    ref        TEXT NOT NULL,
    gateway    TEXT NOT NULL,
    payment_id TEXT NOT NULL,  -- '' if an order holds this id and the gateway does not know it
    PRIMARY KEY (ref, gateway, payment_id)
) STRICT, WITHOUT ROWID;

-- WooCommerce cannot search by meta or order key, so orders are indexed here as they are seen.
CREATE TABLE seen_orders (
    id          INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    seen_at     REAL NOT NULL,
    look        INTEGER  -- due for a look: 0 soon, 1 in the background
) STRICT;
CREATE INDEX seen_orders_to_look_at ON seen_orders (look) WHERE look IS NOT NULL;
CREATE TABLE order_refs (
    ref      TEXT NOT NULL,  -- a payment's id, 'key:HASH' or 'number:NUMBER'
    order_id INTEGER NOT NULL,
    PRIMARY KEY (ref, order_id)
) STRICT, WITHOUT ROWID;

-- The outbox: one row per business operation, never per event.
CREATE TABLE actions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    channel    TEXT NOT NULL,  -- 'store', 'note', 'alert', or 'target:NAME'
    order_ref  INTEGER REFERENCES orders,
    key        TEXT NOT NULL,
    kind       TEXT NOT NULL,
    body       TEXT NOT NULL,  -- the action as JSON, a note's text, or the very bytes for a target
    amount     TEXT,
    currency   TEXT,
    -- 'unknown' is set before sending and stays until the outcome is known.
    state      TEXT NOT NULL CONSTRAINT known_state CHECK (
                   state IN ('queued', 'unknown', 'done', 'dropped', 'withheld', 'failed')),
    due_at     REAL,           -- not before; NULL while it waits for a person
    attempts   INTEGER NOT NULL DEFAULT 0,
    times_done INTEGER NOT NULL DEFAULT 0,
    token      TEXT,
    owner      TEXT,
    error      TEXT,
    reference  TEXT,           -- the target's own id for the operation
    created_at REAL NOT NULL,
    checked_at REAL,           -- when fresh facts last bore it out
    unsure_at  REAL,           -- the earliest moment at which it may have arrived unconfirmed
    tried_at   REAL,
    done_at    REAL,
    CONSTRAINT once_per_operation UNIQUE (order_ref, channel, key),
    CONSTRAINT only_alerts_lack_an_order CHECK (order_ref IS NOT NULL OR channel = 'alert'),
    CONSTRAINT done_has_a_time CHECK (state != 'done' OR done_at IS NOT NULL)
) STRICT;
CREATE UNIQUE INDEX alerts_once ON actions (key) WHERE order_ref IS NULL;
CREATE INDEX actions_waiting ON actions (channel, due_at) WHERE state IN ('queued', 'unknown');
CREATE INDEX actions_done ON actions (channel, kind, done_at) WHERE done_at IS NOT NULL;

-- One row per problem that needs a person.
CREATE TABLE cases (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    subject   TEXT NOT NULL,  -- 'order:REF', 'payment:GATEWAY:ID', 'work:QUEUE:REF' or 'action:ID'
    kind      TEXT NOT NULL,
    key       TEXT NOT NULL,
    order_ref INTEGER REFERENCES orders,
    payment   TEXT NOT NULL,  -- 'GATEWAY:ID', or ''
    text      TEXT NOT NULL,
    facts     TEXT NOT NULL,
    amount    TEXT,
    currency  TEXT NOT NULL,
    deadline  REAL,
    history   INTEGER NOT NULL,
    state     TEXT NOT NULL CONSTRAINT known_state CHECK (state IN ('open', 'dismissed', 'closed')),
    choice    TEXT NOT NULL DEFAULT '',  -- what a person chose, until it has been carried out
    note      TEXT NOT NULL DEFAULT '',  -- the person's own words
    alerted   INTEGER NOT NULL DEFAULT 0,
    opened_at REAL NOT NULL,
    closed_at REAL,
    CONSTRAINT one_per_problem UNIQUE (subject, kind, key),
    CONSTRAINT closed_has_a_time CHECK ((state = 'open') = (closed_at IS NULL))
) STRICT;
CREATE INDEX cases_by_state ON cases (state, opened_at);
CREATE INDEX cases_unconfirmed ON cases (facts) WHERE kind = 'unconfirmed';
CREATE INDEX cases_by_order ON cases (order_ref) WHERE order_ref IS NOT NULL;

-- What was seen, decided and done, in a shop owner's words.
CREATE TABLE history (
    id        INTEGER PRIMARY KEY,
    order_ref INTEGER REFERENCES orders,
    at        REAL NOT NULL,
    kind      TEXT NOT NULL CONSTRAINT known_kind CHECK (
                  kind IN ('gateway', 'store', 'decision', 'attempt', 'change', 'delivery', 'case', 'person')),
    text      TEXT NOT NULL,
    action_id INTEGER
) STRICT;
CREATE INDEX history_by_order ON history (order_ref);
CREATE INDEX history_changes ON history (at) WHERE kind = 'change';

-- A service that is down. Its work waits, and uses no attempts.
CREATE TABLE outages (
    service  TEXT PRIMARY KEY,  -- 'store', or a gateway
    cause    TEXT NOT NULL,
    writing  INTEGER NOT NULL,  -- found by a write, so only a write shows that it is over
    since    REAL NOT NULL,
    probe_at REAL NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX work_failing ON work (since) WHERE error IS NOT NULL;

-- Orders paid, and those of them that the sidecar marked paid, per UTC day. Kept as they happen, and never pruned.
CREATE TABLE totals (
    day         INTEGER NOT NULL,  -- since 1970
    what        TEXT NOT NULL CONSTRAINT known_total CHECK (what IN ('paid', 'rescued')),
    currency    TEXT NOT NULL,
    orders      INTEGER NOT NULL,
    thousandths INTEGER NOT NULL,
    PRIMARY KEY (day, what, currency)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER count_paid AFTER UPDATE OF paid_at ON orders WHEN old.paid_at IS NULL AND new.paid_at IS NOT NULL BEGIN
    INSERT INTO totals VALUES (CAST(new.paid_at / 86400 AS INT), 'paid', new.currency, 1, round(new.total * 1000))
    ON CONFLICT DO UPDATE SET orders = orders + 1, thousandths = thousandths + excluded.thousandths;
END;
CREATE TRIGGER count_rescued AFTER UPDATE OF done_at ON actions
WHEN new.channel = 'store' AND new.kind = 'pay' AND old.done_at IS NULL AND new.done_at IS NOT NULL BEGIN
    INSERT INTO totals VALUES (CAST(new.done_at / 86400 AS INT), 'rescued', new.currency, 1, round(new.amount * 1000))
    ON CONFLICT DO UPDATE SET orders = orders + 1, thousandths = thousandths + excluded.thousandths;
END;
