PRAGMA application_id = 1466920787;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'woo-sidecar','format_3','2027-01-04 16:16:22.133527+00:00');
CREATE TABLE accounts (
    gateway    TEXT PRIMARY KEY,
    live       INTEGER NOT NULL,
    id         TEXT NOT NULL,  -- '' until the gateway has told it
    credential TEXT NOT NULL   -- a fingerprint of the key that was confirmed to be this account's
) STRICT, WITHOUT ROWID;
INSERT INTO "accounts" VALUES('stripe',0,'acct_1StandIn','85dc558f7a794212');
CREATE TABLE actions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    channel    TEXT NOT NULL CONSTRAINT known_channel CHECK (channel IN ('store', 'note', 'alert')),
    order_ref  INTEGER REFERENCES orders,
    key        TEXT NOT NULL,
    kind       TEXT NOT NULL,
    body       TEXT NOT NULL,  -- the change or the alert as JSON, or a note's text
    amount     TEXT,
    currency   TEXT,
    -- 'unknown' is set before sending and stays until the outcome is known.
    state      TEXT NOT NULL CONSTRAINT known_state CHECK (state IN ('queued', 'unknown', 'done', 'dropped', 'failed')),
    due_at     REAL NOT NULL DEFAULT 0,  -- not before
    attempts   INTEGER NOT NULL DEFAULT 0,
    times_done INTEGER NOT NULL DEFAULT 0,
    token      TEXT,
    owner      TEXT,
    error      TEXT,
    created_at REAL NOT NULL,
    tried_at   REAL,
    done_at    REAL,
    case_id    INTEGER,  -- the case that a note links to
    CONSTRAINT once_per_operation UNIQUE (order_ref, channel, key),
    CONSTRAINT only_alerts_lack_an_order CHECK (order_ref IS NOT NULL OR channel = 'alert'),
    CONSTRAINT done_has_a_time CHECK (state != 'done' OR done_at IS NOT NULL)
) STRICT;
INSERT INTO "actions" VALUES(1,'store',2,'pay:stripe:pi_a78cd513413cf02ba147124c','pay','{"kind":"pay","key":"pay:stripe:pi_a78cd513413cf02ba147124c","reason":"Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) succeeded.","payment":"stripe:pi_a78cd513413cf02ba147124c","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_a78cd513413cf02ba147124c"],"total":"20.00"}','20.00','EUR','done',1800003660.0,1,1,NULL,NULL,NULL,1800003600.0,1800003660.0,1800003660.0,NULL);
INSERT INTO "actions" VALUES(2,'note',2,'c9b143a6','note','woo-sidecar: Marked the order paid. Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) succeeded. [c9b143a6]',NULL,NULL,'done',1800003960.0,1,1,NULL,NULL,NULL,1800003660.0,NULL,1800003660.0,NULL);
INSERT INTO "actions" VALUES(3,'store',3,'pay:stripe:pi_fb09a1ceac6523951907a0f2','pay','{"kind":"pay","key":"pay:stripe:pi_fb09a1ceac6523951907a0f2","reason":"Stripe payment pi_fb09a1ceac6523951907a0f2 (20.00 EUR) succeeded.","payment":"stripe:pi_fb09a1ceac6523951907a0f2","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_fb09a1ceac6523951907a0f2"],"total":"20.00"}','20.00','EUR','done',1800007260.0,1,1,NULL,NULL,NULL,1800007260.0,1800007260.0,1800007260.0,NULL);
INSERT INTO "actions" VALUES(4,'note',3,'72f6f7a0','note','woo-sidecar: Marked the order paid. Stripe payment pi_fb09a1ceac6523951907a0f2 (20.00 EUR) succeeded. [72f6f7a0]',NULL,NULL,'done',1800007560.0,1,1,NULL,NULL,NULL,1800007260.0,NULL,1800007260.0,NULL);
INSERT INTO "actions" VALUES(5,'store',4,'pay:stripe:pi_dbbcbc8712743870bd0f7e3d','pay','{"kind":"pay","key":"pay:stripe:pi_dbbcbc8712743870bd0f7e3d","reason":"Stripe payment pi_dbbcbc8712743870bd0f7e3d (20.00 EUR) succeeded.","payment":"stripe:pi_dbbcbc8712743870bd0f7e3d","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_dbbcbc8712743870bd0f7e3d"],"total":"20.00"}','20.00','EUR','done',1800007320.0,1,1,NULL,NULL,NULL,1800007320.0,1800007320.0,1800007320.0,NULL);
INSERT INTO "actions" VALUES(6,'note',4,'72ba6e0d','note','woo-sidecar: Marked the order paid. Stripe payment pi_dbbcbc8712743870bd0f7e3d (20.00 EUR) succeeded. [72ba6e0d]',NULL,NULL,'done',1800007620.0,1,1,NULL,NULL,NULL,1800007320.0,NULL,1800007320.0,NULL);
INSERT INTO "actions" VALUES(7,'store',4,'refund:re_c9a7d267ac56a5be75860e12','refund','{"kind":"refund","key":"refund:re_c9a7d267ac56a5be75860e12","reason":"5.00 EUR was refunded at Stripe (re_c9a7d267ac56a5be75860e12).","payment":"stripe:pi_dbbcbc8712743870bd0f7e3d","amount":"5.00","currency":"EUR","was":"processing","refund":"re_c9a7d267ac56a5be75860e12","total":"20.00"}','5.00','EUR','done',1800007380.0,1,1,NULL,NULL,NULL,1800007380.0,1800007380.0,1800007380.0,NULL);
INSERT INTO "actions" VALUES(8,'note',5,'58ec17e7','note','woo-sidecar: Wrong amount or currency. The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_0f1d32c41647dd2672242892 (30.00 EUR). Refund the 10.00 EUR that was paid too much, at the gateway and not in wp-admin. Or accept the amount. Case 2 [58ec17e7]',NULL,NULL,'done',1800007680.0,1,1,NULL,NULL,NULL,1800007380.0,NULL,1800007380.0,2);
INSERT INTO "actions" VALUES(9,'note',4,'4cea53a7','note','woo-sidecar: Recorded the refund. 5.00 EUR was refunded at Stripe (re_c9a7d267ac56a5be75860e12). [4cea53a7]',NULL,NULL,'done',1800007680.0,1,1,NULL,NULL,NULL,1800007380.0,NULL,1800007380.0,NULL);
INSERT INTO "actions" VALUES(10,'store',5,'pay:stripe:pi_0f1d32c41647dd2672242892','pay','{"kind":"pay","key":"pay:stripe:pi_0f1d32c41647dd2672242892","reason":"Stripe payment pi_0f1d32c41647dd2672242892 (30.00 EUR) succeeded.","payment":"stripe:pi_0f1d32c41647dd2672242892","amount":"30.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_0f1d32c41647dd2672242892"],"total":"20.00"}','30.00','EUR','done',1800007440.0,1,1,NULL,NULL,NULL,1800007440.0,1800007440.0,1800007440.0,NULL);
INSERT INTO "actions" VALUES(11,'note',5,'c994b710','note','woo-sidecar: Closed: "Wrong amount or currency". The earlier note about it no longer applies. The order is pending. The sidecar''s next step is to mark the order paid. Case 2 [c994b710]',NULL,NULL,'done',1800007740.0,1,1,NULL,NULL,NULL,1800007440.0,NULL,1800007440.0,2);
INSERT INTO "actions" VALUES(12,'store',6,'pay:stripe:pi_1780539cc710c88b5323a3d5','pay','{"kind":"pay","key":"pay:stripe:pi_1780539cc710c88b5323a3d5","reason":"Stripe payment pi_1780539cc710c88b5323a3d5 (20.00 EUR) succeeded.","payment":"stripe:pi_1780539cc710c88b5323a3d5","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_1780539cc710c88b5323a3d5"],"total":"20.00"}','20.00','EUR','done',1800007440.0,1,1,NULL,NULL,NULL,1800007440.0,1800007440.0,1800007440.0,NULL);
INSERT INTO "actions" VALUES(13,'note',5,'7b4f2bd1','note','woo-sidecar: Marked the order paid. Stripe payment pi_0f1d32c41647dd2672242892 (30.00 EUR) succeeded. [7b4f2bd1]',NULL,NULL,'done',1800007740.0,1,1,NULL,NULL,NULL,1800007440.0,NULL,1800007440.0,NULL);
INSERT INTO "actions" VALUES(14,'note',6,'1c61db86','note','woo-sidecar: Marked the order paid. Stripe payment pi_1780539cc710c88b5323a3d5 (20.00 EUR) succeeded. [1c61db86]',NULL,NULL,'done',1800007740.0,1,1,NULL,NULL,NULL,1800007440.0,NULL,1800007440.0,NULL);
INSERT INTO "actions" VALUES(15,'store',8,'pay:stripe:pi_0b6fdb8d266c88e64cdc4d3b','pay','{"kind":"pay","key":"pay:stripe:pi_0b6fdb8d266c88e64cdc4d3b","reason":"Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR) succeeded.","payment":"stripe:pi_0b6fdb8d266c88e64cdc4d3b","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_0b6fdb8d266c88e64cdc4d3b"],"total":"20.00"}','20.00','EUR','done',1800007500.0,1,1,NULL,NULL,NULL,1800007500.0,1800007500.0,1800007500.0,NULL);
INSERT INTO "actions" VALUES(16,'note',8,'7bb2be35','note','woo-sidecar: Marked the order paid. Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR) succeeded. [7bb2be35]',NULL,NULL,'done',1800007800.0,1,1,NULL,NULL,NULL,1800007500.0,NULL,1800007500.0,NULL);
INSERT INTO "actions" VALUES(17,'store',8,'hold:du_183266e3cc4e21926bd0d317','hold','{"kind":"hold","key":"hold:du_183266e3cc4e21926bd0d317","reason":"Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR) is disputed.","payment":"stripe:pi_0b6fdb8d266c88e64cdc4d3b","amount":"20.00","currency":"EUR","was":"processing","status":"on-hold","holds":[{"key":"du_183266e3cc4e21926bd0d317","cause":"dispute","payment":"stripe:pi_0b6fdb8d266c88e64cdc4d3b","state":"active","began_at":1800007560.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"total":"20.00"}','20.00','EUR','done',1800007560.0,1,1,NULL,NULL,NULL,1800007560.0,1800007560.0,1800007560.0,NULL);
INSERT INTO "actions" VALUES(18,'note',8,'433b78da','note','woo-sidecar: Dispute. The buyer disputes 20.00 EUR of Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:06 UTC+02:00. Answer it at the gateway in time. Keep the parcel back. Case 3 [433b78da]',NULL,NULL,'done',1800007860.0,1,1,NULL,NULL,NULL,1800007560.0,NULL,1800007560.0,3);
INSERT INTO "actions" VALUES(19,'store',9,'pay:stripe:pi_884d0b8caaf03f14b8e42805','pay','{"kind":"pay","key":"pay:stripe:pi_884d0b8caaf03f14b8e42805","reason":"Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) succeeded.","payment":"stripe:pi_884d0b8caaf03f14b8e42805","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_884d0b8caaf03f14b8e42805"],"total":"20.00"}','20.00','EUR','done',1800007560.0,1,1,NULL,NULL,NULL,1800007560.0,1800007560.0,1800007560.0,NULL);
INSERT INTO "actions" VALUES(20,'note',8,'9ea1f880','note','woo-sidecar: Put the order on hold. [9ea1f880]',NULL,NULL,'done',1800007860.0,1,1,NULL,NULL,NULL,1800007560.0,NULL,1800007560.0,NULL);
INSERT INTO "actions" VALUES(21,'note',9,'d6c0180c','note','woo-sidecar: Marked the order paid. Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) succeeded. [d6c0180c]',NULL,NULL,'done',1800007860.0,1,1,NULL,NULL,NULL,1800007560.0,NULL,1800007560.0,NULL);
INSERT INTO "actions" VALUES(22,'store',9,'hold:review:stripe:pi_884d0b8caaf03f14b8e42805','hold','{"kind":"hold","key":"hold:review:stripe:pi_884d0b8caaf03f14b8e42805","reason":"Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) is in fraud review.","payment":"stripe:pi_884d0b8caaf03f14b8e42805","amount":"20.00","currency":"EUR","was":"processing","status":"on-hold","holds":[{"key":"review:stripe:pi_884d0b8caaf03f14b8e42805","cause":"review","payment":"stripe:pi_884d0b8caaf03f14b8e42805","state":"active","began_at":1800007560.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"total":"20.00"}','20.00','EUR','done',1800007620.0,1,1,NULL,NULL,NULL,1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "actions" VALUES(23,'note',9,'40bb3847','note','woo-sidecar: Fraud review. Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) is in fraud review. Approve or refund the payment at the gateway. Keep the parcel back. Case 4 [40bb3847]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,4);
INSERT INTO "actions" VALUES(24,'store',10,'await:stripe:pi_581af6327ff9628653eb4268','await','{"kind":"await","key":"await:stripe:pi_581af6327ff9628653eb4268","reason":"Stripe payment pi_581af6327ff9628653eb4268 (20.00 EUR) is in fraud review.","payment":"stripe:pi_581af6327ff9628653eb4268","amount":"20.00","currency":"EUR","was":"pending","status":"on-hold","payment_ids":true,"holds":[{"key":"review:stripe:pi_581af6327ff9628653eb4268","cause":"review","payment":"stripe:pi_581af6327ff9628653eb4268","state":"active","began_at":1800007620.0,"placed_by":"sidecar","return_to":"","ended_at":null}],"total":"20.00"}','20.00','EUR','done',1800007620.0,1,1,NULL,NULL,NULL,1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "actions" VALUES(25,'store',11,'await:stripe:pi_e85ac5e982db20596de12cf5','await','{"kind":"await","key":"await:stripe:pi_e85ac5e982db20596de12cf5","reason":"Stripe payment pi_e85ac5e982db20596de12cf5 (20.00 EUR) is under way.","payment":"stripe:pi_e85ac5e982db20596de12cf5","amount":"20.00","currency":"EUR","was":"pending","status":"on-hold","payment_ids":true,"holds":[{"key":"await:stripe:pi_e85ac5e982db20596de12cf5","cause":"under_way","payment":"stripe:pi_e85ac5e982db20596de12cf5","state":"active","began_at":1800007620.0,"placed_by":"sidecar","return_to":"","ended_at":null}],"total":"20.00"}','20.00','EUR','done',1800007620.0,1,1,NULL,NULL,NULL,1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "actions" VALUES(26,'store',15,'pay:stripe:pi_d5ab238c50ad7c7deb96c127','pay','{"kind":"pay","key":"pay:stripe:pi_d5ab238c50ad7c7deb96c127","reason":"Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR) succeeded.","payment":"stripe:pi_d5ab238c50ad7c7deb96c127","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_d5ab238c50ad7c7deb96c127"],"total":"20.00"}','20.00','EUR','done',1800007620.0,1,1,NULL,NULL,NULL,1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "actions" VALUES(27,'note',9,'011d4843','note','woo-sidecar: Put the order on hold. [011d4843]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,NULL);
INSERT INTO "actions" VALUES(28,'note',10,'3c1bfeb6','note','woo-sidecar: Put the order on hold until the money is in. Stripe payment pi_581af6327ff9628653eb4268 (20.00 EUR) is in fraud review. [3c1bfeb6]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,NULL);
INSERT INTO "actions" VALUES(29,'note',11,'d18b2cb6','note','woo-sidecar: Put the order on hold until the money is in. Stripe payment pi_e85ac5e982db20596de12cf5 (20.00 EUR) is under way. [d18b2cb6]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,NULL);
INSERT INTO "actions" VALUES(30,'note',15,'d28d683b','note','woo-sidecar: Marked the order paid. Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR) succeeded. [d28d683b]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,NULL);
INSERT INTO "actions" VALUES(31,'store',12,'hold:amount','hold','{"kind":"hold","key":"hold:amount","reason":"The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_e17832525a7099c2edb754fd (15.00 EUR).","payment":"stripe:pi_e17832525a7099c2edb754fd","amount":"15.00","currency":"EUR","was":"processing","status":"on-hold","holds":[{"key":"amount","cause":"amount","payment":"stripe:pi_e17832525a7099c2edb754fd","state":"active","began_at":1800007620.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"total":"20.00"}','15.00','EUR','done',1800007620.0,1,1,NULL,NULL,NULL,1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "actions" VALUES(32,'note',12,'e8cca81e','note','woo-sidecar: Wrong amount or currency. The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_e17832525a7099c2edb754fd (15.00 EUR). Collect the missing 5.00 EUR, or accept the amount, or refund it. Case 5 [e8cca81e]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,5);
INSERT INTO "actions" VALUES(33,'store',13,'hold:amount','hold','{"kind":"hold","key":"hold:amount","reason":"The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_a1cb4885abc500eca9ab9baf (15.00 EUR).","payment":"stripe:pi_a1cb4885abc500eca9ab9baf","amount":"15.00","currency":"EUR","was":"processing","status":"on-hold","holds":[{"key":"amount","cause":"amount","payment":"stripe:pi_a1cb4885abc500eca9ab9baf","state":"active","began_at":1800007620.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"total":"20.00"}','15.00','EUR','done',1800007620.0,1,1,NULL,NULL,NULL,1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "actions" VALUES(34,'note',13,'b98fe16e','note','woo-sidecar: Wrong amount or currency. The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_a1cb4885abc500eca9ab9baf (15.00 EUR). Collect the missing 5.00 EUR, or accept the amount, or refund it. Case 6 [b98fe16e]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,6);
INSERT INTO "actions" VALUES(35,'store',14,'hold:amount','hold','{"kind":"hold","key":"hold:amount","reason":"The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_44517191edd09de1bf8e895e (15.00 EUR).","payment":"stripe:pi_44517191edd09de1bf8e895e","amount":"15.00","currency":"EUR","was":"processing","status":"on-hold","holds":[{"key":"amount","cause":"amount","payment":"stripe:pi_44517191edd09de1bf8e895e","state":"active","began_at":1800007620.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"total":"20.00"}','15.00','EUR','done',1800007620.0,1,1,NULL,NULL,NULL,1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "actions" VALUES(36,'note',14,'8b3c057f','note','woo-sidecar: Wrong amount or currency. The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_44517191edd09de1bf8e895e (15.00 EUR). Collect the missing 5.00 EUR, or accept the amount, or refund it. Case 7 [8b3c057f]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,7);
INSERT INTO "actions" VALUES(37,'note',12,'b4a3280d','note','woo-sidecar: Put the order on hold. [b4a3280d]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,NULL);
INSERT INTO "actions" VALUES(38,'note',13,'30e08b67','note','woo-sidecar: Put the order on hold. [30e08b67]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,NULL);
INSERT INTO "actions" VALUES(39,'note',14,'75b0ec35','note','woo-sidecar: Put the order on hold. [75b0ec35]',NULL,NULL,'done',1800007920.0,1,1,NULL,NULL,NULL,1800007620.0,NULL,1800007620.0,NULL);
INSERT INTO "actions" VALUES(40,'store',15,'hold:du_4067e79a5eb9cabf35e2d9f5','hold','{"kind":"hold","key":"hold:du_4067e79a5eb9cabf35e2d9f5","reason":"Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR) is disputed.","payment":"stripe:pi_d5ab238c50ad7c7deb96c127","amount":"20.00","currency":"EUR","was":"processing","status":"on-hold","holds":[{"key":"du_4067e79a5eb9cabf35e2d9f5","cause":"dispute","payment":"stripe:pi_d5ab238c50ad7c7deb96c127","state":"active","began_at":1800007680.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"total":"20.00"}','20.00','EUR','done',1800007680.0,1,1,NULL,NULL,NULL,1800007680.0,1800007680.0,1800007680.0,NULL);
INSERT INTO "actions" VALUES(41,'note',15,'0a3d62c6','note','woo-sidecar: Dispute. The buyer disputes 20.00 EUR of Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:08 UTC+02:00. Answer it at the gateway in time. Keep the parcel back. Case 8 [0a3d62c6]',NULL,NULL,'done',1800007980.0,1,1,NULL,NULL,NULL,1800007680.0,NULL,1800007680.0,8);
INSERT INTO "actions" VALUES(42,'store',16,'pay:stripe:pi_a49b51fe317566a1264547df','pay','{"kind":"pay","key":"pay:stripe:pi_a49b51fe317566a1264547df","reason":"Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) succeeded.","payment":"stripe:pi_a49b51fe317566a1264547df","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_a49b51fe317566a1264547df"],"total":"20.00"}','20.00','EUR','done',1800007680.0,1,1,NULL,NULL,NULL,1800007680.0,1800007680.0,1800007680.0,NULL);
INSERT INTO "actions" VALUES(43,'note',15,'85c6424b','note','woo-sidecar: Put the order on hold. [85c6424b]',NULL,NULL,'done',1800007980.0,1,1,NULL,NULL,NULL,1800007680.0,NULL,1800007680.0,NULL);
INSERT INTO "actions" VALUES(44,'note',16,'fe17160c','note','woo-sidecar: Marked the order paid. Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) succeeded. [fe17160c]',NULL,NULL,'done',1800007980.0,1,1,NULL,NULL,NULL,1800007680.0,NULL,1800007680.0,NULL);
INSERT INTO "actions" VALUES(45,'store',16,'hold:du_45edd09c10f4f08993d7b40f','hold','{"kind":"hold","key":"hold:du_45edd09c10f4f08993d7b40f","reason":"Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) is disputed.","payment":"stripe:pi_a49b51fe317566a1264547df","amount":"20.00","currency":"EUR","was":"processing","status":"on-hold","holds":[{"key":"du_45edd09c10f4f08993d7b40f","cause":"dispute","payment":"stripe:pi_a49b51fe317566a1264547df","state":"active","began_at":1800007740.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"total":"20.00"}','20.00','EUR','done',1800007740.0,1,1,NULL,NULL,NULL,1800007740.0,1800007740.0,1800007740.0,NULL);
INSERT INTO "actions" VALUES(46,'note',16,'a3332e0b','note','woo-sidecar: Dispute. The buyer disputes 20.00 EUR of Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:09 UTC+02:00. Answer it at the gateway in time. Keep the parcel back. Case 9 [a3332e0b]',NULL,NULL,'done',1800008040.0,1,1,NULL,NULL,NULL,1800007740.0,NULL,1800007740.0,9);
INSERT INTO "actions" VALUES(47,'store',17,'pay:stripe:pi_9148b31e181e2a481831b87e','pay','{"kind":"pay","key":"pay:stripe:pi_9148b31e181e2a481831b87e","reason":"Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) succeeded.","payment":"stripe:pi_9148b31e181e2a481831b87e","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_9148b31e181e2a481831b87e"],"total":"20.00"}','20.00','EUR','done',1800007740.0,1,1,NULL,NULL,NULL,1800007740.0,1800007740.0,1800007740.0,NULL);
INSERT INTO "actions" VALUES(48,'note',16,'bf63dccc','note','woo-sidecar: Put the order on hold. [bf63dccc]',NULL,NULL,'done',1800008040.0,1,1,NULL,NULL,NULL,1800007740.0,NULL,1800007740.0,NULL);
INSERT INTO "actions" VALUES(49,'note',17,'3a9691f9','note','woo-sidecar: Marked the order paid. Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) succeeded. [3a9691f9]',NULL,NULL,'done',1800008040.0,1,1,NULL,NULL,NULL,1800007740.0,NULL,1800007740.0,NULL);
INSERT INTO "actions" VALUES(50,'store',7,'pay:stripe:pi_84abbff22befee333805ce56','pay','{"kind":"pay","key":"pay:stripe:pi_84abbff22befee333805ce56","reason":"Stripe payment pi_84abbff22befee333805ce56 (20.00 EUR) succeeded.","payment":"stripe:pi_84abbff22befee333805ce56","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_84abbff22befee333805ce56"],"unsaved":true,"total":"20.00"}','20.00','EUR','done',1800007800.0,1,1,NULL,NULL,NULL,1800007800.0,1800007800.0,1800007800.0,NULL);
INSERT INTO "actions" VALUES(51,'note',7,'0df1a23d','note','woo-sidecar: Marked the order paid. Stripe payment pi_84abbff22befee333805ce56 (20.00 EUR) succeeded. [0df1a23d]',NULL,NULL,'done',1800008100.0,1,1,NULL,NULL,NULL,1800007800.0,NULL,1800007800.0,NULL);
INSERT INTO "actions" VALUES(52,'note',7,'4ddc07ec','note','woo-sidecar: The payment method may not be saved. The buyer asked to save the payment method, but the plugin never finished, so renewals may lack it. Check it before the next renewal, or ask the buyer to add it. Case 10 [4ddc07ec]',NULL,NULL,'done',1800008100.0,1,1,NULL,NULL,NULL,1800007800.0,NULL,1800007800.0,10);
INSERT INTO "actions" VALUES(53,'store',17,'hold:du_cccd320a5bd4f8b98f0cc5d8','hold','{"kind":"hold","key":"hold:du_cccd320a5bd4f8b98f0cc5d8","reason":"Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) is disputed.","payment":"stripe:pi_9148b31e181e2a481831b87e","amount":"20.00","currency":"EUR","was":"processing","status":"on-hold","holds":[{"key":"du_cccd320a5bd4f8b98f0cc5d8","cause":"dispute","payment":"stripe:pi_9148b31e181e2a481831b87e","state":"active","began_at":1800007800.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"total":"20.00"}','20.00','EUR','done',1800007800.0,1,1,NULL,NULL,NULL,1800007800.0,1800007800.0,1800007800.0,NULL);
INSERT INTO "actions" VALUES(54,'note',17,'97476c0e','note','woo-sidecar: Dispute. The buyer disputes 20.00 EUR of Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:10 UTC+02:00. Answer it at the gateway in time. Keep the parcel back. Case 11 [97476c0e]',NULL,NULL,'done',1800008100.0,1,1,NULL,NULL,NULL,1800007800.0,NULL,1800007800.0,11);
INSERT INTO "actions" VALUES(55,'store',18,'pay:stripe:pi_0ad133648b6be7676afacb6f','pay','{"kind":"pay","key":"pay:stripe:pi_0ad133648b6be7676afacb6f","reason":"Stripe payment pi_0ad133648b6be7676afacb6f (20.00 EUR) succeeded.","payment":"stripe:pi_0ad133648b6be7676afacb6f","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_0ad133648b6be7676afacb6f"],"total":"20.00"}','20.00','EUR','done',1800007800.0,1,1,NULL,NULL,NULL,1800007800.0,1800007800.0,1800007800.0,NULL);
INSERT INTO "actions" VALUES(56,'note',17,'5c91606e','note','woo-sidecar: Put the order on hold. [5c91606e]',NULL,NULL,'done',1800008100.0,1,1,NULL,NULL,NULL,1800007800.0,NULL,1800007800.0,NULL);
INSERT INTO "actions" VALUES(57,'note',18,'2eb29e5d','note','woo-sidecar: Marked the order paid. Stripe payment pi_0ad133648b6be7676afacb6f (20.00 EUR) succeeded. [2eb29e5d]',NULL,NULL,'done',1800008100.0,1,1,NULL,NULL,NULL,1800007800.0,NULL,1800007800.0,NULL);
INSERT INTO "actions" VALUES(58,'note',19,'0742ab80','note','woo-sidecar: Money for a cancelled order. This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_e04b7150d900adc895bfb5ac (20.00 EUR). Reinstate the order, or refund the payment. Case 12 [0742ab80]',NULL,NULL,'done',1800008160.0,1,1,NULL,NULL,NULL,1800007860.0,NULL,1800007860.0,12);
INSERT INTO "actions" VALUES(59,'note',20,'7cd58bb5','note','woo-sidecar: Money for a cancelled order. This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9cdecb5e480bf12f1d8dd786 (20.00 EUR). Reinstate the order, or refund the payment. Case 13 [7cd58bb5]',NULL,NULL,'done',1800008160.0,1,1,NULL,NULL,NULL,1800007860.0,NULL,1800007860.0,13);
INSERT INTO "actions" VALUES(60,'note',21,'f599c8e2','note','woo-sidecar: Money for a cancelled order. This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_dbfd48c8a9695a8739e5a866 (20.00 EUR). Reinstate the order, or refund the payment. Case 14 [f599c8e2]',NULL,NULL,'done',1800008160.0,1,1,NULL,NULL,NULL,1800007860.0,NULL,1800007860.0,14);
INSERT INTO "actions" VALUES(61,'note',20,'fdb6bf9e','note','woo-sidecar: Dismissed by a person: "Money for a cancelled order". That changed nothing, and its cause is still there. Case 13 [fdb6bf9e]',NULL,NULL,'done',1800011760.0,1,1,NULL,NULL,NULL,1800011460.0,NULL,1800011460.0,13);
INSERT INTO "actions" VALUES(62,'store',14,'release:amount','release','{"kind":"release","key":"release:amount","reason":"A person accepted 15.00 EUR for this order of 20.00 EUR.","payment":"stripe:pi_44517191edd09de1bf8e895e","amount":"15.00","currency":"EUR","was":"on-hold","status":"processing","payment_ids":true,"case":["wrong_amount",""],"holds":[{"key":"amount","cause":"amount","payment":"stripe:pi_44517191edd09de1bf8e895e","state":"released","began_at":1800007620.0,"placed_by":"sidecar","return_to":"processing","ended_at":1800011460.0}],"verifies":["stripe:pi_44517191edd09de1bf8e895e"],"total":"20.00"}','15.00','EUR','done',1800011460.0,1,1,NULL,NULL,NULL,1800011460.0,1800011460.0,1800011460.0,NULL);
INSERT INTO "actions" VALUES(63,'store',16,'release:du_45edd09c10f4f08993d7b40f','release','{"kind":"release","key":"release:du_45edd09c10f4f08993d7b40f","reason":"The dispute on Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) ended in your favour.","payment":"stripe:pi_a49b51fe317566a1264547df","amount":"20.00","currency":"EUR","was":"on-hold","status":"processing","payment_ids":true,"holds":[{"key":"du_45edd09c10f4f08993d7b40f","cause":"dispute","payment":"stripe:pi_a49b51fe317566a1264547df","state":"released","began_at":1800007740.0,"placed_by":"sidecar","return_to":"processing","ended_at":1800011460.0}],"verifies":["stripe:pi_a49b51fe317566a1264547df"],"total":"20.00"}','20.00','EUR','done',1800011460.0,1,1,NULL,NULL,NULL,1800011460.0,1800011460.0,1800011460.0,NULL);
INSERT INTO "actions" VALUES(64,'note',16,'76487698','note','woo-sidecar: Closed: "Dispute". The earlier note about it no longer applies. The dispute ended in your favour. The order is on hold. The sidecar''s next step is to release the order from its hold. Case 9 [76487698]',NULL,NULL,'done',1800011760.0,1,1,NULL,NULL,NULL,1800011460.0,NULL,1800011460.0,9);
INSERT INTO "actions" VALUES(65,'note',17,'da489b55','note','woo-sidecar: Closed: "Dispute". The earlier note about it no longer applies. The dispute was lost, and 20.00 EUR went back to the buyer. The order is on hold. Another case on it still stands. Still open: "Dispute lost". Case 11 [da489b55]',NULL,NULL,'done',1800011760.0,1,1,NULL,NULL,NULL,1800011460.0,NULL,1800011460.0,11);
INSERT INTO "actions" VALUES(66,'note',17,'c3105d95','note','woo-sidecar: Dispute lost. The dispute on Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) was lost, and 20.00 EUR went back to the buyer. In wp-admin, record 20.00 EUR with "Refund manually", which moves no money, or cancel the order. Case 15 [c3105d95]',NULL,NULL,'done',1800011760.0,1,1,NULL,NULL,NULL,1800011460.0,NULL,1800011460.0,15);
INSERT INTO "actions" VALUES(67,'note',14,'390095e9','note','woo-sidecar: Released the order from its hold. A person accepted 15.00 EUR for this order of 20.00 EUR. [390095e9]',NULL,NULL,'done',1800011760.0,1,1,NULL,NULL,NULL,1800011460.0,NULL,1800011460.0,NULL);
INSERT INTO "actions" VALUES(68,'note',16,'f063588f','note','woo-sidecar: Released the order from its hold. The dispute on Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) ended in your favour. [f063588f]',NULL,NULL,'done',1800011760.0,1,1,NULL,NULL,NULL,1800011460.0,NULL,1800011460.0,NULL);
INSERT INTO "actions" VALUES(69,'note',14,'0565eba0','note','woo-sidecar: Closed: "Wrong amount or currency". The earlier note about it no longer applies. You chose \"Accept the amount\". The order is processing. 5.00 EUR not collected. Case 7 [0565eba0]',NULL,NULL,'done',1800011760.0,1,1,NULL,NULL,NULL,1800011460.0,NULL,1800011460.0,7);
INSERT INTO "actions" VALUES(70,'note',13,'9eb9daf2','note','woo-sidecar: Closed: "Wrong amount or currency". The earlier note about it no longer applies. The order is processing. 5.00 EUR not collected. Case 6 [9eb9daf2]',NULL,NULL,'done',1800015360.0,1,1,NULL,NULL,NULL,1800015060.0,NULL,1800015060.0,6);
INSERT INTO "actions" VALUES(71,'store',22,'pay:stripe:pi_833f66cb97c452d5c3b19a24','pay','{"kind":"pay","key":"pay:stripe:pi_833f66cb97c452d5c3b19a24","reason":"Stripe payment pi_833f66cb97c452d5c3b19a24 (20.00 EUR) succeeded.","payment":"stripe:pi_833f66cb97c452d5c3b19a24","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_833f66cb97c452d5c3b19a24"],"total":"20.00"}','20.00','EUR','done',1800015060.0,1,1,NULL,NULL,NULL,1800015060.0,1800015060.0,1800015060.0,NULL);
INSERT INTO "actions" VALUES(72,'note',22,'61e96c0d','note','woo-sidecar: Marked the order paid. Stripe payment pi_833f66cb97c452d5c3b19a24 (20.00 EUR) succeeded. [61e96c0d]',NULL,NULL,'done',1800015360.0,1,1,NULL,NULL,NULL,1800015060.0,NULL,1800015060.0,NULL);
INSERT INTO "actions" VALUES(73,'note',22,'bcefdbf3','note','woo-sidecar: Not known whether a target got it. The target courier may or may not have got order.paid (20.00 EUR) for order 122. The connection broke before it answered. Its key is wsc_55c8367867ae2606ab832c44579f0cf7. Look it up at the target. Case 16 [bcefdbf3]',NULL,NULL,'done',1800015360.0,1,1,NULL,NULL,NULL,1800015060.0,NULL,1800015060.0,16);
INSERT INTO "actions" VALUES(74,'store',23,'pay:stripe:pi_b4e3265e4beb5cd80741d37c','pay','{"kind":"pay","key":"pay:stripe:pi_b4e3265e4beb5cd80741d37c","reason":"Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR) succeeded.","payment":"stripe:pi_b4e3265e4beb5cd80741d37c","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_b4e3265e4beb5cd80741d37c"],"total":"20.00"}','20.00','EUR','done',1800015120.0,1,1,NULL,NULL,NULL,1800015120.0,1800015120.0,1800015120.0,NULL);
INSERT INTO "actions" VALUES(75,'note',23,'5dd1bdaa','note','woo-sidecar: Marked the order paid. Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR) succeeded. [5dd1bdaa]',NULL,NULL,'done',1800015420.0,1,1,NULL,NULL,NULL,1800015120.0,NULL,1800015120.0,NULL);
INSERT INTO "actions" VALUES(76,'store',23,'hold:du_6f1e169d3f1dade28dd41de4','hold','{"kind":"hold","key":"hold:du_6f1e169d3f1dade28dd41de4","reason":"Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR) is disputed.","payment":"stripe:pi_b4e3265e4beb5cd80741d37c","amount":"20.00","currency":"EUR","was":"processing","status":"on-hold","holds":[{"key":"du_6f1e169d3f1dade28dd41de4","cause":"dispute","payment":"stripe:pi_b4e3265e4beb5cd80741d37c","state":"active","began_at":1800018780.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"total":"20.00"}','20.00','EUR','done',1800018780.0,1,1,NULL,NULL,NULL,1800018780.0,1800018780.0,1800018780.0,NULL);
INSERT INTO "actions" VALUES(77,'note',23,'15de6513','note','woo-sidecar: Dispute. The buyer disputes 20.00 EUR of Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR). The deadline to answer is 29 Jan 2027, 15:13 UTC+02:00. Answer it at the gateway in time. Keep the parcel back. Case 17 [15de6513]',NULL,NULL,'done',1800019080.0,1,1,NULL,NULL,NULL,1800018780.0,NULL,1800018780.0,17);
INSERT INTO "actions" VALUES(78,'note',23,'38c34b78','note','woo-sidecar: Put the order on hold. [38c34b78]',NULL,NULL,'done',1800019080.0,1,1,NULL,NULL,NULL,1800018780.0,NULL,1800018780.0,NULL);
INSERT INTO "actions" VALUES(79,'store',24,'pay:stripe:pi_cebe5abc30c9f6f1cfa52793','pay','{"kind":"pay","key":"pay:stripe:pi_cebe5abc30c9f6f1cfa52793","reason":"Stripe payment pi_cebe5abc30c9f6f1cfa52793 (20.00 EUR) succeeded.","payment":"stripe:pi_cebe5abc30c9f6f1cfa52793","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_cebe5abc30c9f6f1cfa52793"],"total":"20.00"}','20.00','EUR','done',1800022380.0,1,1,NULL,NULL,NULL,1800022380.0,1800022380.0,1800022380.0,NULL);
INSERT INTO "actions" VALUES(80,'note',24,'78349ac2','note','woo-sidecar: Marked the order paid. Stripe payment pi_cebe5abc30c9f6f1cfa52793 (20.00 EUR) succeeded. [78349ac2]',NULL,NULL,'done',1800022680.0,1,1,NULL,NULL,NULL,1800022380.0,NULL,1800022380.0,NULL);
INSERT INTO "actions" VALUES(81,'note',24,'d1844a6b','note','woo-sidecar: Should a target still get this order?. The target courier has not been sent order.paid (20.00 EUR) for order 124. The order has been marked completed meanwhile, so it may have been shipped by hand. Send it, or dismiss this if it was seen to by hand. Case 18 [d1844a6b]',NULL,NULL,'done',1.80002686267991399765e+09,1,1,NULL,NULL,NULL,1.80002656267991399765e+09,NULL,1.80002656267991399765e+09,18);
INSERT INTO "actions" VALUES(82,'store',25,'pay:stripe:pi_290ea823fbe4eefbfef4170b','pay','{"kind":"pay","key":"pay:stripe:pi_290ea823fbe4eefbfef4170b","reason":"Stripe payment pi_290ea823fbe4eefbfef4170b (20.00 EUR) succeeded.","payment":"stripe:pi_290ea823fbe4eefbfef4170b","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_290ea823fbe4eefbfef4170b"],"total":"20.00"}','20.00','EUR','done',1800029640.0,1,1,NULL,NULL,NULL,1800029640.0,1800029640.0,1800029640.0,NULL);
INSERT INTO "actions" VALUES(83,'note',25,'9939e5c2','note','woo-sidecar: Marked the order paid. Stripe payment pi_290ea823fbe4eefbfef4170b (20.00 EUR) succeeded. [9939e5c2]',NULL,NULL,'done',1800029940.0,1,1,NULL,NULL,NULL,1800029640.0,NULL,1800029640.0,NULL);
INSERT INTO "actions" VALUES(84,'note',25,'81cdf6bd','note','woo-sidecar: Retries used up. The target courier has not got order.paid (20.00 EUR) for order 125. It answered with HTTP 422. Mend the cause, then try again. Case 19 [81cdf6bd]',NULL,NULL,'done',1.8000410319884455204e+09,1,1,NULL,NULL,NULL,1.8000407319884455204e+09,NULL,1.8000407319884455204e+09,19);
INSERT INTO "actions" VALUES(85,'store',26,'pay:stripe:pi_ddd54fafe8a2310f5c502cfd','pay','{"kind":"pay","key":"pay:stripe:pi_ddd54fafe8a2310f5c502cfd","reason":"Stripe payment pi_ddd54fafe8a2310f5c502cfd (20.00 EUR) succeeded.","payment":"stripe:pi_ddd54fafe8a2310f5c502cfd","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_ddd54fafe8a2310f5c502cfd"],"total":"20.00"}','20.00','EUR','done',1800051300.0,1,1,NULL,NULL,NULL,1800051300.0,1800051300.0,1800051300.0,NULL);
INSERT INTO "actions" VALUES(86,'note',26,'b6bb6a20','note','woo-sidecar: Marked the order paid. Stripe payment pi_ddd54fafe8a2310f5c502cfd (20.00 EUR) succeeded. [b6bb6a20]',NULL,NULL,'done',1800051600.0,1,1,NULL,NULL,NULL,1800051300.0,NULL,1800051300.0,NULL);
INSERT INTO "actions" VALUES(87,'store',27,'pay:stripe:pi_1527b06dfddca498e4adef4d','pay','{"kind":"pay","key":"pay:stripe:pi_1527b06dfddca498e4adef4d","reason":"Stripe payment pi_1527b06dfddca498e4adef4d (20.00 EUR) succeeded.","payment":"stripe:pi_1527b06dfddca498e4adef4d","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_1527b06dfddca498e4adef4d"],"total":"20.00"}','20.00','EUR','done',1800051303.0,1,1,NULL,NULL,NULL,1800051303.0,1800051303.0,1800051303.0,NULL);
INSERT INTO "actions" VALUES(88,'note',27,'7c374b90','note','woo-sidecar: Marked the order paid. Stripe payment pi_1527b06dfddca498e4adef4d (20.00 EUR) succeeded. [7c374b90]',NULL,NULL,'done',1800051603.0,1,1,NULL,NULL,NULL,1800051303.0,NULL,1800051303.0,NULL);
INSERT INTO "actions" VALUES(89,'store',29,'pay:stripe:pi_62d624f68426be225999fc1d','pay','{"kind":"pay","key":"pay:stripe:pi_62d624f68426be225999fc1d","reason":"Stripe payment pi_62d624f68426be225999fc1d (20.00 EUR) succeeded.","payment":"stripe:pi_62d624f68426be225999fc1d","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_62d624f68426be225999fc1d"],"total":"20.00"}','20.00','EUR','done',1800051363.0,1,1,NULL,NULL,NULL,1800051363.0,1800051363.0,1800051363.0,NULL);
INSERT INTO "actions" VALUES(90,'note',29,'81bfd019','note','woo-sidecar: Marked the order paid. Stripe payment pi_62d624f68426be225999fc1d (20.00 EUR) succeeded. [81bfd019]',NULL,NULL,'done',1800051663.0,1,1,NULL,NULL,NULL,1800051363.0,NULL,1800051363.0,NULL);
INSERT INTO "actions" VALUES(91,'store',30,'pay:stripe:pi_be1c164c876ec0fca538349a','pay','{"kind":"pay","key":"pay:stripe:pi_be1c164c876ec0fca538349a","reason":"Stripe payment pi_be1c164c876ec0fca538349a (20.00 EUR) succeeded.","payment":"stripe:pi_be1c164c876ec0fca538349a","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_be1c164c876ec0fca538349a"],"total":"20.00"}','20.00','EUR','done',1800051363.0,1,1,NULL,NULL,NULL,1800051363.0,1800051363.0,1800051363.0,NULL);
INSERT INTO "actions" VALUES(92,'note',30,'0b0ceae3','note','woo-sidecar: Marked the order paid. Stripe payment pi_be1c164c876ec0fca538349a (20.00 EUR) succeeded. [0b0ceae3]',NULL,NULL,'done',1800051663.0,1,1,NULL,NULL,NULL,1800051363.0,NULL,1800051363.0,NULL);
INSERT INTO "actions" VALUES(93,'store',31,'pay:stripe:pi_b8f9ef54fa515cf51515dde4','pay','{"kind":"pay","key":"pay:stripe:pi_b8f9ef54fa515cf51515dde4","reason":"Stripe payment pi_b8f9ef54fa515cf51515dde4 (20.00 EUR) succeeded.","payment":"stripe:pi_b8f9ef54fa515cf51515dde4","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_b8f9ef54fa515cf51515dde4"],"total":"20.00"}','20.00','EUR','done',1800051363.0,1,1,NULL,NULL,NULL,1800051363.0,1800051363.0,1800051363.0,NULL);
INSERT INTO "actions" VALUES(94,'note',31,'b3063a6c','note','woo-sidecar: Marked the order paid. Stripe payment pi_b8f9ef54fa515cf51515dde4 (20.00 EUR) succeeded. [b3063a6c]',NULL,NULL,'done',1800051663.0,1,1,NULL,NULL,NULL,1800051363.0,NULL,1800051363.0,NULL);
INSERT INTO "actions" VALUES(95,'store',32,'pay:stripe:pi_93f3f85ca9e3fa46d709a675','pay','{"kind":"pay","key":"pay:stripe:pi_93f3f85ca9e3fa46d709a675","reason":"Stripe payment pi_93f3f85ca9e3fa46d709a675 (20.00 EUR) succeeded.","payment":"stripe:pi_93f3f85ca9e3fa46d709a675","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_93f3f85ca9e3fa46d709a675"],"total":"20.00"}','20.00','EUR','done',1800051363.0,1,1,NULL,NULL,NULL,1800051363.0,1800051363.0,1800051363.0,NULL);
INSERT INTO "actions" VALUES(96,'note',32,'8e5c344f','note','woo-sidecar: Marked the order paid. Stripe payment pi_93f3f85ca9e3fa46d709a675 (20.00 EUR) succeeded. [8e5c344f]',NULL,NULL,'done',1800051663.0,1,1,NULL,NULL,NULL,1800051363.0,NULL,1800051363.0,NULL);
INSERT INTO "actions" VALUES(97,'store',33,'pay:stripe:pi_b9ef2913ef30014e84834f57','pay','{"kind":"pay","key":"pay:stripe:pi_b9ef2913ef30014e84834f57","reason":"Stripe payment pi_b9ef2913ef30014e84834f57 (20.00 EUR) succeeded.","payment":"stripe:pi_b9ef2913ef30014e84834f57","amount":"20.00","currency":"EUR","was":"pending","set_paid":true,"payment_ids":true,"verifies":["stripe:pi_b9ef2913ef30014e84834f57"],"total":"20.00"}','20.00','EUR','unknown',1800051363.0,1,0,NULL,NULL,NULL,1800051363.0,1800051363.0,NULL,NULL);
CREATE TABLE attachments (
    gateway    TEXT NOT NULL,
    payment_id TEXT NOT NULL,
    order_ref  INTEGER NOT NULL REFERENCES orders,
    attached   INTEGER NOT NULL,
    PRIMARY KEY (gateway, payment_id, order_ref)
) STRICT, WITHOUT ROWID;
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
INSERT INTO "balances" VALUES(1,'EUR','20.00','0','0','20.00','0','0','0','0',1800000000.0);
INSERT INTO "balances" VALUES(2,'EUR','20.00','0','0','20.00','0','0','0','0',1800003600.0);
INSERT INTO "balances" VALUES(3,'EUR','20.00','0','0','20.00','0','0','0','0',1800007260.0);
INSERT INTO "balances" VALUES(4,'EUR','20.00','5.00','0','20.00','5.00','0','0','0',1800007320.0);
INSERT INTO "balances" VALUES(5,'EUR','20.00','0','0','30.00','10.00','0','0','0',1800007380.0);
INSERT INTO "balances" VALUES(6,'EUR','15.00','0','0','20.00','5.00','0','0','0',1800007440.0);
INSERT INTO "balances" VALUES(7,'EUR','20.00','0','0','20.00','0','0','0','0',1800007500.0);
INSERT INTO "balances" VALUES(8,'EUR','20.00','0','0','20.00','0','20.00','0','0',1800007500.0);
INSERT INTO "balances" VALUES(9,'EUR','20.00','0','0','20.00','0','0','0','0',1800007560.0);
INSERT INTO "balances" VALUES(10,'EUR','20.00','0','0','20.00','0','0','0','0',1800007620.0);
INSERT INTO "balances" VALUES(11,'EUR','20.00','0','20.00','0','0','0','0','0',NULL);
INSERT INTO "balances" VALUES(12,'EUR','20.00','0','0','15.00','0','0','0','0',1800007620.0);
INSERT INTO "balances" VALUES(13,'EUR','20.00','0','0','15.00','0','0','0','0',1800007620.0);
INSERT INTO "balances" VALUES(14,'EUR','20.00','0','0','15.00','0','0','0','0',1800007620.0);
INSERT INTO "balances" VALUES(15,'EUR','20.00','0','0','20.00','0','20.00','0','0',1800007620.0);
INSERT INTO "balances" VALUES(18,'EUR','20.00','0','0','20.00','0','0','0','0',1800007800.0);
INSERT INTO "balances" VALUES(19,'EUR','0','0','0','20.00','0','0','0','0',1800007860.0);
INSERT INTO "balances" VALUES(20,'EUR','0','0','0','20.00','0','0','0','0',1800007860.0);
INSERT INTO "balances" VALUES(21,'EUR','0','0','0','20.00','0','0','0','0',1800007860.0);
INSERT INTO "balances" VALUES(16,'EUR','20.00','0','0','20.00','0','0','0','0',1800007680.0);
INSERT INTO "balances" VALUES(17,'EUR','20.00','0','0','20.00','0','0','20.00','0',1800007740.0);
INSERT INTO "balances" VALUES(22,'EUR','20.00','0','0','20.00','0','0','0','0',1800015060.0);
INSERT INTO "balances" VALUES(23,'EUR','20.00','0','0','20.00','0','20.00','0','0',1800015120.0);
INSERT INTO "balances" VALUES(24,'EUR','20.00','0','0','20.00','0','0','0','0',1800022380.0);
INSERT INTO "balances" VALUES(25,'EUR','20.00','0','0','20.00','0','0','0','0',1800029640.0);
INSERT INTO "balances" VALUES(26,'EUR','20.00','0','0','20.00','0','0','0','0',1800051300.0);
INSERT INTO "balances" VALUES(27,'EUR','20.00','0','0','20.00','0','0','0','0',1800051303.0);
INSERT INTO "balances" VALUES(28,'EUR','20.00','0','0','20.00','0','0','0','0',1800051363.0);
INSERT INTO "balances" VALUES(29,'EUR','20.00','0','0','20.00','0','0','0','0',1800051363.0);
INSERT INTO "balances" VALUES(30,'EUR','20.00','0','0','20.00','0','0','0','0',1800051363.0);
INSERT INTO "balances" VALUES(31,'EUR','20.00','0','0','20.00','0','0','0','0',1800051363.0);
INSERT INTO "balances" VALUES(32,'EUR','20.00','0','0','20.00','0','0','0','0',1800051363.0);
INSERT INTO "balances" VALUES(33,'EUR','20.00','0','0','20.00','0','0','0','0',1800051363.0);
CREATE TABLE case_steps (
    case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    at      REAL NOT NULL,
    action  TEXT NOT NULL,  -- one of rules.cases.ACTIONS
    person  TEXT NOT NULL,  -- '' on the dashboard and the command line, which have no accounts
    note    TEXT NOT NULL   -- the person's own words
) STRICT;
INSERT INTO "case_steps" VALUES(7,1800011460.0,'accept','','Spoke to the buyer.');
INSERT INTO "case_steps" VALUES(13,1800011460.0,'dismiss','','Spoke to the buyer.');
INSERT INTO "case_steps" VALUES(14,1800051363.0,'reinstate','','Spoke to the buyer.');
CREATE TABLE cases (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    subject   TEXT NOT NULL,  -- 'order:REF', 'payment:GATEWAY:ID', 'work:QUEUE:REF' or 'delivery:ID'
    kind      TEXT NOT NULL,
    key       TEXT NOT NULL,
    order_ref INTEGER REFERENCES orders,
    payment   TEXT NOT NULL,  -- 'GATEWAY:ID', or ''
    text      TEXT NOT NULL,
    advice    TEXT NOT NULL DEFAULT '',  -- where the facts call for other advice than the kind's
    fingerprint TEXT NOT NULL,  -- of its facts: a dismissal or a choice holds only while it stays the same
    amount    TEXT,
    difference TEXT,  -- by how much a wrong amount is over, or below zero short
    currency  TEXT NOT NULL,
    deadline  REAL,
    history   INTEGER NOT NULL,
    state     TEXT NOT NULL CONSTRAINT known_state CHECK (state IN ('open', 'dismissed', 'closed')),
    choice    TEXT NOT NULL DEFAULT '',  -- what a person chose, until it has been carried out
    outcome   TEXT NOT NULL DEFAULT '',  -- how it ended, once it has closed
    noted     TEXT,  -- the state in which the order's notes last showed it; null if they never have
    alerted   INTEGER NOT NULL DEFAULT 0,
    reminded  INTEGER NOT NULL DEFAULT 0,  -- of its deadline
    opened_at REAL NOT NULL,
    closed_at REAL,
    CONSTRAINT one_per_problem UNIQUE (subject, kind, key),
    CONSTRAINT closed_has_a_time CHECK ((state = 'open') = (closed_at IS NULL))
) STRICT;
INSERT INTO "cases" VALUES(1,'order:1','history','pay:stripe:pi_764dc36b8aaaeefe9134edf0',1,'stripe:pi_764dc36b8aaaeefe9134edf0','Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) succeeded. That was before the first start, so the sidecar did not mark the order paid.','','','20.00',NULL,'EUR',NULL,1,'open','','',NULL,0,0,1800003600.0,NULL);
INSERT INTO "cases" VALUES(2,'order:5','wrong_amount','',5,'stripe:pi_0f1d32c41647dd2672242892','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_0f1d32c41647dd2672242892 (30.00 EUR).','Refund the 10.00 EUR that was paid too much, at the gateway and not in wp-admin. Or accept the amount.','20.00 EUR 30.00 EUR','30.00','10.00','EUR',NULL,0,'closed','','The order is pending. The sidecar''s next step is to mark the order paid.','closed',0,0,1800007380.0,1800007440.0);
INSERT INTO "cases" VALUES(3,'order:8','dispute','du_183266e3cc4e21926bd0d317',8,'stripe:pi_0b6fdb8d266c88e64cdc4d3b','The buyer disputes 20.00 EUR of Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:06 UTC+02:00.','Answer it at the gateway in time. Keep the parcel back.','1801217160','20.00',NULL,'EUR',1801217160.0,0,'open','','','open',0,0,1800007560.0,NULL);
INSERT INTO "cases" VALUES(4,'order:9','review','stripe:pi_884d0b8caaf03f14b8e42805',9,'stripe:pi_884d0b8caaf03f14b8e42805','Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) is in fraud review.','Approve or refund the payment at the gateway. Keep the parcel back.','','20.00',NULL,'EUR',NULL,0,'open','','','open',0,0,1800007620.0,NULL);
INSERT INTO "cases" VALUES(5,'order:12','wrong_amount','',12,'stripe:pi_e17832525a7099c2edb754fd','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_e17832525a7099c2edb754fd (15.00 EUR).','Collect the missing 5.00 EUR, or accept the amount, or refund it.','20.00 EUR 15.00 EUR','15.00','-5.00','EUR',NULL,0,'open','','','open',0,0,1800007620.0,NULL);
INSERT INTO "cases" VALUES(6,'order:13','wrong_amount','',13,'stripe:pi_a1cb4885abc500eca9ab9baf','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_a1cb4885abc500eca9ab9baf (15.00 EUR).','Collect the missing 5.00 EUR, or accept the amount, or refund it.','20.00 EUR 15.00 EUR','15.00','-5.00','EUR',NULL,0,'closed','','The order is processing. 5.00 EUR not collected.','closed',0,0,1800007620.0,1800015060.0);
INSERT INTO "cases" VALUES(7,'order:14','wrong_amount','',14,'stripe:pi_44517191edd09de1bf8e895e','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_44517191edd09de1bf8e895e (15.00 EUR).','Collect the missing 5.00 EUR, or accept the amount, or refund it.','20.00 EUR 15.00 EUR','15.00','-5.00','EUR',NULL,0,'closed','','You chose \"Accept the amount\". The order is processing. 5.00 EUR not collected.','closed',0,0,1800007620.0,1800011460.0);
INSERT INTO "cases" VALUES(8,'order:15','dispute','du_4067e79a5eb9cabf35e2d9f5',15,'stripe:pi_d5ab238c50ad7c7deb96c127','The buyer disputes 20.00 EUR of Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:08 UTC+02:00.','Answer it at the gateway in time.','1801217280','20.00',NULL,'EUR',1801217280.0,0,'open','','','open',0,0,1800007680.0,NULL);
INSERT INTO "cases" VALUES(9,'order:16','dispute','du_45edd09c10f4f08993d7b40f',16,'stripe:pi_a49b51fe317566a1264547df','The buyer disputes 20.00 EUR of Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:09 UTC+02:00.','Answer it at the gateway in time. Keep the parcel back.','1801217340','20.00',NULL,'EUR',1801217340.0,0,'closed','','The dispute ended in your favour. The order is on hold. The sidecar''s next step is to release the order from its hold.','closed',0,0,1800007740.0,1800011460.0);
INSERT INTO "cases" VALUES(10,'order:7','method_not_saved','',7,'stripe:pi_84abbff22befee333805ce56','The buyer asked to save the payment method, but the plugin never finished, so renewals may lack it.','','','20.00',NULL,'EUR',NULL,0,'open','','','open',0,0,1800007800.0,NULL);
INSERT INTO "cases" VALUES(11,'order:17','dispute','du_cccd320a5bd4f8b98f0cc5d8',17,'stripe:pi_9148b31e181e2a481831b87e','The buyer disputes 20.00 EUR of Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:10 UTC+02:00.','Answer it at the gateway in time. Keep the parcel back.','1801217400','20.00',NULL,'EUR',1801217400.0,0,'closed','','The dispute was lost, and 20.00 EUR went back to the buyer. The order is on hold. Another case on it still stands.','closed',0,0,1800007800.0,1800011460.0);
INSERT INTO "cases" VALUES(12,'order:19','paid_after_cancel','',19,'stripe:pi_e04b7150d900adc895bfb5ac','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_e04b7150d900adc895bfb5ac (20.00 EUR).','Reinstate the order, or refund the payment.','cancelled 20.00 EUR 20.00 EUR','20.00',NULL,'EUR',NULL,0,'open','','','open',0,0,1800007860.0,NULL);
INSERT INTO "cases" VALUES(13,'order:20','paid_after_cancel','',20,'stripe:pi_9cdecb5e480bf12f1d8dd786','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9cdecb5e480bf12f1d8dd786 (20.00 EUR).','Reinstate the order, or refund the payment.','cancelled 20.00 EUR 20.00 EUR','20.00',NULL,'EUR',NULL,0,'dismissed','','','dismissed',0,0,1800007860.0,1800011460.0);
INSERT INTO "cases" VALUES(14,'order:21','paid_after_cancel','',21,'stripe:pi_dbfd48c8a9695a8739e5a866','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_dbfd48c8a9695a8739e5a866 (20.00 EUR).','Reinstate the order, or refund the payment.','cancelled 20.00 EUR 20.00 EUR','20.00',NULL,'EUR',NULL,0,'open','reinstate','','open',0,0,1800007860.0,NULL);
INSERT INTO "cases" VALUES(15,'order:17','dispute_lost','du_cccd320a5bd4f8b98f0cc5d8',17,'stripe:pi_9148b31e181e2a481831b87e','The dispute on Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) was lost, and 20.00 EUR went back to the buyer.','In wp-admin, record 20.00 EUR with "Refund manually", which moves no money, or cancel the order.','','20.00',NULL,'EUR',NULL,0,'open','','','open',0,0,1800011460.0,NULL);
INSERT INTO "cases" VALUES(16,'delivery:29','delivery_unknown','courier:order.paid:',22,'','The target courier may or may not have got order.paid (20.00 EUR) for order 122. The connection broke before it answered. Its key is wsc_55c8367867ae2606ab832c44579f0cf7.','','1800015060.0','20.00',NULL,'EUR',NULL,0,'open','','','open',0,0,1800015060.0,NULL);
INSERT INTO "cases" VALUES(17,'order:23','dispute','du_6f1e169d3f1dade28dd41de4',23,'stripe:pi_b4e3265e4beb5cd80741d37c','The buyer disputes 20.00 EUR of Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR). The deadline to answer is 29 Jan 2027, 15:13 UTC+02:00.','Answer it at the gateway in time. Keep the parcel back.','1801228380','20.00',NULL,'EUR',1801228380.0,0,'open','','','open',0,0,1800018780.0,NULL);
INSERT INTO "cases" VALUES(18,'delivery:32','parcel_in_doubt','courier:order.paid:',24,'','The target courier has not been sent order.paid (20.00 EUR) for order 124. The order has been marked completed meanwhile, so it may have been shipped by hand.','','1800026033.4146163','20.00',NULL,'EUR',NULL,0,'open','','','open',0,0,1.80002656267991399765e+09,NULL);
INSERT INTO "cases" VALUES(19,'delivery:33','gave_up','courier:order.paid:',25,'','The target courier has not got order.paid (20.00 EUR) for order 125. It answered with HTTP 422.','','1800040731.9884455','20.00',NULL,'EUR',NULL,0,'open','','','open',0,0,1.8000407319884455204e+09,NULL);
CREATE TABLE cursors (
    service       TEXT PRIMARY KEY,
    changes_until REAL,  -- every change up to here is stored
    listed_since  REAL,  -- every payment from here on has been listed
    swept_at      REAL,  -- its part of the last deep pass
    marks_due_at  REAL,  -- when to ask its plugin for the shop's mark again
    throttled_at  REAL   -- when it last said that we ask too often
) STRICT, WITHOUT ROWID;
INSERT INTO "cursors" VALUES('store',1800050400.0,NULL,1800003600.0,NULL,NULL);
INSERT INTO "cursors" VALUES('store:trash',1800051300.0,NULL,NULL,NULL,NULL);
INSERT INTO "cursors" VALUES('stripe',1800051300.0,1797411600.0,1800003600.0,1800090000.0,NULL);
CREATE TABLE deliveries (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    target          TEXT NOT NULL,
    order_ref       INTEGER NOT NULL REFERENCES orders,
    kind            TEXT NOT NULL,  -- such as 'order.paid'
    key             TEXT NOT NULL,  -- which refund, dispute or hold; '' for the parcel
    idempotency_key TEXT NOT NULL,
    body            TEXT NOT NULL,  -- what every try sends, but for the order's details
    details_digest  TEXT,           -- tells whether those have changed since the last try: see fulfilment/details.py
    amount          TEXT NOT NULL,
    currency        TEXT NOT NULL,
    state           TEXT NOT NULL CONSTRAINT known_state CHECK (state IN (
                        'waiting', 'checking', 'ready', 'in_flight', 'unknown',
                        'needs_person', 'withheld', 'skipped', 'done')),
    state_since     REAL NOT NULL,
    due_at          REAL NOT NULL,
    attempts        INTEGER NOT NULL DEFAULT 0,
    token           TEXT,
    owner           TEXT,
    error           TEXT,           -- for people to read; nothing depends on it
    reference       TEXT,           -- the target's own id for it
    created_at      REAL NOT NULL,
    tried_at        REAL,
    unsure_at       REAL,           -- the earliest moment at which it may have arrived unconfirmed
    approved_at     REAL,           -- when a person last said to send it
    CONSTRAINT once_per_operation UNIQUE (order_ref, target, kind, key),
    CONSTRAINT may_have_arrived CHECK (state NOT IN ('in_flight', 'unknown') OR unsure_at IS NOT NULL),
    CONSTRAINT leased_for_a_request CHECK (token IS NULL OR state IN ('in_flight', 'unknown')),
    CONSTRAINT only_parcels_are_checked CHECK (state != 'checking' OR kind IN ('order.paid', 'order.unverified'))
) STRICT;
INSERT INTO "deliveries" VALUES(1,'courier',2,'order.paid','','wsc_2a21da7a7cc2f323f9f13a54b6f91a9a','{"id":"wsc_2a21da7a7cc2f323f9f13a54b6f91a9a","type":"order.paid","timestamp":"2027-01-15T09:01:00Z","data":{"shop":"http://shop.test","order_id":101,"order_number":"101","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a78cd513413cf02ba147124c"}}',NULL,'20.00','EUR','skipped',1800003660.0,1800003660.0,0,NULL,NULL,NULL,NULL,1800003660.0,NULL,NULL,NULL);
INSERT INTO "deliveries" VALUES(2,'courier',3,'order.paid','','wsc_49041d2caff513c7f6829c2b3cc167c3','{"id":"wsc_49041d2caff513c7f6829c2b3cc167c3","type":"order.paid","timestamp":"2027-01-15T10:01:00Z","data":{"shop":"http://shop.test","order_id":102,"order_number":"102","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_fb09a1ceac6523951907a0f2"}}',NULL,'20.00','EUR','done',1800007260.0,1800007260.0,1,NULL,NULL,NULL,'parcel-1',1800007260.0,1800007260.0,1800007260.0,NULL);
INSERT INTO "deliveries" VALUES(3,'courier',4,'order.paid','','wsc_16fbebce6de4ea1472f3b42776086065','{"id":"wsc_16fbebce6de4ea1472f3b42776086065","type":"order.paid","timestamp":"2027-01-15T10:02:00Z","data":{"shop":"http://shop.test","order_id":103,"order_number":"103","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_dbbcbc8712743870bd0f7e3d"}}',NULL,'20.00','EUR','done',1800007320.0,1800007320.0,1,NULL,NULL,NULL,'parcel-2',1800007320.0,1800007320.0,1800007320.0,NULL);
INSERT INTO "deliveries" VALUES(4,'courier',4,'refund.recorded','re_c9a7d267ac56a5be75860e12','wsc_6c2b23a1f10385dace72320cb749adf1','{"id":"wsc_6c2b23a1f10385dace72320cb749adf1","type":"refund.recorded","timestamp":"2027-01-15T10:03:00Z","data":{"shop":"http://shop.test","order_id":103,"order_number":"103","amount":"5.00","currency":"EUR","gateway":"stripe","payment_id":"pi_dbbcbc8712743870bd0f7e3d","refund_id":"re_c9a7d267ac56a5be75860e12"}}',NULL,'5.00','EUR','done',1800007380.0,1800007380.0,1,NULL,NULL,NULL,'parcel-3',1800007380.0,1800007380.0,1800007380.0,NULL);
INSERT INTO "deliveries" VALUES(5,'courier',5,'order.paid','','wsc_1319db9eb5008b366a7b96a04f856be0','{"id":"wsc_1319db9eb5008b366a7b96a04f856be0","type":"order.paid","timestamp":"2027-01-15T10:04:00Z","data":{"shop":"http://shop.test","order_id":104,"order_number":"104","amount":"30.00","currency":"EUR","gateway":"stripe","payment_id":"pi_0f1d32c41647dd2672242892"}}',NULL,'30.00','EUR','done',1800007440.0,1800007440.0,1,NULL,NULL,NULL,'parcel-4',1800007440.0,1800007440.0,1800007440.0,NULL);
INSERT INTO "deliveries" VALUES(6,'courier',6,'order.paid','','wsc_b43b38ded751f6f68454815ef7eb591b','{"id":"wsc_b43b38ded751f6f68454815ef7eb591b","type":"order.paid","timestamp":"2027-01-15T10:04:00Z","data":{"shop":"http://shop.test","order_id":106,"order_number":"106","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_1780539cc710c88b5323a3d5"}}',NULL,'20.00','EUR','done',1800007440.0,1800007440.0,1,NULL,NULL,NULL,'parcel-5',1800007440.0,1800007440.0,1800007440.0,NULL);
INSERT INTO "deliveries" VALUES(7,'courier',8,'order.paid','','wsc_0001fac99b629c0340e061c9ea69418c','{"id":"wsc_0001fac99b629c0340e061c9ea69418c","type":"order.paid","timestamp":"2027-01-15T10:05:00Z","data":{"shop":"http://shop.test","order_id":108,"order_number":"108","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_0b6fdb8d266c88e64cdc4d3b"}}',NULL,'20.00','EUR','done',1800007500.0,1800007500.0,1,NULL,NULL,NULL,'parcel-6',1800007500.0,1800007500.0,1800007500.0,NULL);
INSERT INTO "deliveries" VALUES(8,'courier',8,'order.held','du_183266e3cc4e21926bd0d317','wsc_ebca875cb4bd8b1e697631218dc3d121','{"id":"wsc_ebca875cb4bd8b1e697631218dc3d121","type":"order.held","timestamp":"2027-01-15T10:06:00Z","data":{"shop":"http://shop.test","order_id":108,"order_number":"108","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_0b6fdb8d266c88e64cdc4d3b","cause":"dispute"}}',NULL,'20.00','EUR','done',1800007560.0,1800007560.0,1,NULL,NULL,NULL,'parcel-7',1800007560.0,1800007560.0,1800007560.0,NULL);
INSERT INTO "deliveries" VALUES(9,'courier',9,'order.paid','','wsc_08f90b26ef389539efafc996406422f6','{"id":"wsc_08f90b26ef389539efafc996406422f6","type":"order.paid","timestamp":"2027-01-15T10:06:00Z","data":{"shop":"http://shop.test","order_id":109,"order_number":"109","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_884d0b8caaf03f14b8e42805"}}',NULL,'20.00','EUR','done',1800007560.0,1800007560.0,1,NULL,NULL,NULL,'parcel-8',1800007560.0,1800007560.0,1800007560.0,NULL);
INSERT INTO "deliveries" VALUES(10,'courier',9,'order.held','review:stripe:pi_884d0b8caaf03f14b8e42805','wsc_3528ff924a1cd8b7c91a1235fe79274c','{"id":"wsc_3528ff924a1cd8b7c91a1235fe79274c","type":"order.held","timestamp":"2027-01-15T10:06:00Z","data":{"shop":"http://shop.test","order_id":109,"order_number":"109","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_884d0b8caaf03f14b8e42805","cause":"review"}}',NULL,'20.00','EUR','done',1800007620.0,1800007620.0,1,NULL,NULL,NULL,'parcel-9',1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "deliveries" VALUES(11,'courier',10,'order.held','review:stripe:pi_581af6327ff9628653eb4268','wsc_aa02d2ca2cf2664f5c8066f711d9fcac','{"id":"wsc_aa02d2ca2cf2664f5c8066f711d9fcac","type":"order.held","timestamp":"2027-01-15T10:07:00Z","data":{"shop":"http://shop.test","order_id":110,"order_number":"110","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_581af6327ff9628653eb4268","cause":"review"}}',NULL,'20.00','EUR','done',1800007620.0,1800007620.0,1,NULL,NULL,NULL,'parcel-10',1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "deliveries" VALUES(12,'courier',15,'order.paid','','wsc_e295d529b452e812bf0dcc6515eedaa8','{"id":"wsc_e295d529b452e812bf0dcc6515eedaa8","type":"order.paid","timestamp":"2027-01-15T10:07:00Z","data":{"shop":"http://shop.test","order_id":115,"order_number":"115","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_d5ab238c50ad7c7deb96c127"}}',NULL,'20.00','EUR','done',1800007620.0,1800007620.0,1,NULL,NULL,NULL,'parcel-11',1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "deliveries" VALUES(13,'courier',12,'order.held','amount','wsc_b847b7ba2f40a3c84cd65aa83d5d457d','{"id":"wsc_b847b7ba2f40a3c84cd65aa83d5d457d","type":"order.held","timestamp":"2027-01-15T10:07:00Z","data":{"shop":"http://shop.test","order_id":112,"order_number":"112","amount":"15.00","currency":"EUR","gateway":"stripe","payment_id":"pi_e17832525a7099c2edb754fd","cause":"amount"}}',NULL,'15.00','EUR','done',1800007620.0,1800007620.0,1,NULL,NULL,NULL,'parcel-12',1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "deliveries" VALUES(14,'courier',13,'order.held','amount','wsc_3e86195a75fa0315ed4812b477cc6402','{"id":"wsc_3e86195a75fa0315ed4812b477cc6402","type":"order.held","timestamp":"2027-01-15T10:07:00Z","data":{"shop":"http://shop.test","order_id":113,"order_number":"113","amount":"15.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a1cb4885abc500eca9ab9baf","cause":"amount"}}',NULL,'15.00','EUR','done',1800007620.0,1800007620.0,1,NULL,NULL,NULL,'parcel-13',1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "deliveries" VALUES(15,'courier',14,'order.held','amount','wsc_736c186124dad185c7dc867b83039ec9','{"id":"wsc_736c186124dad185c7dc867b83039ec9","type":"order.held","timestamp":"2027-01-15T10:07:00Z","data":{"shop":"http://shop.test","order_id":114,"order_number":"114","amount":"15.00","currency":"EUR","gateway":"stripe","payment_id":"pi_44517191edd09de1bf8e895e","cause":"amount"}}',NULL,'15.00','EUR','done',1800007620.0,1800007620.0,1,NULL,NULL,NULL,'parcel-14',1800007620.0,1800007620.0,1800007620.0,NULL);
INSERT INTO "deliveries" VALUES(16,'courier',15,'order.held','du_4067e79a5eb9cabf35e2d9f5','wsc_7548f1054f7ceac72db2dfa6a82783c8','{"id":"wsc_7548f1054f7ceac72db2dfa6a82783c8","type":"order.held","timestamp":"2027-01-15T10:08:00Z","data":{"shop":"http://shop.test","order_id":115,"order_number":"115","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_d5ab238c50ad7c7deb96c127","cause":"dispute"}}',NULL,'20.00','EUR','done',1800007680.0,1800007680.0,1,NULL,NULL,NULL,'parcel-15',1800007680.0,1800007680.0,1800007680.0,NULL);
INSERT INTO "deliveries" VALUES(17,'courier',16,'order.paid','','wsc_73f2522f245f35543229b1a0cc52612d','{"id":"wsc_73f2522f245f35543229b1a0cc52612d","type":"order.paid","timestamp":"2027-01-15T10:08:00Z","data":{"shop":"http://shop.test","order_id":116,"order_number":"116","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a49b51fe317566a1264547df"}}',NULL,'20.00','EUR','done',1800007680.0,1800007680.0,1,NULL,NULL,NULL,'parcel-16',1800007680.0,1800007680.0,1800007680.0,NULL);
INSERT INTO "deliveries" VALUES(18,'courier',16,'order.held','du_45edd09c10f4f08993d7b40f','wsc_dd7919593d1e6e69f22598937edb1301','{"id":"wsc_dd7919593d1e6e69f22598937edb1301","type":"order.held","timestamp":"2027-01-15T10:09:00Z","data":{"shop":"http://shop.test","order_id":116,"order_number":"116","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a49b51fe317566a1264547df","cause":"dispute"}}',NULL,'20.00','EUR','done',1800007740.0,1800007740.0,1,NULL,NULL,NULL,'parcel-17',1800007740.0,1800007740.0,1800007740.0,NULL);
INSERT INTO "deliveries" VALUES(19,'courier',17,'order.paid','','wsc_2e8540a56a178c90e15ccda9a9a9aa67','{"id":"wsc_2e8540a56a178c90e15ccda9a9a9aa67","type":"order.paid","timestamp":"2027-01-15T10:09:00Z","data":{"shop":"http://shop.test","order_id":117,"order_number":"117","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_9148b31e181e2a481831b87e"}}',NULL,'20.00','EUR','done',1800007740.0,1800007740.0,1,NULL,NULL,NULL,'parcel-18',1800007740.0,1800007740.0,1800007740.0,NULL);
INSERT INTO "deliveries" VALUES(20,'courier',7,'order.paid','','wsc_81bc89d82b07b82387b6513802a5465d','{"id":"wsc_81bc89d82b07b82387b6513802a5465d","type":"order.paid","timestamp":"2027-01-15T10:10:00Z","data":{"shop":"http://shop.test","order_id":107,"order_number":"107","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_84abbff22befee333805ce56"}}',NULL,'20.00','EUR','done',1800007800.0,1800007800.0,1,NULL,NULL,NULL,'parcel-19',1800007800.0,1800007800.0,1800007800.0,NULL);
INSERT INTO "deliveries" VALUES(21,'courier',17,'order.held','du_cccd320a5bd4f8b98f0cc5d8','wsc_499cb1a55a30dd0d1161587151ff9c10','{"id":"wsc_499cb1a55a30dd0d1161587151ff9c10","type":"order.held","timestamp":"2027-01-15T10:10:00Z","data":{"shop":"http://shop.test","order_id":117,"order_number":"117","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_9148b31e181e2a481831b87e","cause":"dispute"}}',NULL,'20.00','EUR','done',1800007800.0,1800007800.0,1,NULL,NULL,NULL,'parcel-20',1800007800.0,1800007800.0,1800007800.0,NULL);
INSERT INTO "deliveries" VALUES(22,'courier',18,'order.paid','','wsc_ad7b39a1cc177bfb5d2378fb98562c05','{"id":"wsc_ad7b39a1cc177bfb5d2378fb98562c05","type":"order.paid","timestamp":"2027-01-15T10:10:00Z","data":{"shop":"http://shop.test","order_id":118,"order_number":"118","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_0ad133648b6be7676afacb6f"}}',NULL,'20.00','EUR','done',1800007800.0,1800007800.0,1,NULL,NULL,NULL,'parcel-21',1800007800.0,1800007800.0,1800007800.0,NULL);
INSERT INTO "deliveries" VALUES(23,'courier',14,'order.paid','','wsc_58a37303893d9480a723411e385f9d78','{"id":"wsc_58a37303893d9480a723411e385f9d78","type":"order.paid","timestamp":"2027-01-15T10:07:00Z","data":{"shop":"http://shop.test","order_id":114,"order_number":"114","amount":"15.00","currency":"EUR","gateway":"stripe","payment_id":"pi_44517191edd09de1bf8e895e"}}',NULL,'15.00','EUR','done',1800011460.0,1800011460.0,1,NULL,NULL,NULL,'parcel-22',1800011460.0,1800011460.0,1800011460.0,NULL);
INSERT INTO "deliveries" VALUES(24,'courier',14,'order.released','amount','wsc_fb3a6092ca9e8919ebab7155413831cc','{"id":"wsc_fb3a6092ca9e8919ebab7155413831cc","type":"order.released","timestamp":"2027-01-15T11:11:00Z","data":{"shop":"http://shop.test","order_id":114,"order_number":"114","amount":"15.00","currency":"EUR","gateway":"stripe","payment_id":"pi_44517191edd09de1bf8e895e"}}',NULL,'15.00','EUR','done',1800011460.0,1800011460.0,1,NULL,NULL,NULL,'parcel-23',1800011460.0,1800011460.0,1800011460.0,NULL);
INSERT INTO "deliveries" VALUES(25,'courier',16,'order.released','du_45edd09c10f4f08993d7b40f','wsc_df2107dfcdddbe191e9fcf1a09cc7e1b','{"id":"wsc_df2107dfcdddbe191e9fcf1a09cc7e1b","type":"order.released","timestamp":"2027-01-15T11:11:00Z","data":{"shop":"http://shop.test","order_id":116,"order_number":"116","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a49b51fe317566a1264547df"}}',NULL,'20.00','EUR','done',1800011460.0,1800011460.0,1,NULL,NULL,NULL,'parcel-24',1800011460.0,1800011460.0,1800011460.0,NULL);
INSERT INTO "deliveries" VALUES(26,'courier',15,'order.released','du_4067e79a5eb9cabf35e2d9f5','wsc_1f7b6091ec2929dd230b5c5241c4cb62','{"id":"wsc_1f7b6091ec2929dd230b5c5241c4cb62","type":"order.released","timestamp":"2027-01-15T11:11:00Z","data":{"shop":"http://shop.test","order_id":115,"order_number":"115","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_d5ab238c50ad7c7deb96c127"}}',NULL,'20.00','EUR','done',1800011463.75,1800011463.75,1,NULL,NULL,NULL,'parcel-25',1800011463.75,1800011463.75,1800011463.75,NULL);
INSERT INTO "deliveries" VALUES(27,'courier',13,'order.paid','','wsc_db67da6d2b5e11d318f84fcfd7d71562','{"id":"wsc_db67da6d2b5e11d318f84fcfd7d71562","type":"order.paid","timestamp":"2027-01-15T10:07:00Z","data":{"shop":"http://shop.test","order_id":113,"order_number":"113","amount":"15.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a1cb4885abc500eca9ab9baf"}}',NULL,'15.00','EUR','done',1800015060.0,1800015060.0,1,NULL,NULL,NULL,'parcel-26',1800015060.0,1800015060.0,1800015060.0,NULL);
INSERT INTO "deliveries" VALUES(28,'courier',13,'order.released','amount','wsc_b1535b296bab01eed605797b51b93bf0','{"id":"wsc_b1535b296bab01eed605797b51b93bf0","type":"order.released","timestamp":"2027-01-15T11:11:00Z","data":{"shop":"http://shop.test","order_id":113,"order_number":"113","amount":"15.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a1cb4885abc500eca9ab9baf"}}',NULL,'15.00','EUR','done',1800015060.0,1800015060.0,1,NULL,NULL,NULL,'parcel-27',1800015060.0,1800015060.0,1800015060.0,NULL);
INSERT INTO "deliveries" VALUES(29,'courier',22,'order.paid','','wsc_55c8367867ae2606ab832c44579f0cf7','{"id":"wsc_55c8367867ae2606ab832c44579f0cf7","type":"order.paid","timestamp":"2027-01-15T12:11:00Z","data":{"shop":"http://shop.test","order_id":122,"order_number":"122","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_833f66cb97c452d5c3b19a24"}}',NULL,'20.00','EUR','needs_person',1800015060.0,1800015060.0,1,NULL,NULL,'The connection broke before it answered.',NULL,1800015060.0,1800015060.0,1800015060.0,NULL);
INSERT INTO "deliveries" VALUES(30,'courier',23,'order.paid','','wsc_32e66bf93e8ea1d8ee6a3fde3a87f689','{"id":"wsc_32e66bf93e8ea1d8ee6a3fde3a87f689","type":"order.paid","timestamp":"2027-01-15T12:12:00Z","data":{"shop":"http://shop.test","order_id":123,"order_number":"123","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_b4e3265e4beb5cd80741d37c"}}',NULL,'20.00','EUR','withheld',1800018780.0,1800018780.0,0,NULL,NULL,NULL,NULL,1800015120.0,1.8000183231630115509e+09,NULL,NULL);
INSERT INTO "deliveries" VALUES(31,'courier',23,'order.held','du_6f1e169d3f1dade28dd41de4','wsc_90f88caa9fff3a62855ef078035760ce','{"id":"wsc_90f88caa9fff3a62855ef078035760ce","type":"order.held","timestamp":"2027-01-15T13:13:00Z","data":{"shop":"http://shop.test","order_id":123,"order_number":"123","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_b4e3265e4beb5cd80741d37c","cause":"dispute"}}',NULL,'20.00','EUR','done',1.80001884106989765167e+09,1.80001884106989765167e+09,1,NULL,NULL,NULL,'parcel-29',1800018780.0,1.80001884106989765167e+09,1.80001884106989765167e+09,NULL);
INSERT INTO "deliveries" VALUES(32,'courier',24,'order.paid','','wsc_7d0f4c46caa37c3e4ec9868dd7a439a0','{"id":"wsc_7d0f4c46caa37c3e4ec9868dd7a439a0","type":"order.paid","timestamp":"2027-01-15T14:13:00Z","data":{"shop":"http://shop.test","order_id":124,"order_number":"124","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_cebe5abc30c9f6f1cfa52793"}}',NULL,'20.00','EUR','needs_person',1.80002656267991399765e+09,1.80002656267991399765e+09,0,NULL,NULL,'It answered with HTTP 503.',NULL,1800022380.0,1.80002603341461634636e+09,NULL,NULL);
INSERT INTO "deliveries" VALUES(33,'courier',25,'order.paid','','wsc_1d78c4ac84e0533e78d72801f2d048e6','{"id":"wsc_1d78c4ac84e0533e78d72801f2d048e6","type":"order.paid","timestamp":"2027-01-15T16:14:00Z","data":{"shop":"http://shop.test","order_id":125,"order_number":"125","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_290ea823fbe4eefbfef4170b"}}',NULL,'20.00','EUR','needs_person',1.8000407319884455204e+09,1.8000407319884455204e+09,12,NULL,NULL,'It answered with HTTP 422.',NULL,1800029640.0,1.8000407319884455204e+09,NULL,NULL);
INSERT INTO "deliveries" VALUES(34,'courier',26,'order.paid','','wsc_84dff34a89ca6b0cab070d3daf88d106','{"id":"wsc_84dff34a89ca6b0cab070d3daf88d106","type":"order.paid","timestamp":"2027-01-15T22:15:00Z","data":{"shop":"http://shop.test","order_id":126,"order_number":"126","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_ddd54fafe8a2310f5c502cfd"}}',NULL,'20.00','EUR','checking',1800051303.0,1800052203.0,1,NULL,NULL,'It answered with HTTP 422.',NULL,1800051300.0,1800051300.0,NULL,NULL);
INSERT INTO "deliveries" VALUES(35,'courier',27,'order.paid','','wsc_120fa30e48065153f7f578b5c1d5a850','{"id":"wsc_120fa30e48065153f7f578b5c1d5a850","type":"order.paid","timestamp":"2027-01-15T22:15:03Z","data":{"shop":"http://shop.test","order_id":127,"order_number":"127","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_1527b06dfddca498e4adef4d"}}',NULL,'20.00','EUR','done',1800051303.0,1800051303.0,1,NULL,NULL,NULL,'parcel-30',1800051303.0,1800051303.0,1800051303.0,NULL);
INSERT INTO "deliveries" VALUES(36,'courier',29,'order.paid','','wsc_c340fa8d33e164232a1fa752e1dea95d','{"id":"wsc_c340fa8d33e164232a1fa752e1dea95d","type":"order.paid","timestamp":"2027-01-15T22:16:03Z","data":{"shop":"http://shop.test","order_id":129,"order_number":"129","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_62d624f68426be225999fc1d"}}',NULL,'20.00','EUR','unknown',1800051363.0,1.80005136445158529282e+09,1,NULL,NULL,'The connection broke before it answered.',NULL,1800051363.0,1800051363.0,1800051363.0,NULL);
INSERT INTO "deliveries" VALUES(37,'courier',30,'order.paid','','wsc_d1e1c6f799e2a24090e82bb2d113735a','{"id":"wsc_d1e1c6f799e2a24090e82bb2d113735a","type":"order.paid","timestamp":"2027-01-15T22:16:03Z","data":{"shop":"http://shop.test","order_id":130,"order_number":"130","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_be1c164c876ec0fca538349a"}}',NULL,'20.00','EUR','waiting',1800051363.0,1.80005136521649432182e+09,1,NULL,NULL,'It answered with HTTP 422.',NULL,1800051363.0,1800051363.0,NULL,NULL);
INSERT INTO "deliveries" VALUES(38,'courier',31,'order.paid','','wsc_2bc985a1a278fb23e887e46e11b325e1','{"id":"wsc_2bc985a1a278fb23e887e46e11b325e1","type":"order.paid","timestamp":"2027-01-15T22:16:03Z","data":{"shop":"http://shop.test","order_id":131,"order_number":"131","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_b8f9ef54fa515cf51515dde4"}}',NULL,'20.00','EUR','in_flight',1800051363.0,1800051663.0,1,'37a17bb8d3d674a4','serve',NULL,NULL,1800051363.0,1800051363.0,1800051363.0,NULL);
INSERT INTO "deliveries" VALUES(39,'courier',32,'order.paid','','wsc_5a871aea3a3eac288337a9c4da94d1e8','{"id":"wsc_5a871aea3a3eac288337a9c4da94d1e8","type":"order.paid","timestamp":"2027-01-15T22:16:03Z","data":{"shop":"http://shop.test","order_id":132,"order_number":"132","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_93f3f85ca9e3fa46d709a675"}}',NULL,'20.00','EUR','ready',1800051363.0,1800051363.0,0,NULL,NULL,NULL,NULL,1800051363.0,NULL,NULL,NULL);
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
INSERT INTO "events" VALUES(1,'stripe','','test','evt_71942336506b66e1442e12ba','payment_intent.created','',1800000000.0,1800003600.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(2,'stripe','','test','evt_1e9392857c57b02f5e211394','charge.succeeded','pi_764dc36b8aaaeefe9134edf0',1800000000.0,1800003600.0,1,1,NULL,'captured',1800000000.0);
INSERT INTO "events" VALUES(3,'stripe','','test','evt_dce0d66121c187669940ddec','payment_intent.succeeded','pi_764dc36b8aaaeefe9134edf0',1800000000.0,1800003600.0,1,1,NULL,'captured',1800000000.0);
INSERT INTO "events" VALUES(4,'stripe','','test','evt_98797f8f2c3c0d57e6d69827','payment_intent.created','',1800003600.0,1800003600.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(5,'stripe','','test','evt_0ec0bca59872ca571f9d38fb','charge.succeeded','pi_a78cd513413cf02ba147124c',1800003600.0,1800003600.0,1,1,NULL,'captured',1800003600.0);
INSERT INTO "events" VALUES(6,'stripe','','test','evt_76a2d546091e2fc4feb22744','payment_intent.succeeded','pi_a78cd513413cf02ba147124c',1800003600.0,1800003600.0,1,1,NULL,'captured',1800003600.0);
INSERT INTO "events" VALUES(7,'stripe','','test','evt_ae2d832a7d538926e73499ff','payment_intent.created','',1800007260.0,1800007260.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(8,'stripe','','test','evt_6ec429c1848f8b3955575027','charge.succeeded','pi_fb09a1ceac6523951907a0f2',1800007260.0,1800007260.0,1,1,NULL,'captured',1800007260.0);
INSERT INTO "events" VALUES(9,'stripe','','test','evt_ac817ac5093dc5550508a125','payment_intent.succeeded','pi_fb09a1ceac6523951907a0f2',1800007260.0,1800007260.0,1,1,NULL,'captured',1800007260.0);
INSERT INTO "events" VALUES(10,'stripe','','test','evt_b74fcd5c9159e488454add44','payment_intent.created','',1800007320.0,1800007320.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(11,'stripe','','test','evt_7201945962768e365f2c1fb7','charge.succeeded','pi_dbbcbc8712743870bd0f7e3d',1800007320.0,1800007320.0,1,1,NULL,'captured',1800007320.0);
INSERT INTO "events" VALUES(12,'stripe','','test','evt_f2107673eae114e465ff93ad','payment_intent.succeeded','pi_dbbcbc8712743870bd0f7e3d',1800007320.0,1800007320.0,1,1,NULL,'captured',1800007320.0);
INSERT INTO "events" VALUES(13,'stripe','','test','evt_64793ed6648dcf8f8a4010ea','refund.created','pi_dbbcbc8712743870bd0f7e3d',1800007380.0,1800007380.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(14,'stripe','','test','evt_1e75573041a307eac3c39470','charge.refunded','pi_dbbcbc8712743870bd0f7e3d',1800007380.0,1800007380.0,1,1,NULL,NULL,1800007320.0);
INSERT INTO "events" VALUES(15,'stripe','','test','evt_44df7a0a19ea072e1f4b83bf','payment_intent.created','',1800007380.0,1800007380.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(16,'stripe','','test','evt_799473c2e15ed2cd88333858','charge.succeeded','pi_0f1d32c41647dd2672242892',1800007380.0,1800007380.0,1,1,NULL,'captured',1800007380.0);
INSERT INTO "events" VALUES(17,'stripe','','test','evt_2cdb70f8470aac498c77a1d5','payment_intent.succeeded','pi_0f1d32c41647dd2672242892',1800007380.0,1800007380.0,1,1,NULL,'captured',1800007380.0);
INSERT INTO "events" VALUES(18,'stripe','','test','evt_cbf163986d45fa726abb43a5','refund.created','pi_0f1d32c41647dd2672242892',1800007440.0,1800007440.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(19,'stripe','','test','evt_09ef38eb496166342e7304a1','charge.refunded','pi_0f1d32c41647dd2672242892',1800007440.0,1800007440.0,1,1,NULL,NULL,1800007380.0);
INSERT INTO "events" VALUES(20,'stripe','','test','evt_68b1b9b38db1927835ac3045','payment_intent.created','',1800007440.0,1800007440.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(21,'stripe','','test','evt_86ca3a8fda4e234c162760c8','charge.succeeded','pi_1780539cc710c88b5323a3d5',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(22,'stripe','','test','evt_a7c0cb25c466569a067efea1','payment_intent.succeeded','pi_1780539cc710c88b5323a3d5',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(23,'stripe','','test','evt_6f8f960e380ff81bce93f70d','refund.created','pi_1780539cc710c88b5323a3d5',1800007500.0,1800007500.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(24,'stripe','','test','evt_32cba96c5cb1c1e42f6b634e','charge.refunded','pi_1780539cc710c88b5323a3d5',1800007500.0,1800007500.0,1,1,NULL,NULL,1800007440.0);
INSERT INTO "events" VALUES(25,'stripe','','test','evt_9a5ada8aa2f4f93b8d745501','payment_intent.created','',1800007500.0,1800007500.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(26,'stripe','','test','evt_238665c1d88cc206ed107e7c','charge.succeeded','pi_84abbff22befee333805ce56',1800007500.0,1800007500.0,1,1,NULL,'captured',1800007500.0);
INSERT INTO "events" VALUES(27,'stripe','','test','evt_241b16cffd9251db59f8f433','payment_intent.succeeded','pi_84abbff22befee333805ce56',1800007500.0,1800007500.0,1,1,NULL,'captured',1800007500.0);
INSERT INTO "events" VALUES(28,'stripe','','test','evt_9de46e7f1543a604f6d80f3e','payment_intent.created','',1800007500.0,1800007500.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(29,'stripe','','test','evt_95fb88a503676f0e79af0703','charge.succeeded','pi_0b6fdb8d266c88e64cdc4d3b',1800007500.0,1800007500.0,1,1,NULL,'captured',1800007500.0);
INSERT INTO "events" VALUES(30,'stripe','','test','evt_b8e98faada777bd7af197b87','payment_intent.succeeded','pi_0b6fdb8d266c88e64cdc4d3b',1800007500.0,1800007500.0,1,1,NULL,'captured',1800007500.0);
INSERT INTO "events" VALUES(31,'stripe','','test','evt_63658952952bd9836b219b8b','charge.dispute.created','pi_0b6fdb8d266c88e64cdc4d3b',1800007560.0,1800007560.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(32,'stripe','','test','evt_9712963447365c4c138557b3','charge.dispute.funds_withdrawn','pi_0b6fdb8d266c88e64cdc4d3b',1800007560.0,1800007560.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(33,'stripe','','test','evt_44cc57e04cb8f4eb0200417d','payment_intent.created','',1800007560.0,1800007560.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(34,'stripe','','test','evt_5485f2b316a04363bebd5433','charge.succeeded','pi_884d0b8caaf03f14b8e42805',1800007560.0,1800007560.0,1,1,NULL,'captured',1800007560.0);
INSERT INTO "events" VALUES(35,'stripe','','test','evt_67b6174f3329fb9f120279e6','payment_intent.succeeded','pi_884d0b8caaf03f14b8e42805',1800007560.0,1800007560.0,1,1,NULL,'captured',1800007560.0);
INSERT INTO "events" VALUES(36,'stripe','','test','evt_c61fa3e85d6dd83e0e6d8b34','review.opened','pi_884d0b8caaf03f14b8e42805',1800007620.0,1800007620.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(37,'stripe','','test','evt_6ab6df09c9c761b2d02c922a','payment_intent.created','',1800007620.0,1800007620.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(38,'stripe','','test','evt_eca23eb9285e880d0e8e089f','review.opened','pi_581af6327ff9628653eb4268',1800007620.0,1800007620.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(39,'stripe','','test','evt_eec68c5239447c50f72c4fe4','charge.succeeded','pi_581af6327ff9628653eb4268',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(40,'stripe','','test','evt_27e57c7cf09fe43de341b1f8','payment_intent.succeeded','pi_581af6327ff9628653eb4268',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(41,'stripe','','test','evt_325832346923055952f083b4','payment_intent.created','',1800007620.0,1800007620.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(42,'stripe','','test','evt_ad2cbd0b176c020788e83ee6','charge.pending','pi_e85ac5e982db20596de12cf5',1800007620.0,1800007620.0,1,1,NULL,NULL,1800007620.0);
INSERT INTO "events" VALUES(43,'stripe','','test','evt_422884c2901cfb5fca3e4a66','payment_intent.processing','pi_e85ac5e982db20596de12cf5',1800007620.0,1800007620.0,1,1,NULL,'underway',1800007620.0);
INSERT INTO "events" VALUES(44,'stripe','','test','evt_daae5c7894bd16f341291edb','payment_intent.created','',1800007620.0,1800007620.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(45,'stripe','','test','evt_c560b78c3ddaaf7d491fe857','charge.succeeded','pi_e17832525a7099c2edb754fd',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(46,'stripe','','test','evt_3b1fdd3304b1eda9f986d59d','payment_intent.succeeded','pi_e17832525a7099c2edb754fd',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(47,'stripe','','test','evt_2aec528e16e88f2c47f077a0','payment_intent.created','',1800007620.0,1800007620.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(48,'stripe','','test','evt_cf2249c6185b728b276b0310','charge.succeeded','pi_a1cb4885abc500eca9ab9baf',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(49,'stripe','','test','evt_5c08e0191c4afcba112dce24','payment_intent.succeeded','pi_a1cb4885abc500eca9ab9baf',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(50,'stripe','','test','evt_f2a0887f46ca4674780d6e1e','payment_intent.created','',1800007620.0,1800007620.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(51,'stripe','','test','evt_6936762fc9872093f554b50d','charge.succeeded','pi_44517191edd09de1bf8e895e',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(52,'stripe','','test','evt_24b8b15239937cd3051ce517','payment_intent.succeeded','pi_44517191edd09de1bf8e895e',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(53,'stripe','','test','evt_659a3c8b610342d30410f434','payment_intent.created','',1800007620.0,1800007620.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(54,'stripe','','test','evt_ff3edab7e51c8dc304c3efa3','charge.succeeded','pi_d5ab238c50ad7c7deb96c127',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(55,'stripe','','test','evt_4604902c9816cd19c77fe14b','payment_intent.succeeded','pi_d5ab238c50ad7c7deb96c127',1800007620.0,1800007620.0,1,1,NULL,'captured',1800007620.0);
INSERT INTO "events" VALUES(56,'stripe','','test','evt_c2bf50e9c4cf27b3eabbd189','charge.dispute.created','pi_d5ab238c50ad7c7deb96c127',1800007680.0,1800007680.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(57,'stripe','','test','evt_3f6d2f922b6e77f17c846bce','charge.dispute.funds_withdrawn','pi_d5ab238c50ad7c7deb96c127',1800007680.0,1800007680.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(58,'stripe','','test','evt_7a9afa3033829e8a55e36c63','payment_intent.created','',1800007680.0,1800007680.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(59,'stripe','','test','evt_c2edf6cd141aacdd3d94f69c','charge.succeeded','pi_a49b51fe317566a1264547df',1800007680.0,1800007680.0,1,1,NULL,'captured',1800007680.0);
INSERT INTO "events" VALUES(60,'stripe','','test','evt_511d73a46ec63b975a0ebc2f','payment_intent.succeeded','pi_a49b51fe317566a1264547df',1800007680.0,1800007680.0,1,1,NULL,'captured',1800007680.0);
INSERT INTO "events" VALUES(61,'stripe','','test','evt_c8794693a272c6f09c9c17a2','charge.dispute.created','pi_a49b51fe317566a1264547df',1800007740.0,1800007740.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(62,'stripe','','test','evt_bcf739873d8cbdead2848d6d','charge.dispute.funds_withdrawn','pi_a49b51fe317566a1264547df',1800007740.0,1800007740.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(63,'stripe','','test','evt_eaeca6d954b2b9c3c43f347c','payment_intent.created','',1800007740.0,1800007740.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(64,'stripe','','test','evt_77cd8f5e144153097ba8c139','charge.succeeded','pi_9148b31e181e2a481831b87e',1800007740.0,1800007740.0,1,1,NULL,'captured',1800007740.0);
INSERT INTO "events" VALUES(65,'stripe','','test','evt_29e2e992a61b07972d7c5ebb','payment_intent.succeeded','pi_9148b31e181e2a481831b87e',1800007740.0,1800007740.0,1,1,NULL,'captured',1800007740.0);
INSERT INTO "events" VALUES(66,'stripe','','test','evt_1d3d7057d5393a6469987640','charge.dispute.created','pi_9148b31e181e2a481831b87e',1800007800.0,1800007800.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(67,'stripe','','test','evt_ce1f4e62c0212cf78280adf1','charge.dispute.funds_withdrawn','pi_9148b31e181e2a481831b87e',1800007800.0,1800007800.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(68,'stripe','','test','evt_530923bb79a5c612e8cf4ab9','payment_intent.created','',1800007800.0,1800007800.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(69,'stripe','','test','evt_0099b3e806acc3adf9e7b55e','charge.succeeded','pi_0ad133648b6be7676afacb6f',1800007800.0,1800007800.0,1,1,NULL,'captured',1800007800.0);
INSERT INTO "events" VALUES(70,'stripe','','test','evt_bf5b2dc7444fa3805ca06d05','payment_intent.succeeded','pi_0ad133648b6be7676afacb6f',1800007800.0,1800007800.0,1,1,NULL,'captured',1800007800.0);
INSERT INTO "events" VALUES(71,'stripe','','test','evt_831926d9bf308233136d2596','payment_intent.created','',1800007860.0,1800007860.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(72,'stripe','','test','evt_51269aae729c5f78fb723aa1','charge.succeeded','pi_e04b7150d900adc895bfb5ac',1800007860.0,1800007860.0,1,1,NULL,'captured',1800007860.0);
INSERT INTO "events" VALUES(73,'stripe','','test','evt_90fe9ac0a540b3c7a117b5d9','payment_intent.succeeded','pi_e04b7150d900adc895bfb5ac',1800007860.0,1800007860.0,1,1,NULL,'captured',1800007860.0);
INSERT INTO "events" VALUES(74,'stripe','','test','evt_1b496d3c28a81b70fe0f228b','payment_intent.created','',1800007860.0,1800007860.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(75,'stripe','','test','evt_6b7069e3bdc4a141758c4cd1','charge.succeeded','pi_9cdecb5e480bf12f1d8dd786',1800007860.0,1800007860.0,1,1,NULL,'captured',1800007860.0);
INSERT INTO "events" VALUES(76,'stripe','','test','evt_d1672604592612f78e5b7a89','payment_intent.succeeded','pi_9cdecb5e480bf12f1d8dd786',1800007860.0,1800007860.0,1,1,NULL,'captured',1800007860.0);
INSERT INTO "events" VALUES(77,'stripe','','test','evt_0512ab18383278d00ed7d609','payment_intent.created','',1800007860.0,1800007860.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(78,'stripe','','test','evt_c188efa15c967d72297a3956','charge.succeeded','pi_dbfd48c8a9695a8739e5a866',1800007860.0,1800007860.0,1,1,NULL,'captured',1800007860.0);
INSERT INTO "events" VALUES(79,'stripe','','test','evt_dd3c90af7bcde3412b9c8ca0','payment_intent.succeeded','pi_dbfd48c8a9695a8739e5a866',1800007860.0,1800007860.0,1,1,NULL,'captured',1800007860.0);
INSERT INTO "events" VALUES(80,'stripe','','test','evt_def0925c441fa338f2cfccac','charge.dispute.funds_reinstated','pi_a49b51fe317566a1264547df',1800011460.0,1800011460.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(81,'stripe','','test','evt_d0dfef1161d23282b6222be1','charge.dispute.closed','pi_a49b51fe317566a1264547df',1800011460.0,1800011460.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(82,'stripe','','test','evt_3d3ed9b7a092c3efa5e68310','charge.dispute.closed','pi_9148b31e181e2a481831b87e',1800011460.0,1800011460.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(83,'stripe','','test','evt_fb5af5a55bc435054086f13c','payment_intent.created','',1800015060.0,1800015060.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(84,'stripe','','test','evt_d4e835e06d06a39a21ca5304','charge.succeeded','pi_833f66cb97c452d5c3b19a24',1800015060.0,1800015060.0,1,1,NULL,'captured',1800015060.0);
INSERT INTO "events" VALUES(85,'stripe','','test','evt_1635dbc3505acefeda23ec7b','payment_intent.succeeded','pi_833f66cb97c452d5c3b19a24',1800015060.0,1800015060.0,1,1,NULL,'captured',1800015060.0);
INSERT INTO "events" VALUES(86,'stripe','','test','evt_4f7c08413fccd549fe841ee7','payment_intent.created','',1800015120.0,1800015120.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(87,'stripe','','test','evt_c11498630032fa4c322582f2','charge.succeeded','pi_b4e3265e4beb5cd80741d37c',1800015120.0,1800015120.0,1,1,NULL,'captured',1800015120.0);
INSERT INTO "events" VALUES(88,'stripe','','test','evt_f11e2da9a8936e950d6b1aa6','payment_intent.succeeded','pi_b4e3265e4beb5cd80741d37c',1800015120.0,1800015120.0,1,1,NULL,'captured',1800015120.0);
INSERT INTO "events" VALUES(89,'stripe','','test','evt_27f5dfce359bbcc39491dfdf','charge.dispute.created','pi_b4e3265e4beb5cd80741d37c',1800018780.0,1800018780.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(90,'stripe','','test','evt_1420c8911f9b6febe2b044a3','charge.dispute.funds_withdrawn','pi_b4e3265e4beb5cd80741d37c',1800018780.0,1800018780.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(91,'stripe','','test','evt_089ea0285818e77d4171a7a1','payment_intent.created','',1800022380.0,1800022380.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(92,'stripe','','test','evt_bd2e28732c0d68765f5ee99f','charge.succeeded','pi_cebe5abc30c9f6f1cfa52793',1800022380.0,1800022380.0,1,1,NULL,'captured',1800022380.0);
INSERT INTO "events" VALUES(93,'stripe','','test','evt_52ab29ac9f73f51d35aad8ed','payment_intent.succeeded','pi_cebe5abc30c9f6f1cfa52793',1800022380.0,1800022380.0,1,1,NULL,'captured',1800022380.0);
INSERT INTO "events" VALUES(94,'stripe','','test','evt_71a0dbe53ba363f27587136b','payment_intent.created','',1800029640.0,1800029640.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(95,'stripe','','test','evt_22dbc18b31b0151e929e9b78','charge.succeeded','pi_290ea823fbe4eefbfef4170b',1800029640.0,1800029640.0,1,1,NULL,'captured',1800029640.0);
INSERT INTO "events" VALUES(96,'stripe','','test','evt_0a695d13c25fcc9eea7f8792','payment_intent.succeeded','pi_290ea823fbe4eefbfef4170b',1800029640.0,1800029640.0,1,1,NULL,'captured',1800029640.0);
INSERT INTO "events" VALUES(97,'stripe','','test','evt_ff6e06826102fc044bf1e5cb','payment_intent.created','',1800051300.0,1800051300.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(98,'stripe','','test','evt_0bddf214c6cfe9174756ab71','charge.succeeded','pi_ddd54fafe8a2310f5c502cfd',1800051300.0,1800051300.0,1,1,NULL,'captured',1800051300.0);
INSERT INTO "events" VALUES(99,'stripe','','test','evt_64655be9b49b06e6f9fa8810','payment_intent.succeeded','pi_ddd54fafe8a2310f5c502cfd',1800051300.0,1800051300.0,1,1,NULL,'captured',1800051300.0);
INSERT INTO "events" VALUES(100,'stripe','','test','evt_6ba21f3820857828806b097e','payment_intent.created','',1800051303.0,1800051303.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(101,'stripe','','test','evt_ea3e8b532cb96cd09aa104a2','charge.succeeded','pi_1527b06dfddca498e4adef4d',1800051303.0,1800051303.0,1,1,NULL,'captured',1800051303.0);
INSERT INTO "events" VALUES(102,'stripe','','test','evt_7b2be4f997deb7e4a5dce702','payment_intent.succeeded','pi_1527b06dfddca498e4adef4d',1800051303.0,1800051303.0,1,1,NULL,'captured',1800051303.0);
INSERT INTO "events" VALUES(103,'stripe','','test','evt_47c9d0bf104194bcf6a90c94','payment_intent.created','',1800051363.0,1800051363.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(104,'stripe','','test','evt_0e6835d1920fbc59dd3f3b85','charge.succeeded','pi_fb3f780fb821c905ccd87cbf',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(105,'stripe','','test','evt_b722877d775547fb0a791a02','payment_intent.succeeded','pi_fb3f780fb821c905ccd87cbf',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(106,'stripe','','test','evt_e9fdf051a698a5b37d36f0eb','payment_intent.created','',1800051363.0,1800051363.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(107,'stripe','','test','evt_086a4702b2b5a937dad44ff2','charge.succeeded','pi_62d624f68426be225999fc1d',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(108,'stripe','','test','evt_ff134b670e167e55c1fa1fdb','payment_intent.succeeded','pi_62d624f68426be225999fc1d',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(109,'stripe','','test','evt_125848de69d2b11857486e78','payment_intent.created','',1800051363.0,1800051363.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(110,'stripe','','test','evt_d4288b48040e9087d193bd4c','charge.succeeded','pi_be1c164c876ec0fca538349a',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(111,'stripe','','test','evt_ff742f1c28eb3d5766f305c6','payment_intent.succeeded','pi_be1c164c876ec0fca538349a',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(112,'stripe','','test','evt_b8513e21298aaa48e6d67c57','payment_intent.created','',1800051363.0,1800051363.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(113,'stripe','','test','evt_9112f35f3ecf6d232c3acc28','charge.succeeded','pi_b8f9ef54fa515cf51515dde4',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(114,'stripe','','test','evt_2b796be9a7a918ea54978c1f','payment_intent.succeeded','pi_b8f9ef54fa515cf51515dde4',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(115,'stripe','','test','evt_edce4405ae288b7dcc24e07c','payment_intent.created','',1800051363.0,1800051363.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(116,'stripe','','test','evt_30dac0e8f4778998c476e760','charge.succeeded','pi_93f3f85ca9e3fa46d709a675',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(117,'stripe','','test','evt_d27290a695caf3b03329f616','payment_intent.succeeded','pi_93f3f85ca9e3fa46d709a675',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(118,'stripe','','test','evt_fd8aabf74f1b87c5e533eafa','payment_intent.created','',1800051363.0,1800051363.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(119,'stripe','','test','evt_3d63c22e8e82fc3afc658253','charge.succeeded','pi_b9ef2913ef30014e84834f57',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(120,'stripe','','test','evt_0e6340c1c9730696eda49ba8','payment_intent.succeeded','pi_b9ef2913ef30014e84834f57',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(121,'stripe','','test','evt_469ea5ac436f1fde6cdc20d0','payment_intent.created','',1800051363.0,1800051363.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(122,'stripe','','test','evt_14be629269e9887735f996f3','charge.succeeded','pi_273ed0f9648b8b9a905b9544',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
INSERT INTO "events" VALUES(123,'stripe','','test','evt_fd22b4f279e50b89b571f88e','payment_intent.succeeded','pi_273ed0f9648b8b9a905b9544',1800051363.0,1800051363.0,1,1,NULL,'captured',1800051363.0);
CREATE TABLE history (
    id        INTEGER PRIMARY KEY,
    order_ref INTEGER REFERENCES orders,
    at        REAL NOT NULL,
    kind      TEXT NOT NULL CONSTRAINT known_kind CHECK (
                  kind IN ('gateway', 'store', 'decision', 'attempt', 'change', 'delivery', 'case', 'person')),
    text      TEXT NOT NULL,
    action_id INTEGER,
    happened_at REAL  -- at the gateway or in the store, if before `at`, when the sidecar noticed it
) STRICT;
INSERT INTO "history" VALUES(1,1,1800003600.0,'gateway','Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) went through.',NULL,1800000000.0);
INSERT INTO "history" VALUES(2,1,1800003600.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,1800000000.0);
INSERT INTO "history" VALUES(3,1,1800003600.0,'decision','Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) succeeded. That was before the first start, so the sidecar did not mark the order paid.',NULL,NULL);
INSERT INTO "history" VALUES(4,1,1800003600.0,'case','Case 1 opened: Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) succeeded. That was before the first start, so the sidecar did not mark the order paid.',NULL,NULL);
INSERT INTO "history" VALUES(5,NULL,1800003600.0,'person','Paused.',NULL,NULL);
INSERT INTO "history" VALUES(6,2,1800003600.0,'gateway','Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(7,2,1800003600.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(8,2,1800003600.0,'decision','Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(9,NULL,1800003660.0,'person','Resumed.',NULL,NULL);
INSERT INTO "history" VALUES(10,2,1800003660.0,'change','Marked the order paid. Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) succeeded.',1,NULL);
INSERT INTO "history" VALUES(11,2,1800003660.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(12,2,1800003660.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(13,2,1800003660.0,'person','Did not send order.paid (20.00 EUR) to courier: it was skipped on resuming.',NULL,NULL);
INSERT INTO "history" VALUES(14,3,1800007260.0,'gateway','Stripe payment pi_fb09a1ceac6523951907a0f2 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(15,3,1800007260.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(16,3,1800007260.0,'decision','Stripe payment pi_fb09a1ceac6523951907a0f2 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(17,3,1800007260.0,'change','Marked the order paid. Stripe payment pi_fb09a1ceac6523951907a0f2 (20.00 EUR) succeeded.',3,NULL);
INSERT INTO "history" VALUES(18,3,1800007260.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(19,3,1800007260.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(20,3,1800007260.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-1.',NULL,NULL);
INSERT INTO "history" VALUES(21,4,1800007320.0,'gateway','Stripe payment pi_dbbcbc8712743870bd0f7e3d (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(22,4,1800007320.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(23,4,1800007320.0,'decision','Stripe payment pi_dbbcbc8712743870bd0f7e3d (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(24,4,1800007320.0,'change','Marked the order paid. Stripe payment pi_dbbcbc8712743870bd0f7e3d (20.00 EUR) succeeded.',5,NULL);
INSERT INTO "history" VALUES(25,4,1800007320.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(26,4,1800007320.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(27,4,1800007320.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-2.',NULL,NULL);
INSERT INTO "history" VALUES(28,4,1800007380.0,'gateway','A refund of 5.00 EUR of Stripe payment pi_dbbcbc8712743870bd0f7e3d was made.',NULL,NULL);
INSERT INTO "history" VALUES(29,5,1800007380.0,'gateway','Stripe payment pi_0f1d32c41647dd2672242892 (30.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(30,4,1800007380.0,'decision','5.00 EUR was refunded at Stripe (re_c9a7d267ac56a5be75860e12).',NULL,NULL);
INSERT INTO "history" VALUES(31,5,1800007380.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(32,5,1800007380.0,'decision','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_0f1d32c41647dd2672242892 (30.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(33,5,1800007380.0,'case','Case 2 opened: The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_0f1d32c41647dd2672242892 (30.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(34,4,1800007380.0,'change','Recorded the refund. 5.00 EUR was refunded at Stripe (re_c9a7d267ac56a5be75860e12).',7,NULL);
INSERT INTO "history" VALUES(35,4,1800007380.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(36,4,1800007380.0,'delivery','Sent refund.recorded (5.00 EUR) to courier. Its reference is parcel-3.',NULL,NULL);
INSERT INTO "history" VALUES(37,5,1800007440.0,'gateway','A refund of 10.00 EUR of Stripe payment pi_0f1d32c41647dd2672242892 was made.',NULL,NULL);
INSERT INTO "history" VALUES(38,6,1800007440.0,'gateway','Stripe payment pi_1780539cc710c88b5323a3d5 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(39,5,1800007440.0,'decision','Stripe payment pi_0f1d32c41647dd2672242892 (30.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(40,5,1800007440.0,'case','Case 2 closed: Wrong amount or currency.',NULL,NULL);
INSERT INTO "history" VALUES(41,6,1800007440.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(42,6,1800007440.0,'decision','Stripe payment pi_1780539cc710c88b5323a3d5 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(43,5,1800007440.0,'change','Marked the order paid. Stripe payment pi_0f1d32c41647dd2672242892 (30.00 EUR) succeeded.',10,NULL);
INSERT INTO "history" VALUES(44,6,1800007440.0,'change','Marked the order paid. Stripe payment pi_1780539cc710c88b5323a3d5 (20.00 EUR) succeeded.',12,NULL);
INSERT INTO "history" VALUES(45,5,1800007440.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(46,5,1800007440.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(47,6,1800007440.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(48,6,1800007440.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(49,5,1800007440.0,'delivery','Sent order.paid (30.00 EUR) to courier. Its reference is parcel-4.',NULL,NULL);
INSERT INTO "history" VALUES(50,6,1800007440.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-5.',NULL,NULL);
INSERT INTO "history" VALUES(51,6,1800007500.0,'gateway','A refund of 5.00 EUR of Stripe payment pi_1780539cc710c88b5323a3d5 was made.',NULL,NULL);
INSERT INTO "history" VALUES(52,7,1800007500.0,'gateway','Stripe payment pi_84abbff22befee333805ce56 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(53,8,1800007500.0,'gateway','Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(54,6,1800007500.0,'store','The order was processing in the store, for 15.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(55,7,1800007500.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(56,7,1800007500.0,'decision','Stripe payment pi_84abbff22befee333805ce56 (20.00 EUR) succeeded. The Stripe plugin goes first.',NULL,NULL);
INSERT INTO "history" VALUES(57,8,1800007500.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(58,8,1800007500.0,'decision','Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(59,8,1800007500.0,'change','Marked the order paid. Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR) succeeded.',15,NULL);
INSERT INTO "history" VALUES(60,8,1800007500.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(61,8,1800007500.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(62,8,1800007500.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-6.',NULL,NULL);
INSERT INTO "history" VALUES(63,8,1800007560.0,'gateway','The buyer disputed 20.00 EUR of Stripe payment pi_0b6fdb8d266c88e64cdc4d3b.',NULL,NULL);
INSERT INTO "history" VALUES(64,9,1800007560.0,'gateway','Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(65,8,1800007560.0,'decision','Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR) is disputed.',NULL,NULL);
INSERT INTO "history" VALUES(66,8,1800007560.0,'case','Case 3 opened: The buyer disputes 20.00 EUR of Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:06 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(67,9,1800007560.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(68,9,1800007560.0,'decision','Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(69,8,1800007560.0,'change','Put the order on hold. Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR) is disputed.',17,NULL);
INSERT INTO "history" VALUES(70,9,1800007560.0,'change','Marked the order paid. Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) succeeded.',19,NULL);
INSERT INTO "history" VALUES(71,8,1800007560.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(72,8,1800007560.0,'decision','The buyer disputes 20.00 EUR of Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:06 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(73,9,1800007560.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(74,9,1800007560.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(75,8,1800007560.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-7.',NULL,NULL);
INSERT INTO "history" VALUES(76,9,1800007560.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-8.',NULL,NULL);
INSERT INTO "history" VALUES(77,9,1800007620.0,'gateway','Stripe held the payment for a fraud review.',NULL,NULL);
INSERT INTO "history" VALUES(78,10,1800007620.0,'gateway','Stripe payment pi_581af6327ff9628653eb4268 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(79,10,1800007620.0,'gateway','Stripe held the payment for a fraud review.',NULL,NULL);
INSERT INTO "history" VALUES(80,11,1800007620.0,'gateway','Stripe payment pi_e85ac5e982db20596de12cf5 (20.00 EUR) was started, with the money still to come.',NULL,NULL);
INSERT INTO "history" VALUES(81,12,1800007620.0,'gateway','Stripe payment pi_e17832525a7099c2edb754fd (15.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(82,13,1800007620.0,'gateway','Stripe payment pi_a1cb4885abc500eca9ab9baf (15.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(83,14,1800007620.0,'gateway','Stripe payment pi_44517191edd09de1bf8e895e (15.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(84,15,1800007620.0,'gateway','Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(85,9,1800007620.0,'decision','Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) is in fraud review.',NULL,NULL);
INSERT INTO "history" VALUES(86,9,1800007620.0,'case','Case 4 opened: Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) is in fraud review.',NULL,NULL);
INSERT INTO "history" VALUES(87,10,1800007620.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(88,10,1800007620.0,'decision','Stripe payment pi_581af6327ff9628653eb4268 (20.00 EUR) is in fraud review.',NULL,NULL);
INSERT INTO "history" VALUES(89,11,1800007620.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(90,11,1800007620.0,'decision','Stripe payment pi_e85ac5e982db20596de12cf5 (20.00 EUR) is under way.',NULL,NULL);
INSERT INTO "history" VALUES(91,12,1800007620.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(92,13,1800007620.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(93,14,1800007620.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(94,15,1800007620.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(95,15,1800007620.0,'decision','Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(96,9,1800007620.0,'change','Put the order on hold. Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) is in fraud review.',22,NULL);
INSERT INTO "history" VALUES(97,10,1800007620.0,'change','Put the order on hold until the money is in. Stripe payment pi_581af6327ff9628653eb4268 (20.00 EUR) is in fraud review.',24,NULL);
INSERT INTO "history" VALUES(98,11,1800007620.0,'change','Put the order on hold until the money is in. Stripe payment pi_e85ac5e982db20596de12cf5 (20.00 EUR) is under way.',25,NULL);
INSERT INTO "history" VALUES(99,15,1800007620.0,'change','Marked the order paid. Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR) succeeded.',26,NULL);
INSERT INTO "history" VALUES(100,9,1800007620.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(101,9,1800007620.0,'decision','Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) is in fraud review.',NULL,NULL);
INSERT INTO "history" VALUES(102,10,1800007620.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(103,10,1800007620.0,'decision','Stripe payment pi_581af6327ff9628653eb4268 (20.00 EUR) is in fraud review.',NULL,NULL);
INSERT INTO "history" VALUES(104,11,1800007620.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(105,11,1800007620.0,'decision','Stripe payment pi_e85ac5e982db20596de12cf5 (20.00 EUR) is under way.',NULL,NULL);
INSERT INTO "history" VALUES(106,12,1800007620.0,'decision','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_e17832525a7099c2edb754fd (15.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(107,12,1800007620.0,'case','Case 5 opened: The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_e17832525a7099c2edb754fd (15.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(108,13,1800007620.0,'decision','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_a1cb4885abc500eca9ab9baf (15.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(109,13,1800007620.0,'case','Case 6 opened: The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_a1cb4885abc500eca9ab9baf (15.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(110,14,1800007620.0,'decision','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_44517191edd09de1bf8e895e (15.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(111,14,1800007620.0,'case','Case 7 opened: The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_44517191edd09de1bf8e895e (15.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(112,15,1800007620.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(113,15,1800007620.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(114,12,1800007620.0,'change','Put the order on hold. The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_e17832525a7099c2edb754fd (15.00 EUR).',31,NULL);
INSERT INTO "history" VALUES(115,13,1800007620.0,'change','Put the order on hold. The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_a1cb4885abc500eca9ab9baf (15.00 EUR).',33,NULL);
INSERT INTO "history" VALUES(116,14,1800007620.0,'change','Put the order on hold. The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_44517191edd09de1bf8e895e (15.00 EUR).',35,NULL);
INSERT INTO "history" VALUES(117,12,1800007620.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(118,12,1800007620.0,'decision','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_e17832525a7099c2edb754fd (15.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(119,13,1800007620.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(120,13,1800007620.0,'decision','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_a1cb4885abc500eca9ab9baf (15.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(121,14,1800007620.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(122,14,1800007620.0,'decision','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_44517191edd09de1bf8e895e (15.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(123,9,1800007620.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-9.',NULL,NULL);
INSERT INTO "history" VALUES(124,10,1800007620.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-10.',NULL,NULL);
INSERT INTO "history" VALUES(125,15,1800007620.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-11.',NULL,NULL);
INSERT INTO "history" VALUES(126,12,1800007620.0,'delivery','Sent order.held (15.00 EUR) to courier. Its reference is parcel-12.',NULL,NULL);
INSERT INTO "history" VALUES(127,13,1800007620.0,'delivery','Sent order.held (15.00 EUR) to courier. Its reference is parcel-13.',NULL,NULL);
INSERT INTO "history" VALUES(128,14,1800007620.0,'delivery','Sent order.held (15.00 EUR) to courier. Its reference is parcel-14.',NULL,NULL);
INSERT INTO "history" VALUES(129,15,1800007680.0,'gateway','The buyer disputed 20.00 EUR of Stripe payment pi_d5ab238c50ad7c7deb96c127.',NULL,NULL);
INSERT INTO "history" VALUES(130,16,1800007680.0,'gateway','Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(131,15,1800007680.0,'decision','Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR) is disputed.',NULL,NULL);
INSERT INTO "history" VALUES(132,15,1800007680.0,'case','Case 8 opened: The buyer disputes 20.00 EUR of Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:08 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(133,16,1800007680.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(134,16,1800007680.0,'decision','Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(135,15,1800007680.0,'change','Put the order on hold. Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR) is disputed.',40,NULL);
INSERT INTO "history" VALUES(136,16,1800007680.0,'change','Marked the order paid. Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) succeeded.',42,NULL);
INSERT INTO "history" VALUES(137,15,1800007680.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(138,15,1800007680.0,'decision','The buyer disputes 20.00 EUR of Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:08 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(139,16,1800007680.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(140,16,1800007680.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(141,15,1800007680.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-15.',NULL,NULL);
INSERT INTO "history" VALUES(142,16,1800007680.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-16.',NULL,NULL);
INSERT INTO "history" VALUES(143,16,1800007740.0,'gateway','The buyer disputed 20.00 EUR of Stripe payment pi_a49b51fe317566a1264547df.',NULL,NULL);
INSERT INTO "history" VALUES(144,17,1800007740.0,'gateway','Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(145,16,1800007740.0,'decision','Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) is disputed.',NULL,NULL);
INSERT INTO "history" VALUES(146,16,1800007740.0,'case','Case 9 opened: The buyer disputes 20.00 EUR of Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:09 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(147,17,1800007740.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(148,17,1800007740.0,'decision','Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(149,16,1800007740.0,'change','Put the order on hold. Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) is disputed.',45,NULL);
INSERT INTO "history" VALUES(150,17,1800007740.0,'change','Marked the order paid. Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) succeeded.',47,NULL);
INSERT INTO "history" VALUES(151,16,1800007740.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(152,16,1800007740.0,'decision','The buyer disputes 20.00 EUR of Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:09 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(153,17,1800007740.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(154,17,1800007740.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(155,16,1800007740.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-17.',NULL,NULL);
INSERT INTO "history" VALUES(156,17,1800007740.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-18.',NULL,NULL);
INSERT INTO "history" VALUES(157,7,1800007800.0,'decision','Stripe payment pi_84abbff22befee333805ce56 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(158,7,1800007800.0,'change','Marked the order paid. Stripe payment pi_84abbff22befee333805ce56 (20.00 EUR) succeeded.',50,NULL);
INSERT INTO "history" VALUES(159,7,1800007800.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(160,7,1800007800.0,'decision','The buyer asked to save the payment method, but the plugin never finished, so renewals may lack it.',NULL,NULL);
INSERT INTO "history" VALUES(161,7,1800007800.0,'case','Case 10 opened: The buyer asked to save the payment method, but the plugin never finished, so renewals may lack it.',NULL,NULL);
INSERT INTO "history" VALUES(162,7,1800007800.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-19.',NULL,NULL);
INSERT INTO "history" VALUES(163,17,1800007800.0,'gateway','The buyer disputed 20.00 EUR of Stripe payment pi_9148b31e181e2a481831b87e.',NULL,NULL);
INSERT INTO "history" VALUES(164,18,1800007800.0,'gateway','Stripe payment pi_0ad133648b6be7676afacb6f (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(165,17,1800007800.0,'decision','Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) is disputed.',NULL,NULL);
INSERT INTO "history" VALUES(166,17,1800007800.0,'case','Case 11 opened: The buyer disputes 20.00 EUR of Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:10 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(167,18,1800007800.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(168,18,1800007800.0,'decision','Stripe payment pi_0ad133648b6be7676afacb6f (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(169,17,1800007800.0,'change','Put the order on hold. Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) is disputed.',53,NULL);
INSERT INTO "history" VALUES(170,18,1800007800.0,'change','Marked the order paid. Stripe payment pi_0ad133648b6be7676afacb6f (20.00 EUR) succeeded.',55,NULL);
INSERT INTO "history" VALUES(171,17,1800007800.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(172,17,1800007800.0,'decision','The buyer disputes 20.00 EUR of Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:10 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(173,18,1800007800.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(174,18,1800007800.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(175,17,1800007800.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-20.',NULL,NULL);
INSERT INTO "history" VALUES(176,18,1800007800.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-21.',NULL,NULL);
INSERT INTO "history" VALUES(177,19,1800007860.0,'gateway','Stripe payment pi_e04b7150d900adc895bfb5ac (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(178,20,1800007860.0,'gateway','Stripe payment pi_9cdecb5e480bf12f1d8dd786 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(179,21,1800007860.0,'gateway','Stripe payment pi_dbfd48c8a9695a8739e5a866 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(180,19,1800007860.0,'store','The order was cancelled in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(181,19,1800007860.0,'decision','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_e04b7150d900adc895bfb5ac (20.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(182,19,1800007860.0,'case','Case 12 opened: This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_e04b7150d900adc895bfb5ac (20.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(183,20,1800007860.0,'store','The order was cancelled in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(184,20,1800007860.0,'decision','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9cdecb5e480bf12f1d8dd786 (20.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(185,20,1800007860.0,'case','Case 13 opened: This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9cdecb5e480bf12f1d8dd786 (20.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(186,21,1800007860.0,'store','The order was cancelled in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(187,21,1800007860.0,'decision','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_dbfd48c8a9695a8739e5a866 (20.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(188,21,1800007860.0,'case','Case 14 opened: This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_dbfd48c8a9695a8739e5a866 (20.00 EUR).',NULL,NULL);
INSERT INTO "history" VALUES(189,14,1800011460.0,'person','Case 7: Accept the amount. Spoke to the buyer.',NULL,NULL);
INSERT INTO "history" VALUES(190,20,1800011460.0,'person','Case 13: Dismiss. Spoke to the buyer.',NULL,NULL);
INSERT INTO "history" VALUES(191,16,1800011460.0,'gateway','The dispute over 20.00 EUR was won.',NULL,NULL);
INSERT INTO "history" VALUES(192,17,1800011460.0,'gateway','The dispute over 20.00 EUR was lost.',NULL,NULL);
INSERT INTO "history" VALUES(193,14,1800011460.0,'decision','A person accepted 15.00 EUR for this order of 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(194,16,1800011460.0,'decision','The dispute on Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) ended in your favour.',NULL,NULL);
INSERT INTO "history" VALUES(195,16,1800011460.0,'case','Case 9 closed: Dispute.',NULL,NULL);
INSERT INTO "history" VALUES(196,17,1800011460.0,'decision','The dispute on Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) was lost, and 20.00 EUR went back to the buyer.',NULL,NULL);
INSERT INTO "history" VALUES(197,17,1800011460.0,'case','Case 11 closed: Dispute.',NULL,NULL);
INSERT INTO "history" VALUES(198,17,1800011460.0,'case','Case 15 opened: The dispute on Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) was lost, and 20.00 EUR went back to the buyer.',NULL,NULL);
INSERT INTO "history" VALUES(199,14,1800011460.0,'change','Released the order from its hold. A person accepted 15.00 EUR for this order of 20.00 EUR.',62,NULL);
INSERT INTO "history" VALUES(200,16,1800011460.0,'change','Released the order from its hold. The dispute on Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) ended in your favour.',63,NULL);
INSERT INTO "history" VALUES(201,14,1800011460.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(202,14,1800011460.0,'decision','5.00 EUR not collected.',NULL,NULL);
INSERT INTO "history" VALUES(203,14,1800011460.0,'case','Case 7 closed: Wrong amount or currency.',NULL,NULL);
INSERT INTO "history" VALUES(204,16,1800011460.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(205,16,1800011460.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(206,14,1800011460.0,'delivery','Sent order.paid (15.00 EUR) to courier. Its reference is parcel-22.',NULL,NULL);
INSERT INTO "history" VALUES(207,14,1800011460.0,'delivery','Sent order.released (15.00 EUR) to courier. Its reference is parcel-23.',NULL,NULL);
INSERT INTO "history" VALUES(208,16,1800011460.0,'delivery','Sent order.released (20.00 EUR) to courier. Its reference is parcel-24.',NULL,NULL);
INSERT INTO "history" VALUES(209,15,1800011463.75,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(210,15,1800011463.75,'delivery','Sent order.released (20.00 EUR) to courier. Its reference is parcel-25.',NULL,NULL);
INSERT INTO "history" VALUES(211,13,1800015060.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,1800011460.0);
INSERT INTO "history" VALUES(212,18,1800015060.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,1800007860.0);
INSERT INTO "history" VALUES(213,13,1800015060.0,'decision','5.00 EUR not collected.',NULL,NULL);
INSERT INTO "history" VALUES(214,13,1800015060.0,'case','Case 6 closed: Wrong amount or currency.',NULL,NULL);
INSERT INTO "history" VALUES(215,13,1800015060.0,'delivery','Sent order.paid (15.00 EUR) to courier. Its reference is parcel-26.',NULL,NULL);
INSERT INTO "history" VALUES(216,13,1800015060.0,'delivery','Sent order.released (15.00 EUR) to courier. Its reference is parcel-27.',NULL,NULL);
INSERT INTO "history" VALUES(217,22,1800015060.0,'gateway','Stripe payment pi_833f66cb97c452d5c3b19a24 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(218,22,1800015060.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(219,22,1800015060.0,'decision','Stripe payment pi_833f66cb97c452d5c3b19a24 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(220,22,1800015060.0,'change','Marked the order paid. Stripe payment pi_833f66cb97c452d5c3b19a24 (20.00 EUR) succeeded.',71,NULL);
INSERT INTO "history" VALUES(221,22,1800015060.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(222,22,1800015060.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(223,22,1800015060.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. The connection broke before it answered.',NULL,NULL);
INSERT INTO "history" VALUES(224,22,1800015060.0,'case','Case 16 opened: The target courier may or may not have got order.paid (20.00 EUR) for order 122. The connection broke before it answered. Its key is wsc_55c8367867ae2606ab832c44579f0cf7.',NULL,NULL);
INSERT INTO "history" VALUES(225,23,1800015120.0,'gateway','Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(226,23,1800015120.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(227,23,1800015120.0,'decision','Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(228,23,1800015120.0,'change','Marked the order paid. Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR) succeeded.',74,NULL);
INSERT INTO "history" VALUES(229,23,1800015120.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(230,23,1800015120.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(231,23,1800015120.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(232,23,1.80001512553428149223e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(233,23,1.80001513101801562309e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(234,23,1.80001513689119696617e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(235,23,1800015142.31134,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(236,23,1.80001514900711345673e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(237,23,1.80001515653641867638e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(238,23,1.80001516587280583382e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(239,23,1.80001517779945397377e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(240,23,1.80001519520894646645e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(241,23,1.80001521633314609528e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(242,23,1.80001524088071942329e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(243,23,1.80001527142618489265e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(244,23,1.8000153147307498455e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(245,23,1.80001537058907961845e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(246,23,1.80001543691455125809e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(247,23,1800015519.79505,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(248,23,1.8000156199731388092e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(249,23,1.80001575632448029518e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(250,23,1.8000159219826529026e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(251,23,1.80001615465521025658e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(252,23,1.80001642835850834846e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(253,23,1.80001681433136296272e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(254,23,1.8000172436548409462e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(255,23,1.80001775136741638184e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(256,23,1.8000183231630115509e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(257,23,1800018780.0,'gateway','The buyer disputed 20.00 EUR of Stripe payment pi_b4e3265e4beb5cd80741d37c.',NULL,NULL);
INSERT INTO "history" VALUES(258,23,1800018780.0,'decision','Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR) is disputed.',NULL,NULL);
INSERT INTO "history" VALUES(259,23,1800018780.0,'case','Case 17 opened: The buyer disputes 20.00 EUR of Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR). The deadline to answer is 29 Jan 2027, 15:13 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(260,23,1800018780.0,'delivery','Withheld order.paid (20.00 EUR) from courier: the order no longer stands paid.',NULL,NULL);
INSERT INTO "history" VALUES(261,23,1800018780.0,'change','Put the order on hold. Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR) is disputed.',76,NULL);
INSERT INTO "history" VALUES(262,23,1800018780.0,'store','The order was on-hold in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(263,23,1800018780.0,'decision','The buyer disputes 20.00 EUR of Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR). The deadline to answer is 29 Jan 2027, 15:13 UTC+02:00.',NULL,NULL);
INSERT INTO "history" VALUES(264,23,1.80001884106989765167e+09,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-29.',NULL,NULL);
INSERT INTO "history" VALUES(265,24,1800022380.0,'gateway','Stripe payment pi_cebe5abc30c9f6f1cfa52793 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(266,24,1800022380.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(267,24,1800022380.0,'decision','Stripe payment pi_cebe5abc30c9f6f1cfa52793 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(268,24,1800022380.0,'change','Marked the order paid. Stripe payment pi_cebe5abc30c9f6f1cfa52793 (20.00 EUR) succeeded.',79,NULL);
INSERT INTO "history" VALUES(269,24,1800022380.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(270,24,1800022380.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(271,24,1800022380.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(272,24,1.80002238549709057808e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(273,24,1.80002239135669803619e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(274,24,1.80002239695455956459e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(275,24,1.8000224031938328743e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(276,24,1.80002240923840379715e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(277,24,1.8000224173692510128e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(278,24,1.80002242713291335106e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(279,24,1.80002244006007575989e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(280,24,1.80002245627444291115e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(281,24,1800022478.411,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(282,24,1.80002250631136775017e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(283,24,1.80002254262781095505e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(284,24,1.80002259150042724609e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(285,24,1.80002265239536213875e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(286,24,1.80002272858392429352e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(287,24,1.80002283604328274727e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(288,24,1.80002296189543581009e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(289,24,1.80002310826954674721e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(290,24,1.80002329514862585068e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(291,24,1.80002357594158554077e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(292,24,1.80002394916118192673e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(293,24,1.80002441844006562233e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(294,24,1.80002493045849013329e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(295,24,1.80002552930618286133e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(296,24,1.80002603341461634636e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL,NULL);
INSERT INTO "history" VALUES(297,24,1.80002656267991399765e+09,'store','The order was completed in the store, for 20.00 EUR.',NULL,1800026040.0);
INSERT INTO "history" VALUES(298,24,1.80002656267991399765e+09,'case','Case 18 opened: The target courier has not been sent order.paid (20.00 EUR) for order 124. The order has been marked completed meanwhile, so it may have been shipped by hand.',NULL,NULL);
INSERT INTO "history" VALUES(299,25,1800029640.0,'gateway','Stripe payment pi_290ea823fbe4eefbfef4170b (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(300,25,1800029640.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(301,25,1800029640.0,'decision','Stripe payment pi_290ea823fbe4eefbfef4170b (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(302,25,1800029640.0,'change','Marked the order paid. Stripe payment pi_290ea823fbe4eefbfef4170b (20.00 EUR) succeeded.',82,NULL);
INSERT INTO "history" VALUES(303,25,1800029640.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(304,25,1800029640.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(305,25,1800029640.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(306,25,1.80002964238584709167e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(307,25,1800029646.92383,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(308,25,1.80002965910726976395e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(309,25,1.80002968874506378174e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(310,25,1.8000297788927590847e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(311,25,1.80003001480347251892e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(312,25,1.80003057834858131409e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(313,25,1.80003177058879494667e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(314,25,1.80003449230240607262e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(315,25,1.80003779583653664589e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(316,25,1.8000407319884455204e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(317,25,1.8000407319884455204e+09,'case','Case 19 opened: The target courier has not got order.paid (20.00 EUR) for order 125. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(318,26,1800051300.0,'gateway','Stripe payment pi_ddd54fafe8a2310f5c502cfd (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(319,26,1800051300.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(320,26,1800051300.0,'decision','Stripe payment pi_ddd54fafe8a2310f5c502cfd (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(321,26,1800051300.0,'change','Marked the order paid. Stripe payment pi_ddd54fafe8a2310f5c502cfd (20.00 EUR) succeeded.',85,NULL);
INSERT INTO "history" VALUES(322,26,1800051300.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(323,26,1800051300.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(324,26,1800051300.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(325,27,1800051303.0,'gateway','Stripe payment pi_1527b06dfddca498e4adef4d (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(326,27,1800051303.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(327,27,1800051303.0,'decision','Stripe payment pi_1527b06dfddca498e4adef4d (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(328,27,1800051303.0,'change','Marked the order paid. Stripe payment pi_1527b06dfddca498e4adef4d (20.00 EUR) succeeded.',87,NULL);
INSERT INTO "history" VALUES(329,27,1800051303.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(330,27,1800051303.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(331,27,1800051303.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-30.',NULL,NULL);
INSERT INTO "history" VALUES(332,28,1800051363.0,'gateway','Stripe payment pi_fb3f780fb821c905ccd87cbf (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(333,29,1800051363.0,'gateway','Stripe payment pi_62d624f68426be225999fc1d (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(334,28,1800051363.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(335,28,1800051363.0,'decision','Stripe payment pi_fb3f780fb821c905ccd87cbf (20.00 EUR) succeeded. The Stripe plugin goes first.',NULL,NULL);
INSERT INTO "history" VALUES(336,29,1800051363.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(337,29,1800051363.0,'decision','Stripe payment pi_62d624f68426be225999fc1d (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(338,29,1800051363.0,'change','Marked the order paid. Stripe payment pi_62d624f68426be225999fc1d (20.00 EUR) succeeded.',89,NULL);
INSERT INTO "history" VALUES(339,29,1800051363.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(340,29,1800051363.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(341,29,1800051363.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. The connection broke before it answered.',NULL,NULL);
INSERT INTO "history" VALUES(342,30,1800051363.0,'gateway','Stripe payment pi_be1c164c876ec0fca538349a (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(343,30,1800051363.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(344,30,1800051363.0,'decision','Stripe payment pi_be1c164c876ec0fca538349a (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(345,30,1800051363.0,'change','Marked the order paid. Stripe payment pi_be1c164c876ec0fca538349a (20.00 EUR) succeeded.',91,NULL);
INSERT INTO "history" VALUES(346,30,1800051363.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(347,30,1800051363.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(348,30,1800051363.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL,NULL);
INSERT INTO "history" VALUES(349,31,1800051363.0,'gateway','Stripe payment pi_b8f9ef54fa515cf51515dde4 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(350,31,1800051363.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(351,31,1800051363.0,'decision','Stripe payment pi_b8f9ef54fa515cf51515dde4 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(352,31,1800051363.0,'change','Marked the order paid. Stripe payment pi_b8f9ef54fa515cf51515dde4 (20.00 EUR) succeeded.',93,NULL);
INSERT INTO "history" VALUES(353,31,1800051363.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(354,31,1800051363.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(355,32,1800051363.0,'gateway','Stripe payment pi_93f3f85ca9e3fa46d709a675 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(356,32,1800051363.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(357,32,1800051363.0,'decision','Stripe payment pi_93f3f85ca9e3fa46d709a675 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(358,32,1800051363.0,'change','Marked the order paid. Stripe payment pi_93f3f85ca9e3fa46d709a675 (20.00 EUR) succeeded.',95,NULL);
INSERT INTO "history" VALUES(359,32,1800051363.0,'store','The order was processing in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(360,32,1800051363.0,'decision','The order and the gateway agree.',NULL,NULL);
INSERT INTO "history" VALUES(361,33,1800051363.0,'gateway','Stripe payment pi_b9ef2913ef30014e84834f57 (20.00 EUR) went through.',NULL,NULL);
INSERT INTO "history" VALUES(362,33,1800051363.0,'store','The order was pending in the store, for 20.00 EUR.',NULL,NULL);
INSERT INTO "history" VALUES(363,33,1800051363.0,'decision','Stripe payment pi_b9ef2913ef30014e84834f57 (20.00 EUR) succeeded.',NULL,NULL);
INSERT INTO "history" VALUES(364,21,1800051363.0,'person','Case 14: Reinstate as paid. Spoke to the buyer.',NULL,NULL);
CREATE TABLE holds (
    order_ref INTEGER NOT NULL REFERENCES orders,
    key       TEXT NOT NULL,
    cause     TEXT NOT NULL CONSTRAINT known_cause CHECK (cause IN ('dispute', 'review', 'amount', 'under_way')),
    payment   TEXT NOT NULL,  -- 'GATEWAY:ID'
    state     TEXT NOT NULL CONSTRAINT known_state CHECK (
                  state IN ('active', 'released', 'lifted', 'undone', 'written_off', 'unneeded', 'forgotten')),
    placed_by TEXT NOT NULL CONSTRAINT known_placer CHECK (placed_by IN ('sidecar', 'other')),
    return_to TEXT NOT NULL,  -- the paid status from which the sidecar held it, or ''
    began_at  REAL NOT NULL,
    ended_at  REAL,
    PRIMARY KEY (order_ref, key),
    CONSTRAINT ended_has_a_time CHECK ((state IN ('active', 'unneeded')) = (ended_at IS NULL))
) STRICT, WITHOUT ROWID;
INSERT INTO "holds" VALUES(8,'du_183266e3cc4e21926bd0d317','dispute','stripe:pi_0b6fdb8d266c88e64cdc4d3b','active','sidecar','processing',1800007560.0,NULL);
INSERT INTO "holds" VALUES(9,'review:stripe:pi_884d0b8caaf03f14b8e42805','review','stripe:pi_884d0b8caaf03f14b8e42805','active','sidecar','processing',1800007560.0,NULL);
INSERT INTO "holds" VALUES(10,'review:stripe:pi_581af6327ff9628653eb4268','review','stripe:pi_581af6327ff9628653eb4268','active','sidecar','',1800007620.0,NULL);
INSERT INTO "holds" VALUES(11,'await:stripe:pi_e85ac5e982db20596de12cf5','under_way','stripe:pi_e85ac5e982db20596de12cf5','active','sidecar','',1800007620.0,NULL);
INSERT INTO "holds" VALUES(12,'amount','amount','stripe:pi_e17832525a7099c2edb754fd','active','sidecar','processing',1800007620.0,NULL);
INSERT INTO "holds" VALUES(13,'amount','amount','stripe:pi_a1cb4885abc500eca9ab9baf','lifted','sidecar','processing',1800007620.0,1800011460.0);
INSERT INTO "holds" VALUES(14,'amount','amount','stripe:pi_44517191edd09de1bf8e895e','released','sidecar','processing',1800007620.0,1800011460.0);
INSERT INTO "holds" VALUES(15,'du_4067e79a5eb9cabf35e2d9f5','dispute','stripe:pi_d5ab238c50ad7c7deb96c127','lifted','sidecar','processing',1800007680.0,1800011460.0);
INSERT INTO "holds" VALUES(16,'du_45edd09c10f4f08993d7b40f','dispute','stripe:pi_a49b51fe317566a1264547df','released','sidecar','processing',1800007740.0,1800011460.0);
INSERT INTO "holds" VALUES(17,'du_cccd320a5bd4f8b98f0cc5d8','dispute','stripe:pi_9148b31e181e2a481831b87e','active','sidecar','processing',1800007800.0,NULL);
INSERT INTO "holds" VALUES(23,'du_6f1e169d3f1dade28dd41de4','dispute','stripe:pi_b4e3265e4beb5cd80741d37c','active','sidecar','processing',1800018780.0,NULL);
CREATE TABLE incidents (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE order_refs (
    ref      TEXT NOT NULL,  -- a payment's id, 'key:HASH', 'number:NUMBER' or 'parent:ID'
    order_id INTEGER NOT NULL,
    PRIMARY KEY (ref, order_id)
) STRICT, WITHOUT ROWID;
INSERT INTO "order_refs" VALUES('ch_0117797000cb7d9843b1264b',129);
INSERT INTO "order_refs" VALUES('ch_04199d8493fed53daa395c83',117);
INSERT INTO "order_refs" VALUES('ch_1f9142dc078b4211b3532124',114);
INSERT INTO "order_refs" VALUES('ch_238264b449e1068314002f23',122);
INSERT INTO "order_refs" VALUES('ch_2f48056cacabf2476a3df735',107);
INSERT INTO "order_refs" VALUES('ch_46963969bfd5e9683cee5247',109);
INSERT INTO "order_refs" VALUES('ch_4e72868eeb0e7a16a0f03e58',132);
INSERT INTO "order_refs" VALUES('ch_612700d933539d490eba0b5f',130);
INSERT INTO "order_refs" VALUES('ch_6988047d8379c077de3dec1c',101);
INSERT INTO "order_refs" VALUES('ch_700d312edb56e7ba591bf96a',108);
INSERT INTO "order_refs" VALUES('ch_82bb46239cf1ccaf53beb0c6',127);
INSERT INTO "order_refs" VALUES('ch_9ae2d05837c5232008c8f97e',125);
INSERT INTO "order_refs" VALUES('ch_9ba7460e3a0447c4e1ab9520',110);
INSERT INTO "order_refs" VALUES('ch_ad03666f4a720c1a6428c03d',106);
INSERT INTO "order_refs" VALUES('ch_b9676e08687c040b9d309471',102);
INSERT INTO "order_refs" VALUES('ch_ca2d1d2fcefe36f0d8c72f1b',118);
INSERT INTO "order_refs" VALUES('ch_d75da1cde8c752b456c3c2d1',131);
INSERT INTO "order_refs" VALUES('ch_db65c4e14be94390c0653f41',123);
INSERT INTO "order_refs" VALUES('ch_dcc46d6e2b386092f53dcb0f',124);
INSERT INTO "order_refs" VALUES('ch_df335fc14d3b0d7f3edb3739',116);
INSERT INTO "order_refs" VALUES('ch_df444814228448377a058bd8',104);
INSERT INTO "order_refs" VALUES('ch_eaa5cdf52111f4edd6bb3e2f',115);
INSERT INTO "order_refs" VALUES('ch_ed3ee7b12f074a8aec5ebcfd',126);
INSERT INTO "order_refs" VALUES('ch_f2de5d0679babe210ab8527d',103);
INSERT INTO "order_refs" VALUES('key:05dcef9bc315ca5a9c4af1ce0c4a59dc',109);
INSERT INTO "order_refs" VALUES('key:07c12d14a1a6eda4ad1681f9eee8671d',114);
INSERT INTO "order_refs" VALUES('key:1432230d3bfaf825a99b72dcb6fc11eb',104);
INSERT INTO "order_refs" VALUES('key:17a4578c1672973a85963e4eb820bdbe',125);
INSERT INTO "order_refs" VALUES('key:19b759575cd9bb226aa09d657f0a6bf1',126);
INSERT INTO "order_refs" VALUES('key:1aa8d9886c0f75c12bc27fb9474eda9d',112);
INSERT INTO "order_refs" VALUES('key:1c3dd6878cf8b63a3466cab474b86070',102);
INSERT INTO "order_refs" VALUES('key:1c846c20e30941066f0fcbd6a75bc045',133);
INSERT INTO "order_refs" VALUES('key:2232b83f4fcc452e095a5126534c2901',124);
INSERT INTO "order_refs" VALUES('key:325c17558049899ab00b8ef12280a5fd',121);
INSERT INTO "order_refs" VALUES('key:3ee2ccef1db8c251e8eda38922b570a7',101);
INSERT INTO "order_refs" VALUES('key:432fa081724d0c6eeca88894b5744df0',123);
INSERT INTO "order_refs" VALUES('key:5be3b546d4ed37edadf33ef786477144',110);
INSERT INTO "order_refs" VALUES('key:64154e681f35f56168c2406c23ac28a7',120);
INSERT INTO "order_refs" VALUES('key:68b72c010c178f1542b2f8ee0e5a42da',106);
INSERT INTO "order_refs" VALUES('key:75a6c9635a5b69d0dbd1b028047b91bc',113);
INSERT INTO "order_refs" VALUES('key:8083197622e642f51d9e1cb30d3d7d08',127);
INSERT INTO "order_refs" VALUES('key:8bebf3482043a7d71ff60b0960d878ef',132);
INSERT INTO "order_refs" VALUES('key:9c926326b3b9e53d2cc9d18356dff316',119);
INSERT INTO "order_refs" VALUES('key:9d3550539317997058179a500e0ec363',129);
INSERT INTO "order_refs" VALUES('key:b70dcb32d2dda095e9c888164f5ab929',128);
INSERT INTO "order_refs" VALUES('key:bed3f5825a805e04f0bcc1ee978eea91',131);
INSERT INTO "order_refs" VALUES('key:c44f391fec993711f967d66ca98312c8',100);
INSERT INTO "order_refs" VALUES('key:ce778de3ac0406ea19505f1f18125291',115);
INSERT INTO "order_refs" VALUES('key:d15ac824467c29b7dd8a57caa5aa3404',117);
INSERT INTO "order_refs" VALUES('key:dd93db650199b0ab68192418528c2331',108);
INSERT INTO "order_refs" VALUES('key:e4380fc7ce9bdd4cb2f6d2e0a4c00ca1',116);
INSERT INTO "order_refs" VALUES('key:e6467295992ea2bfefdce45a266bf9c4',118);
INSERT INTO "order_refs" VALUES('key:f2c68e6056e67c2f62c425c2c8a86352',122);
INSERT INTO "order_refs" VALUES('key:f4c6539459575dbb369f07ee0b9de7e9',111);
INSERT INTO "order_refs" VALUES('key:f70086537f1c7caf7cc1275e9c7f9466',130);
INSERT INTO "order_refs" VALUES('key:f88b096f546ca6dee250233e1335dcab',103);
INSERT INTO "order_refs" VALUES('key:fa856707b68af863d89f85044b038c7c',107);
INSERT INTO "order_refs" VALUES('number:100',100);
INSERT INTO "order_refs" VALUES('number:101',101);
INSERT INTO "order_refs" VALUES('number:102',102);
INSERT INTO "order_refs" VALUES('number:103',103);
INSERT INTO "order_refs" VALUES('number:104',104);
INSERT INTO "order_refs" VALUES('number:106',106);
INSERT INTO "order_refs" VALUES('number:107',107);
INSERT INTO "order_refs" VALUES('number:108',108);
INSERT INTO "order_refs" VALUES('number:109',109);
INSERT INTO "order_refs" VALUES('number:110',110);
INSERT INTO "order_refs" VALUES('number:111',111);
INSERT INTO "order_refs" VALUES('number:112',112);
INSERT INTO "order_refs" VALUES('number:113',113);
INSERT INTO "order_refs" VALUES('number:114',114);
INSERT INTO "order_refs" VALUES('number:115',115);
INSERT INTO "order_refs" VALUES('number:116',116);
INSERT INTO "order_refs" VALUES('number:117',117);
INSERT INTO "order_refs" VALUES('number:118',118);
INSERT INTO "order_refs" VALUES('number:119',119);
INSERT INTO "order_refs" VALUES('number:120',120);
INSERT INTO "order_refs" VALUES('number:121',121);
INSERT INTO "order_refs" VALUES('number:122',122);
INSERT INTO "order_refs" VALUES('number:123',123);
INSERT INTO "order_refs" VALUES('number:124',124);
INSERT INTO "order_refs" VALUES('number:125',125);
INSERT INTO "order_refs" VALUES('number:126',126);
INSERT INTO "order_refs" VALUES('number:127',127);
INSERT INTO "order_refs" VALUES('number:128',128);
INSERT INTO "order_refs" VALUES('number:129',129);
INSERT INTO "order_refs" VALUES('number:130',130);
INSERT INTO "order_refs" VALUES('number:131',131);
INSERT INTO "order_refs" VALUES('number:132',132);
INSERT INTO "order_refs" VALUES('number:133',133);
INSERT INTO "order_refs" VALUES('pi_0ad133648b6be7676afacb6f',118);
INSERT INTO "order_refs" VALUES('pi_0b6fdb8d266c88e64cdc4d3b',108);
INSERT INTO "order_refs" VALUES('pi_0f1d32c41647dd2672242892',104);
INSERT INTO "order_refs" VALUES('pi_1527b06dfddca498e4adef4d',127);
INSERT INTO "order_refs" VALUES('pi_1780539cc710c88b5323a3d5',106);
INSERT INTO "order_refs" VALUES('pi_290ea823fbe4eefbfef4170b',125);
INSERT INTO "order_refs" VALUES('pi_44517191edd09de1bf8e895e',114);
INSERT INTO "order_refs" VALUES('pi_581af6327ff9628653eb4268',110);
INSERT INTO "order_refs" VALUES('pi_62d624f68426be225999fc1d',129);
INSERT INTO "order_refs" VALUES('pi_833f66cb97c452d5c3b19a24',122);
INSERT INTO "order_refs" VALUES('pi_84abbff22befee333805ce56',107);
INSERT INTO "order_refs" VALUES('pi_884d0b8caaf03f14b8e42805',109);
INSERT INTO "order_refs" VALUES('pi_9148b31e181e2a481831b87e',117);
INSERT INTO "order_refs" VALUES('pi_93f3f85ca9e3fa46d709a675',132);
INSERT INTO "order_refs" VALUES('pi_a1cb4885abc500eca9ab9baf',113);
INSERT INTO "order_refs" VALUES('pi_a49b51fe317566a1264547df',116);
INSERT INTO "order_refs" VALUES('pi_a78cd513413cf02ba147124c',101);
INSERT INTO "order_refs" VALUES('pi_b4e3265e4beb5cd80741d37c',123);
INSERT INTO "order_refs" VALUES('pi_b8f9ef54fa515cf51515dde4',131);
INSERT INTO "order_refs" VALUES('pi_be1c164c876ec0fca538349a',130);
INSERT INTO "order_refs" VALUES('pi_cebe5abc30c9f6f1cfa52793',124);
INSERT INTO "order_refs" VALUES('pi_d5ab238c50ad7c7deb96c127',115);
INSERT INTO "order_refs" VALUES('pi_dbbcbc8712743870bd0f7e3d',103);
INSERT INTO "order_refs" VALUES('pi_ddd54fafe8a2310f5c502cfd',126);
INSERT INTO "order_refs" VALUES('pi_e17832525a7099c2edb754fd',112);
INSERT INTO "order_refs" VALUES('pi_e85ac5e982db20596de12cf5',111);
INSERT INTO "order_refs" VALUES('pi_fb09a1ceac6523951907a0f2',102);
INSERT INTO "order_refs" VALUES('pi_fb3f780fb821c905ccd87cbf',128);
INSERT INTO "order_refs" VALUES('py_65039769b57e2991c605462e',111);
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
    reason    TEXT NOT NULL DEFAULT '',
    standing  TEXT NOT NULL DEFAULT 'confirming'  -- what a buyer is told
              CONSTRAINT known_standing CHECK (standing IN ('confirmed', 'confirming', 'failed')),
    differs   INTEGER NOT NULL DEFAULT 0,  -- the store counts it as paid, and its balance is not zero
    missing   REAL,                        -- money that it lacks, for finding a stray payment that fits
    disagreement TEXT,                     -- the kind of case that it becomes if things stay as they are
    looked_at REAL NOT NULL,
    CONSTRAINT one_per_identity UNIQUE (id, key_hash)
) STRICT;
INSERT INTO "orders" VALUES(1,100,'c44f391fec993711f967d66ca98312c8','100','pending','20.00','EUR',1800000000.0,NULL,0,'{}','Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) succeeded. That was before the first start, so the sidecar did not mark the order paid.','confirming',0,NULL,NULL,1800003600.0);
INSERT INTO "orders" VALUES(2,101,'3ee2ccef1db8c251e8eda38922b570a7','101','processing','20.00','EUR',1800003600.0,1800003660.0,0,'{"verified":["stripe:pi_a78cd513413cf02ba147124c"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800003660.0);
INSERT INTO "orders" VALUES(3,102,'1c3dd6878cf8b63a3466cab474b86070','102','processing','20.00','EUR',1800007260.0,1800007260.0,0,'{"verified":["stripe:pi_fb09a1ceac6523951907a0f2"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800007260.0);
INSERT INTO "orders" VALUES(4,103,'f88b096f546ca6dee250233e1335dcab','103','processing','20.00','EUR',1800007320.0,1800007320.0,0,'{"verified":["stripe:pi_dbbcbc8712743870bd0f7e3d"],"recorded":{"re_c9a7d267ac56a5be75860e12":105}}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800007380.0);
INSERT INTO "orders" VALUES(5,104,'1432230d3bfaf825a99b72dcb6fc11eb','104','processing','20.00','EUR',1800007380.0,1800007440.0,0,'{"verified":["stripe:pi_0f1d32c41647dd2672242892"],"absorbed":["re_856e54e0b58efd9c4b603d77"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800015060.0);
INSERT INTO "orders" VALUES(6,106,'68b72c010c178f1542b2f8ee0e5a42da','106','processing','15.00','EUR',1800007440.0,1800007440.0,0,'{"verified":["stripe:pi_1780539cc710c88b5323a3d5"],"absorbed":["re_5da693d362c5fd89d52db5e7"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800015060.0);
INSERT INTO "orders" VALUES(7,107,'fa856707b68af863d89f85044b038c7c','107','processing','20.00','EUR',1800007500.0,1800007800.0,0,'{"verified":["stripe:pi_84abbff22befee333805ce56"],"plugin":true,"unsaved":true}','The buyer asked to save the payment method, but the plugin never finished, so renewals may lack it.','confirmed',0,NULL,NULL,1800015060.0);
INSERT INTO "orders" VALUES(8,108,'dd93db650199b0ab68192418528c2331','108','on-hold','20.00','EUR',1800007500.0,1800007500.0,0,'{"verified":["stripe:pi_0b6fdb8d266c88e64cdc4d3b"]}','The buyer disputes 20.00 EUR of Stripe payment pi_0b6fdb8d266c88e64cdc4d3b (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:06 UTC+02:00.','confirming',0,NULL,NULL,1.80004329771146178246e+09);
INSERT INTO "orders" VALUES(9,109,'05dcef9bc315ca5a9c4af1ce0c4a59dc','109','on-hold','20.00','EUR',1800007560.0,1800007560.0,0,'{"verified":["stripe:pi_884d0b8caaf03f14b8e42805"]}','Stripe payment pi_884d0b8caaf03f14b8e42805 (20.00 EUR) is in fraud review.','confirming',0,NULL,NULL,1.80004335771146178246e+09);
INSERT INTO "orders" VALUES(10,110,'5be3b546d4ed37edadf33ef786477144','110','on-hold','20.00','EUR',1800007620.0,NULL,0,'{}','Stripe payment pi_581af6327ff9628653eb4268 (20.00 EUR) is in fraud review.','confirming',0,NULL,NULL,1.80005127574568510056e+09);
INSERT INTO "orders" VALUES(11,111,'f4c6539459575dbb369f07ee0b9de7e9','111','on-hold','20.00','EUR',1800007620.0,NULL,0,'{}','Stripe payment pi_e85ac5e982db20596de12cf5 (20.00 EUR) is under way.','confirming',0,NULL,NULL,1.80005127574568510056e+09);
INSERT INTO "orders" VALUES(12,112,'1aa8d9886c0f75c12bc27fb9474eda9d','112','on-hold','20.00','EUR',1800007620.0,1800007620.0,0,'{"mismatch":"short"}','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_e17832525a7099c2edb754fd (15.00 EUR).','confirming',1,5.0,NULL,1800015060.0);
INSERT INTO "orders" VALUES(13,113,'75a6c9635a5b69d0dbd1b028047b91bc','113','processing','20.00','EUR',1800007620.0,1800007620.0,0,'{"verified":["stripe:pi_a1cb4885abc500eca9ab9baf"]}','5.00 EUR not collected.','confirmed',1,5.0,NULL,1800015060.0);
INSERT INTO "orders" VALUES(14,114,'07c12d14a1a6eda4ad1681f9eee8671d','114','processing','20.00','EUR',1800007620.0,1800007620.0,0,'{"verified":["stripe:pi_44517191edd09de1bf8e895e"]}','5.00 EUR not collected.','confirmed',1,5.0,NULL,1800015060.0);
INSERT INTO "orders" VALUES(15,115,'ce778de3ac0406ea19505f1f18125291','115','processing','20.00','EUR',1800007620.0,1800007620.0,0,'{"verified":["stripe:pi_d5ab238c50ad7c7deb96c127"]}','The buyer disputes 20.00 EUR of Stripe payment pi_d5ab238c50ad7c7deb96c127 (20.00 EUR). The deadline to answer is 29 Jan 2027, 12:08 UTC+02:00.','confirming',0,NULL,NULL,1.80004341771146178246e+09);
INSERT INTO "orders" VALUES(16,116,'e4380fc7ce9bdd4cb2f6d2e0a4c00ca1','116','processing','20.00','EUR',1800007680.0,1800007680.0,0,'{"verified":["stripe:pi_a49b51fe317566a1264547df"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800011460.0);
INSERT INTO "orders" VALUES(17,117,'d15ac824467c29b7dd8a57caa5aa3404','117','on-hold','20.00','EUR',1800007740.0,1800007740.0,0,'{"verified":["stripe:pi_9148b31e181e2a481831b87e"]}','The dispute on Stripe payment pi_9148b31e181e2a481831b87e (20.00 EUR) was lost, and 20.00 EUR went back to the buyer.','confirming',1,NULL,NULL,1800011460.0);
INSERT INTO "orders" VALUES(18,118,'e6467295992ea2bfefdce45a266bf9c4','118','on-hold','20.00','EUR',1800007800.0,1800007800.0,0,'{"verified":["stripe:pi_0ad133648b6be7676afacb6f"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800015060.0);
INSERT INTO "orders" VALUES(19,119,'9c926326b3b9e53d2cc9d18356dff316','119','cancelled','20.00','EUR',1800007860.0,NULL,0,'{}','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_e04b7150d900adc895bfb5ac (20.00 EUR).','confirming',0,NULL,NULL,1800015060.0);
INSERT INTO "orders" VALUES(20,120,'64154e681f35f56168c2406c23ac28a7','120','cancelled','20.00','EUR',1800007860.0,NULL,0,'{}','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9cdecb5e480bf12f1d8dd786 (20.00 EUR).','confirming',0,NULL,NULL,1800015060.0);
INSERT INTO "orders" VALUES(21,121,'325c17558049899ab00b8ef12280a5fd','121','cancelled','20.00','EUR',1800007860.0,NULL,0,'{}','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_dbfd48c8a9695a8739e5a866 (20.00 EUR).','confirming',0,NULL,NULL,1800015060.0);
INSERT INTO "orders" VALUES(22,122,'f2c68e6056e67c2f62c425c2c8a86352','122','processing','20.00','EUR',1800015060.0,1800015060.0,0,'{"verified":["stripe:pi_833f66cb97c452d5c3b19a24"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800015060.0);
INSERT INTO "orders" VALUES(23,123,'432fa081724d0c6eeca88894b5744df0','123','on-hold','20.00','EUR',1800015120.0,1800015120.0,0,'{"verified":["stripe:pi_b4e3265e4beb5cd80741d37c"]}','The buyer disputes 20.00 EUR of Stripe payment pi_b4e3265e4beb5cd80741d37c (20.00 EUR). The deadline to answer is 29 Jan 2027, 15:13 UTC+02:00.','confirming',0,NULL,NULL,1.80004920640623092651e+09);
INSERT INTO "orders" VALUES(24,124,'2232b83f4fcc452e095a5126534c2901','124','completed','20.00','EUR',1800022380.0,1800022380.0,0,'{"verified":["stripe:pi_cebe5abc30c9f6f1cfa52793"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1.80002656267991399765e+09);
INSERT INTO "orders" VALUES(25,125,'17a4578c1672973a85963e4eb820bdbe','125','processing','20.00','EUR',1800029640.0,1800029640.0,0,'{"verified":["stripe:pi_290ea823fbe4eefbfef4170b"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1.8000407319884455204e+09);
INSERT INTO "orders" VALUES(26,126,'19b759575cd9bb226aa09d657f0a6bf1','126','processing','20.00','EUR',1800051300.0,1800051300.0,0,'{"verified":["stripe:pi_ddd54fafe8a2310f5c502cfd"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800051300.0);
INSERT INTO "orders" VALUES(27,127,'8083197622e642f51d9e1cb30d3d7d08','127','processing','20.00','EUR',1800051303.0,1800051303.0,0,'{"verified":["stripe:pi_1527b06dfddca498e4adef4d"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800051303.0);
INSERT INTO "orders" VALUES(28,128,'b70dcb32d2dda095e9c888164f5ab929','128','pending','20.00','EUR',1800051363.0,NULL,0,'{"plugin":true}','Stripe payment pi_fb3f780fb821c905ccd87cbf (20.00 EUR) succeeded. The Stripe plugin goes first.','confirming',0,NULL,NULL,1800051363.0);
INSERT INTO "orders" VALUES(29,129,'9d3550539317997058179a500e0ec363','129','processing','20.00','EUR',1800051363.0,1800051363.0,0,'{"verified":["stripe:pi_62d624f68426be225999fc1d"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800051363.0);
INSERT INTO "orders" VALUES(30,130,'f70086537f1c7caf7cc1275e9c7f9466','130','processing','20.00','EUR',1800051363.0,1800051363.0,0,'{"verified":["stripe:pi_be1c164c876ec0fca538349a"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800051363.0);
INSERT INTO "orders" VALUES(31,131,'bed3f5825a805e04f0bcc1ee978eea91','131','processing','20.00','EUR',1800051363.0,1800051363.0,0,'{"verified":["stripe:pi_b8f9ef54fa515cf51515dde4"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800051363.0);
INSERT INTO "orders" VALUES(32,132,'8bebf3482043a7d71ff60b0960d878ef','132','processing','20.00','EUR',1800051363.0,1800051363.0,0,'{"verified":["stripe:pi_93f3f85ca9e3fa46d709a675"]}','The order and the gateway agree.','confirmed',0,NULL,NULL,1800051363.0);
INSERT INTO "orders" VALUES(33,133,'1c846c20e30941066f0fcbd6a75bc045','133','pending','20.00','EUR',1800051363.0,NULL,0,'{}','Stripe payment pi_b9ef2913ef30014e84834f57 (20.00 EUR) succeeded.','confirming',0,NULL,NULL,1800051363.0);
CREATE TABLE outages (
    service  TEXT PRIMARY KEY,  -- 'store', a gateway, or 'target:NAME'
    cause    TEXT NOT NULL,
    writing  INTEGER NOT NULL,  -- found by a write, so only a write shows that it is over
    since    REAL NOT NULL,
    due_at   REAL NOT NULL,     -- the next probe
    attempts INTEGER NOT NULL DEFAULT 0,
    token    TEXT,
    owner    TEXT
) STRICT;
CREATE TABLE panels (
    order_ref   INTEGER PRIMARY KEY REFERENCES orders,
    fingerprint TEXT NOT NULL DEFAULT '',    -- of the order as it was then: rules.order.Order.fingerprint
    ships       INTEGER NOT NULL DEFAULT 0,  -- its parcel may leave
    changes     INTEGER NOT NULL DEFAULT 0   -- since it was last published
) STRICT;
INSERT INTO "panels" VALUES(1,'897fa00d75c1df99969273e61b685840',0,6);
INSERT INTO "panels" VALUES(2,'c56cff6703f344422af9aa7361dbb1f8',1,11);
INSERT INTO "panels" VALUES(3,'5242b37848fb7f81b98dd6133f53c4e0',1,9);
INSERT INTO "panels" VALUES(4,'10a4f8b53a36d9977f95fb18130fe673',1,16);
INSERT INTO "panels" VALUES(5,'ca5f1df14cbea45beb5b29e5398166ab',1,15);
INSERT INTO "panels" VALUES(6,'93c191cb77cf1793b39971c3b9dea2bc',1,13);
INSERT INTO "panels" VALUES(7,'8c344b2eaf0d90a4dc2b11e5780077d3',1,14);
INSERT INTO "panels" VALUES(8,'0257652214220e73dc500a9221954ae3',0,35);
INSERT INTO "panels" VALUES(9,'ff7133775fda057c092565a1a4c24fe8',0,35);
INSERT INTO "panels" VALUES(10,'b0aae40c00f522e3c2058ab7e77a3e8d',0,28);
INSERT INTO "panels" VALUES(11,'bdf1c41a3994ccdedba4401a368715a5',0,26);
INSERT INTO "panels" VALUES(12,'f3879b02f64e25895eb27749393943f5',0,12);
INSERT INTO "panels" VALUES(13,'661a75c4832f6d0c327d992ab28052d8',1,18);
INSERT INTO "panels" VALUES(14,'afd2c2bef4339f17e063a57c309f32c6',1,22);
INSERT INTO "panels" VALUES(15,'9f89804f79dcfab804c90ea1df8a2ee4',1,37);
INSERT INTO "panels" VALUES(16,'b7f4108dc6b794acf1b39f63a6820f49',1,32);
INSERT INTO "panels" VALUES(17,'35479d7ad3061f5de776a163655dd6ef',0,28);
INSERT INTO "panels" VALUES(18,'2e255fc4debdb13753d3b1baab5e62fe',0,11);
INSERT INTO "panels" VALUES(19,'2efd4887fb7410ce7a710af010c72c95',0,6);
INSERT INTO "panels" VALUES(20,'2ccce368553b89af17e45429a562316d',0,7);
INSERT INTO "panels" VALUES(21,'32edd8c21c76346a0d93cc83303de315',0,7);
INSERT INTO "panels" VALUES(22,'339963e8c424b3d785c785a2c0917e80',1,10);
INSERT INTO "panels" VALUES(23,'075025137e4f2b433b3219a2f33279e3',0,96);
INSERT INTO "panels" VALUES(24,'64c5064b5f533039838b06297254a119',1,80);
INSERT INTO "panels" VALUES(25,'9b349dd2df38236bf6b0b9e976d140a4',1,40);
INSERT INTO "panels" VALUES(26,'fa264c95fa799eb287df21ee68de0cbf',1,9);
INSERT INTO "panels" VALUES(27,'2c12a19813d629ac905db088a657f4c0',1,9);
INSERT INTO "panels" VALUES(28,'487dd3b4a37162007292edf4b6b0200e',0,4);
INSERT INTO "panels" VALUES(29,'ab933186f092ec88930d5bf188bb43bf',1,9);
INSERT INTO "panels" VALUES(30,'ee5bcbfe39ae141edf6a2b73aebb53e0',1,9);
INSERT INTO "panels" VALUES(31,'d65607b48dd173af82d79639ff6352d1',1,8);
INSERT INTO "panels" VALUES(32,'be11d21fe2a1c063585812b60b682a7b',1,8);
INSERT INTO "panels" VALUES(33,'0490bcc162bfa95117a7f90fa1581dbd',0,4);
CREATE TABLE payment_refs (
    ref        TEXT NOT NULL,
    gateway    TEXT NOT NULL,
    payment_id TEXT NOT NULL,  -- '' if an order holds this id and the gateway does not know it
    PRIMARY KEY (ref, gateway, payment_id)
) STRICT, WITHOUT ROWID;
INSERT INTO "payment_refs" VALUES('ch_0117797000cb7d9843b1264b','stripe','pi_62d624f68426be225999fc1d');
INSERT INTO "payment_refs" VALUES('ch_04199d8493fed53daa395c83','stripe','pi_9148b31e181e2a481831b87e');
INSERT INTO "payment_refs" VALUES('ch_09f84a0744952399afdb68aa','stripe','pi_dbfd48c8a9695a8739e5a866');
INSERT INTO "payment_refs" VALUES('ch_17004e5ffaa00661ebadc064','stripe','pi_764dc36b8aaaeefe9134edf0');
INSERT INTO "payment_refs" VALUES('ch_1f9142dc078b4211b3532124','stripe','pi_44517191edd09de1bf8e895e');
INSERT INTO "payment_refs" VALUES('ch_238264b449e1068314002f23','stripe','pi_833f66cb97c452d5c3b19a24');
INSERT INTO "payment_refs" VALUES('ch_2f48056cacabf2476a3df735','stripe','pi_84abbff22befee333805ce56');
INSERT INTO "payment_refs" VALUES('ch_46963969bfd5e9683cee5247','stripe','pi_884d0b8caaf03f14b8e42805');
INSERT INTO "payment_refs" VALUES('ch_4e72868eeb0e7a16a0f03e58','stripe','pi_93f3f85ca9e3fa46d709a675');
INSERT INTO "payment_refs" VALUES('ch_507462f24f6606c4004b30a2','stripe','pi_a1cb4885abc500eca9ab9baf');
INSERT INTO "payment_refs" VALUES('ch_612700d933539d490eba0b5f','stripe','pi_be1c164c876ec0fca538349a');
INSERT INTO "payment_refs" VALUES('ch_6988047d8379c077de3dec1c','stripe','pi_a78cd513413cf02ba147124c');
INSERT INTO "payment_refs" VALUES('ch_700d312edb56e7ba591bf96a','stripe','pi_0b6fdb8d266c88e64cdc4d3b');
INSERT INTO "payment_refs" VALUES('ch_82bb46239cf1ccaf53beb0c6','stripe','pi_1527b06dfddca498e4adef4d');
INSERT INTO "payment_refs" VALUES('ch_8f8b65f8640a6cb3d0190444','stripe','pi_e04b7150d900adc895bfb5ac');
INSERT INTO "payment_refs" VALUES('ch_9ae2d05837c5232008c8f97e','stripe','pi_290ea823fbe4eefbfef4170b');
INSERT INTO "payment_refs" VALUES('ch_9ba7460e3a0447c4e1ab9520','stripe','pi_581af6327ff9628653eb4268');
INSERT INTO "payment_refs" VALUES('ch_ad03666f4a720c1a6428c03d','stripe','pi_1780539cc710c88b5323a3d5');
INSERT INTO "payment_refs" VALUES('ch_b9676e08687c040b9d309471','stripe','pi_fb09a1ceac6523951907a0f2');
INSERT INTO "payment_refs" VALUES('ch_ca2d1d2fcefe36f0d8c72f1b','stripe','pi_0ad133648b6be7676afacb6f');
INSERT INTO "payment_refs" VALUES('ch_d75da1cde8c752b456c3c2d1','stripe','pi_b8f9ef54fa515cf51515dde4');
INSERT INTO "payment_refs" VALUES('ch_db65c4e14be94390c0653f41','stripe','pi_b4e3265e4beb5cd80741d37c');
INSERT INTO "payment_refs" VALUES('ch_dcc46d6e2b386092f53dcb0f','stripe','pi_cebe5abc30c9f6f1cfa52793');
INSERT INTO "payment_refs" VALUES('ch_df335fc14d3b0d7f3edb3739','stripe','pi_a49b51fe317566a1264547df');
INSERT INTO "payment_refs" VALUES('ch_df444814228448377a058bd8','stripe','pi_0f1d32c41647dd2672242892');
INSERT INTO "payment_refs" VALUES('ch_e4545d29026a74c58f7129e3','stripe','pi_b9ef2913ef30014e84834f57');
INSERT INTO "payment_refs" VALUES('ch_ea6f27051f6a83309bd586ca','stripe','pi_e17832525a7099c2edb754fd');
INSERT INTO "payment_refs" VALUES('ch_eaa5cdf52111f4edd6bb3e2f','stripe','pi_d5ab238c50ad7c7deb96c127');
INSERT INTO "payment_refs" VALUES('ch_ed3ee7b12f074a8aec5ebcfd','stripe','pi_ddd54fafe8a2310f5c502cfd');
INSERT INTO "payment_refs" VALUES('ch_f1ac2cf6c9500d4317ac7a3e','stripe','pi_9cdecb5e480bf12f1d8dd786');
INSERT INTO "payment_refs" VALUES('ch_f1ced396b4fd19da7e9615ee','stripe','pi_fb3f780fb821c905ccd87cbf');
INSERT INTO "payment_refs" VALUES('ch_f2de5d0679babe210ab8527d','stripe','pi_dbbcbc8712743870bd0f7e3d');
INSERT INTO "payment_refs" VALUES('key:05dcef9bc315ca5a9c4af1ce0c4a59dc','stripe','pi_884d0b8caaf03f14b8e42805');
INSERT INTO "payment_refs" VALUES('key:07c12d14a1a6eda4ad1681f9eee8671d','stripe','pi_44517191edd09de1bf8e895e');
INSERT INTO "payment_refs" VALUES('key:1432230d3bfaf825a99b72dcb6fc11eb','stripe','pi_0f1d32c41647dd2672242892');
INSERT INTO "payment_refs" VALUES('key:17a4578c1672973a85963e4eb820bdbe','stripe','pi_290ea823fbe4eefbfef4170b');
INSERT INTO "payment_refs" VALUES('key:19b759575cd9bb226aa09d657f0a6bf1','stripe','pi_ddd54fafe8a2310f5c502cfd');
INSERT INTO "payment_refs" VALUES('key:1aa8d9886c0f75c12bc27fb9474eda9d','stripe','pi_e17832525a7099c2edb754fd');
INSERT INTO "payment_refs" VALUES('key:1c3dd6878cf8b63a3466cab474b86070','stripe','pi_fb09a1ceac6523951907a0f2');
INSERT INTO "payment_refs" VALUES('key:1c846c20e30941066f0fcbd6a75bc045','stripe','pi_b9ef2913ef30014e84834f57');
INSERT INTO "payment_refs" VALUES('key:2232b83f4fcc452e095a5126534c2901','stripe','pi_cebe5abc30c9f6f1cfa52793');
INSERT INTO "payment_refs" VALUES('key:325c17558049899ab00b8ef12280a5fd','stripe','pi_dbfd48c8a9695a8739e5a866');
INSERT INTO "payment_refs" VALUES('key:3ee2ccef1db8c251e8eda38922b570a7','stripe','pi_a78cd513413cf02ba147124c');
INSERT INTO "payment_refs" VALUES('key:432fa081724d0c6eeca88894b5744df0','stripe','pi_b4e3265e4beb5cd80741d37c');
INSERT INTO "payment_refs" VALUES('key:5be3b546d4ed37edadf33ef786477144','stripe','pi_581af6327ff9628653eb4268');
INSERT INTO "payment_refs" VALUES('key:64154e681f35f56168c2406c23ac28a7','stripe','pi_9cdecb5e480bf12f1d8dd786');
INSERT INTO "payment_refs" VALUES('key:68b72c010c178f1542b2f8ee0e5a42da','stripe','pi_1780539cc710c88b5323a3d5');
INSERT INTO "payment_refs" VALUES('key:75a6c9635a5b69d0dbd1b028047b91bc','stripe','pi_a1cb4885abc500eca9ab9baf');
INSERT INTO "payment_refs" VALUES('key:8083197622e642f51d9e1cb30d3d7d08','stripe','pi_1527b06dfddca498e4adef4d');
INSERT INTO "payment_refs" VALUES('key:8bebf3482043a7d71ff60b0960d878ef','stripe','pi_93f3f85ca9e3fa46d709a675');
INSERT INTO "payment_refs" VALUES('key:9c926326b3b9e53d2cc9d18356dff316','stripe','pi_e04b7150d900adc895bfb5ac');
INSERT INTO "payment_refs" VALUES('key:9d3550539317997058179a500e0ec363','stripe','pi_62d624f68426be225999fc1d');
INSERT INTO "payment_refs" VALUES('key:b70dcb32d2dda095e9c888164f5ab929','stripe','pi_fb3f780fb821c905ccd87cbf');
INSERT INTO "payment_refs" VALUES('key:bed3f5825a805e04f0bcc1ee978eea91','stripe','pi_b8f9ef54fa515cf51515dde4');
INSERT INTO "payment_refs" VALUES('key:c44f391fec993711f967d66ca98312c8','stripe','pi_764dc36b8aaaeefe9134edf0');
INSERT INTO "payment_refs" VALUES('key:ce778de3ac0406ea19505f1f18125291','stripe','pi_d5ab238c50ad7c7deb96c127');
INSERT INTO "payment_refs" VALUES('key:d15ac824467c29b7dd8a57caa5aa3404','stripe','pi_9148b31e181e2a481831b87e');
INSERT INTO "payment_refs" VALUES('key:dd93db650199b0ab68192418528c2331','stripe','pi_0b6fdb8d266c88e64cdc4d3b');
INSERT INTO "payment_refs" VALUES('key:e4380fc7ce9bdd4cb2f6d2e0a4c00ca1','stripe','pi_a49b51fe317566a1264547df');
INSERT INTO "payment_refs" VALUES('key:e6467295992ea2bfefdce45a266bf9c4','stripe','pi_0ad133648b6be7676afacb6f');
INSERT INTO "payment_refs" VALUES('key:f2c68e6056e67c2f62c425c2c8a86352','stripe','pi_833f66cb97c452d5c3b19a24');
INSERT INTO "payment_refs" VALUES('key:f4c6539459575dbb369f07ee0b9de7e9','stripe','pi_e85ac5e982db20596de12cf5');
INSERT INTO "payment_refs" VALUES('key:f70086537f1c7caf7cc1275e9c7f9466','stripe','pi_be1c164c876ec0fca538349a');
INSERT INTO "payment_refs" VALUES('key:f88b096f546ca6dee250233e1335dcab','stripe','pi_dbbcbc8712743870bd0f7e3d');
INSERT INTO "payment_refs" VALUES('key:fa856707b68af863d89f85044b038c7c','stripe','pi_84abbff22befee333805ce56');
INSERT INTO "payment_refs" VALUES('part:du_183266e3cc4e21926bd0d317','stripe','pi_0b6fdb8d266c88e64cdc4d3b');
INSERT INTO "payment_refs" VALUES('part:du_4067e79a5eb9cabf35e2d9f5','stripe','pi_d5ab238c50ad7c7deb96c127');
INSERT INTO "payment_refs" VALUES('part:du_45edd09c10f4f08993d7b40f','stripe','pi_a49b51fe317566a1264547df');
INSERT INTO "payment_refs" VALUES('part:du_6f1e169d3f1dade28dd41de4','stripe','pi_b4e3265e4beb5cd80741d37c');
INSERT INTO "payment_refs" VALUES('part:du_cccd320a5bd4f8b98f0cc5d8','stripe','pi_9148b31e181e2a481831b87e');
INSERT INTO "payment_refs" VALUES('part:re_5da693d362c5fd89d52db5e7','stripe','pi_1780539cc710c88b5323a3d5');
INSERT INTO "payment_refs" VALUES('part:re_856e54e0b58efd9c4b603d77','stripe','pi_0f1d32c41647dd2672242892');
INSERT INTO "payment_refs" VALUES('part:re_c9a7d267ac56a5be75860e12','stripe','pi_dbbcbc8712743870bd0f7e3d');
INSERT INTO "payment_refs" VALUES('pi_0ad133648b6be7676afacb6f','stripe','pi_0ad133648b6be7676afacb6f');
INSERT INTO "payment_refs" VALUES('pi_0b6fdb8d266c88e64cdc4d3b','stripe','pi_0b6fdb8d266c88e64cdc4d3b');
INSERT INTO "payment_refs" VALUES('pi_0f1d32c41647dd2672242892','stripe','pi_0f1d32c41647dd2672242892');
INSERT INTO "payment_refs" VALUES('pi_1527b06dfddca498e4adef4d','stripe','pi_1527b06dfddca498e4adef4d');
INSERT INTO "payment_refs" VALUES('pi_1780539cc710c88b5323a3d5','stripe','pi_1780539cc710c88b5323a3d5');
INSERT INTO "payment_refs" VALUES('pi_290ea823fbe4eefbfef4170b','stripe','pi_290ea823fbe4eefbfef4170b');
INSERT INTO "payment_refs" VALUES('pi_44517191edd09de1bf8e895e','stripe','pi_44517191edd09de1bf8e895e');
INSERT INTO "payment_refs" VALUES('pi_581af6327ff9628653eb4268','stripe','pi_581af6327ff9628653eb4268');
INSERT INTO "payment_refs" VALUES('pi_62d624f68426be225999fc1d','stripe','pi_62d624f68426be225999fc1d');
INSERT INTO "payment_refs" VALUES('pi_764dc36b8aaaeefe9134edf0','stripe','pi_764dc36b8aaaeefe9134edf0');
INSERT INTO "payment_refs" VALUES('pi_833f66cb97c452d5c3b19a24','stripe','pi_833f66cb97c452d5c3b19a24');
INSERT INTO "payment_refs" VALUES('pi_84abbff22befee333805ce56','stripe','pi_84abbff22befee333805ce56');
INSERT INTO "payment_refs" VALUES('pi_884d0b8caaf03f14b8e42805','stripe','pi_884d0b8caaf03f14b8e42805');
INSERT INTO "payment_refs" VALUES('pi_9148b31e181e2a481831b87e','stripe','pi_9148b31e181e2a481831b87e');
INSERT INTO "payment_refs" VALUES('pi_93f3f85ca9e3fa46d709a675','stripe','pi_93f3f85ca9e3fa46d709a675');
INSERT INTO "payment_refs" VALUES('pi_9cdecb5e480bf12f1d8dd786','stripe','pi_9cdecb5e480bf12f1d8dd786');
INSERT INTO "payment_refs" VALUES('pi_a1cb4885abc500eca9ab9baf','stripe','pi_a1cb4885abc500eca9ab9baf');
INSERT INTO "payment_refs" VALUES('pi_a49b51fe317566a1264547df','stripe','pi_a49b51fe317566a1264547df');
INSERT INTO "payment_refs" VALUES('pi_a78cd513413cf02ba147124c','stripe','pi_a78cd513413cf02ba147124c');
INSERT INTO "payment_refs" VALUES('pi_b4e3265e4beb5cd80741d37c','stripe','pi_b4e3265e4beb5cd80741d37c');
INSERT INTO "payment_refs" VALUES('pi_b8f9ef54fa515cf51515dde4','stripe','pi_b8f9ef54fa515cf51515dde4');
INSERT INTO "payment_refs" VALUES('pi_b9ef2913ef30014e84834f57','stripe','pi_b9ef2913ef30014e84834f57');
INSERT INTO "payment_refs" VALUES('pi_be1c164c876ec0fca538349a','stripe','pi_be1c164c876ec0fca538349a');
INSERT INTO "payment_refs" VALUES('pi_cebe5abc30c9f6f1cfa52793','stripe','pi_cebe5abc30c9f6f1cfa52793');
INSERT INTO "payment_refs" VALUES('pi_d5ab238c50ad7c7deb96c127','stripe','pi_d5ab238c50ad7c7deb96c127');
INSERT INTO "payment_refs" VALUES('pi_dbbcbc8712743870bd0f7e3d','stripe','pi_dbbcbc8712743870bd0f7e3d');
INSERT INTO "payment_refs" VALUES('pi_dbfd48c8a9695a8739e5a866','stripe','pi_dbfd48c8a9695a8739e5a866');
INSERT INTO "payment_refs" VALUES('pi_ddd54fafe8a2310f5c502cfd','stripe','pi_ddd54fafe8a2310f5c502cfd');
INSERT INTO "payment_refs" VALUES('pi_e04b7150d900adc895bfb5ac','stripe','pi_e04b7150d900adc895bfb5ac');
INSERT INTO "payment_refs" VALUES('pi_e17832525a7099c2edb754fd','stripe','pi_e17832525a7099c2edb754fd');
INSERT INTO "payment_refs" VALUES('pi_e85ac5e982db20596de12cf5','stripe','pi_e85ac5e982db20596de12cf5');
INSERT INTO "payment_refs" VALUES('pi_fb09a1ceac6523951907a0f2','stripe','pi_fb09a1ceac6523951907a0f2');
INSERT INTO "payment_refs" VALUES('pi_fb3f780fb821c905ccd87cbf','stripe','pi_fb3f780fb821c905ccd87cbf');
INSERT INTO "payment_refs" VALUES('py_65039769b57e2991c605462e','stripe','pi_e85ac5e982db20596de12cf5');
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
    evidence   INTEGER NOT NULL DEFAULT 0,  -- for the link: rules.matching.Evidence
    PRIMARY KEY (gateway, id),
    CONSTRAINT matched_has_order CHECK ((verdict = 'matched') = (order_ref IS NOT NULL))
) STRICT;
INSERT INTO "payments" VALUES('stripe','pi_764dc36b8aaaeefe9134edf0',1,'matched','It belongs to order 100.','captured','20.00','EUR',1800000000.0,'{"gateway":"stripe","title":"Stripe","id":"pi_764dc36b8aaaeefe9134edf0","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800000000.0,"changed_at":1800000000.0,"read_at":1800003600.0,"changed_after":0.0,"aliases":["ch_17004e5ffaa00661ebadc064"],"claim":{"number":"100","key_hash":"c44f391fec993711f967d66ca98312c8"},"released":"0.00","details":{"charge":"ch_17004e5ffaa00661ebadc064","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_a78cd513413cf02ba147124c',2,'matched','It belongs to order 101.','captured','20.00','EUR',1800003600.0,'{"gateway":"stripe","title":"Stripe","id":"pi_a78cd513413cf02ba147124c","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800003600,"changed_at":1800003600,"read_at":1800003660.0,"changed_after":0.0,"aliases":["ch_6988047d8379c077de3dec1c"],"claim":{"number":"101","key_hash":"3ee2ccef1db8c251e8eda38922b570a7"},"released":"0.00","details":{"charge":"ch_6988047d8379c077de3dec1c","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_fb09a1ceac6523951907a0f2',3,'matched','It belongs to order 102.','captured','20.00','EUR',1800007260.0,'{"gateway":"stripe","title":"Stripe","id":"pi_fb09a1ceac6523951907a0f2","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007260,"changed_at":1800007260,"read_at":1800007260.0,"changed_after":0.0,"aliases":["ch_b9676e08687c040b9d309471"],"claim":{"number":"102","key_hash":"1c3dd6878cf8b63a3466cab474b86070"},"released":"0.00","details":{"charge":"ch_b9676e08687c040b9d309471","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_dbbcbc8712743870bd0f7e3d',4,'matched','It belongs to order 103.','captured','20.00','EUR',1800007320.0,'{"gateway":"stripe","title":"Stripe","id":"pi_dbbcbc8712743870bd0f7e3d","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007320,"changed_at":1800007320,"read_at":1800007380.0,"changed_after":0.0,"aliases":["ch_f2de5d0679babe210ab8527d"],"claim":{"number":"103","key_hash":"f88b096f546ca6dee250233e1335dcab"},"refunds":[{"id":"re_c9a7d267ac56a5be75860e12","amount":"5.00","state":"succeeded","created_at":1800007380,"changed_at":1800007380.0,"disputed":false,"retried_until":0}],"released":"0.00","details":{"charge":"ch_f2de5d0679babe210ab8527d","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_0f1d32c41647dd2672242892',5,'matched','It belongs to order 104.','captured','30.00','EUR',1800007380.0,'{"gateway":"stripe","title":"Stripe","id":"pi_0f1d32c41647dd2672242892","state":"captured","live":false,"currency":"EUR","amount":"30.00","created_at":1800007380,"changed_at":1800007380,"read_at":1800007440.0,"changed_after":0.0,"aliases":["ch_df444814228448377a058bd8"],"claim":{"number":"104","key_hash":"1432230d3bfaf825a99b72dcb6fc11eb"},"refunds":[{"id":"re_856e54e0b58efd9c4b603d77","amount":"10.00","state":"succeeded","created_at":1800007440,"changed_at":1800007440.0,"disputed":false,"retried_until":0}],"released":"0.00","details":{"charge":"ch_df444814228448377a058bd8","method":"card","fee":"0.70","net":"29.30","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_1780539cc710c88b5323a3d5',6,'matched','It belongs to order 106.','captured','20.00','EUR',1800007440.0,'{"gateway":"stripe","title":"Stripe","id":"pi_1780539cc710c88b5323a3d5","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007440,"changed_at":1800007440,"read_at":1800007500.0,"changed_after":0.0,"aliases":["ch_ad03666f4a720c1a6428c03d"],"claim":{"number":"106","key_hash":"68b72c010c178f1542b2f8ee0e5a42da"},"refunds":[{"id":"re_5da693d362c5fd89d52db5e7","amount":"5.00","state":"succeeded","created_at":1800007500,"changed_at":1800007500.0,"disputed":false,"retried_until":0}],"released":"0.00","details":{"charge":"ch_ad03666f4a720c1a6428c03d","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_e17832525a7099c2edb754fd',12,'matched','It belongs to order 112.','captured','15.00','EUR',1800007620.0,'{"gateway":"stripe","title":"Stripe","id":"pi_e17832525a7099c2edb754fd","state":"captured","live":false,"currency":"EUR","amount":"15.00","created_at":1800007620,"changed_at":1800007620,"read_at":1800007620.0,"changed_after":0.0,"aliases":["ch_ea6f27051f6a83309bd586ca"],"claim":{"number":"112","key_hash":"1aa8d9886c0f75c12bc27fb9474eda9d"},"released":"0.00","details":{"charge":"ch_ea6f27051f6a83309bd586ca","method":"card","fee":"0.47","net":"14.53","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_84abbff22befee333805ce56',7,'matched','It belongs to order 107.','captured','20.00','EUR',1800007500.0,'{"gateway":"stripe","title":"Stripe","id":"pi_84abbff22befee333805ce56","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007500,"changed_at":1800007500,"read_at":1800007800.0,"changed_after":0.0,"aliases":["ch_2f48056cacabf2476a3df735"],"claim":{"site":"shop.test","order_id":107,"number":"107","key_hash":"fa856707b68af863d89f85044b038c7c","signature":"107:35ec4cae61b681230aaae03e9c230fb1","by_plugin":true},"released":"0.00","saves_method":true,"details":{"charge":"ch_2f48056cacabf2476a3df735","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_0ad133648b6be7676afacb6f',18,'matched','It belongs to order 118.','captured','20.00','EUR',1800007800.0,'{"gateway":"stripe","title":"Stripe","id":"pi_0ad133648b6be7676afacb6f","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007800,"changed_at":1800007800,"read_at":1800007800.0,"changed_after":0.0,"aliases":["ch_ca2d1d2fcefe36f0d8c72f1b"],"claim":{"number":"118","key_hash":"e6467295992ea2bfefdce45a266bf9c4"},"released":"0.00","details":{"charge":"ch_ca2d1d2fcefe36f0d8c72f1b","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_e04b7150d900adc895bfb5ac',19,'matched','It belongs to order 119.','captured','20.00','EUR',1800007860.0,'{"gateway":"stripe","title":"Stripe","id":"pi_e04b7150d900adc895bfb5ac","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007860,"changed_at":1800007860,"read_at":1800007860.0,"changed_after":0.0,"aliases":["ch_8f8b65f8640a6cb3d0190444"],"claim":{"number":"119","key_hash":"9c926326b3b9e53d2cc9d18356dff316"},"released":"0.00","details":{"charge":"ch_8f8b65f8640a6cb3d0190444","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_9cdecb5e480bf12f1d8dd786',20,'matched','It belongs to order 120.','captured','20.00','EUR',1800007860.0,'{"gateway":"stripe","title":"Stripe","id":"pi_9cdecb5e480bf12f1d8dd786","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007860,"changed_at":1800007860,"read_at":1800007860.0,"changed_after":0.0,"aliases":["ch_f1ac2cf6c9500d4317ac7a3e"],"claim":{"number":"120","key_hash":"64154e681f35f56168c2406c23ac28a7"},"released":"0.00","details":{"charge":"ch_f1ac2cf6c9500d4317ac7a3e","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_dbfd48c8a9695a8739e5a866',21,'matched','It belongs to order 121.','captured','20.00','EUR',1800007860.0,'{"gateway":"stripe","title":"Stripe","id":"pi_dbfd48c8a9695a8739e5a866","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007860,"changed_at":1800007860,"read_at":1800007860.0,"changed_after":0.0,"aliases":["ch_09f84a0744952399afdb68aa"],"claim":{"number":"121","key_hash":"325c17558049899ab00b8ef12280a5fd"},"released":"0.00","details":{"charge":"ch_09f84a0744952399afdb68aa","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_a49b51fe317566a1264547df',16,'matched','It belongs to order 116.','captured','20.00','EUR',1800007680.0,'{"gateway":"stripe","title":"Stripe","id":"pi_a49b51fe317566a1264547df","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007680,"changed_at":1800007680,"read_at":1800011460.0,"changed_after":0.0,"aliases":["ch_df335fc14d3b0d7f3edb3739"],"claim":{"number":"116","key_hash":"e4380fc7ce9bdd4cb2f6d2e0a4c00ca1"},"disputes":[{"id":"du_45edd09c10f4f08993d7b40f","amount":"20.00","state":"won","created_at":1800007740,"changed_at":1800011460.0,"respond_by":1801217340,"reopened":0,"answered":false}],"released":"0.00","details":{"charge":"ch_df335fc14d3b0d7f3edb3739","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_9148b31e181e2a481831b87e',17,'matched','It belongs to order 117.','captured','20.00','EUR',1800007740.0,'{"gateway":"stripe","title":"Stripe","id":"pi_9148b31e181e2a481831b87e","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007740,"changed_at":1800007740,"read_at":1800011460.0,"changed_after":0.0,"aliases":["ch_04199d8493fed53daa395c83"],"claim":{"number":"117","key_hash":"d15ac824467c29b7dd8a57caa5aa3404"},"disputes":[{"id":"du_cccd320a5bd4f8b98f0cc5d8","amount":"20.00","state":"lost","created_at":1800007800,"changed_at":1800011460.0,"respond_by":1801217400,"reopened":0,"answered":false}],"released":"0.00","details":{"charge":"ch_04199d8493fed53daa395c83","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_44517191edd09de1bf8e895e',14,'matched','It belongs to order 114.','captured','15.00','EUR',1800007620.0,'{"gateway":"stripe","title":"Stripe","id":"pi_44517191edd09de1bf8e895e","state":"captured","live":false,"currency":"EUR","amount":"15.00","created_at":1800007620,"changed_at":1800007620,"read_at":1800011460.0,"changed_after":0.0,"aliases":["ch_1f9142dc078b4211b3532124"],"claim":{"number":"114","key_hash":"07c12d14a1a6eda4ad1681f9eee8671d"},"released":"0.00","details":{"charge":"ch_1f9142dc078b4211b3532124","method":"card","fee":"0.47","net":"14.53","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_a1cb4885abc500eca9ab9baf',13,'matched','It belongs to order 113.','captured','15.00','EUR',1800007620.0,'{"gateway":"stripe","title":"Stripe","id":"pi_a1cb4885abc500eca9ab9baf","state":"captured","live":false,"currency":"EUR","amount":"15.00","created_at":1800007620,"changed_at":1800007620,"read_at":1800015060.0,"changed_after":0.0,"aliases":["ch_507462f24f6606c4004b30a2"],"claim":{"number":"113","key_hash":"75a6c9635a5b69d0dbd1b028047b91bc"},"released":"0.00","details":{"charge":"ch_507462f24f6606c4004b30a2","method":"card","fee":"0.47","net":"14.53","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_833f66cb97c452d5c3b19a24',22,'matched','It belongs to order 122.','captured','20.00','EUR',1800015060.0,'{"gateway":"stripe","title":"Stripe","id":"pi_833f66cb97c452d5c3b19a24","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800015060,"changed_at":1800015060,"read_at":1800015060.0,"changed_after":0.0,"aliases":["ch_238264b449e1068314002f23"],"claim":{"number":"122","key_hash":"f2c68e6056e67c2f62c425c2c8a86352"},"released":"0.00","details":{"charge":"ch_238264b449e1068314002f23","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_cebe5abc30c9f6f1cfa52793',24,'matched','It belongs to order 124.','captured','20.00','EUR',1800022380.0,'{"gateway":"stripe","title":"Stripe","id":"pi_cebe5abc30c9f6f1cfa52793","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800022380,"changed_at":1800022380,"read_at":1800026562.679914,"changed_after":0.0,"aliases":["ch_dcc46d6e2b386092f53dcb0f"],"claim":{"number":"124","key_hash":"2232b83f4fcc452e095a5126534c2901"},"released":"0.00","details":{"charge":"ch_dcc46d6e2b386092f53dcb0f","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_290ea823fbe4eefbfef4170b',25,'matched','It belongs to order 125.','captured','20.00','EUR',1800029640.0,'{"gateway":"stripe","title":"Stripe","id":"pi_290ea823fbe4eefbfef4170b","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800029640,"changed_at":1800029640,"read_at":1800040731.9884455,"changed_after":0.0,"aliases":["ch_9ae2d05837c5232008c8f97e"],"claim":{"number":"125","key_hash":"17a4578c1672973a85963e4eb820bdbe"},"released":"0.00","details":{"charge":"ch_9ae2d05837c5232008c8f97e","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_0b6fdb8d266c88e64cdc4d3b',8,'matched','It belongs to order 108.','captured','20.00','EUR',1800007500.0,'{"gateway":"stripe","title":"Stripe","id":"pi_0b6fdb8d266c88e64cdc4d3b","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007500,"changed_at":1800007500,"read_at":1800043297.7114618,"changed_after":0.0,"aliases":["ch_700d312edb56e7ba591bf96a"],"claim":{"number":"108","key_hash":"dd93db650199b0ab68192418528c2331"},"disputes":[{"id":"du_183266e3cc4e21926bd0d317","amount":"20.00","state":"open","created_at":1800007560,"changed_at":1800007560.0,"respond_by":1801217160,"reopened":0,"answered":false}],"released":"0.00","details":{"charge":"ch_700d312edb56e7ba591bf96a","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_884d0b8caaf03f14b8e42805',9,'matched','It belongs to order 109.','captured','20.00','EUR',1800007560.0,'{"gateway":"stripe","title":"Stripe","id":"pi_884d0b8caaf03f14b8e42805","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007560,"changed_at":1800007560,"read_at":1800043357.7114618,"changed_after":0.0,"aliases":["ch_46963969bfd5e9683cee5247"],"claim":{"number":"109","key_hash":"05dcef9bc315ca5a9c4af1ce0c4a59dc"},"review":"open","released":"0.00","details":{"charge":"ch_46963969bfd5e9683cee5247","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_d5ab238c50ad7c7deb96c127',15,'matched','It belongs to order 115.','captured','20.00','EUR',1800007620.0,'{"gateway":"stripe","title":"Stripe","id":"pi_d5ab238c50ad7c7deb96c127","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007620,"changed_at":1800007620,"read_at":1800043417.7114618,"changed_after":0.0,"aliases":["ch_eaa5cdf52111f4edd6bb3e2f"],"claim":{"number":"115","key_hash":"ce778de3ac0406ea19505f1f18125291"},"disputes":[{"id":"du_4067e79a5eb9cabf35e2d9f5","amount":"20.00","state":"open","created_at":1800007680,"changed_at":1800007680.0,"respond_by":1801217280,"reopened":0,"answered":false}],"released":"0.00","details":{"charge":"ch_eaa5cdf52111f4edd6bb3e2f","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_b4e3265e4beb5cd80741d37c',23,'matched','It belongs to order 123.','captured','20.00','EUR',1800015120.0,'{"gateway":"stripe","title":"Stripe","id":"pi_b4e3265e4beb5cd80741d37c","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800015120,"changed_at":1800015120,"read_at":1800049206.406231,"changed_after":0.0,"aliases":["ch_db65c4e14be94390c0653f41"],"claim":{"number":"123","key_hash":"432fa081724d0c6eeca88894b5744df0"},"disputes":[{"id":"du_6f1e169d3f1dade28dd41de4","amount":"20.00","state":"open","created_at":1800018780,"changed_at":1800018780.0,"respond_by":1801228380,"reopened":0,"answered":false}],"released":"0.00","details":{"charge":"ch_db65c4e14be94390c0653f41","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_581af6327ff9628653eb4268',10,'matched','It belongs to order 110.','captured','20.00','EUR',1800007620.0,'{"gateway":"stripe","title":"Stripe","id":"pi_581af6327ff9628653eb4268","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007620,"changed_at":1800007620,"read_at":1800051275.745685,"changed_after":0.0,"aliases":["ch_9ba7460e3a0447c4e1ab9520"],"claim":{"number":"110","key_hash":"5be3b546d4ed37edadf33ef786477144"},"review":"open","released":"0.00","details":{"charge":"ch_9ba7460e3a0447c4e1ab9520","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_e85ac5e982db20596de12cf5',11,'matched','It belongs to order 111.','underway','20.00','EUR',1800007620.0,'{"gateway":"stripe","title":"Stripe","id":"pi_e85ac5e982db20596de12cf5","state":"underway","live":false,"currency":"EUR","amount":"20.00","created_at":1800007620,"changed_at":1800007620,"read_at":1800051275.745685,"changed_after":0.0,"aliases":["py_65039769b57e2991c605462e"],"claim":{"number":"111","key_hash":"f4c6539459575dbb369f07ee0b9de7e9"},"released":"0.00","details":{"charge":"py_65039769b57e2991c605462e","method":"sepa_debit"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_ddd54fafe8a2310f5c502cfd',26,'matched','It belongs to order 126.','captured','20.00','EUR',1800051300.0,'{"gateway":"stripe","title":"Stripe","id":"pi_ddd54fafe8a2310f5c502cfd","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800051300,"changed_at":1800051300,"read_at":1800051300.0,"changed_after":0.0,"aliases":["ch_ed3ee7b12f074a8aec5ebcfd"],"claim":{"number":"126","key_hash":"19b759575cd9bb226aa09d657f0a6bf1"},"released":"0.00","details":{"charge":"ch_ed3ee7b12f074a8aec5ebcfd","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_1527b06dfddca498e4adef4d',27,'matched','It belongs to order 127.','captured','20.00','EUR',1800051303.0,'{"gateway":"stripe","title":"Stripe","id":"pi_1527b06dfddca498e4adef4d","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800051303,"changed_at":1800051303,"read_at":1800051303.0,"changed_after":0.0,"aliases":["ch_82bb46239cf1ccaf53beb0c6"],"claim":{"number":"127","key_hash":"8083197622e642f51d9e1cb30d3d7d08"},"released":"0.00","details":{"charge":"ch_82bb46239cf1ccaf53beb0c6","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_fb3f780fb821c905ccd87cbf',28,'matched','It belongs to order 128.','captured','20.00','EUR',1800051363.0,'{"gateway":"stripe","title":"Stripe","id":"pi_fb3f780fb821c905ccd87cbf","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800051363,"changed_at":1800051363,"read_at":1800051363.0,"changed_after":0.0,"aliases":["ch_f1ced396b4fd19da7e9615ee"],"claim":{"site":"shop.test","order_id":128,"number":"128","key_hash":"b70dcb32d2dda095e9c888164f5ab929","signature":"128:d211aaf472f46c93eccd6525682058fc","by_plugin":true},"released":"0.00","details":{"charge":"ch_f1ced396b4fd19da7e9615ee","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_62d624f68426be225999fc1d',29,'matched','It belongs to order 129.','captured','20.00','EUR',1800051363.0,'{"gateway":"stripe","title":"Stripe","id":"pi_62d624f68426be225999fc1d","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800051363,"changed_at":1800051363,"read_at":1800051363.0,"changed_after":0.0,"aliases":["ch_0117797000cb7d9843b1264b"],"claim":{"number":"129","key_hash":"9d3550539317997058179a500e0ec363"},"released":"0.00","details":{"charge":"ch_0117797000cb7d9843b1264b","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_be1c164c876ec0fca538349a',30,'matched','It belongs to order 130.','captured','20.00','EUR',1800051363.0,'{"gateway":"stripe","title":"Stripe","id":"pi_be1c164c876ec0fca538349a","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800051363,"changed_at":1800051363,"read_at":1800051363.0,"changed_after":0.0,"aliases":["ch_612700d933539d490eba0b5f"],"claim":{"number":"130","key_hash":"f70086537f1c7caf7cc1275e9c7f9466"},"released":"0.00","details":{"charge":"ch_612700d933539d490eba0b5f","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_b8f9ef54fa515cf51515dde4',31,'matched','It belongs to order 131.','captured','20.00','EUR',1800051363.0,'{"gateway":"stripe","title":"Stripe","id":"pi_b8f9ef54fa515cf51515dde4","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800051363,"changed_at":1800051363,"read_at":1800051363.0,"changed_after":0.0,"aliases":["ch_d75da1cde8c752b456c3c2d1"],"claim":{"number":"131","key_hash":"bed3f5825a805e04f0bcc1ee978eea91"},"released":"0.00","details":{"charge":"ch_d75da1cde8c752b456c3c2d1","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_93f3f85ca9e3fa46d709a675',32,'matched','It belongs to order 132.','captured','20.00','EUR',1800051363.0,'{"gateway":"stripe","title":"Stripe","id":"pi_93f3f85ca9e3fa46d709a675","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800051363,"changed_at":1800051363,"read_at":1800051363.0,"changed_after":0.0,"aliases":["ch_4e72868eeb0e7a16a0f03e58"],"claim":{"number":"132","key_hash":"8bebf3482043a7d71ff60b0960d878ef"},"released":"0.00","details":{"charge":"ch_4e72868eeb0e7a16a0f03e58","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
INSERT INTO "payments" VALUES('stripe','pi_b9ef2913ef30014e84834f57',33,'matched','It belongs to order 133.','captured','20.00','EUR',1800051363.0,'{"gateway":"stripe","title":"Stripe","id":"pi_b9ef2913ef30014e84834f57","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800051363,"changed_at":1800051363,"read_at":1800051363.0,"changed_after":0.0,"aliases":["ch_e4545d29026a74c58f7129e3"],"claim":{"number":"133","key_hash":"1c846c20e30941066f0fcbd6a75bc045"},"released":"0.00","details":{"charge":"ch_e4545d29026a74c58f7129e3","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',4);
CREATE TABLE resume_answers (
    order_ref INTEGER NOT NULL REFERENCES orders,
    target    TEXT NOT NULL,
    answer    TEXT NOT NULL CONSTRAINT known_answer CHECK (answer IN ('send', 'skip')),
    at        REAL NOT NULL,
    PRIMARY KEY (order_ref, target)
) STRICT, WITHOUT ROWID;
INSERT INTO "resume_answers" VALUES(2,'courier','skip',1800003660.0);
CREATE TABLE screen_answers (
    token TEXT PRIMARY KEY,
    at    REAL NOT NULL,
    taken INTEGER NOT NULL,
    text  TEXT NOT NULL
) STRICT;
CREATE TABLE seen_orders (
    id          INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,  -- of its money facts
    saved_as    TEXT NOT NULL DEFAULT '',  -- its status and time of change, which tell any other save
    seen_at     REAL NOT NULL,
    look        INTEGER  -- due for a look: 0 soon, 1 in the background
) STRICT;
INSERT INTO "seen_orders" VALUES(100,'907623d6306e3460','pending 1800000000.0',1800003600.0,NULL);
INSERT INTO "seen_orders" VALUES(101,'aee7113b954ee09d','processing 1800003660.0',1800003660.0,NULL);
INSERT INTO "seen_orders" VALUES(102,'c30c5c5e8be2efce','processing 1800007260.0',1800007260.0,NULL);
INSERT INTO "seen_orders" VALUES(103,'0b5fc8707ed0c205','processing 1800007380.0',1800007380.0,NULL);
INSERT INTO "seen_orders" VALUES(104,'68cbd7ee71e0dbcb','processing 1800007440.0',1800007440.0,NULL);
INSERT INTO "seen_orders" VALUES(106,'ceee819285600901','processing 1800007500.0',1800007500.0,NULL);
INSERT INTO "seen_orders" VALUES(107,'89664ad10af7f603','processing 1800007800.0',1800007800.0,NULL);
INSERT INTO "seen_orders" VALUES(108,'239db96f39c85934','on-hold 1800007560.0',1800007560.0,NULL);
INSERT INTO "seen_orders" VALUES(109,'e9066644621a42b2','on-hold 1800007620.0',1800007620.0,NULL);
INSERT INTO "seen_orders" VALUES(110,'1f6291eb86dc7208','on-hold 1800007620.0',1800007620.0,NULL);
INSERT INTO "seen_orders" VALUES(111,'409a501b5c8420b6','on-hold 1800007620.0',1800007620.0,NULL);
INSERT INTO "seen_orders" VALUES(112,'e8d702da60d5f049','on-hold 1800007620.0',1800007620.0,NULL);
INSERT INTO "seen_orders" VALUES(113,'95f714dcf8f6a9f8','processing 1800011460.0',1800015060.0,NULL);
INSERT INTO "seen_orders" VALUES(114,'97e85f90b2b1e594','processing 1800011460.0',1800011460.0,NULL);
INSERT INTO "seen_orders" VALUES(115,'e6f21482fee40242','processing 1800011460.0',1800011463.75,NULL);
INSERT INTO "seen_orders" VALUES(116,'85416c6516d6507c','processing 1800011460.0',1800011460.0,NULL);
INSERT INTO "seen_orders" VALUES(117,'3d5deeb6878f62f1','on-hold 1800007800.0',1800007800.0,NULL);
INSERT INTO "seen_orders" VALUES(118,'1efa7c8b0ac272c1','on-hold 1800007860.0',1800007860.0,NULL);
INSERT INTO "seen_orders" VALUES(119,'22db341bfeb9724b','cancelled 1800007860.0',1800007860.0,NULL);
INSERT INTO "seen_orders" VALUES(120,'bf66c9119a71b7e8','cancelled 1800007860.0',1800007860.0,NULL);
INSERT INTO "seen_orders" VALUES(121,'87b17cde9221ea02','cancelled 1800007860.0',1800007860.0,NULL);
INSERT INTO "seen_orders" VALUES(122,'1a92f985f100c14c','processing 1800015060.0',1800015060.0,NULL);
INSERT INTO "seen_orders" VALUES(123,'e5698841b52602e4','on-hold 1800018780.0',1800018780.0,NULL);
INSERT INTO "seen_orders" VALUES(124,'10763097ab379610','completed 1800026040.0',1.80002656267991399765e+09,NULL);
INSERT INTO "seen_orders" VALUES(125,'2244bad4c99dccff','processing 1800029640.0',1800029640.0,NULL);
INSERT INTO "seen_orders" VALUES(126,'c8eb3c14d9d475f7','processing 1800051300.0',1800051300.0,NULL);
INSERT INTO "seen_orders" VALUES(127,'55495c688612dd3b','processing 1800051303.0',1800051303.0,NULL);
INSERT INTO "seen_orders" VALUES(128,'63e40c8abd71d736','pending 1800051363.0',1800051363.0,NULL);
INSERT INTO "seen_orders" VALUES(129,'bf4c6e0efee52703','processing 1800051363.0',1800051363.0,NULL);
INSERT INTO "seen_orders" VALUES(130,'91e5b35ae9f2c3d8','processing 1800051363.0',1800051363.0,NULL);
INSERT INTO "seen_orders" VALUES(131,'5cb176d5688a3009','processing 1800051363.0',1800051363.0,NULL);
INSERT INTO "seen_orders" VALUES(132,'a97598e8bb897ac7','processing 1800051363.0',1800051363.0,NULL);
INSERT INTO "seen_orders" VALUES(133,'060c5ed52855a96e','pending 1800051363.0',1800051363.0,NULL);
CREATE TABLE shop_marks (
    gateway TEXT NOT NULL,
    mark    TEXT NOT NULL,
    PRIMARY KEY (gateway, mark)
) STRICT, WITHOUT ROWID;
CREATE TABLE sites (
    site       TEXT PRIMARY KEY,
    configured INTEGER NOT NULL  -- 1 for the one in store.url; the store itself named the others
) STRICT, WITHOUT ROWID;
INSERT INTO "sites" VALUES('shop.test',1);
CREATE TABLE state (
    key   TEXT PRIMARY KEY,
    value ANY NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO "state" VALUES('boot_id','');
INSERT INTO "state" VALUES('counted_at',1800051363.0);
INSERT INTO "state" VALUES('cut_off',1800003600);
INSERT INTO "state" VALUES('cut_off_unchecked',1);
INSERT INTO "state" VALUES('deep_at',1800003600.0);
INSERT INTO "state" VALUES('deliveries_sent',98);
INSERT INTO "state" VALUES('guard','1.2.0');
INSERT INTO "state" VALUES('inventory_at',1800003600.0);
INSERT INTO "state" VALUES('inventory_pages',1);
INSERT INTO "state" VALUES('reconciled_at',1800051300.0);
INSERT INTO "state" VALUES('sends',159);
INSERT INTO "state" VALUES('shop_home','http://shop.test');
INSERT INTO "state" VALUES('shop_name','Example Shop');
INSERT INTO "state" VALUES('shop_url','http://shop.test');
INSERT INTO "state" VALUES('skipped_on_resuming',1800003660.0);
INSERT INTO "state" VALUES('started_at',1800051300.0);
INSERT INTO "state" VALUES('time_zone','');
INSERT INTO "state" VALUES('troubled_at',1800003660.0);
INSERT INTO "state" VALUES('utc_offset',7200);
CREATE TABLE subscriptions (
    target    TEXT NOT NULL,
    kind      TEXT NOT NULL,
    since     REAL NOT NULL,
    unchecked INTEGER NOT NULL DEFAULT 1,  -- until a gateway's clock has confirmed `since`
    left_at   REAL,                        -- when the target last left the config,
    back_at   REAL,                        -- and when it came back, if it has
    PRIMARY KEY (target, kind),
    CONSTRAINT back_after_leaving CHECK (back_at IS NULL OR left_at IS NOT NULL)
) STRICT, WITHOUT ROWID;
INSERT INTO "subscriptions" VALUES('courier','order.held',1800003600.0,1,NULL,NULL);
INSERT INTO "subscriptions" VALUES('courier','order.paid',1800003600.0,1,NULL,NULL);
INSERT INTO "subscriptions" VALUES('courier','order.released',1800003600.0,1,NULL,NULL);
INSERT INTO "subscriptions" VALUES('courier','refund.recorded',1800003600.0,1,NULL,NULL);
CREATE TABLE suggestions (
    order_ref  INTEGER NOT NULL REFERENCES orders,
    gateway    TEXT NOT NULL,
    payment_id TEXT NOT NULL,
    PRIMARY KEY (order_ref, gateway, payment_id)
) STRICT;
CREATE TABLE summaries (week TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE totals (
    day         INTEGER NOT NULL,  -- since 1970, in UTC
    quarter     INTEGER NOT NULL DEFAULT 40,  -- of that day. At 10:00 UTC nearly every zone has the same date
    what        TEXT NOT NULL CONSTRAINT known_total CHECK (what IN ('paid', 'refunded', 'lost', 'rescued')),
    currency    TEXT NOT NULL,
    orders      INTEGER NOT NULL,
    thousandths INTEGER NOT NULL,
    PRIMARY KEY (day, quarter, what, currency)
) STRICT, WITHOUT ROWID;
INSERT INTO "totals" VALUES(20833,32,'paid','EUR',1,20000);
INSERT INTO "totals" VALUES(20833,36,'paid','EUR',1,20000);
INSERT INTO "totals" VALUES(20833,36,'rescued','EUR',1,20000);
INSERT INTO "totals" VALUES(20833,40,'lost','EUR',1,20000);
INSERT INTO "totals" VALUES(20833,40,'paid','EUR',18,355000);
INSERT INTO "totals" VALUES(20833,40,'refunded','EUR',3,20000);
INSERT INTO "totals" VALUES(20833,40,'rescued','EUR',11,230000);
INSERT INTO "totals" VALUES(20833,48,'paid','EUR',2,40000);
INSERT INTO "totals" VALUES(20833,48,'rescued','EUR',2,40000);
INSERT INTO "totals" VALUES(20833,56,'paid','EUR',1,20000);
INSERT INTO "totals" VALUES(20833,56,'rescued','EUR',1,20000);
INSERT INTO "totals" VALUES(20833,64,'paid','EUR',1,20000);
INSERT INTO "totals" VALUES(20833,64,'rescued','EUR',1,20000);
INSERT INTO "totals" VALUES(20833,89,'paid','EUR',8,160000);
INSERT INTO "totals" VALUES(20833,89,'rescued','EUR',6,120000);
CREATE TABLE webhook_results (
    gateway TEXT NOT NULL,
    result  TEXT NOT NULL,  -- 'accepted', or a cause of refusal
    last_at REAL NOT NULL,
    PRIMARY KEY (gateway, result)
) STRICT, WITHOUT ROWID;
INSERT INTO "webhook_results" VALUES('stripe','accepted',1800051363.0);
CREATE TABLE webhook_senders (
    gateway TEXT PRIMARY KEY,
    title   TEXT NOT NULL,
    key     TEXT NOT NULL  -- a fingerprint of what the service verifies them with, or ''
) STRICT, WITHOUT ROWID;
INSERT INTO "webhook_senders" VALUES('stripe','Stripe','');
CREATE TABLE work (
    queue      TEXT NOT NULL,     -- 'order', or the gateway of a payment
    ref        TEXT NOT NULL,
    background INTEGER NOT NULL,  -- sweeps give way to everything else
    due_at     REAL,              -- while leased, the lease's end; never, once the retries are used up
    since      REAL NOT NULL,     -- when the wait for this look began
    wakes      INTEGER NOT NULL DEFAULT 0,  -- moves if it is asked for again during a lease
    attempts   INTEGER NOT NULL DEFAULT 0,
    token      TEXT,
    owner      TEXT,
    error      TEXT,
    asked      INTEGER NOT NULL,  -- a person asked for history to be acted on
    snapshot   TEXT,              -- a reading that came with a list, and saves a request
    refresh_level      INTEGER NOT NULL CONSTRAINT known_level CHECK (refresh_level IN (0, 1, 2)),  -- work.Refresh
    claimed_state      TEXT,  -- what the newest event announced, and when
    claimed_state_at   REAL NOT NULL,
    payment_created_at REAL NOT NULL,
    PRIMARY KEY (queue, ref),
    CONSTRAINT lease_ends CHECK (token IS NULL OR (due_at IS NOT NULL AND owner IS NOT NULL))
) STRICT;
INSERT INTO "work" VALUES('stripe','pi_0b6fdb8d266c88e64cdc4d3b',0,1800051660.0,1800051660.0,1,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_884d0b8caaf03f14b8e42805',0,1800051660.0,1800051660.0,0,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_581af6327ff9628653eb4268',0,1800051660.0,1800051660.0,2,0,NULL,NULL,NULL,0,NULL,0,NULL,1800007620.0,1800007620.0);
INSERT INTO "work" VALUES('stripe','pi_e85ac5e982db20596de12cf5',0,1800051660.0,1800051660.0,1,0,NULL,NULL,NULL,0,NULL,0,NULL,1800007620.0,1800007620.0);
INSERT INTO "work" VALUES('order','110',0,1800051660.0,1800051660.0,18,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_d5ab238c50ad7c7deb96c127',0,1800051660.0,1800051660.0,1,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_b4e3265e4beb5cd80741d37c',0,1800051660.0,1800051660.0,1,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('order','126',0,1800051603.0,1800051303.0,0,1,'75e9653976a21dde','serve',NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('order','128',0,1800051663.0,1800051663.0,0,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('order','133',0,1800051663.0,1800051363.0,0,1,'3c004fd9c09ca91a','serve',NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_dbfd48c8a9695a8739e5a866',0,1800051363.0,1800051363.0,0,0,NULL,NULL,NULL,0,NULL,2,NULL,0.0,0.0);
INSERT INTO "work" VALUES('order','121',0,1800051363.0,1800051363.0,0,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_273ed0f9648b8b9a905b9544',0,1800051363.0,1800051363.0,1,0,NULL,NULL,NULL,0,NULL,1,'captured',1800051363.0,1800051363.0);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX events_by_ref ON events (ref) WHERE ref != '';
CREATE INDEX events_ignored ON events (ignored, received_at) WHERE ignored IS NOT NULL;
CREATE INDEX events_declines ON events (gateway, received_at) WHERE claimed_state = 'declined';
CREATE INDEX events_undelivered ON events (gateway, received_at) WHERE deliveries = 0;
CREATE INDEX work_due ON work (queue, background, due_at);
CREATE INDEX work_failing ON work (since) WHERE error IS NOT NULL;
CREATE INDEX orders_by_number ON orders (number);
CREATE INDEX orders_by_missing ON orders (missing) WHERE missing IS NOT NULL;
CREATE INDEX orders_that_differ ON orders (id) WHERE differs;
CREATE INDEX orders_uncollected ON orders (id) WHERE differs AND missing IS NOT NULL;
CREATE INDEX orders_that_disagree ON orders (id) WHERE disagreement IS NOT NULL;
CREATE INDEX payments_by_order ON payments (order_ref) WHERE order_ref IS NOT NULL;
CREATE INDEX payments_by_time ON payments (verdict, changed_at);
CREATE INDEX payments_unmatched ON payments (json_extract(snapshot, '$.claim.number')) WHERE verdict = 'unmatched';
CREATE INDEX payments_unclaimed ON payments (CAST(amount AS REAL), changed_at) WHERE order_ref IS NULL;
CREATE INDEX seen_orders_to_look_at ON seen_orders (look) WHERE look IS NOT NULL;
CREATE UNIQUE INDEX alerts_once ON actions (key) WHERE order_ref IS NULL;
CREATE INDEX actions_waiting ON actions (channel, due_at) WHERE state IN ('queued', 'unknown');
CREATE INDEX actions_done ON actions (channel, kind, done_at) WHERE done_at IS NOT NULL;
CREATE INDEX actions_failing ON actions (created_at) WHERE error IS NOT NULL AND state IN ('queued', 'unknown');
CREATE INDEX actions_leased ON actions (owner) WHERE owner IS NOT NULL;
CREATE UNIQUE INDEX one_parcel ON deliveries (order_ref, target) WHERE kind IN ('order.paid', 'order.unverified');
CREATE TRIGGER sent_keeps_its_kind BEFORE UPDATE OF kind ON deliveries
    WHEN new.kind != old.kind AND (old.state = 'done' OR old.unsure_at IS NOT NULL)
    BEGIN SELECT RAISE(ABORT, 'sent_keeps_its_kind'); END;
CREATE INDEX deliveries_active ON deliveries (target, due_at)
    WHERE state IN ('waiting', 'checking', 'ready', 'in_flight', 'unknown');
CREATE INDEX deliveries_checking ON deliveries (target, state_since) WHERE state = 'checking';
CREATE INDEX deliveries_failing ON deliveries (created_at)
    WHERE error IS NOT NULL AND state IN ('waiting', 'checking', 'ready', 'in_flight', 'unknown');
CREATE INDEX deliveries_leased ON deliveries (owner) WHERE owner IS NOT NULL;
CREATE INDEX cases_by_urgency ON cases (state, iif(state = 'closed', closed_at, coalesce(1e11 - deadline, opened_at)));
CREATE INDEX cases_by_kind ON cases (state, kind, iif(state = 'closed', closed_at, coalesce(1e11 - deadline, opened_at)));
CREATE INDEX cases_by_payment ON cases (payment) WHERE payment != '';
CREATE INDEX cases_unconfirmed ON cases (fingerprint) WHERE kind = 'unconfirmed';
CREATE INDEX cases_by_order ON cases (order_ref) WHERE order_ref IS NOT NULL;
CREATE INDEX case_steps_by_case ON case_steps (case_id);
CREATE INDEX panels_unpublished ON panels (order_ref) WHERE changes > 0;
CREATE INDEX history_by_order ON history (order_ref);
CREATE INDEX history_changes ON history (at) WHERE kind = 'change';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('cases',19);
INSERT INTO "sqlite_sequence" VALUES('actions',97);
INSERT INTO "sqlite_sequence" VALUES('deliveries',39);
COMMIT;
