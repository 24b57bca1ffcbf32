-- woo-sidecar's database. It holds identifiers, amounts, times and reasons, and no customer data.
-- Times are Unix seconds. Amounts are decimal text in major units.
-- Words for people are in columns of the type ANY: plain text, or a message with its blanks. See worded.py.
-- `due_at`, `attempts`, `token` and `owner` are a lease wherever they appear together: see leases.py.

-- Single values, such as the cut-off and the pause. state.py lists them.
CREATE TABLE state (
    key   TEXT PRIMARY KEY,
    value ANY NOT NULL
) STRICT, WITHOUT ROWID;

-- The addresses of the one shop that this database belongs to.
CREATE TABLE sites (
    site       TEXT PRIMARY KEY,
    configured INTEGER NOT NULL  -- 1 for the one in store.url; the store itself named the others
) STRICT, WITHOUT ROWID;

-- The account and mode at each gateway that this database belongs to.
CREATE TABLE accounts (
    gateway    TEXT PRIMARY KEY,
    live       INTEGER NOT NULL,
    id         TEXT NOT NULL,  -- '' until the gateway has told it
    credential TEXT NOT NULL   -- a fingerprint of the key that was confirmed to be this account's
) STRICT, WITHOUT ROWID;

-- What a gateway's plugin puts on this shop's payments, such as an invoice prefix. Former ones stay, as payments do.
CREATE TABLE shop_marks (
    gateway TEXT NOT NULL,
    mark    TEXT NOT NULL,
    PRIMARY KEY (gateway, mark)
) STRICT, WITHOUT ROWID;

-- How far the store and each gateway have been read.
CREATE TABLE cursors (
    service       TEXT PRIMARY KEY,
    changes_until REAL,  -- every change up to here is stored
    listed_since  REAL,  -- every payment from here on has been listed
    swept_at      REAL,  -- its part of the last deep pass
    marks_due_at  REAL,  -- when to ask its plugin for the shop's mark again
    throttled_at  REAL   -- when it last said that we ask too often
) STRICT, WITHOUT ROWID;

-- The gateways that the service expects webhooks from, and when each result last occurred. Health reads both.
CREATE TABLE webhook_senders (
    gateway TEXT PRIMARY KEY,
    title   TEXT NOT NULL,
    key     TEXT NOT NULL  -- a fingerprint of what the service verifies them with, or ''
) STRICT, WITHOUT ROWID;
CREATE TABLE webhook_results (
    gateway TEXT NOT NULL,
    result  TEXT NOT NULL,  -- 'accepted', or a cause of refusal
    last_at REAL NOT NULL,
    PRIMARY KEY (gateway, result)
) STRICT, WITHOUT ROWID;

-- The inbox: each event once, whether a webhook brought it or it was found by polling.
CREATE TABLE events (
    seq         INTEGER PRIMARY KEY,
    gateway     TEXT NOT NULL,
    account     TEXT NOT NULL,     -- '' is the key's own account
    mode        TEXT NOT NULL CONSTRAINT known_mode CHECK (mode IN ('live', 'test')),
    id          TEXT NOT NULL,
    type        TEXT NOT NULL,
    ref         TEXT NOT NULL,     -- finds the payment at the gateway; '' if the event is of no interest
    created_at  REAL NOT NULL,
    received_at REAL NOT NULL,
    deliveries  INTEGER NOT NULL,  -- 0 while only polling has seen it
    trusted     INTEGER NOT NULL,  -- 0 where the gateway does not sign
    ignored     TEXT CONSTRAINT known_cause CHECK (ignored IN ('other_mode', 'other_account')),
    claimed_state      TEXT,           -- the payment's state, if that is all that the event announces
    payment_created_at REAL NOT NULL,  -- 0 if the event does not say
    CONSTRAINT stored_once UNIQUE (id, gateway, account, mode)
) STRICT;
CREATE INDEX events_by_ref ON events (ref) WHERE ref != '';
CREATE INDEX events_ignored ON events (ignored, received_at) WHERE ignored IS NOT NULL;
CREATE INDEX events_declines ON events (gateway, received_at) WHERE claimed_state = 'declined';
CREATE INDEX events_undelivered ON events (gateway, received_at) WHERE deliveries = 0;

-- One row per payment or order that needs a look, however many events asked for it.
CREATE TABLE work (
    queue      TEXT NOT NULL,     -- 'order', or the gateway of a payment
    ref        TEXT NOT NULL,
    lane       TEXT NOT NULL DEFAULT '',  -- for an order, which gateway its worker may ask: see work.py
    background INTEGER NOT NULL,  -- sweeps give way to everything else
    due_at     REAL,              -- while leased, the lease's end; never, once the retries are used up
    since      REAL NOT NULL,     -- when the wait for this look began
    wakes      INTEGER NOT NULL DEFAULT 0,  -- moves if it is asked for again during a lease
    attempts   INTEGER NOT NULL DEFAULT 0,
    token      TEXT,
    owner      TEXT,
    error      ANY,
    postponed  INTEGER NOT NULL DEFAULT 0,  -- a fact that the order needs could not be had
    asked      INTEGER NOT NULL,  -- a person asked for history to be acted on
    snapshot   TEXT,              -- a reading that came with a list, and saves a request
    refresh_level      INTEGER NOT NULL CONSTRAINT known_level CHECK (refresh_level IN (0, 1, 2)),  -- work.Refresh
    claimed_state      TEXT,  -- what the newest event announced, and when
    claimed_state_at   REAL NOT NULL,
    payment_created_at REAL NOT NULL,
    PRIMARY KEY (queue, ref),
    CONSTRAINT lease_ends CHECK (token IS NULL OR (due_at IS NOT NULL AND owner IS NOT NULL))
) STRICT;
CREATE INDEX work_due ON work (queue, lane, background, due_at);
CREATE INDEX work_failing ON work (since) WHERE error IS NOT NULL;

-- An order is its id and its key: a restored WordPress reuses ids.
CREATE TABLE orders (
    ref       INTEGER PRIMARY KEY,
    id        INTEGER NOT NULL,
    key_hash  TEXT NOT NULL,
    number    TEXT NOT NULL,
    status    TEXT NOT NULL,
    total     TEXT NOT NULL,
    currency  TEXT NOT NULL,
    placed_at REAL,
    paid_at   REAL,
    gone      INTEGER NOT NULL DEFAULT 0,
    memory    TEXT NOT NULL DEFAULT '{}',  -- rules.facts.Memory
    -- The next five are of the latest decision.
    reason    ANY  NOT NULL DEFAULT '',
    standing  TEXT NOT NULL DEFAULT 'confirming'  -- what a buyer is told
              CONSTRAINT known_standing CHECK (standing IN ('confirmed', 'confirming', 'offline', 'failed')),
    differs   INTEGER NOT NULL DEFAULT 0,  -- the store counts it as paid, and its balance is not zero
    missing   REAL,                        -- money that it lacks, for finding a stray payment that fits
    spare     REAL,                        -- money that it has too much, for finding an order that lacks it
    disagreement TEXT,                     -- the kind of case that it becomes if things stay as they are
    looked_at REAL NOT NULL,
    CONSTRAINT one_per_identity UNIQUE (id, key_hash)
) STRICT;
CREATE INDEX orders_by_number ON orders (number);
CREATE INDEX orders_by_total ON orders (CAST(total AS REAL));
CREATE INDEX orders_by_missing ON orders (missing) WHERE missing IS NOT NULL;
CREATE INDEX orders_by_spare ON orders (spare) WHERE spare IS NOT NULL;
CREATE INDEX orders_that_differ ON orders (id) WHERE differs;
CREATE INDEX orders_uncollected ON orders (id) WHERE differs AND missing IS NOT NULL;
CREATE INDEX orders_that_disagree ON orders (id) WHERE disagreement IS NOT NULL;

-- An order's balance in one currency, the order's own first. See rules/balance.py.
CREATE TABLE balances (
    order_ref   INTEGER NOT NULL REFERENCES orders,
    currency    TEXT NOT NULL,
    due         TEXT NOT NULL,
    recorded    TEXT NOT NULL,  -- as refunded, in the store
    promised    TEXT NOT NULL,
    captured    TEXT NOT NULL,
    refunded    TEXT NOT NULL,  -- at the gateway
    disputed    TEXT NOT NULL,
    lost        TEXT NOT NULL,
    shared      TEXT NOT NULL,  -- what its child orders hold towards it
    captured_at REAL,
    PRIMARY KEY (order_ref, currency)
) STRICT;

-- One row per cause over which an order is or was on hold. See rules/holds.py.
CREATE TABLE holds (
    order_ref INTEGER NOT NULL REFERENCES orders,
    key       TEXT NOT NULL,
    cause     TEXT NOT NULL CONSTRAINT known_cause CHECK (cause IN ('dispute', 'review', 'amount', 'under_way')),
    payment   TEXT NOT NULL,  -- 'GATEWAY:ID'
    state     TEXT NOT NULL CONSTRAINT known_state CHECK (
                  state IN ('active', 'released', 'lifted', 'undone', 'written_off', 'unneeded')),
    placed_by TEXT NOT NULL CONSTRAINT known_placer CHECK (placed_by IN ('sidecar', 'other')),
    return_to TEXT NOT NULL,  -- the paid status from which the sidecar held it, or ''
    began_at  REAL NOT NULL,
    ended_at  REAL,
    seq       INTEGER NOT NULL DEFAULT 0,  -- of the journal's entry that put the order on hold
    saved_at  REAL,                        -- the order's time of change just after the sidecar held it
    PRIMARY KEY (order_ref, key),
    CONSTRAINT ended_has_a_time CHECK ((state IN ('active', 'unneeded')) = (ended_at IS NULL))
) STRICT, WITHOUT ROWID;

-- The latest reading of each payment. One payment settles at most one order.
CREATE TABLE payments (
    gateway    TEXT NOT NULL,
    id         TEXT NOT NULL,
    order_ref  INTEGER REFERENCES orders,
    verdict    TEXT NOT NULL CONSTRAINT known_verdict CHECK (verdict IN ('matched', 'foreign', 'unmatched')),
    reason     ANY  NOT NULL,
    state      TEXT NOT NULL,
    amount     TEXT NOT NULL,
    currency   TEXT NOT NULL,
    changed_at REAL NOT NULL,
    snapshot   TEXT NOT NULL,  -- rules.payment.Payment
    evidence   INTEGER NOT NULL DEFAULT 0,  -- for the link: rules.matching.Evidence
    PRIMARY KEY (gateway, id),
    CONSTRAINT matched_has_order CHECK ((verdict = 'matched') = (order_ref IS NOT NULL))
) STRICT;
CREATE INDEX payments_by_order ON payments (order_ref) WHERE order_ref IS NOT NULL;
CREATE INDEX payments_by_time ON payments (verdict, changed_at);
CREATE INDEX payments_unmatched ON payments (json_extract(snapshot, '$.claim.number')) WHERE verdict = 'unmatched';
CREATE INDEX payments_unclaimed ON payments (CAST(amount AS REAL), changed_at) WHERE order_ref IS NULL;

-- A person's word that a payment is, or is not, for an order. It outranks all other evidence.
CREATE TABLE attachments (
    gateway    TEXT NOT NULL,
    payment_id TEXT NOT NULL,
    order_ref  INTEGER NOT NULL REFERENCES orders,
    attached   INTEGER NOT NULL,
    PRIMARY KEY (gateway, payment_id, order_ref)
) STRICT, WITHOUT ROWID;

-- A person's word that orders and their payments are one purchase. See rules/combination.py.
CREATE TABLE combined (
    order_ref INTEGER PRIMARY KEY REFERENCES orders,
    purchase  INTEGER NOT NULL,  -- the same for all of them: the lowest of their refs
    ships     INTEGER NOT NULL,  -- it has a parcel of its own
    credit    TEXT NOT NULL      -- the same for all of them: what was paid for and is in no total
) STRICT;
CREATE INDEX combined_by_purchase ON combined (purchase);

-- Every id by which a payment is known, 'key:HASH' for the order key that it names, and 'part:ID' for each of its
-- refunds and disputes.
CREATE TABLE payment_refs (
    ref        TEXT NOT NULL,
    gateway    TEXT NOT NULL,
    payment_id TEXT NOT NULL,  -- '' if an order holds this id and the gateway does not know it
    PRIMARY KEY (ref, gateway, payment_id)
) STRICT, WITHOUT ROWID;

-- WooCommerce cannot search by meta or order key, so orders are indexed here as they are seen.
CREATE TABLE seen_orders (
    id          INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,  -- of its money facts
    saved_as    TEXT NOT NULL DEFAULT '',  -- its status and time of change, which tell any other save
    seen_at     REAL NOT NULL,
    look        INTEGER  -- due for a look: 0 soon, 1 in the background
) STRICT;
CREATE INDEX seen_orders_to_look_at ON seen_orders (look) WHERE look IS NOT NULL;
CREATE TABLE order_refs (
    ref      TEXT NOT NULL,  -- a payment's id, 'key:HASH', 'number:NUMBER' or 'parent:ID'
    order_id INTEGER NOT NULL,
    PRIMARY KEY (ref, order_id)
) STRICT, WITHOUT ROWID;

-- The shop's sales of the last 30 days, whichever way they were paid, to tell what share of them is checked.
CREATE TABLE sales (
    order_id    INTEGER PRIMARY KEY,
    key_hash    TEXT NOT NULL,
    number      TEXT NOT NULL,
    sold_at     REAL NOT NULL,
    thousandths REAL NOT NULL,  -- of the order's total
    currency    TEXT NOT NULL,
    method      TEXT NOT NULL,
    gateway     TEXT NOT NULL,  -- whose payment method that is, in the config or not; '' if none that is known
    marked_by   TEXT NOT NULL   -- for an order with no method, the member of staff who marked it paid, if known
) STRICT;
CREATE INDEX sales_by_time ON sales (sold_at);

-- The outbox of changes to orders, order notes and alerts: one row per business operation, never per event.
CREATE TABLE actions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    channel    TEXT NOT NULL CONSTRAINT known_channel CHECK (channel IN ('store', 'note', 'alert')),
    order_ref  INTEGER REFERENCES orders,
    key        TEXT NOT NULL,
    kind       TEXT NOT NULL,
    body       ANY  NOT NULL,  -- the change or the alert as JSON, or a note's text
    amount     TEXT,
    currency   TEXT,
    -- 'unknown' is set before sending and stays until the outcome is known.
    state      TEXT NOT NULL CONSTRAINT known_state CHECK (state IN ('queued', 'unknown', 'done', 'dropped', 'failed')),
    due_at     REAL NOT NULL DEFAULT 0,  -- not before
    attempts   INTEGER NOT NULL DEFAULT 0,
    times_done INTEGER NOT NULL DEFAULT 0,
    token      TEXT,
    owner      TEXT,
    error      ANY,
    created_at REAL NOT NULL,
    tried_at   REAL,
    done_at    REAL,
    case_id    INTEGER,  -- the case that a note links to
    CONSTRAINT once_per_operation UNIQUE (order_ref, channel, key),
    CONSTRAINT only_alerts_lack_an_order CHECK (order_ref IS NOT NULL OR channel = 'alert'),
    CONSTRAINT done_has_a_time CHECK (state != 'done' OR done_at IS NOT NULL)
) STRICT;
CREATE UNIQUE INDEX alerts_once ON actions (key) WHERE order_ref IS NULL;
CREATE INDEX actions_waiting ON actions (channel, due_at) WHERE state IN ('queued', 'unknown');
CREATE INDEX actions_done ON actions (channel, kind, done_at) WHERE done_at IS NOT NULL;
CREATE INDEX actions_failing ON actions (created_at) WHERE error IS NOT NULL AND state IN ('queued', 'unknown');
CREATE INDEX actions_leased ON actions (owner) WHERE owner IS NOT NULL;

-- Which target gets which kind of delivery. It never gets what happened before `since`.
CREATE TABLE subscriptions (
    target    TEXT NOT NULL,
    kind      TEXT NOT NULL,
    since     REAL NOT NULL,
    left_at   REAL,                        -- when the target last left the config,
    back_at   REAL,                        -- and when it came back, if it has
    PRIMARY KEY (target, kind),
    CONSTRAINT back_after_leaving CHECK (back_at IS NULL OR left_at IS NOT NULL)
) STRICT, WITHOUT ROWID;

-- One action for one target. deliveries.py has the transitions, and docs/reference/deliveries.md draws them.
CREATE TABLE deliveries (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    target          TEXT NOT NULL,
    order_ref       INTEGER NOT NULL REFERENCES orders,
    kind            TEXT NOT NULL,  -- such as 'order.paid'
    key             TEXT NOT NULL,  -- which refund, dispute, hold, parcel or update: see fulfilment/keys.py
    idempotency_key TEXT NOT NULL,
    body            TEXT NOT NULL,  -- what every try sends, but for the order's details
    details_digest  TEXT,           -- tells whether those have changed since the last try: see fulfilment/details.py
    amount          TEXT NOT NULL,
    currency        TEXT NOT NULL,
    state           TEXT NOT NULL CONSTRAINT known_state CHECK (state IN (
                        'waiting', 'in_flight', 'unknown',
                        'needs_person', 'behind_gap', 'withheld', 'skipped', 'done')),
    state_since     REAL NOT NULL,
    due_at          REAL NOT NULL,
    attempts        INTEGER NOT NULL DEFAULT 0,
    token           TEXT,
    owner           TEXT,
    error           ANY,           -- for people to read; nothing depends on it
    reference       TEXT,           -- the target's own id for it
    created_at      REAL NOT NULL,
    tried_at        REAL,
    unsure_at       REAL,           -- the earliest moment at which it may have arrived unconfirmed
    approved_at     REAL,           -- when a person last said to send it
    doubts          TEXT NOT NULL DEFAULT '',  -- the names of those that a person is shown: see rules/shipping.py
    overruled       TEXT NOT NULL DEFAULT '',  -- and of those in spite of which a person said to send it
    paid_with       TEXT NOT NULL DEFAULT '',  -- the payments on which a parcel left, each as 'GATEWAY:ID'
    -- For a parcel or an update, what the target knows once it has it: rules.contents.Consignment. A change that was
    -- passed on by hand, or came too late to matter, counts as known. Null if an earlier release sent it.
    told            TEXT,
    -- Its claim in the store's journal, as far as this database knows, and the tokens by which it knows its own.
    claim           TEXT NOT NULL DEFAULT 'released'
                    CONSTRAINT known_claim CHECK (claim IN ('released', 'taken', 'confirmed')),
    claim_tokens    TEXT NOT NULL DEFAULT '',  -- the newest last, with spaces between them
    CONSTRAINT once_per_operation UNIQUE (order_ref, target, kind, key),
    CONSTRAINT may_have_arrived CHECK (state NOT IN ('in_flight', 'unknown') OR unsure_at IS NOT NULL),
    CONSTRAINT leased_for_a_request CHECK (token IS NULL OR state IN ('in_flight', 'unknown'))
) STRICT;
-- A target gets one parcel request under a key, of either kind. Its kind can change only while it has not arrived.
CREATE UNIQUE INDEX one_parcel ON deliveries (order_ref, target, key) WHERE kind IN ('order.paid', 'order.unverified');
CREATE TRIGGER sent_keeps_its_kind BEFORE UPDATE OF kind ON deliveries
    WHEN new.kind != old.kind AND (old.state = 'done' OR old.unsure_at IS NOT NULL)
    BEGIN SELECT RAISE(ABORT, 'sent_keeps_its_kind'); END;
CREATE INDEX deliveries_active ON deliveries (target, due_at)
    WHERE state IN ('waiting', 'in_flight', 'unknown');
CREATE INDEX deliveries_held_back ON deliveries (state) WHERE state IN ('needs_person', 'behind_gap');
CREATE INDEX deliveries_to_report ON deliveries (id)
    WHERE claim != iif(state = 'done', 'confirmed', iif(unsure_at IS NULL, 'released', 'taken'));
CREATE INDEX deliveries_failing ON deliveries (created_at)
    WHERE error IS NOT NULL AND state IN ('waiting', 'in_flight', 'unknown');
CREATE INDEX deliveries_leased ON deliveries (owner) WHERE owner IS NOT NULL;

-- What a person said of an order's parcel when a pause ended. The order may not have been marked paid by then.
CREATE TABLE resume_answers (
    order_ref INTEGER NOT NULL REFERENCES orders,
    target    TEXT NOT NULL,
    answer    TEXT NOT NULL CONSTRAINT known_answer CHECK (answer IN ('send', 'skip')),
    at        REAL NOT NULL,
    status    TEXT NOT NULL DEFAULT '',  -- the order's, as the person was shown it
    PRIMARY KEY (order_ref, target)
) STRICT, WITHOUT ROWID;

-- One row per problem that needs a person.
CREATE TABLE cases (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    subject   TEXT NOT NULL,  -- 'order:REF', 'payment:GATEWAY:ID', 'work:QUEUE:REF', 'delivery:ID', 'parcel:ID' or 'gap'
    kind      TEXT NOT NULL,
    key       TEXT NOT NULL,
    order_ref INTEGER REFERENCES orders,
    payment   TEXT NOT NULL,  -- 'GATEWAY:ID', or ''
    text      ANY  NOT NULL,
    advice    ANY  NOT NULL DEFAULT '',  -- where the facts call for other advice than the kind's
    fingerprint TEXT NOT NULL,  -- of its facts: a dismissal or a choice holds only while it stays the same
    amount    TEXT,
    difference TEXT,  -- by how much a wrong amount is over, or below zero short
    currency  TEXT NOT NULL,
    deadline  REAL,
    history   INTEGER NOT NULL,
    state     TEXT NOT NULL CONSTRAINT known_state CHECK (state IN ('open', 'dismissed', 'closed')),
    choice    TEXT NOT NULL DEFAULT '',  -- what a person chose, until it has been carried out
    outcome   ANY  NOT NULL DEFAULT '',  -- how it ended, once it has closed
    noted     TEXT,  -- the state in which the order's notes last showed it; null if they never have
    alerted   INTEGER NOT NULL DEFAULT 0,
    reminded  INTEGER NOT NULL DEFAULT 0,  -- of its deadline
    opened_at REAL NOT NULL,
    closed_at REAL,
    CONSTRAINT one_per_problem UNIQUE (subject, kind, key),
    CONSTRAINT closed_has_a_time CHECK ((state = 'open') = (closed_at IS NULL))
) STRICT;
-- Read backwards, these give deadlines first, the soonest on top, and then the newest. reports.py has the expression too.
CREATE INDEX cases_by_urgency ON cases (state, iif(state = 'closed', closed_at, coalesce(1e11 - deadline, opened_at)));
CREATE INDEX cases_by_kind ON cases (state, kind, iif(state = 'closed', closed_at, coalesce(1e11 - deadline, opened_at)));
CREATE INDEX cases_by_payment ON cases (payment) WHERE payment != '';
CREATE INDEX cases_unconfirmed ON cases (fingerprint) WHERE kind = 'unconfirmed';
CREATE INDEX cases_by_order ON cases (order_ref) WHERE order_ref IS NOT NULL;

-- What people did about a case, and their notes. It outlasts later actions and changes of the facts.
CREATE TABLE case_steps (
    case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    at      REAL NOT NULL,
    action  TEXT NOT NULL,  -- one of cases.CHOICES
    person  ANY  NOT NULL,  -- '' on the dashboard and the command line, which have no accounts
    note    TEXT NOT NULL   -- the person's own words
) STRICT;
CREATE INDEX case_steps_by_case ON case_steps (case_id);

-- Payments with no order that fit what an order lacks, as of its latest decision.
CREATE TABLE suggestions (
    order_ref  INTEGER NOT NULL REFERENCES orders,
    gateway    TEXT NOT NULL,
    payment_id TEXT NOT NULL,
    PRIMARY KEY (order_ref, gateway, payment_id)
) STRICT;

-- What the wp-admin screens need to know of each order's latest decision.
CREATE TABLE panels (
    order_ref   INTEGER PRIMARY KEY REFERENCES orders,
    fingerprint TEXT NOT NULL DEFAULT '',    -- of the order as it was then: rules.order.Order.fingerprint
    ships       INTEGER NOT NULL DEFAULT 0,  -- its parcel may leave
    changes     INTEGER NOT NULL DEFAULT 0   -- since it was last published
) STRICT;
CREATE INDEX panels_unpublished ON panels (order_ref) WHERE changes > 0;

-- Each choice made in wp-admin once, however often the store repeats it.
CREATE TABLE screen_answers (
    token TEXT PRIMARY KEY,
    at    REAL NOT NULL,
    taken INTEGER NOT NULL,
    text  ANY  NOT NULL
) STRICT;

-- What was seen, decided and done, in a shop owner's words.
CREATE TABLE history (
    id        INTEGER PRIMARY KEY,
    order_ref INTEGER REFERENCES orders,
    at        REAL NOT NULL,
    kind      TEXT NOT NULL CONSTRAINT known_kind CHECK (
                  kind IN ('gateway', 'store', 'decision', 'attempt', 'change', 'delivery', 'case', 'person')),
    text      ANY  NOT NULL,
    action_id INTEGER,
    happened_at REAL  -- at the gateway or in the store, if before `at`, when the sidecar noticed it
) STRICT;
CREATE INDEX history_by_order ON history (order_ref);
CREATE INDEX history_changes ON history (at) WHERE kind = 'change';

-- The circuit breaker: a service that is down. Its work waits, and uses no attempts.
CREATE TABLE outages (
    service  TEXT PRIMARY KEY,  -- 'store', a gateway, or 'target:NAME'
    cause    ANY  NOT NULL,
    writing  INTEGER NOT NULL,  -- found by a write, so only a write shows that it is over
    since    REAL NOT NULL,
    due_at   REAL NOT NULL,     -- the next probe
    attempts INTEGER NOT NULL DEFAULT 0,
    token    TEXT,
    owner    TEXT
) STRICT;

-- The weeks whose summary has been sent, each by the date of its Monday. Never pruned.
CREATE TABLE summaries (week TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The health checks that have been alerted on and still fail.
CREATE TABLE incidents (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The sums of `balances`, and the orders that the sidecar marked paid. Never pruned.
-- They are kept per quarter of an hour, so that they add up to the days of any time zone.
CREATE TABLE totals (
    day         INTEGER NOT NULL,  -- since 1970, in UTC
    quarter     INTEGER NOT NULL DEFAULT 40,  -- of that day. At 10:00 UTC nearly every zone has the same date
    what        TEXT NOT NULL CONSTRAINT known_total CHECK (what IN ('paid', 'refunded', 'lost', 'rescued')),
    currency    TEXT NOT NULL,
    orders      INTEGER NOT NULL,
    thousandths INTEGER NOT NULL,
    PRIMARY KEY (day, quarter, what, currency)
) STRICT, WITHOUT ROWID;
