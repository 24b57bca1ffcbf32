PRAGMA application_id = 1466920787;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'woo-sidecar','format_2','2027-01-04 05:33:54.092040+00:00');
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
    CONSTRAINT once_per_operation UNIQUE (order_ref, channel, key),
    CONSTRAINT only_alerts_lack_an_order CHECK (order_ref IS NOT NULL OR channel = 'alert'),
    CONSTRAINT done_has_a_time CHECK (state != 'done' OR done_at IS NOT NULL)
) STRICT;
INSERT INTO "actions" VALUES(1,'store',2,'pay:stripe:pi_a78cd513413cf02ba147124c','pay','{"kind":"pay","key":"pay:stripe:pi_a78cd513413cf02ba147124c","reason":"Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) succeeded.","payment":"stripe:pi_a78cd513413cf02ba147124c","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_a78cd513413cf02ba147124c"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800003660.0,1,1,NULL,NULL,NULL,1800003600.0,1800003600.0,1800003600.0);
INSERT INTO "actions" VALUES(2,'note',2,'c9b143a6','note','woo-sidecar: Marked the order paid. Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) succeeded. [c9b143a6]',NULL,NULL,'done',1800003900.0,1,1,NULL,NULL,NULL,1800003600.0,NULL,1800003600.0);
INSERT INTO "actions" VALUES(4,'store',2,'refund:re_fb09a1ceac6523951907a0f2','refund','{"kind":"refund","key":"refund:re_fb09a1ceac6523951907a0f2","reason":"5.00 EUR was refunded at Stripe (re_fb09a1ceac6523951907a0f2).","payment":"stripe:pi_a78cd513413cf02ba147124c","amount":"5.00","currency":"EUR","was":"processing","refund":"re_fb09a1ceac6523951907a0f2","status":"","set_paid":false,"holds":[]}','5.00','EUR','done',1800003720.0,1,1,NULL,NULL,NULL,1800003660.0,1800003660.0,1800003660.0);
INSERT INTO "actions" VALUES(5,'store',3,'pay:stripe:pi_6ec429c1848f8b3955575027','pay','{"kind":"pay","key":"pay:stripe:pi_6ec429c1848f8b3955575027","reason":"Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR) succeeded.","payment":"stripe:pi_6ec429c1848f8b3955575027","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_6ec429c1848f8b3955575027"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800003720.0,1,1,NULL,NULL,NULL,1800003660.0,1800003660.0,1800003660.0);
INSERT INTO "actions" VALUES(6,'note',3,'79cacbbc','note','woo-sidecar: Marked the order paid. Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR) succeeded. [79cacbbc]',NULL,NULL,'done',1800003960.0,1,1,NULL,NULL,NULL,1800003660.0,NULL,1800003660.0);
INSERT INTO "actions" VALUES(7,'note',2,'6574ebbd','note','woo-sidecar: Recorded the refund. 5.00 EUR was refunded at Stripe (re_fb09a1ceac6523951907a0f2). [6574ebbd]',NULL,NULL,'done',1800003960.0,1,1,NULL,NULL,NULL,1800003660.0,NULL,1800003660.0);
INSERT INTO "actions" VALUES(10,'store',3,'hold:du_7201945962768e365f2c1fb7','hold','{"kind":"hold","key":"hold:du_7201945962768e365f2c1fb7","reason":"Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR) is disputed.","payment":"stripe:pi_6ec429c1848f8b3955575027","amount":"20.00","currency":"EUR","was":"processing","holds":[{"key":"du_7201945962768e365f2c1fb7","cause":"dispute","payment":"stripe:pi_6ec429c1848f8b3955575027","state":"active","began_at":1800003720.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"status":"on-hold","set_paid":false}','20.00','EUR','done',1800003780.0,1,1,NULL,NULL,NULL,1800003720.0,1800003720.0,1800003720.0);
INSERT INTO "actions" VALUES(11,'note',3,'a3b0bac9','note','woo-sidecar: Dispute. The buyer disputes 20.00 EUR of Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR). The deadline to answer is 2027-01-29 09:02 UTC. Answer it at the gateway before the deadline, and keep the parcel back. [a3b0bac9]',NULL,NULL,'done',1800004020.0,1,1,NULL,NULL,NULL,1800003720.0,NULL,1800003720.0);
INSERT INTO "actions" VALUES(12,'store',4,'pay:stripe:pi_64793ed6648dcf8f8a4010ea','pay','{"kind":"pay","key":"pay:stripe:pi_64793ed6648dcf8f8a4010ea","reason":"Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) succeeded.","payment":"stripe:pi_64793ed6648dcf8f8a4010ea","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_64793ed6648dcf8f8a4010ea"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800003780.0,1,1,NULL,NULL,NULL,1800003720.0,1800003720.0,1800003720.0);
INSERT INTO "actions" VALUES(13,'note',3,'0d0038e7','note','woo-sidecar: Put the order on hold. [0d0038e7]',NULL,NULL,'done',1800004020.0,1,1,NULL,NULL,NULL,1800003720.0,NULL,1800003720.0);
INSERT INTO "actions" VALUES(14,'note',4,'40746718','note','woo-sidecar: Marked the order paid. Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) succeeded. [40746718]',NULL,NULL,'done',1800004020.0,1,1,NULL,NULL,NULL,1800003720.0,NULL,1800003720.0);
INSERT INTO "actions" VALUES(17,'store',4,'hold:review:stripe:pi_64793ed6648dcf8f8a4010ea','hold','{"kind":"hold","key":"hold:review:stripe:pi_64793ed6648dcf8f8a4010ea","reason":"Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is in fraud review.","payment":"stripe:pi_64793ed6648dcf8f8a4010ea","amount":"20.00","currency":"EUR","was":"processing","holds":[{"key":"review:stripe:pi_64793ed6648dcf8f8a4010ea","cause":"review","payment":"stripe:pi_64793ed6648dcf8f8a4010ea","state":"active","began_at":1800003780.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"status":"on-hold","set_paid":false}','20.00','EUR','done',1800003840.0,1,1,NULL,NULL,NULL,1800003780.0,1800003780.0,1800003780.0);
INSERT INTO "actions" VALUES(18,'note',4,'b7eecb83','note','woo-sidecar: Fraud review. Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is in fraud review. Approve or refund the payment at the gateway, and keep the parcel back. [b7eecb83]',NULL,NULL,'done',1800004080.0,1,1,NULL,NULL,NULL,1800003780.0,NULL,1800003780.0);
INSERT INTO "actions" VALUES(19,'store',5,'await:stripe:pi_856e54e0b58efd9c4b603d77','await','{"kind":"await","key":"await:stripe:pi_856e54e0b58efd9c4b603d77","reason":"Stripe payment pi_856e54e0b58efd9c4b603d77 (20.00 EUR) is in fraud review.","payment":"stripe:pi_856e54e0b58efd9c4b603d77","amount":"20.00","currency":"EUR","was":"pending","status":"on-hold","set_paid":false,"holds":[{"key":"await:stripe:pi_856e54e0b58efd9c4b603d77","cause":"under_way","payment":"stripe:pi_856e54e0b58efd9c4b603d77","state":"active","began_at":1800003780.0,"placed_by":"sidecar","return_to":"","ended_at":null}]}','20.00','EUR','done',1800003840.0,1,1,NULL,NULL,NULL,1800003780.0,1800003780.0,1800003780.0);
INSERT INTO "actions" VALUES(20,'store',6,'await:stripe:pi_86ca3a8fda4e234c162760c8','await','{"kind":"await","key":"await:stripe:pi_86ca3a8fda4e234c162760c8","reason":"Stripe payment pi_86ca3a8fda4e234c162760c8 (20.00 EUR) is under way.","payment":"stripe:pi_86ca3a8fda4e234c162760c8","amount":"20.00","currency":"EUR","was":"pending","status":"on-hold","set_paid":false,"holds":[{"key":"await:stripe:pi_86ca3a8fda4e234c162760c8","cause":"under_way","payment":"stripe:pi_86ca3a8fda4e234c162760c8","state":"active","began_at":1800003780.0,"placed_by":"sidecar","return_to":"","ended_at":null}]}','20.00','EUR','done',1800003840.0,1,1,NULL,NULL,NULL,1800003780.0,1800003780.0,1800003780.0);
INSERT INTO "actions" VALUES(21,'store',7,'hold:amount','hold','{"kind":"hold","key":"hold:amount","reason":"The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_32cba96c5cb1c1e42f6b634e (15.00 EUR).","payment":"stripe:pi_32cba96c5cb1c1e42f6b634e","amount":"15.00","currency":"EUR","was":"processing","holds":[{"key":"amount","cause":"amount","payment":"stripe:pi_32cba96c5cb1c1e42f6b634e","state":"active","began_at":1800003780.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"status":"on-hold","set_paid":false}','15.00','EUR','done',1800003840.0,1,1,NULL,NULL,NULL,1800003780.0,1800003780.0,1800003780.0);
INSERT INTO "actions" VALUES(22,'note',7,'bf849e9a','note','woo-sidecar: Wrong amount or currency. The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_32cba96c5cb1c1e42f6b634e (15.00 EUR). Accept the amount, collect the rest, or refund the payment. [bf849e9a]',NULL,NULL,'done',1800004080.0,1,1,NULL,NULL,NULL,1800003780.0,NULL,1800003780.0);
INSERT INTO "actions" VALUES(23,'store',8,'pay:stripe:pi_241b16cffd9251db59f8f433','pay','{"kind":"pay","key":"pay:stripe:pi_241b16cffd9251db59f8f433","reason":"Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR) succeeded.","payment":"stripe:pi_241b16cffd9251db59f8f433","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_241b16cffd9251db59f8f433"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800003840.0,1,1,NULL,NULL,NULL,1800003780.0,1800003780.0,1800003780.0);
INSERT INTO "actions" VALUES(24,'note',4,'989dbd4a','note','woo-sidecar: Put the order on hold. [989dbd4a]',NULL,NULL,'done',1800004080.0,1,1,NULL,NULL,NULL,1800003780.0,NULL,1800003780.0);
INSERT INTO "actions" VALUES(25,'note',7,'4bb8cdd4','note','woo-sidecar: Put the order on hold. [4bb8cdd4]',NULL,NULL,'done',1800004080.0,1,1,NULL,NULL,NULL,1800003780.0,NULL,1800003780.0);
INSERT INTO "actions" VALUES(26,'note',8,'943ee5c0','note','woo-sidecar: Marked the order paid. Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR) succeeded. [943ee5c0]',NULL,NULL,'done',1800004080.0,1,1,NULL,NULL,NULL,1800003780.0,NULL,1800003780.0);
INSERT INTO "actions" VALUES(27,'note',5,'bc7aece8','note','woo-sidecar: Put the order on hold until the money is in. Stripe payment pi_856e54e0b58efd9c4b603d77 (20.00 EUR) is in fraud review. [bc7aece8]',NULL,NULL,'done',1800004080.0,1,1,NULL,NULL,NULL,1800003780.0,NULL,1800003780.0);
INSERT INTO "actions" VALUES(28,'note',6,'7b0e633e','note','woo-sidecar: Put the order on hold until the money is in. Stripe payment pi_86ca3a8fda4e234c162760c8 (20.00 EUR) is under way. [7b0e633e]',NULL,NULL,'done',1800004080.0,1,1,NULL,NULL,NULL,1800003780.0,NULL,1800003780.0);
INSERT INTO "actions" VALUES(33,'store',8,'hold:du_b8e98faada777bd7af197b87','hold','{"kind":"hold","key":"hold:du_b8e98faada777bd7af197b87","reason":"Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR) is disputed.","payment":"stripe:pi_241b16cffd9251db59f8f433","amount":"20.00","currency":"EUR","was":"processing","holds":[{"key":"du_b8e98faada777bd7af197b87","cause":"dispute","payment":"stripe:pi_241b16cffd9251db59f8f433","state":"active","began_at":1800003840.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"status":"on-hold","set_paid":false}','20.00','EUR','done',1800003900.0,1,1,NULL,NULL,NULL,1800003840.0,1800003840.0,1800003840.0);
INSERT INTO "actions" VALUES(34,'note',8,'65ee343b','note','woo-sidecar: Dispute. The buyer disputes 20.00 EUR of Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR). The deadline to answer is 2027-01-29 09:04 UTC. Answer it at the gateway before the deadline, and keep the parcel back. [65ee343b]',NULL,NULL,'done',1800004140.0,1,1,NULL,NULL,NULL,1800003840.0,NULL,1800003840.0);
INSERT INTO "actions" VALUES(35,'note',8,'d97c047e','note','woo-sidecar: Put the order on hold. [d97c047e]',NULL,NULL,'done',1800004140.0,1,1,NULL,NULL,NULL,1800003840.0,NULL,1800003840.0);
INSERT INTO "actions" VALUES(37,'note',9,'8ac5e15b','note','woo-sidecar: Money for a cancelled order. This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9712963447365c4c138557b3 (20.00 EUR). Reinstate the order, or refund the payment. [8ac5e15b]',NULL,NULL,'done',1800007740.0,1,1,NULL,NULL,NULL,1800007440.0,NULL,1800007440.0);
INSERT INTO "actions" VALUES(38,'note',10,'8859834b','note','woo-sidecar: Money for a cancelled order. This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_67b6174f3329fb9f120279e6 (20.00 EUR). Reinstate the order, or refund the payment. [8859834b]',NULL,NULL,'done',1800007740.0,1,1,NULL,NULL,NULL,1800007440.0,NULL,1800007440.0);
INSERT INTO "actions" VALUES(39,'note',11,'ff32aa30','note','woo-sidecar: Money for a cancelled order. This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_f2488d6b95f8ee91b7e9ddd5 (20.00 EUR). Reinstate the order, or refund the payment. [ff32aa30]',NULL,NULL,'done',1800007740.0,1,1,NULL,NULL,NULL,1800007440.0,NULL,1800007440.0);
INSERT INTO "actions" VALUES(40,'store',12,'await:stripe:pi_325832346923055952f083b4','await','{"kind":"await","key":"await:stripe:pi_325832346923055952f083b4","reason":"Stripe payment pi_325832346923055952f083b4 (20.00 EUR) is under way.","payment":"stripe:pi_325832346923055952f083b4","amount":"20.00","currency":"EUR","was":"pending","status":"on-hold","set_paid":false,"holds":[{"key":"await:stripe:pi_325832346923055952f083b4","cause":"under_way","payment":"stripe:pi_325832346923055952f083b4","state":"active","began_at":1800007440.0,"placed_by":"sidecar","return_to":"","ended_at":null}]}','20.00','EUR','done',1800007500.0,1,1,NULL,NULL,NULL,1800007440.0,1800007440.0,1800007440.0);
INSERT INTO "actions" VALUES(41,'note',12,'e1bb7656','note','woo-sidecar: Put the order on hold until the money is in. Stripe payment pi_325832346923055952f083b4 (20.00 EUR) is under way. [e1bb7656]',NULL,NULL,'done',1800007740.0,1,1,NULL,NULL,NULL,1800007440.0,NULL,1800007440.0);
INSERT INTO "actions" VALUES(42,'store',12,'fail:stripe:pi_325832346923055952f083b4','fail','{"kind":"fail","key":"fail:stripe:pi_325832346923055952f083b4","reason":"Stripe payment pi_325832346923055952f083b4 (20.00 EUR) failed for good.","payment":"stripe:pi_325832346923055952f083b4","amount":"20.00","currency":"EUR","was":"on-hold","status":"failed","set_paid":false,"holds":[]}','20.00','EUR','done',1800007500.0,1,1,NULL,NULL,NULL,1800007440.0,1800007440.0,1800007440.0);
INSERT INTO "actions" VALUES(43,'note',12,'f530f429','note','woo-sidecar: Marked the order failed. Stripe payment pi_325832346923055952f083b4 (20.00 EUR) failed for good. [f530f429]',NULL,NULL,'done',1800007740.0,1,1,NULL,NULL,NULL,1800007440.0,NULL,1800007440.0);
INSERT INTO "actions" VALUES(44,'store',13,'pay:stripe:pi_3ee4f7c48d32a9a52d89bc05','pay','{"kind":"pay","key":"pay:stripe:pi_3ee4f7c48d32a9a52d89bc05","reason":"Stripe payment pi_3ee4f7c48d32a9a52d89bc05 (20.00 EUR) succeeded.","payment":"stripe:pi_3ee4f7c48d32a9a52d89bc05","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_3ee4f7c48d32a9a52d89bc05"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800007500.0,1,1,NULL,NULL,NULL,1800007440.0,1800007440.0,1800007440.0);
INSERT INTO "actions" VALUES(45,'note',13,'da15549d','note','woo-sidecar: Marked the order paid. Stripe payment pi_3ee4f7c48d32a9a52d89bc05 (20.00 EUR) succeeded. [da15549d]',NULL,NULL,'done',1800007740.0,1,1,NULL,NULL,NULL,1800007440.0,NULL,1800007440.0);
INSERT INTO "actions" VALUES(47,'note',13,'27df3d6d','note','woo-sidecar: A change that only you can make. 20.00 EUR was refunded at Stripe (re_71c28d529ea0fa41f0d2eafd). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped". Make the change in wp-admin, if it is right. [27df3d6d]',NULL,NULL,'done',1800007800.0,1,1,NULL,NULL,NULL,1800007500.0,NULL,1800007500.0);
INSERT INTO "actions" VALUES(48,'store',14,'pay:stripe:pi_f2a0887f46ca4674780d6e1e','pay','{"kind":"pay","key":"pay:stripe:pi_f2a0887f46ca4674780d6e1e","reason":"Stripe payment pi_f2a0887f46ca4674780d6e1e (20.00 EUR) succeeded.","payment":"stripe:pi_f2a0887f46ca4674780d6e1e","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_f2a0887f46ca4674780d6e1e"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800007560.0,1,1,NULL,NULL,NULL,1800007500.0,1800007500.0,1800007500.0);
INSERT INTO "actions" VALUES(49,'note',14,'126e747c','note','woo-sidecar: Marked the order paid. Stripe payment pi_f2a0887f46ca4674780d6e1e (20.00 EUR) succeeded. [126e747c]',NULL,NULL,'done',1800007800.0,1,1,NULL,NULL,NULL,1800007500.0,NULL,1800007500.0);
INSERT INTO "actions" VALUES(51,'note',14,'217586d6','note','woo-sidecar: A change that only you can make. 20.00 EUR was refunded at Stripe (re_659a3c8b610342d30410f434). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped". Make the change in wp-admin, if it is right. [217586d6]',NULL,NULL,'done',1800007860.0,1,1,NULL,NULL,NULL,1800007560.0,NULL,1800007560.0);
INSERT INTO "actions" VALUES(52,'note',12,'8fd904b8','note','woo-sidecar: A change that only you can make. Stripe payment pi_325832346923055952f083b4 (20.00 EUR) failed for good. The order is on hold again and keeps its stock. Cancel it, or ask for payment. Make the change in wp-admin, if it is right. [8fd904b8]',NULL,NULL,'done',1800011460.0,1,1,NULL,NULL,NULL,1800011160.0,NULL,1800011160.0);
INSERT INTO "actions" VALUES(53,'store',16,'pay:stripe:pi_a49b51fe317566a1264547df','pay','{"kind":"pay","key":"pay:stripe:pi_a49b51fe317566a1264547df","reason":"Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) succeeded.","payment":"stripe:pi_a49b51fe317566a1264547df","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_a49b51fe317566a1264547df"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800011220.0,1,1,NULL,NULL,NULL,1800011160.0,1800011160.0,1800011160.0);
INSERT INTO "actions" VALUES(54,'note',16,'999d70cd','note','woo-sidecar: Marked the order paid. Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) succeeded. [999d70cd]',NULL,NULL,'done',1800011460.0,1,1,NULL,NULL,NULL,1800011160.0,NULL,1800011160.0);
INSERT INTO "actions" VALUES(56,'note',16,'8acaecdb','note','woo-sidecar: Not known whether a target got it. The target courier may or may not have got order.paid (20.00 EUR) for order 116. The connection broke before it answered. Its key is wsc_836e73189fe49c700518eff1cd9403ca. Look it up at the target. [8acaecdb]',NULL,NULL,'done',1800011460.0,1,1,NULL,NULL,NULL,1800011160.0,NULL,1800011160.0);
INSERT INTO "actions" VALUES(57,'store',17,'pay:stripe:pi_45edd09c10f4f08993d7b40f','pay','{"kind":"pay","key":"pay:stripe:pi_45edd09c10f4f08993d7b40f","reason":"Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR) succeeded.","payment":"stripe:pi_45edd09c10f4f08993d7b40f","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_45edd09c10f4f08993d7b40f"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800011280.0,1,1,NULL,NULL,NULL,1800011220.0,1800011220.0,1800011220.0);
INSERT INTO "actions" VALUES(58,'note',17,'39c1765c','note','woo-sidecar: Marked the order paid. Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR) succeeded. [39c1765c]',NULL,NULL,'done',1800011520.0,1,1,NULL,NULL,NULL,1800011220.0,NULL,1800011220.0);
INSERT INTO "actions" VALUES(60,'store',17,'hold:du_04199d8493fed53daa395c83','hold','{"kind":"hold","key":"hold:du_04199d8493fed53daa395c83","reason":"Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR) is disputed.","payment":"stripe:pi_45edd09c10f4f08993d7b40f","amount":"20.00","currency":"EUR","was":"processing","holds":[{"key":"du_04199d8493fed53daa395c83","cause":"dispute","payment":"stripe:pi_45edd09c10f4f08993d7b40f","state":"active","began_at":1800014880.0,"placed_by":"sidecar","return_to":"processing","ended_at":null}],"status":"on-hold","set_paid":false}','20.00','EUR','done',1800014940.0,1,1,NULL,NULL,NULL,1800014880.0,1800014880.0,1800014880.0);
INSERT INTO "actions" VALUES(61,'note',17,'d5dffdb5','note','woo-sidecar: Dispute. The buyer disputes 20.00 EUR of Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR). The deadline to answer is 2027-01-29 12:08 UTC. Answer it at the gateway before the deadline, and keep the parcel back. [d5dffdb5]',NULL,NULL,'done',1800015180.0,1,1,NULL,NULL,NULL,1800014880.0,NULL,1800014880.0);
INSERT INTO "actions" VALUES(62,'note',17,'f95cec6f','note','woo-sidecar: Put the order on hold. [f95cec6f]',NULL,NULL,'done',1800015180.0,1,1,NULL,NULL,NULL,1800014880.0,NULL,1800014880.0);
INSERT INTO "actions" VALUES(64,'store',18,'pay:stripe:pi_cccd320a5bd4f8b98f0cc5d8','pay','{"kind":"pay","key":"pay:stripe:pi_cccd320a5bd4f8b98f0cc5d8","reason":"Stripe payment pi_cccd320a5bd4f8b98f0cc5d8 (20.00 EUR) succeeded.","payment":"stripe:pi_cccd320a5bd4f8b98f0cc5d8","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_cccd320a5bd4f8b98f0cc5d8"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800018540.0,1,1,NULL,NULL,NULL,1800018480.0,1800018480.0,1800018480.0);
INSERT INTO "actions" VALUES(65,'note',18,'2cf1cd98','note','woo-sidecar: Marked the order paid. Stripe payment pi_cccd320a5bd4f8b98f0cc5d8 (20.00 EUR) succeeded. [2cf1cd98]',NULL,NULL,'done',1800018780.0,1,1,NULL,NULL,NULL,1800018480.0,NULL,1800018480.0);
INSERT INTO "actions" VALUES(67,'note',18,'bb61e28b','note','woo-sidecar: Should a target still get this order?. The target courier has not been sent order.paid (20.00 EUR) for order 118. The order has been marked completed meanwhile. Send it, or dismiss this if it was seen to by hand. [bb61e28b]',NULL,NULL,'done',1.80002269050543045998e+09,1,1,NULL,NULL,NULL,1.80002239050543045998e+09,NULL,1.80002239050543045998e+09);
INSERT INTO "actions" VALUES(68,'store',19,'pay:stripe:pi_ca2d1d2fcefe36f0d8c72f1b','pay','{"kind":"pay","key":"pay:stripe:pi_ca2d1d2fcefe36f0d8c72f1b","reason":"Stripe payment pi_ca2d1d2fcefe36f0d8c72f1b (20.00 EUR) succeeded.","payment":"stripe:pi_ca2d1d2fcefe36f0d8c72f1b","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_ca2d1d2fcefe36f0d8c72f1b"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800025800.0,1,1,NULL,NULL,NULL,1800025740.0,1800025740.0,1800025740.0);
INSERT INTO "actions" VALUES(69,'note',19,'abe3b5af','note','woo-sidecar: Marked the order paid. Stripe payment pi_ca2d1d2fcefe36f0d8c72f1b (20.00 EUR) succeeded. [abe3b5af]',NULL,NULL,'done',1800026040.0,1,1,NULL,NULL,NULL,1800025740.0,NULL,1800025740.0);
INSERT INTO "actions" VALUES(71,'store',21,'pay:stripe:pi_f1ac2cf6c9500d4317ac7a3e','pay','{"kind":"pay","key":"pay:stripe:pi_f1ac2cf6c9500d4317ac7a3e","reason":"Stripe payment pi_f1ac2cf6c9500d4317ac7a3e (20.00 EUR) succeeded.","payment":"stripe:pi_f1ac2cf6c9500d4317ac7a3e","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_f1ac2cf6c9500d4317ac7a3e"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800025860.0,1,1,NULL,NULL,NULL,1800025800.0,1800025800.0,1800025800.0);
INSERT INTO "actions" VALUES(72,'note',21,'dd92b8b2','note','woo-sidecar: Marked the order paid. Stripe payment pi_f1ac2cf6c9500d4317ac7a3e (20.00 EUR) succeeded. [dd92b8b2]',NULL,NULL,'done',1800026100.0,1,1,NULL,NULL,NULL,1800025800.0,NULL,1800025800.0);
INSERT INTO "actions" VALUES(74,'store',22,'pay:stripe:pi_09f84a0744952399afdb68aa','pay','{"kind":"pay","key":"pay:stripe:pi_09f84a0744952399afdb68aa","reason":"Stripe payment pi_09f84a0744952399afdb68aa (20.00 EUR) succeeded.","payment":"stripe:pi_09f84a0744952399afdb68aa","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_09f84a0744952399afdb68aa"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','done',1800025860.0,1,1,NULL,NULL,NULL,1800025800.0,1800025800.0,1800025800.0);
INSERT INTO "actions" VALUES(75,'note',22,'7a0e048e','note','woo-sidecar: Marked the order paid. Stripe payment pi_09f84a0744952399afdb68aa (20.00 EUR) succeeded. [7a0e048e]',NULL,NULL,'done',1800026100.0,1,1,NULL,NULL,NULL,1800025800.0,NULL,1800025800.0);
INSERT INTO "actions" VALUES(77,'store',23,'pay:stripe:pi_d0dfef1161d23282b6222be1','pay','{"kind":"pay","key":"pay:stripe:pi_d0dfef1161d23282b6222be1","reason":"Stripe payment pi_d0dfef1161d23282b6222be1 (20.00 EUR) succeeded.","payment":"stripe:pi_d0dfef1161d23282b6222be1","amount":"20.00","currency":"EUR","was":"pending","verifies":["stripe:pi_d0dfef1161d23282b6222be1"],"status":"","set_paid":true,"holds":[]}','20.00','EUR','unknown',1800025860.0,1,0,NULL,NULL,NULL,1800025800.0,1800025800.0,NULL);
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
INSERT INTO "balances" VALUES(1,'EUR','0','0','0','20.00','0','0','0','0',1800000000.0);
INSERT INTO "balances" VALUES(2,'EUR','0','0','0','20.00','5.00','0','0','0',1800003600.0);
INSERT INTO "balances" VALUES(3,'EUR','0','0','0','20.00','0','20.00','0','0',1800003660.0);
INSERT INTO "balances" VALUES(4,'EUR','0','0','0','20.00','0','0','0','0',1800003720.0);
INSERT INTO "balances" VALUES(5,'EUR','0','0','0','20.00','0','0','0','0',1800003780.0);
INSERT INTO "balances" VALUES(6,'EUR','0','0','20.00','0','0','0','0','0',NULL);
INSERT INTO "balances" VALUES(7,'EUR','0','0','0','15.00','0','0','0','0',1800003780.0);
INSERT INTO "balances" VALUES(8,'EUR','0','0','0','20.00','0','20.00','0','0',1800003780.0);
INSERT INTO "balances" VALUES(9,'EUR','0','0','0','20.00','0','0','0','0',1800007440.0);
INSERT INTO "balances" VALUES(10,'EUR','0','0','0','20.00','0','0','0','0',1800007440.0);
INSERT INTO "balances" VALUES(11,'EUR','0','0','0','20.00','0','0','0','0',1800007440.0);
INSERT INTO "balances" VALUES(12,'EUR','0','0','0','0','0','0','0','0',NULL);
INSERT INTO "balances" VALUES(13,'EUR','0','0','0','20.00','20.00','0','0','0',1800007440.0);
INSERT INTO "balances" VALUES(14,'EUR','0','0','0','20.00','20.00','0','0','0',1800007500.0);
INSERT INTO "balances" VALUES(15,'EUR','0','0','20.00','0','0','0','0','0',NULL);
INSERT INTO "balances" VALUES(16,'EUR','0','0','0','20.00','0','0','0','0',1800011160.0);
INSERT INTO "balances" VALUES(17,'EUR','0','0','0','20.00','0','20.00','0','0',1800011220.0);
INSERT INTO "balances" VALUES(18,'EUR','0','0','0','20.00','0','0','0','0',1800018480.0);
INSERT INTO "balances" VALUES(19,'EUR','0','0','0','20.00','0','0','0','0',1800025740.0);
INSERT INTO "balances" VALUES(20,'EUR','0','0','0','20.00','0','0','0','0',1800025800.0);
INSERT INTO "balances" VALUES(21,'EUR','0','0','0','20.00','0','0','0','0',1800025800.0);
INSERT INTO "balances" VALUES(22,'EUR','0','0','0','20.00','0','0','0','0',1800025800.0);
INSERT INTO "balances" VALUES(23,'EUR','0','0','0','20.00','0','0','0','0',1800025800.0);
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
INSERT INTO "cases" VALUES(1,'order:1','history','pay:stripe:pi_764dc36b8aaaeefe9134edf0',1,'stripe:pi_764dc36b8aaaeefe9134edf0','Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) succeeded. That was before the first start, so the sidecar did not mark the order paid.','','','20.00','EUR',NULL,1,'open','','',0,1800003600.0,NULL);
INSERT INTO "cases" VALUES(2,'order:3','dispute','du_7201945962768e365f2c1fb7',3,'stripe:pi_6ec429c1848f8b3955575027','The buyer disputes 20.00 EUR of Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR). The deadline to answer is 2027-01-29 09:02 UTC.','','1801213320','20.00','EUR',1801213320.0,0,'open','','',0,1800003720.0,NULL);
INSERT INTO "cases" VALUES(3,'order:4','review','stripe:pi_64793ed6648dcf8f8a4010ea',4,'stripe:pi_64793ed6648dcf8f8a4010ea','Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is in fraud review.','','','20.00','EUR',NULL,0,'open','','',0,1800003780.0,NULL);
INSERT INTO "cases" VALUES(4,'order:7','wrong_amount','',7,'stripe:pi_32cba96c5cb1c1e42f6b634e','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_32cba96c5cb1c1e42f6b634e (15.00 EUR).','','20.00 EUR 15.00 EUR','15.00','EUR',NULL,0,'open','','',0,1800003780.0,NULL);
INSERT INTO "cases" VALUES(5,'order:8','dispute','du_b8e98faada777bd7af197b87',8,'stripe:pi_241b16cffd9251db59f8f433','The buyer disputes 20.00 EUR of Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR). The deadline to answer is 2027-01-29 09:04 UTC.','','1801213440','20.00','EUR',1801213440.0,0,'open','','',0,1800003840.0,NULL);
INSERT INTO "cases" VALUES(6,'order:9','paid_after_cancel','',9,'stripe:pi_9712963447365c4c138557b3','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9712963447365c4c138557b3 (20.00 EUR).','','cancelled 20.00 EUR 20.00 EUR','20.00','EUR',NULL,0,'open','','',0,1800007440.0,NULL);
INSERT INTO "cases" VALUES(7,'order:10','paid_after_cancel','',10,'stripe:pi_67b6174f3329fb9f120279e6','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_67b6174f3329fb9f120279e6 (20.00 EUR).','','cancelled 20.00 EUR 20.00 EUR','20.00','EUR',NULL,0,'dismissed','','Spoke to the buyer.',0,1800007440.0,1800011160.0);
INSERT INTO "cases" VALUES(8,'order:11','paid_after_cancel','',11,'stripe:pi_f2488d6b95f8ee91b7e9ddd5','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_f2488d6b95f8ee91b7e9ddd5 (20.00 EUR).','','cancelled 20.00 EUR 20.00 EUR','20.00','EUR',NULL,0,'open','reinstate','Spoke to the buyer.',0,1800007440.0,NULL);
INSERT INTO "cases" VALUES(9,'order:13','refund_not_recorded','re_71c28d529ea0fa41f0d2eafd',13,'stripe:pi_3ee4f7c48d32a9a52d89bc05','20.00 EUR was refunded at Stripe (re_71c28d529ea0fa41f0d2eafd). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped".','','','20.00','EUR',NULL,0,'open','','',0,1800007500.0,NULL);
INSERT INTO "cases" VALUES(10,'order:14','refund_not_recorded','re_659a3c8b610342d30410f434',14,'stripe:pi_f2a0887f46ca4674780d6e1e','20.00 EUR was refunded at Stripe (re_659a3c8b610342d30410f434). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped".','','','20.00','EUR',NULL,0,'dismissed','','Spoke to the buyer.',0,1800007560.0,1800011160.0);
INSERT INTO "cases" VALUES(11,'order:12','held_without_payment','fail:stripe:pi_325832346923055952f083b4',12,'stripe:pi_325832346923055952f083b4','Stripe payment pi_325832346923055952f083b4 (20.00 EUR) failed for good. The order is on hold again and keeps its stock. Cancel it, or ask for payment.','','','20.00','EUR',NULL,0,'open','','',0,1800011160.0,NULL);
INSERT INTO "cases" VALUES(12,'delivery:55','delivery_unknown','courier:order.paid:',16,'','The target courier may or may not have got order.paid (20.00 EUR) for order 116. The connection broke before it answered. Its key is wsc_836e73189fe49c700518eff1cd9403ca.','','1800011160.0','20.00','EUR',NULL,0,'open','','',0,1800011160.0,NULL);
INSERT INTO "cases" VALUES(13,'order:17','dispute','du_04199d8493fed53daa395c83',17,'stripe:pi_45edd09c10f4f08993d7b40f','The buyer disputes 20.00 EUR of Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR). The deadline to answer is 2027-01-29 12:08 UTC.','','1801224480','20.00','EUR',1801224480.0,0,'open','','',0,1800014880.0,NULL);
INSERT INTO "cases" VALUES(14,'delivery:66','parcel_in_doubt','courier:order.paid:',18,'','The target courier has not been sent order.paid (20.00 EUR) for order 118. The order has been marked completed meanwhile.','','1800021790.5054305','20.00','EUR',NULL,0,'open','','',0,1.80002239050543045998e+09,NULL);
CREATE TABLE cursors (
    service       TEXT PRIMARY KEY,
    changes_until REAL,  -- every change up to here is stored
    listed_since  REAL,  -- every payment from here on has been listed
    swept_at      REAL,  -- its part of the last deep pass
    marks_due_at  REAL   -- when to ask its plugin for the shop's mark again
) STRICT, WITHOUT ROWID;
INSERT INTO "cursors" VALUES('store',1800024840.0,NULL,1800003600.0,NULL);
INSERT INTO "cursors" VALUES('stripe',1800025740.0,1797411600.0,1800003600.0,NULL);
CREATE TABLE deliveries (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    target          TEXT NOT NULL,
    order_ref       INTEGER NOT NULL REFERENCES orders,
    kind            TEXT NOT NULL,  -- such as 'order.paid'
    key             TEXT NOT NULL,  -- which refund, dispute or hold; '' for the parcel
    idempotency_key TEXT NOT NULL,
    body            TEXT NOT NULL,  -- the very bytes of every try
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
    CONSTRAINT only_parcels_are_checked CHECK (state != 'checking' OR kind = 'order.paid')
) STRICT;
INSERT INTO "deliveries" VALUES(3,'courier',2,'order.paid','','wsc_2a21da7a7cc2f323f9f13a54b6f91a9a','{"id":"wsc_2a21da7a7cc2f323f9f13a54b6f91a9a","type":"order.paid","timestamp":"2027-01-15T09:00:00Z","data":{"shop":"http://shop.test","order_id":101,"order_number":"101","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a78cd513413cf02ba147124c"}}','20.00','EUR','done',1800003600.0,1800003900.0,1,NULL,NULL,NULL,'parcel-1',1800003600.0,1800003600.0,1800003600.0,NULL);
INSERT INTO "deliveries" VALUES(8,'courier',2,'refund.recorded','re_fb09a1ceac6523951907a0f2','wsc_1d7cbefe1af6c92b338583c40d0427b8','{"id":"wsc_1d7cbefe1af6c92b338583c40d0427b8","type":"refund.recorded","timestamp":"2027-01-15T09:01:00Z","data":{"shop":"http://shop.test","order_id":101,"order_number":"101","amount":"5.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a78cd513413cf02ba147124c","refund_id":"re_fb09a1ceac6523951907a0f2"}}','5.00','EUR','done',1800003660.0,1800003960.0,1,NULL,NULL,NULL,'parcel-2',1800003660.0,1800003660.0,1800003660.0,NULL);
INSERT INTO "deliveries" VALUES(9,'courier',3,'order.paid','','wsc_49041d2caff513c7f6829c2b3cc167c3','{"id":"wsc_49041d2caff513c7f6829c2b3cc167c3","type":"order.paid","timestamp":"2027-01-15T09:01:00Z","data":{"shop":"http://shop.test","order_id":102,"order_number":"102","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_6ec429c1848f8b3955575027"}}','20.00','EUR','done',1800003660.0,1800003960.0,1,NULL,NULL,NULL,'parcel-3',1800003660.0,1800003660.0,1800003660.0,NULL);
INSERT INTO "deliveries" VALUES(15,'courier',3,'order.held','du_7201945962768e365f2c1fb7','wsc_ddb36e8391036f705cb0ba737832e447','{"id":"wsc_ddb36e8391036f705cb0ba737832e447","type":"order.held","timestamp":"2027-01-15T09:02:00Z","data":{"shop":"http://shop.test","order_id":102,"order_number":"102","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_6ec429c1848f8b3955575027","cause":"dispute"}}','20.00','EUR','done',1800003720.0,1800004020.0,1,NULL,NULL,NULL,'parcel-4',1800003720.0,1800003720.0,1800003720.0,NULL);
INSERT INTO "deliveries" VALUES(16,'courier',4,'order.paid','','wsc_80374bcf4bc4dd5bf0c817635aa130aa','{"id":"wsc_80374bcf4bc4dd5bf0c817635aa130aa","type":"order.paid","timestamp":"2027-01-15T09:02:00Z","data":{"shop":"http://shop.test","order_id":104,"order_number":"104","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_64793ed6648dcf8f8a4010ea"}}','20.00','EUR','done',1800003720.0,1800004020.0,1,NULL,NULL,NULL,'parcel-5',1800003720.0,1800003720.0,1800003720.0,NULL);
INSERT INTO "deliveries" VALUES(29,'courier',4,'order.held','review:stripe:pi_64793ed6648dcf8f8a4010ea','wsc_63de424274f3ccc2476ab332a55627e3','{"id":"wsc_63de424274f3ccc2476ab332a55627e3","type":"order.held","timestamp":"2027-01-15T09:02:00Z","data":{"shop":"http://shop.test","order_id":104,"order_number":"104","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_64793ed6648dcf8f8a4010ea","cause":"review"}}','20.00','EUR','done',1800003780.0,1800004080.0,1,NULL,NULL,NULL,'parcel-6',1800003780.0,1800003780.0,1800003780.0,NULL);
INSERT INTO "deliveries" VALUES(30,'courier',5,'order.held','review:stripe:pi_856e54e0b58efd9c4b603d77','wsc_47bd339526ba7eafa78c46c898bafb47','{"id":"wsc_47bd339526ba7eafa78c46c898bafb47","type":"order.held","timestamp":"2027-01-15T09:03:00Z","data":{"shop":"http://shop.test","order_id":105,"order_number":"105","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_856e54e0b58efd9c4b603d77","cause":"review"}}','20.00','EUR','done',1800003780.0,1800004080.0,1,NULL,NULL,NULL,'parcel-7',1800003780.0,1800003780.0,1800003780.0,NULL);
INSERT INTO "deliveries" VALUES(31,'courier',7,'order.held','amount','wsc_440616448a2fe546561bd704f5848aff','{"id":"wsc_440616448a2fe546561bd704f5848aff","type":"order.held","timestamp":"2027-01-15T09:03:00Z","data":{"shop":"http://shop.test","order_id":107,"order_number":"107","amount":"15.00","currency":"EUR","gateway":"stripe","payment_id":"pi_32cba96c5cb1c1e42f6b634e","cause":"amount"}}','15.00','EUR','done',1800003780.0,1800004080.0,1,NULL,NULL,NULL,'parcel-8',1800003780.0,1800003780.0,1800003780.0,NULL);
INSERT INTO "deliveries" VALUES(32,'courier',8,'order.paid','','wsc_3388cb1ca941cb3c573678c3c1fe1942','{"id":"wsc_3388cb1ca941cb3c573678c3c1fe1942","type":"order.paid","timestamp":"2027-01-15T09:03:00Z","data":{"shop":"http://shop.test","order_id":108,"order_number":"108","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_241b16cffd9251db59f8f433"}}','20.00','EUR','done',1800003780.0,1800004080.0,1,NULL,NULL,NULL,'parcel-9',1800003780.0,1800003780.0,1800003780.0,NULL);
INSERT INTO "deliveries" VALUES(36,'courier',8,'order.held','du_b8e98faada777bd7af197b87','wsc_5b780cd968f68b97a066140175011bf0','{"id":"wsc_5b780cd968f68b97a066140175011bf0","type":"order.held","timestamp":"2027-01-15T09:04:00Z","data":{"shop":"http://shop.test","order_id":108,"order_number":"108","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_241b16cffd9251db59f8f433","cause":"dispute"}}','20.00','EUR','done',1800003840.0,1800004140.0,1,NULL,NULL,NULL,'parcel-10',1800003840.0,1800003840.0,1800003840.0,NULL);
INSERT INTO "deliveries" VALUES(46,'courier',13,'order.paid','','wsc_1dca0f0ac0553504d8690c4c852ce10f','{"id":"wsc_1dca0f0ac0553504d8690c4c852ce10f","type":"order.paid","timestamp":"2027-01-15T10:04:00Z","data":{"shop":"http://shop.test","order_id":113,"order_number":"113","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_3ee4f7c48d32a9a52d89bc05"}}','20.00','EUR','done',1800007440.0,1800007740.0,1,NULL,NULL,NULL,'parcel-11',1800007440.0,1800007440.0,1800007440.0,NULL);
INSERT INTO "deliveries" VALUES(50,'courier',14,'order.paid','','wsc_59faf3c7863250abad6cbe462415dfad','{"id":"wsc_59faf3c7863250abad6cbe462415dfad","type":"order.paid","timestamp":"2027-01-15T10:05:00Z","data":{"shop":"http://shop.test","order_id":114,"order_number":"114","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_f2a0887f46ca4674780d6e1e"}}','20.00','EUR','done',1800007500.0,1800007800.0,1,NULL,NULL,NULL,'parcel-12',1800007500.0,1800007500.0,1800007500.0,NULL);
INSERT INTO "deliveries" VALUES(55,'courier',16,'order.paid','','wsc_836e73189fe49c700518eff1cd9403ca','{"id":"wsc_836e73189fe49c700518eff1cd9403ca","type":"order.paid","timestamp":"2027-01-15T11:06:00Z","data":{"shop":"http://shop.test","order_id":116,"order_number":"116","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_a49b51fe317566a1264547df"}}','20.00','EUR','needs_person',1800011160.0,1800011160.0,1,NULL,NULL,'The connection broke before it answered.',NULL,1800011160.0,1800011160.0,1800011160.0,NULL);
INSERT INTO "deliveries" VALUES(59,'courier',17,'order.paid','','wsc_d4eb4ee8f7f766a3216c890197420f92','{"id":"wsc_d4eb4ee8f7f766a3216c890197420f92","type":"order.paid","timestamp":"2027-01-15T11:07:00Z","data":{"shop":"http://shop.test","order_id":117,"order_number":"117","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_45edd09c10f4f08993d7b40f"}}','20.00','EUR','withheld',1.80001453050543045998e+09,1.80001453248383927345e+09,0,NULL,NULL,NULL,NULL,1800011220.0,1.80001453050543045998e+09,NULL,NULL);
INSERT INTO "deliveries" VALUES(63,'courier',17,'order.held','du_04199d8493fed53daa395c83','wsc_86614998b9086b77e7f87807ad88688e','{"id":"wsc_86614998b9086b77e7f87807ad88688e","type":"order.held","timestamp":"2027-01-15T12:08:00Z","data":{"shop":"http://shop.test","order_id":117,"order_number":"117","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_45edd09c10f4f08993d7b40f","cause":"dispute"}}','20.00','EUR','done',1.80001513050543045998e+09,1.80001543050543045998e+09,1,NULL,NULL,NULL,'parcel-14',1800014880.0,1.80001513050543045998e+09,1.80001513050543045998e+09,NULL);
INSERT INTO "deliveries" VALUES(66,'courier',18,'order.paid','','wsc_e328c554d498f6c9bd142c997d00349e','{"id":"wsc_e328c554d498f6c9bd142c997d00349e","type":"order.paid","timestamp":"2027-01-15T13:08:00Z","data":{"shop":"http://shop.test","order_id":118,"order_number":"118","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_cccd320a5bd4f8b98f0cc5d8"}}','20.00','EUR','needs_person',1.80002179050543045998e+09,1800018480.0,0,NULL,NULL,'The order has been marked completed meanwhile.',NULL,1800018480.0,1.80002179050543045998e+09,NULL,NULL);
INSERT INTO "deliveries" VALUES(70,'courier',19,'order.paid','','wsc_bb4872d4679bb5f8353e7da123498393','{"id":"wsc_bb4872d4679bb5f8353e7da123498393","type":"order.paid","timestamp":"2027-01-15T15:09:00Z","data":{"shop":"http://shop.test","order_id":119,"order_number":"119","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_ca2d1d2fcefe36f0d8c72f1b"}}','20.00','EUR','done',1800025740.0,1800026040.0,1,NULL,NULL,NULL,'parcel-15',1800025740.0,1800025740.0,1800025740.0,NULL);
INSERT INTO "deliveries" VALUES(73,'courier',21,'order.paid','','wsc_7614796bc930f6b256ee8fb3d3bebeb3','{"id":"wsc_7614796bc930f6b256ee8fb3d3bebeb3","type":"order.paid","timestamp":"2027-01-15T15:10:00Z","data":{"shop":"http://shop.test","order_id":121,"order_number":"121","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_f1ac2cf6c9500d4317ac7a3e"}}','20.00','EUR','waiting',1800025800.0,1800025800.0,1,NULL,NULL,NULL,NULL,1800025800.0,1800025800.0,NULL,NULL);
INSERT INTO "deliveries" VALUES(76,'courier',22,'order.paid','','wsc_62098ad4038dced9543d155b1520e184','{"id":"wsc_62098ad4038dced9543d155b1520e184","type":"order.paid","timestamp":"2027-01-15T15:10:00Z","data":{"shop":"http://shop.test","order_id":122,"order_number":"122","amount":"20.00","currency":"EUR","gateway":"stripe","payment_id":"pi_09f84a0744952399afdb68aa"}}','20.00','EUR','in_flight',1800025800.0,1800026100.0,1,'75fdaff0c3bbcc09','serve',NULL,NULL,1800025800.0,1800025800.0,1800025800.0,NULL);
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
INSERT INTO "events" VALUES(7,'stripe','','test','evt_b9676e08687c040b9d309471','refund.created','pi_a78cd513413cf02ba147124c',1800003660.0,1800003660.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(8,'stripe','','test','evt_44ac96d68b6026e9c22f9da4','charge.refunded','pi_a78cd513413cf02ba147124c',1800003660.0,1800003660.0,1,1,NULL,NULL,1800003600.0);
INSERT INTO "events" VALUES(9,'stripe','','test','evt_ac817ac5093dc5550508a125','payment_intent.created','',1800003660.0,1800003660.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(10,'stripe','','test','evt_f2de5d0679babe210ab8527d','charge.succeeded','pi_6ec429c1848f8b3955575027',1800003660.0,1800003660.0,1,1,NULL,'captured',1800003660.0);
INSERT INTO "events" VALUES(11,'stripe','','test','evt_766b889bfa8a653d62dd0014','payment_intent.succeeded','pi_6ec429c1848f8b3955575027',1800003660.0,1800003660.0,1,1,NULL,'captured',1800003660.0);
INSERT INTO "events" VALUES(12,'stripe','','test','evt_c9a7d267ac56a5be75860e12','charge.dispute.created','pi_6ec429c1848f8b3955575027',1800003720.0,1800003720.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(13,'stripe','','test','evt_467290ed401e36e1688ff28b','charge.dispute.funds_withdrawn','pi_6ec429c1848f8b3955575027',1800003720.0,1800003720.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(14,'stripe','','test','evt_1e75573041a307eac3c39470','payment_intent.created','',1800003720.0,1800003720.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(15,'stripe','','test','evt_df444814228448377a058bd8','charge.succeeded','pi_64793ed6648dcf8f8a4010ea',1800003720.0,1800003720.0,1,1,NULL,'captured',1800003720.0);
INSERT INTO "events" VALUES(16,'stripe','','test','evt_b34a7187347c39ed4c40184d','payment_intent.succeeded','pi_64793ed6648dcf8f8a4010ea',1800003720.0,1800003720.0,1,1,NULL,'captured',1800003720.0);
INSERT INTO "events" VALUES(17,'stripe','','test','evt_2cdb70f8470aac498c77a1d5','review.opened','pi_64793ed6648dcf8f8a4010ea',1800003780.0,1800003780.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(18,'stripe','','test','evt_d1aeb60f12e5b5d33b33fbf9','payment_intent.created','',1800003780.0,1800003780.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(19,'stripe','','test','evt_1780539cc710c88b5323a3d5','review.opened','pi_856e54e0b58efd9c4b603d77',1800003780.0,1800003780.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(20,'stripe','','test','evt_ad03666f4a720c1a6428c03d','charge.succeeded','pi_856e54e0b58efd9c4b603d77',1800003780.0,1800003780.0,1,1,NULL,'captured',1800003780.0);
INSERT INTO "events" VALUES(21,'stripe','','test','evt_92509c05acc29ed365e87be5','payment_intent.succeeded','pi_856e54e0b58efd9c4b603d77',1800003780.0,1800003780.0,1,1,NULL,'captured',1800003780.0);
INSERT INTO "events" VALUES(22,'stripe','','test','evt_a7c0cb25c466569a067efea1','payment_intent.created','',1800003780.0,1800003780.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(23,'stripe','','test','evt_4a695a743ddd81958a5afa89','charge.pending','pi_86ca3a8fda4e234c162760c8',1800003780.0,1800003780.0,1,1,NULL,NULL,1800003780.0);
INSERT INTO "events" VALUES(24,'stripe','','test','evt_6f8f960e380ff81bce93f70d','payment_intent.processing','pi_86ca3a8fda4e234c162760c8',1800003780.0,1800003780.0,1,1,NULL,'underway',1800003780.0);
INSERT INTO "events" VALUES(25,'stripe','','test','evt_84abbff22befee333805ce56','payment_intent.created','',1800003780.0,1800003780.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(26,'stripe','','test','evt_5480595e9cfe3405639baafd','charge.succeeded','pi_32cba96c5cb1c1e42f6b634e',1800003780.0,1800003780.0,1,1,NULL,'captured',1800003780.0);
INSERT INTO "events" VALUES(27,'stripe','','test','evt_238665c1d88cc206ed107e7c','payment_intent.succeeded','pi_32cba96c5cb1c1e42f6b634e',1800003780.0,1800003780.0,1,1,NULL,'captured',1800003780.0);
INSERT INTO "events" VALUES(28,'stripe','','test','evt_0b6fdb8d266c88e64cdc4d3b','payment_intent.created','',1800003780.0,1800003780.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(29,'stripe','','test','evt_e9b3cffeec03917b8f78ffc5','charge.succeeded','pi_241b16cffd9251db59f8f433',1800003780.0,1800003780.0,1,1,NULL,'captured',1800003780.0);
INSERT INTO "events" VALUES(30,'stripe','','test','evt_95fb88a503676f0e79af0703','payment_intent.succeeded','pi_241b16cffd9251db59f8f433',1800003780.0,1800003780.0,1,1,NULL,'captured',1800003780.0);
INSERT INTO "events" VALUES(31,'stripe','','test','evt_420705189f16a6d4550c170b','charge.dispute.created','pi_241b16cffd9251db59f8f433',1800003840.0,1800003840.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(32,'stripe','','test','evt_63658952952bd9836b219b8b','charge.dispute.funds_withdrawn','pi_241b16cffd9251db59f8f433',1800003840.0,1800003840.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(33,'stripe','','test','evt_884d0b8caaf03f14b8e42805','payment_intent.created','',1800007440.0,1800007440.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(34,'stripe','','test','evt_1a449e6b8a1090cdf9047708','charge.succeeded','pi_9712963447365c4c138557b3',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(35,'stripe','','test','evt_5485f2b316a04363bebd5433','payment_intent.succeeded','pi_9712963447365c4c138557b3',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(36,'stripe','','test','evt_761b479114529de08037e595','payment_intent.created','',1800007440.0,1800007440.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(37,'stripe','','test','evt_6ab6df09c9c761b2d02c922a','charge.succeeded','pi_67b6174f3329fb9f120279e6',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(38,'stripe','','test','evt_9ba7460e3a0447c4e1ab9520','payment_intent.succeeded','pi_67b6174f3329fb9f120279e6',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(39,'stripe','','test','evt_eca23eb9285e880d0e8e089f','payment_intent.created','',1800007440.0,1800007440.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(40,'stripe','','test','evt_27e57c7cf09fe43de341b1f8','charge.succeeded','pi_f2488d6b95f8ee91b7e9ddd5',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(41,'stripe','','test','evt_e85ac5e982db20596de12cf5','payment_intent.succeeded','pi_f2488d6b95f8ee91b7e9ddd5',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(42,'stripe','','test','evt_65039769b57e2991c605462e','payment_intent.created','',1800007440.0,1800007440.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(43,'stripe','','test','evt_422884c2901cfb5fca3e4a66','charge.pending','pi_325832346923055952f083b4',1800007440.0,1800007440.0,1,1,NULL,NULL,1800007440.0);
INSERT INTO "events" VALUES(44,'stripe','','test','evt_e17832525a7099c2edb754fd','payment_intent.processing','pi_325832346923055952f083b4',1800007440.0,1800007440.0,1,1,NULL,'underway',1800007440.0);
INSERT INTO "events" VALUES(45,'stripe','','test','evt_daae5c7894bd16f341291edb','charge.failed','pi_325832346923055952f083b4',1800007440.0,1800007440.0,1,1,NULL,NULL,1800007440.0);
INSERT INTO "events" VALUES(46,'stripe','','test','evt_ea6f27051f6a83309bd586ca','payment_intent.payment_failed','pi_325832346923055952f083b4',1800007440.0,1800007440.0,1,1,NULL,NULL,1800007440.0);
INSERT INTO "events" VALUES(47,'stripe','','test','evt_c560b78c3ddaaf7d491fe857','payment_intent.created','',1800007440.0,1800007440.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(48,'stripe','','test','evt_2aec528e16e88f2c47f077a0','charge.succeeded','pi_3ee4f7c48d32a9a52d89bc05',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(49,'stripe','','test','evt_507462f24f6606c4004b30a2','payment_intent.succeeded','pi_3ee4f7c48d32a9a52d89bc05',1800007440.0,1800007440.0,1,1,NULL,'captured',1800007440.0);
INSERT INTO "events" VALUES(50,'stripe','','test','evt_5c08e0191c4afcba112dce24','refund.created','pi_3ee4f7c48d32a9a52d89bc05',1800007500.0,1800007500.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(51,'stripe','','test','evt_44517191edd09de1bf8e895e','charge.refunded','pi_3ee4f7c48d32a9a52d89bc05',1800007500.0,1800007500.0,1,1,NULL,NULL,1800007440.0);
INSERT INTO "events" VALUES(52,'stripe','','test','evt_1f9142dc078b4211b3532124','payment_intent.created','',1800007500.0,1800007500.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(53,'stripe','','test','evt_24b8b15239937cd3051ce517','charge.succeeded','pi_f2a0887f46ca4674780d6e1e',1800007500.0,1800007500.0,1,1,NULL,'captured',1800007500.0);
INSERT INTO "events" VALUES(54,'stripe','','test','evt_d5ab238c50ad7c7deb96c127','payment_intent.succeeded','pi_f2a0887f46ca4674780d6e1e',1800007500.0,1800007500.0,1,1,NULL,'captured',1800007500.0);
INSERT INTO "events" VALUES(55,'stripe','','test','evt_0c582095277769cf52e8b069','refund.created','pi_f2a0887f46ca4674780d6e1e',1800007560.0,1800007560.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(56,'stripe','','test','evt_ff3edab7e51c8dc304c3efa3','charge.refunded','pi_f2a0887f46ca4674780d6e1e',1800007560.0,1800007560.0,1,1,NULL,NULL,1800007500.0);
INSERT INTO "events" VALUES(57,'stripe','','test','evt_4067e79a5eb9cabf35e2d9f5','payment_intent.created','',1800007560.0,1800007560.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(58,'stripe','','test','evt_c2bf50e9c4cf27b3eabbd189','charge.pending','pi_4604902c9816cd19c77fe14b',1800007560.0,1800007560.0,1,1,NULL,NULL,1800007560.0);
INSERT INTO "events" VALUES(59,'stripe','','test','evt_3f6d2f922b6e77f17c846bce','payment_intent.processing','pi_4604902c9816cd19c77fe14b',1800007560.0,1800007560.0,1,1,NULL,'underway',1800007560.0);
INSERT INTO "events" VALUES(60,'stripe','','test','evt_7a9afa3033829e8a55e36c63','payment_intent.created','',1800011160.0,1800011160.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(61,'stripe','','test','evt_c2edf6cd141aacdd3d94f69c','charge.succeeded','pi_a49b51fe317566a1264547df',1800011160.0,1800011160.0,1,1,NULL,'captured',1800011160.0);
INSERT INTO "events" VALUES(62,'stripe','','test','evt_511d73a46ec63b975a0ebc2f','payment_intent.succeeded','pi_a49b51fe317566a1264547df',1800011160.0,1800011160.0,1,1,NULL,'captured',1800011160.0);
INSERT INTO "events" VALUES(63,'stripe','','test','evt_54ac92dca98ef3f463dcabb1','payment_intent.created','',1800011220.0,1800011220.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(64,'stripe','','test','evt_9148b31e181e2a481831b87e','charge.succeeded','pi_45edd09c10f4f08993d7b40f',1800011220.0,1800011220.0,1,1,NULL,'captured',1800011220.0);
INSERT INTO "events" VALUES(65,'stripe','','test','evt_eaeca6d954b2b9c3c43f347c','payment_intent.succeeded','pi_45edd09c10f4f08993d7b40f',1800011220.0,1800011220.0,1,1,NULL,'captured',1800011220.0);
INSERT INTO "events" VALUES(66,'stripe','','test','evt_77cd8f5e144153097ba8c139','charge.dispute.created','pi_45edd09c10f4f08993d7b40f',1800014880.0,1800014880.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(67,'stripe','','test','evt_29e2e992a61b07972d7c5ebb','charge.dispute.funds_withdrawn','pi_45edd09c10f4f08993d7b40f',1800014880.0,1800014880.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(68,'stripe','','test','evt_e03f3a0d74b8506b2b19893f','payment_intent.created','',1800018480.0,1800018480.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(69,'stripe','','test','evt_0ad133648b6be7676afacb6f','charge.succeeded','pi_cccd320a5bd4f8b98f0cc5d8',1800018480.0,1800018480.0,1,1,NULL,'captured',1800018480.0);
INSERT INTO "events" VALUES(70,'stripe','','test','evt_530923bb79a5c612e8cf4ab9','payment_intent.succeeded','pi_cccd320a5bd4f8b98f0cc5d8',1800018480.0,1800018480.0,1,1,NULL,'captured',1800018480.0);
INSERT INTO "events" VALUES(71,'stripe','','test','evt_36cc450468305b00b3bf1d3d','payment_intent.created','',1800025740.0,1800025740.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(72,'stripe','','test','evt_e04b7150d900adc895bfb5ac','charge.succeeded','pi_ca2d1d2fcefe36f0d8c72f1b',1800025740.0,1800025740.0,1,1,NULL,'captured',1800025740.0);
INSERT INTO "events" VALUES(73,'stripe','','test','evt_831926d9bf308233136d2596','payment_intent.succeeded','pi_ca2d1d2fcefe36f0d8c72f1b',1800025740.0,1800025740.0,1,1,NULL,'captured',1800025740.0);
INSERT INTO "events" VALUES(74,'stripe','','test','evt_5815aed005b30b647dfc248b','payment_intent.created','',1800025800.0,1800025800.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(75,'stripe','','test','evt_9cdecb5e480bf12f1d8dd786','charge.succeeded','pi_8f8b65f8640a6cb3d0190444',1800025800.0,1800025800.0,1,1,NULL,'captured',1800025800.0);
INSERT INTO "events" VALUES(76,'stripe','','test','evt_1b496d3c28a81b70fe0f228b','payment_intent.succeeded','pi_8f8b65f8640a6cb3d0190444',1800025800.0,1800025800.0,1,1,NULL,'captured',1800025800.0);
INSERT INTO "events" VALUES(77,'stripe','','test','evt_5e99a7d1f3700943215642fd','payment_intent.created','',1800025800.0,1800025800.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(78,'stripe','','test','evt_dbfd48c8a9695a8739e5a866','charge.succeeded','pi_f1ac2cf6c9500d4317ac7a3e',1800025800.0,1800025800.0,1,1,NULL,'captured',1800025800.0);
INSERT INTO "events" VALUES(79,'stripe','','test','evt_0512ab18383278d00ed7d609','payment_intent.succeeded','pi_f1ac2cf6c9500d4317ac7a3e',1800025800.0,1800025800.0,1,1,NULL,'captured',1800025800.0);
INSERT INTO "events" VALUES(80,'stripe','','test','evt_8729f6c3fef953efe3ce5d29','payment_intent.created','',1800025800.0,1800025800.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(81,'stripe','','test','evt_4ed4ae88c5e25e71f1e8d09e','charge.succeeded','pi_09f84a0744952399afdb68aa',1800025800.0,1800025800.0,1,1,NULL,'captured',1800025800.0);
INSERT INTO "events" VALUES(82,'stripe','','test','evt_def0925c441fa338f2cfccac','payment_intent.succeeded','pi_09f84a0744952399afdb68aa',1800025800.0,1800025800.0,1,1,NULL,'captured',1800025800.0);
INSERT INTO "events" VALUES(83,'stripe','','test','evt_3d3ed9b7a092c3efa5e68310','payment_intent.created','',1800025800.0,1800025800.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(84,'stripe','','test','evt_238264b449e1068314002f23','charge.succeeded','pi_d0dfef1161d23282b6222be1',1800025800.0,1800025800.0,1,1,NULL,'captured',1800025800.0);
INSERT INTO "events" VALUES(85,'stripe','','test','evt_8fe2bf87fc9146978ff69da9','payment_intent.succeeded','pi_d0dfef1161d23282b6222be1',1800025800.0,1800025800.0,1,1,NULL,'captured',1800025800.0);
INSERT INTO "events" VALUES(86,'stripe','','test','evt_1635dbc3505acefeda23ec7b','payment_intent.created','',1800025803.0,1800025803.0,1,1,NULL,NULL,0.0);
INSERT INTO "events" VALUES(87,'stripe','','test','evt_db65c4e14be94390c0653f41','charge.succeeded','pi_d4e835e06d06a39a21ca5304',1800025803.0,1800025803.0,1,1,NULL,'captured',1800025803.0);
INSERT INTO "events" VALUES(88,'stripe','','test','evt_0cf07378c21f5bb65f8809c8','payment_intent.succeeded','pi_d4e835e06d06a39a21ca5304',1800025803.0,1800025803.0,1,1,NULL,'captured',1800025803.0);
CREATE TABLE history (
    id        INTEGER PRIMARY KEY,
    order_ref INTEGER REFERENCES orders,
    at        REAL NOT NULL,
    kind      TEXT NOT NULL CONSTRAINT known_kind CHECK (
                  kind IN ('gateway', 'store', 'decision', 'attempt', 'change', 'delivery', 'case', 'person')),
    text      TEXT NOT NULL,
    action_id INTEGER
) STRICT;
INSERT INTO "history" VALUES(1,1,1800003600.0,'gateway','Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(2,1,1800003600.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(3,1,1800003600.0,'decision','Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) succeeded. That was before the first start, so the sidecar did not mark the order paid.',NULL);
INSERT INTO "history" VALUES(4,1,1800003600.0,'case','Case 1 opened: Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) succeeded. That was before the first start, so the sidecar did not mark the order paid.',NULL);
INSERT INTO "history" VALUES(5,2,1800003600.0,'gateway','Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(6,2,1800003600.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(7,2,1800003600.0,'decision','Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(8,2,1800003600.0,'change','Marked the order paid. Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) succeeded.',1);
INSERT INTO "history" VALUES(9,2,1800003600.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(10,2,1800003600.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(11,2,1800003600.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-1.',NULL);
INSERT INTO "history" VALUES(12,2,1800003660.0,'gateway','Stripe payment pi_a78cd513413cf02ba147124c (20.00 EUR) is captured; refund of 5.00 EUR succeeded.',NULL);
INSERT INTO "history" VALUES(13,3,1800003660.0,'gateway','Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(14,2,1800003660.0,'decision','5.00 EUR was refunded at Stripe (re_fb09a1ceac6523951907a0f2).',NULL);
INSERT INTO "history" VALUES(15,3,1800003660.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(16,3,1800003660.0,'decision','Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(17,3,1800003660.0,'change','Marked the order paid. Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR) succeeded.',5);
INSERT INTO "history" VALUES(18,2,1800003660.0,'change','Recorded the refund. 5.00 EUR was refunded at Stripe (re_fb09a1ceac6523951907a0f2).',4);
INSERT INTO "history" VALUES(19,2,1800003660.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(20,3,1800003660.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(21,3,1800003660.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(22,2,1800003660.0,'delivery','Sent refund.recorded (5.00 EUR) to courier. Its reference is parcel-2.',NULL);
INSERT INTO "history" VALUES(23,3,1800003660.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-3.',NULL);
INSERT INTO "history" VALUES(24,3,1800003720.0,'gateway','Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR) is captured; dispute over 20.00 EUR open.',NULL);
INSERT INTO "history" VALUES(25,4,1800003720.0,'gateway','Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(26,3,1800003720.0,'decision','Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR) is disputed.',NULL);
INSERT INTO "history" VALUES(27,3,1800003720.0,'case','Case 2 opened: The buyer disputes 20.00 EUR of Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR). The deadline to answer is 2027-01-29 09:02 UTC.',NULL);
INSERT INTO "history" VALUES(28,4,1800003720.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(29,4,1800003720.0,'decision','Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(30,3,1800003720.0,'change','Put the order on hold. Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR) is disputed.',10);
INSERT INTO "history" VALUES(31,4,1800003720.0,'change','Marked the order paid. Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) succeeded.',12);
INSERT INTO "history" VALUES(32,3,1800003720.0,'store','The store shows the order as on-hold, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(33,3,1800003720.0,'decision','The buyer disputes 20.00 EUR of Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR). The deadline to answer is 2027-01-29 09:02 UTC.',NULL);
INSERT INTO "history" VALUES(34,4,1800003720.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(35,4,1800003720.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(36,3,1800003720.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-4.',NULL);
INSERT INTO "history" VALUES(37,4,1800003720.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-5.',NULL);
INSERT INTO "history" VALUES(38,4,1800003780.0,'gateway','Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is captured; fraud review open.',NULL);
INSERT INTO "history" VALUES(39,5,1800003780.0,'gateway','Stripe payment pi_856e54e0b58efd9c4b603d77 (20.00 EUR) is captured; fraud review open.',NULL);
INSERT INTO "history" VALUES(40,6,1800003780.0,'gateway','Stripe payment pi_86ca3a8fda4e234c162760c8 (20.00 EUR) is underway.',NULL);
INSERT INTO "history" VALUES(41,7,1800003780.0,'gateway','Stripe payment pi_32cba96c5cb1c1e42f6b634e (15.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(42,8,1800003780.0,'gateway','Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(43,4,1800003780.0,'decision','Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is in fraud review.',NULL);
INSERT INTO "history" VALUES(44,4,1800003780.0,'case','Case 3 opened: Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is in fraud review.',NULL);
INSERT INTO "history" VALUES(45,5,1800003780.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(46,5,1800003780.0,'decision','Stripe payment pi_856e54e0b58efd9c4b603d77 (20.00 EUR) is in fraud review.',NULL);
INSERT INTO "history" VALUES(47,6,1800003780.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(48,6,1800003780.0,'decision','Stripe payment pi_86ca3a8fda4e234c162760c8 (20.00 EUR) is under way.',NULL);
INSERT INTO "history" VALUES(49,7,1800003780.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(50,7,1800003780.0,'decision','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_32cba96c5cb1c1e42f6b634e (15.00 EUR).',NULL);
INSERT INTO "history" VALUES(51,7,1800003780.0,'case','Case 4 opened: The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_32cba96c5cb1c1e42f6b634e (15.00 EUR).',NULL);
INSERT INTO "history" VALUES(52,8,1800003780.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(53,8,1800003780.0,'decision','Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(54,4,1800003780.0,'change','Put the order on hold. Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is in fraud review.',17);
INSERT INTO "history" VALUES(55,7,1800003780.0,'change','Put the order on hold. The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_32cba96c5cb1c1e42f6b634e (15.00 EUR).',21);
INSERT INTO "history" VALUES(56,8,1800003780.0,'change','Marked the order paid. Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR) succeeded.',23);
INSERT INTO "history" VALUES(57,5,1800003780.0,'change','Put the order on hold until the money is in. Stripe payment pi_856e54e0b58efd9c4b603d77 (20.00 EUR) is in fraud review.',19);
INSERT INTO "history" VALUES(58,6,1800003780.0,'change','Put the order on hold until the money is in. Stripe payment pi_86ca3a8fda4e234c162760c8 (20.00 EUR) is under way.',20);
INSERT INTO "history" VALUES(59,4,1800003780.0,'store','The store shows the order as on-hold, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(60,4,1800003780.0,'decision','Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is in fraud review.',NULL);
INSERT INTO "history" VALUES(61,5,1800003780.0,'store','The store shows the order as on-hold, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(62,5,1800003780.0,'decision','Stripe payment pi_856e54e0b58efd9c4b603d77 (20.00 EUR) is in fraud review.',NULL);
INSERT INTO "history" VALUES(63,6,1800003780.0,'store','The store shows the order as on-hold, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(64,6,1800003780.0,'decision','Stripe payment pi_86ca3a8fda4e234c162760c8 (20.00 EUR) is under way.',NULL);
INSERT INTO "history" VALUES(65,7,1800003780.0,'store','The store shows the order as on-hold, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(66,7,1800003780.0,'decision','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_32cba96c5cb1c1e42f6b634e (15.00 EUR).',NULL);
INSERT INTO "history" VALUES(67,8,1800003780.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(68,8,1800003780.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(69,4,1800003780.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-6.',NULL);
INSERT INTO "history" VALUES(70,5,1800003780.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-7.',NULL);
INSERT INTO "history" VALUES(71,7,1800003780.0,'delivery','Sent order.held (15.00 EUR) to courier. Its reference is parcel-8.',NULL);
INSERT INTO "history" VALUES(72,8,1800003780.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-9.',NULL);
INSERT INTO "history" VALUES(73,8,1800003840.0,'gateway','Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR) is captured; dispute over 20.00 EUR open.',NULL);
INSERT INTO "history" VALUES(74,8,1800003840.0,'decision','Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR) is disputed.',NULL);
INSERT INTO "history" VALUES(75,8,1800003840.0,'case','Case 5 opened: The buyer disputes 20.00 EUR of Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR). The deadline to answer is 2027-01-29 09:04 UTC.',NULL);
INSERT INTO "history" VALUES(76,8,1800003840.0,'change','Put the order on hold. Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR) is disputed.',33);
INSERT INTO "history" VALUES(77,8,1800003840.0,'store','The store shows the order as on-hold, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(78,8,1800003840.0,'decision','The buyer disputes 20.00 EUR of Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR). The deadline to answer is 2027-01-29 09:04 UTC.',NULL);
INSERT INTO "history" VALUES(79,8,1800003840.0,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-10.',NULL);
INSERT INTO "history" VALUES(80,9,1800007440.0,'gateway','Stripe payment pi_9712963447365c4c138557b3 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(81,10,1800007440.0,'gateway','Stripe payment pi_67b6174f3329fb9f120279e6 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(82,11,1800007440.0,'gateway','Stripe payment pi_f2488d6b95f8ee91b7e9ddd5 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(83,12,1800007440.0,'gateway','Stripe payment pi_325832346923055952f083b4 (20.00 EUR) is underway.',NULL);
INSERT INTO "history" VALUES(84,9,1800007440.0,'store','The store shows the order as cancelled, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(85,9,1800007440.0,'decision','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9712963447365c4c138557b3 (20.00 EUR).',NULL);
INSERT INTO "history" VALUES(86,9,1800007440.0,'case','Case 6 opened: This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9712963447365c4c138557b3 (20.00 EUR).',NULL);
INSERT INTO "history" VALUES(87,10,1800007440.0,'store','The store shows the order as cancelled, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(88,10,1800007440.0,'decision','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_67b6174f3329fb9f120279e6 (20.00 EUR).',NULL);
INSERT INTO "history" VALUES(89,10,1800007440.0,'case','Case 7 opened: This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_67b6174f3329fb9f120279e6 (20.00 EUR).',NULL);
INSERT INTO "history" VALUES(90,11,1800007440.0,'store','The store shows the order as cancelled, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(91,11,1800007440.0,'decision','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_f2488d6b95f8ee91b7e9ddd5 (20.00 EUR).',NULL);
INSERT INTO "history" VALUES(92,11,1800007440.0,'case','Case 8 opened: This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_f2488d6b95f8ee91b7e9ddd5 (20.00 EUR).',NULL);
INSERT INTO "history" VALUES(93,12,1800007440.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(94,12,1800007440.0,'decision','Stripe payment pi_325832346923055952f083b4 (20.00 EUR) is under way.',NULL);
INSERT INTO "history" VALUES(95,12,1800007440.0,'change','Put the order on hold until the money is in. Stripe payment pi_325832346923055952f083b4 (20.00 EUR) is under way.',40);
INSERT INTO "history" VALUES(96,12,1800007440.0,'store','The store shows the order as on-hold, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(97,12,1800007440.0,'decision','Stripe payment pi_325832346923055952f083b4 (20.00 EUR) is under way.',NULL);
INSERT INTO "history" VALUES(98,12,1800007440.0,'gateway','Stripe payment pi_325832346923055952f083b4 (20.00 EUR) is failed.',NULL);
INSERT INTO "history" VALUES(99,12,1800007440.0,'decision','Stripe payment pi_325832346923055952f083b4 (20.00 EUR) failed for good.',NULL);
INSERT INTO "history" VALUES(100,12,1800007440.0,'change','Marked the order failed. Stripe payment pi_325832346923055952f083b4 (20.00 EUR) failed for good.',42);
INSERT INTO "history" VALUES(101,12,1800007440.0,'store','The store shows the order as failed, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(102,12,1800007440.0,'decision','No payment has gone through.',NULL);
INSERT INTO "history" VALUES(103,13,1800007440.0,'gateway','Stripe payment pi_3ee4f7c48d32a9a52d89bc05 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(104,13,1800007440.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(105,13,1800007440.0,'decision','Stripe payment pi_3ee4f7c48d32a9a52d89bc05 (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(106,13,1800007440.0,'change','Marked the order paid. Stripe payment pi_3ee4f7c48d32a9a52d89bc05 (20.00 EUR) succeeded.',44);
INSERT INTO "history" VALUES(107,13,1800007440.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(108,13,1800007440.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(109,13,1800007440.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-11.',NULL);
INSERT INTO "history" VALUES(110,13,1800007500.0,'gateway','Stripe payment pi_3ee4f7c48d32a9a52d89bc05 (20.00 EUR) is captured; refund of 20.00 EUR succeeded.',NULL);
INSERT INTO "history" VALUES(111,14,1800007500.0,'gateway','Stripe payment pi_f2a0887f46ca4674780d6e1e (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(112,13,1800007500.0,'store','The store shows the order as shipped, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(113,13,1800007500.0,'decision','20.00 EUR was refunded at Stripe (re_71c28d529ea0fa41f0d2eafd). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped".',NULL);
INSERT INTO "history" VALUES(114,13,1800007500.0,'case','Case 9 opened: 20.00 EUR was refunded at Stripe (re_71c28d529ea0fa41f0d2eafd). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped".',NULL);
INSERT INTO "history" VALUES(115,14,1800007500.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(116,14,1800007500.0,'decision','Stripe payment pi_f2a0887f46ca4674780d6e1e (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(117,14,1800007500.0,'change','Marked the order paid. Stripe payment pi_f2a0887f46ca4674780d6e1e (20.00 EUR) succeeded.',48);
INSERT INTO "history" VALUES(118,14,1800007500.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(119,14,1800007500.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(120,14,1800007500.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-12.',NULL);
INSERT INTO "history" VALUES(121,14,1800007560.0,'gateway','Stripe payment pi_f2a0887f46ca4674780d6e1e (20.00 EUR) is captured; refund of 20.00 EUR succeeded.',NULL);
INSERT INTO "history" VALUES(122,15,1800007560.0,'gateway','Stripe payment pi_4604902c9816cd19c77fe14b (20.00 EUR) is underway.',NULL);
INSERT INTO "history" VALUES(123,14,1800007560.0,'store','The store shows the order as shipped, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(124,14,1800007560.0,'decision','20.00 EUR was refunded at Stripe (re_659a3c8b610342d30410f434). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped".',NULL);
INSERT INTO "history" VALUES(125,14,1800007560.0,'case','Case 10 opened: 20.00 EUR was refunded at Stripe (re_659a3c8b610342d30410f434). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped".',NULL);
INSERT INTO "history" VALUES(126,15,1800007560.0,'store','The store shows the order as quoted, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(127,15,1800007560.0,'decision','Stripe payment pi_4604902c9816cd19c77fe14b (20.00 EUR) is under way.',NULL);
INSERT INTO "history" VALUES(128,8,1800007623.75,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(129,12,1800011160.0,'store','The store shows the order as on-hold, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(130,12,1800011160.0,'decision','Stripe payment pi_325832346923055952f083b4 (20.00 EUR) failed for good. The order is on hold again and keeps its stock. Cancel it, or ask for payment.',NULL);
INSERT INTO "history" VALUES(131,12,1800011160.0,'case','Case 11 opened: Stripe payment pi_325832346923055952f083b4 (20.00 EUR) failed for good. The order is on hold again and keeps its stock. Cancel it, or ask for payment.',NULL);
INSERT INTO "history" VALUES(132,10,1800011160.0,'person','Case 7: Dismiss. Spoke to the buyer.',NULL);
INSERT INTO "history" VALUES(133,14,1800011160.0,'person','Case 10: Dismiss. Spoke to the buyer.',NULL);
INSERT INTO "history" VALUES(134,16,1800011160.0,'gateway','Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(135,16,1800011160.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(136,16,1800011160.0,'decision','Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(137,16,1800011160.0,'change','Marked the order paid. Stripe payment pi_a49b51fe317566a1264547df (20.00 EUR) succeeded.',53);
INSERT INTO "history" VALUES(138,16,1800011160.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(139,16,1800011160.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(140,16,1800011160.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. The connection broke before it answered.',NULL);
INSERT INTO "history" VALUES(141,16,1800011160.0,'case','Case 12 opened: The target courier may or may not have got order.paid (20.00 EUR) for order 116. The connection broke before it answered. Its key is wsc_836e73189fe49c700518eff1cd9403ca.',NULL);
INSERT INTO "history" VALUES(142,17,1800011220.0,'gateway','Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(143,17,1800011220.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(144,17,1800011220.0,'decision','Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(145,17,1800011220.0,'change','Marked the order paid. Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR) succeeded.',57);
INSERT INTO "history" VALUES(146,17,1800011220.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(147,17,1800011220.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(148,17,1800011220.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(149,17,1800011225.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(150,17,1800011230.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(151,17,1800011235.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(152,17,1800011240.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(153,17,1800011245.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(154,17,1800011251.25,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(155,17,1800011259.0625,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(156,17,1.800011268828125e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(157,17,1.80001128103515625e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(158,17,1.8000112962939453125e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(159,17,1.80001131536743164063e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(160,17,1.80001133920928955078e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(161,17,1.80001136901161193848e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(162,17,1.8000114062645149231e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(163,17,1.80001145283064365387e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(164,17,1.80001151103830456734e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(165,17,1.80001158379788064957e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(166,17,1.80001167474735069275e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(167,17,1.80001178843418836594e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(168,17,1.80001193054273557663e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(169,17,1.80001210817841959e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(170,17,1.80001233022302436829e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(171,17,1.80001260777878046036e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(172,17,1.80001295472347545624e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(173,17,1.8000133884043443203e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(174,17,1.80001393050543045998e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(175,17,1.80001453050543045998e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(176,17,1800014880.0,'gateway','Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR) is captured; dispute over 20.00 EUR open.',NULL);
INSERT INTO "history" VALUES(177,17,1800014880.0,'decision','Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR) is disputed.',NULL);
INSERT INTO "history" VALUES(178,17,1800014880.0,'case','Case 13 opened: The buyer disputes 20.00 EUR of Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR). The deadline to answer is 2027-01-29 12:08 UTC.',NULL);
INSERT INTO "history" VALUES(179,17,1800014880.0,'delivery','Withheld order.paid (20.00 EUR) from courier: the order no longer stands paid.',NULL);
INSERT INTO "history" VALUES(180,17,1800014880.0,'change','Put the order on hold. Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR) is disputed.',60);
INSERT INTO "history" VALUES(181,17,1800014880.0,'store','The store shows the order as on-hold, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(182,17,1800014880.0,'decision','The buyer disputes 20.00 EUR of Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR). The deadline to answer is 2027-01-29 12:08 UTC.',NULL);
INSERT INTO "history" VALUES(183,17,1.80001513050543045998e+09,'delivery','Sent order.held (20.00 EUR) to courier. Its reference is parcel-14.',NULL);
INSERT INTO "history" VALUES(184,18,1800018480.0,'gateway','Stripe payment pi_cccd320a5bd4f8b98f0cc5d8 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(185,18,1800018480.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(186,18,1800018480.0,'decision','Stripe payment pi_cccd320a5bd4f8b98f0cc5d8 (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(187,18,1800018480.0,'change','Marked the order paid. Stripe payment pi_cccd320a5bd4f8b98f0cc5d8 (20.00 EUR) succeeded.',64);
INSERT INTO "history" VALUES(188,18,1800018480.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(189,18,1800018480.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(190,18,1800018480.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(191,18,1800018485.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(192,18,1800018490.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(193,18,1800018495.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(194,18,1800018500.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(195,18,1800018505.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(196,18,1800018511.25,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(197,18,1800018519.0625,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(198,18,1.800018528828125e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(199,18,1.80001854103515625e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(200,18,1.8000185562939453125e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(201,18,1.80001857536743164062e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(202,18,1.80001859920928955078e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(203,18,1.80001862901161193848e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(204,18,1.8000186662645149231e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(205,18,1.80001871283064365387e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(206,18,1.80001877103830456734e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(207,18,1.80001884379788064957e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(208,18,1.80001893474735069275e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(209,18,1.80001904843418836594e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(210,18,1.80001919054273557663e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(211,18,1.80001936817841959e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(212,18,1.80001959022302436829e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(213,18,1.80001986777878046036e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(214,18,1.80002021472347545624e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(215,18,1.8000206484043443203e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(216,18,1.80002119050543045998e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(217,18,1.80002179050543045998e+09,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 503.',NULL);
INSERT INTO "history" VALUES(218,18,1.80002239050543045998e+09,'store','The store shows the order as completed, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(219,18,1.80002239050543045998e+09,'case','Case 14 opened: The target courier has not been sent order.paid (20.00 EUR) for order 118. The order has been marked completed meanwhile.',NULL);
INSERT INTO "history" VALUES(220,19,1800025740.0,'gateway','Stripe payment pi_ca2d1d2fcefe36f0d8c72f1b (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(221,19,1800025740.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(222,19,1800025740.0,'decision','Stripe payment pi_ca2d1d2fcefe36f0d8c72f1b (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(223,19,1800025740.0,'change','Marked the order paid. Stripe payment pi_ca2d1d2fcefe36f0d8c72f1b (20.00 EUR) succeeded.',68);
INSERT INTO "history" VALUES(224,19,1800025740.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(225,19,1800025740.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(226,19,1800025740.0,'delivery','Sent order.paid (20.00 EUR) to courier. Its reference is parcel-15.',NULL);
INSERT INTO "history" VALUES(227,20,1800025800.0,'gateway','Stripe payment pi_8f8b65f8640a6cb3d0190444 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(228,21,1800025800.0,'gateway','Stripe payment pi_f1ac2cf6c9500d4317ac7a3e (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(229,20,1800025800.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(230,20,1800025800.0,'decision','Stripe payment pi_8f8b65f8640a6cb3d0190444 (20.00 EUR) succeeded. The Stripe plugin goes first.',NULL);
INSERT INTO "history" VALUES(231,21,1800025800.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(232,21,1800025800.0,'decision','Stripe payment pi_f1ac2cf6c9500d4317ac7a3e (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(233,21,1800025800.0,'change','Marked the order paid. Stripe payment pi_f1ac2cf6c9500d4317ac7a3e (20.00 EUR) succeeded.',71);
INSERT INTO "history" VALUES(234,21,1800025800.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(235,21,1800025800.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(236,21,1800025800.0,'attempt','Tried to send order.paid (20.00 EUR) to courier. It answered with HTTP 422.',NULL);
INSERT INTO "history" VALUES(237,22,1800025800.0,'gateway','Stripe payment pi_09f84a0744952399afdb68aa (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(238,22,1800025800.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(239,22,1800025800.0,'decision','Stripe payment pi_09f84a0744952399afdb68aa (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(240,22,1800025800.0,'change','Marked the order paid. Stripe payment pi_09f84a0744952399afdb68aa (20.00 EUR) succeeded.',74);
INSERT INTO "history" VALUES(241,22,1800025800.0,'store','The store shows the order as processing, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(242,22,1800025800.0,'decision','The order and the gateway agree.',NULL);
INSERT INTO "history" VALUES(243,23,1800025800.0,'gateway','Stripe payment pi_d0dfef1161d23282b6222be1 (20.00 EUR) is captured.',NULL);
INSERT INTO "history" VALUES(244,23,1800025800.0,'store','The store shows the order as pending, for 20.00 EUR.',NULL);
INSERT INTO "history" VALUES(245,23,1800025800.0,'decision','Stripe payment pi_d0dfef1161d23282b6222be1 (20.00 EUR) succeeded.',NULL);
INSERT INTO "history" VALUES(246,11,1800025803.0,'person','Case 8: Reinstate as paid. Spoke to the buyer.',NULL);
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
    PRIMARY KEY (order_ref, key),
    CONSTRAINT ended_has_a_time CHECK ((state IN ('active', 'unneeded')) = (ended_at IS NULL))
) STRICT, WITHOUT ROWID;
INSERT INTO "holds" VALUES(3,'du_7201945962768e365f2c1fb7','dispute','stripe:pi_6ec429c1848f8b3955575027','active','sidecar','processing',1800003720.0,NULL);
INSERT INTO "holds" VALUES(4,'review:stripe:pi_64793ed6648dcf8f8a4010ea','review','stripe:pi_64793ed6648dcf8f8a4010ea','active','sidecar','processing',1800003780.0,NULL);
INSERT INTO "holds" VALUES(5,'await:stripe:pi_856e54e0b58efd9c4b603d77','under_way','stripe:pi_856e54e0b58efd9c4b603d77','active','sidecar','',1800003780.0,NULL);
INSERT INTO "holds" VALUES(5,'review:stripe:pi_856e54e0b58efd9c4b603d77','review','stripe:pi_856e54e0b58efd9c4b603d77','active','other','',1.80002166139343261719e+09,NULL);
INSERT INTO "holds" VALUES(6,'await:stripe:pi_86ca3a8fda4e234c162760c8','under_way','stripe:pi_86ca3a8fda4e234c162760c8','active','sidecar','',1800003780.0,NULL);
INSERT INTO "holds" VALUES(7,'amount','amount','stripe:pi_32cba96c5cb1c1e42f6b634e','active','sidecar','',1800003780.0,NULL);
INSERT INTO "holds" VALUES(8,'du_b8e98faada777bd7af197b87','dispute','stripe:pi_241b16cffd9251db59f8f433','undone','sidecar','',1800003840.0,1800003840.0);
INSERT INTO "holds" VALUES(12,'await:stripe:pi_325832346923055952f083b4','under_way','stripe:pi_325832346923055952f083b4','active','sidecar','',1800007440.0,NULL);
INSERT INTO "holds" VALUES(17,'du_04199d8493fed53daa395c83','dispute','stripe:pi_45edd09c10f4f08993d7b40f','active','sidecar','processing',1800014880.0,NULL);
CREATE TABLE incidents (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE order_refs (
    ref      TEXT NOT NULL,  -- a payment's id, 'key:HASH', 'number:NUMBER' or 'parent:ID'
    order_id INTEGER NOT NULL,
    PRIMARY KEY (ref, order_id)
) STRICT, WITHOUT ROWID;
INSERT INTO "order_refs" VALUES('ch_0099b3e806acc3adf9e7b55e',119);
INSERT INTO "order_refs" VALUES('ch_0f1d32c41647dd2672242892',104);
INSERT INTO "order_refs" VALUES('ch_1d3d7057d5393a6469987640',118);
INSERT INTO "order_refs" VALUES('ch_3b1fdd3304b1eda9f986d59d',113);
INSERT INTO "order_refs" VALUES('ch_6988047d8379c077de3dec1c',101);
INSERT INTO "order_refs" VALUES('ch_6b7069e3bdc4a141758c4cd1',121);
INSERT INTO "order_refs" VALUES('ch_9de46e7f1543a604f6d80f3e',108);
INSERT INTO "order_refs" VALUES('ch_c188efa15c967d72297a3956',122);
INSERT INTO "order_refs" VALUES('ch_c8794693a272c6f09c9c17a2',117);
INSERT INTO "order_refs" VALUES('ch_cbf163986d45fa726abb43a5',105);
INSERT INTO "order_refs" VALUES('ch_dbbcbc8712743870bd0f7e3d',102);
INSERT INTO "order_refs" VALUES('ch_df335fc14d3b0d7f3edb3739',116);
INSERT INTO "order_refs" VALUES('ch_f378b653b7ab79b2be443e9e',114);
INSERT INTO "order_refs" VALUES('key:0b0363d6a3b4935c00e93228af16f243',123);
INSERT INTO "order_refs" VALUES('key:13d6e68551882de76695f6c4e72b25e1',111);
INSERT INTO "order_refs" VALUES('key:1c3dd6878cf8b63a3466cab474b86070',102);
INSERT INTO "order_refs" VALUES('key:25595661d8975765f21f6e500959f94b',104);
INSERT INTO "order_refs" VALUES('key:2c573ed375a6a7e1ab34a9f38e9c4724',114);
INSERT INTO "order_refs" VALUES('key:3599cd415c6f8060f19e812e48cfc0d7',122);
INSERT INTO "order_refs" VALUES('key:3ee2ccef1db8c251e8eda38922b570a7',101);
INSERT INTO "order_refs" VALUES('key:490a9b5a1b5f317f4efce5800cb7fa32',106);
INSERT INTO "order_refs" VALUES('key:64154e681f35f56168c2406c23ac28a7',120);
INSERT INTO "order_refs" VALUES('key:6428bd94a6fcb7a3579ad79a73b0324c',119);
INSERT INTO "order_refs" VALUES('key:65c08dc225efcfe15730c2af075d2d3f',118);
INSERT INTO "order_refs" VALUES('key:6955a2d6a9b0defcb51cb307b215de23',121);
INSERT INTO "order_refs" VALUES('key:732df2651f19303291c2dd6529a4921d',116);
INSERT INTO "order_refs" VALUES('key:88b8f6ab41988a5bda60ec1141562624',113);
INSERT INTO "order_refs" VALUES('key:9535beadc178e503a92d3e61ad6d8028',112);
INSERT INTO "order_refs" VALUES('key:a16fb0a187b51c8c11b802c93f46ae1a',105);
INSERT INTO "order_refs" VALUES('key:c44f391fec993711f967d66ca98312c8',100);
INSERT INTO "order_refs" VALUES('key:cd5f141962ebe2bebf0841aa898f36b6',107);
INSERT INTO "order_refs" VALUES('key:d7f5deb859c605d990606111172fbcb1',117);
INSERT INTO "order_refs" VALUES('key:e0a796d1c0a343e63e5228623c971c04',115);
INSERT INTO "order_refs" VALUES('key:e6359d42ee3e03e44269ae4b3c2c2a9a',109);
INSERT INTO "order_refs" VALUES('key:f10bd7d624f4eab16bf8d7f9afe188a3',110);
INSERT INTO "order_refs" VALUES('key:f4179cc059c6168d115938e2672a9ecd',108);
INSERT INTO "order_refs" VALUES('number:100',100);
INSERT INTO "order_refs" VALUES('number:101',101);
INSERT INTO "order_refs" VALUES('number:102',102);
INSERT INTO "order_refs" VALUES('number:104',104);
INSERT INTO "order_refs" VALUES('number:105',105);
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
INSERT INTO "order_refs" VALUES('pi_09f84a0744952399afdb68aa',122);
INSERT INTO "order_refs" VALUES('pi_241b16cffd9251db59f8f433',108);
INSERT INTO "order_refs" VALUES('pi_325832346923055952f083b4',112);
INSERT INTO "order_refs" VALUES('pi_32cba96c5cb1c1e42f6b634e',107);
INSERT INTO "order_refs" VALUES('pi_3ee4f7c48d32a9a52d89bc05',113);
INSERT INTO "order_refs" VALUES('pi_45edd09c10f4f08993d7b40f',117);
INSERT INTO "order_refs" VALUES('pi_64793ed6648dcf8f8a4010ea',104);
INSERT INTO "order_refs" VALUES('pi_6ec429c1848f8b3955575027',102);
INSERT INTO "order_refs" VALUES('pi_856e54e0b58efd9c4b603d77',105);
INSERT INTO "order_refs" VALUES('pi_86ca3a8fda4e234c162760c8',106);
INSERT INTO "order_refs" VALUES('pi_8f8b65f8640a6cb3d0190444',120);
INSERT INTO "order_refs" VALUES('pi_a49b51fe317566a1264547df',116);
INSERT INTO "order_refs" VALUES('pi_a78cd513413cf02ba147124c',101);
INSERT INTO "order_refs" VALUES('pi_ca2d1d2fcefe36f0d8c72f1b',119);
INSERT INTO "order_refs" VALUES('pi_cccd320a5bd4f8b98f0cc5d8',118);
INSERT INTO "order_refs" VALUES('pi_f1ac2cf6c9500d4317ac7a3e',121);
INSERT INTO "order_refs" VALUES('pi_f2a0887f46ca4674780d6e1e',114);
INSERT INTO "order_refs" VALUES('py_5da693d362c5fd89d52db5e7',106);
INSERT INTO "order_refs" VALUES('py_ad2cbd0b176c020788e83ee6',112);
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
INSERT INTO "orders" VALUES(1,100,'c44f391fec993711f967d66ca98312c8','100','pending','20.00','EUR',NULL,0,'{}','Stripe payment pi_764dc36b8aaaeefe9134edf0 (20.00 EUR) succeeded. That was before the first start, so the sidecar did not mark the order paid.','confirming',0,NULL,NULL,1800003600.0);
INSERT INTO "orders" VALUES(2,101,'3ee2ccef1db8c251e8eda38922b570a7','101','processing','20.00','EUR',1800003600.0,0,'{"verified":["stripe:pi_a78cd513413cf02ba147124c"]}','Not compared since the upgrade.','confirmed',0,NULL,NULL,1800003660.0);
INSERT INTO "orders" VALUES(3,102,'1c3dd6878cf8b63a3466cab474b86070','102','on-hold','20.00','EUR',1800003660.0,0,'{"verified":["stripe:pi_6ec429c1848f8b3955575027"]}','The buyer disputes 20.00 EUR of Stripe payment pi_6ec429c1848f8b3955575027 (20.00 EUR). The deadline to answer is 2027-01-29 09:02 UTC.','confirming',0,NULL,NULL,1.80002198842826843262e+09);
INSERT INTO "orders" VALUES(4,104,'25595661d8975765f21f6e500959f94b','104','on-hold','20.00','EUR',1800003720.0,0,'{"verified":["stripe:pi_64793ed6648dcf8f8a4010ea"]}','Stripe payment pi_64793ed6648dcf8f8a4010ea (20.00 EUR) is in fraud review.','confirming',0,NULL,NULL,1.80002204842826843262e+09);
INSERT INTO "orders" VALUES(5,105,'a16fb0a187b51c8c11b802c93f46ae1a','105','on-hold','20.00','EUR',NULL,0,'{}','Stripe payment pi_856e54e0b58efd9c4b603d77 (20.00 EUR) is in fraud review.','confirming',0,NULL,NULL,1.80002166139343261719e+09);
INSERT INTO "orders" VALUES(6,106,'490a9b5a1b5f317f4efce5800cb7fa32','106','on-hold','20.00','EUR',NULL,0,'{}','Stripe payment pi_86ca3a8fda4e234c162760c8 (20.00 EUR) is under way.','confirming',0,NULL,NULL,1.80002166139343261719e+09);
INSERT INTO "orders" VALUES(7,107,'cd5f141962ebe2bebf0841aa898f36b6','107','on-hold','20.00','EUR',1800003780.0,0,'{}','The order''s total is 20.00 EUR, but it was paid with Stripe payment pi_32cba96c5cb1c1e42f6b634e (15.00 EUR).','confirming',0,NULL,NULL,1800003780.0);
INSERT INTO "orders" VALUES(8,108,'f4179cc059c6168d115938e2672a9ecd','108','processing','20.00','EUR',1800003780.0,0,'{"verified":["stripe:pi_241b16cffd9251db59f8f433"]}','The buyer disputes 20.00 EUR of Stripe payment pi_241b16cffd9251db59f8f433 (20.00 EUR). The deadline to answer is 2027-01-29 09:04 UTC.','confirming',0,NULL,NULL,1.80002210842826843262e+09);
INSERT INTO "orders" VALUES(9,109,'e6359d42ee3e03e44269ae4b3c2c2a9a','109','cancelled','20.00','EUR',NULL,0,'{}','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_9712963447365c4c138557b3 (20.00 EUR).','confirming',0,NULL,NULL,1800007440.0);
INSERT INTO "orders" VALUES(10,110,'f10bd7d624f4eab16bf8d7f9afe188a3','110','cancelled','20.00','EUR',NULL,0,'{}','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_67b6174f3329fb9f120279e6 (20.00 EUR).','confirming',0,NULL,NULL,1800007440.0);
INSERT INTO "orders" VALUES(11,111,'13d6e68551882de76695f6c4e72b25e1','111','cancelled','20.00','EUR',NULL,0,'{}','This order of 20.00 EUR has the status "cancelled", but was paid with Stripe payment pi_f2488d6b95f8ee91b7e9ddd5 (20.00 EUR).','confirming',0,NULL,NULL,1800007440.0);
INSERT INTO "orders" VALUES(12,112,'9535beadc178e503a92d3e61ad6d8028','112','on-hold','20.00','EUR',NULL,0,'{}','Stripe payment pi_325832346923055952f083b4 (20.00 EUR) failed for good. The order is on hold again and keeps its stock. Cancel it, or ask for payment.','confirming',0,NULL,NULL,1800011160.0);
INSERT INTO "orders" VALUES(13,113,'88b8f6ab41988a5bda60ec1141562624','113','shipped','20.00','EUR',1800007440.0,0,'{"verified":["stripe:pi_3ee4f7c48d32a9a52d89bc05"]}','20.00 EUR was refunded at Stripe (re_71c28d529ea0fa41f0d2eafd). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped".','confirming',0,NULL,NULL,1800007500.0);
INSERT INTO "orders" VALUES(14,114,'2c573ed375a6a7e1ab34a9f38e9c4724','114','shipped','20.00','EUR',1800007500.0,0,'{"verified":["stripe:pi_f2a0887f46ca4674780d6e1e"]}','20.00 EUR was refunded at Stripe (re_659a3c8b610342d30410f434). The sidecar did not record the refund: it never makes that change to an order whose status is "shipped".','confirming',0,NULL,NULL,1800007560.0);
INSERT INTO "orders" VALUES(15,115,'e0a796d1c0a343e63e5228623c971c04','115','quoted','20.00','EUR',NULL,0,'{}','Stripe payment pi_4604902c9816cd19c77fe14b (20.00 EUR) is under way.','confirming',0,NULL,NULL,1.80002544139343261719e+09);
INSERT INTO "orders" VALUES(16,116,'732df2651f19303291c2dd6529a4921d','116','processing','20.00','EUR',1800011160.0,0,'{"verified":["stripe:pi_a49b51fe317566a1264547df"]}','Not compared since the upgrade.','confirmed',0,NULL,NULL,1800011160.0);
INSERT INTO "orders" VALUES(17,117,'d7f5deb859c605d990606111172fbcb1','117','on-hold','20.00','EUR',1800011220.0,0,'{"verified":["stripe:pi_45edd09c10f4f08993d7b40f"]}','The buyer disputes 20.00 EUR of Stripe payment pi_45edd09c10f4f08993d7b40f (20.00 EUR). The deadline to answer is 2027-01-29 12:08 UTC.','confirming',0,NULL,NULL,1.8000251817919921875e+09);
INSERT INTO "orders" VALUES(18,118,'65c08dc225efcfe15730c2af075d2d3f','118','completed','20.00','EUR',1800018480.0,0,'{"verified":["stripe:pi_cccd320a5bd4f8b98f0cc5d8"]}','Not compared since the upgrade.','confirmed',0,NULL,NULL,1.80002239050543045998e+09);
INSERT INTO "orders" VALUES(19,119,'6428bd94a6fcb7a3579ad79a73b0324c','119','processing','20.00','EUR',1800025740.0,0,'{"verified":["stripe:pi_ca2d1d2fcefe36f0d8c72f1b"]}','Not compared since the upgrade.','confirmed',0,NULL,NULL,1800025740.0);
INSERT INTO "orders" VALUES(20,120,'64154e681f35f56168c2406c23ac28a7','120','pending','20.00','EUR',NULL,0,'{"plugin":true}','Stripe payment pi_8f8b65f8640a6cb3d0190444 (20.00 EUR) succeeded. The Stripe plugin goes first.','confirming',0,NULL,NULL,1800025800.0);
INSERT INTO "orders" VALUES(21,121,'6955a2d6a9b0defcb51cb307b215de23','121','processing','20.00','EUR',1800025800.0,0,'{"verified":["stripe:pi_f1ac2cf6c9500d4317ac7a3e"]}','Not compared since the upgrade.','confirmed',0,NULL,NULL,1800025800.0);
INSERT INTO "orders" VALUES(22,122,'3599cd415c6f8060f19e812e48cfc0d7','122','processing','20.00','EUR',1800025800.0,0,'{"verified":["stripe:pi_09f84a0744952399afdb68aa"]}','Not compared since the upgrade.','confirmed',0,NULL,NULL,1800025800.0);
INSERT INTO "orders" VALUES(23,123,'0b0363d6a3b4935c00e93228af16f243','123','pending','20.00','EUR',NULL,0,'{}','Stripe payment pi_d0dfef1161d23282b6222be1 (20.00 EUR) succeeded.','confirming',0,NULL,NULL,1800025800.0);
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
CREATE TABLE payment_refs (
    ref        TEXT NOT NULL,
    gateway    TEXT NOT NULL,
    payment_id TEXT NOT NULL,  -- '' if an order holds this id and the gateway does not know it
    PRIMARY KEY (ref, gateway, payment_id)
) STRICT, WITHOUT ROWID;
INSERT INTO "payment_refs" VALUES('ch_0099b3e806acc3adf9e7b55e','stripe','pi_ca2d1d2fcefe36f0d8c72f1b');
INSERT INTO "payment_refs" VALUES('ch_0f1d32c41647dd2672242892','stripe','pi_64793ed6648dcf8f8a4010ea');
INSERT INTO "payment_refs" VALUES('ch_17004e5ffaa00661ebadc064','stripe','pi_764dc36b8aaaeefe9134edf0');
INSERT INTO "payment_refs" VALUES('ch_1d3d7057d5393a6469987640','stripe','pi_cccd320a5bd4f8b98f0cc5d8');
INSERT INTO "payment_refs" VALUES('ch_3b1fdd3304b1eda9f986d59d','stripe','pi_3ee4f7c48d32a9a52d89bc05');
INSERT INTO "payment_refs" VALUES('ch_44cc57e04cb8f4eb0200417d','stripe','pi_9712963447365c4c138557b3');
INSERT INTO "payment_refs" VALUES('ch_51269aae729c5f78fb723aa1','stripe','pi_8f8b65f8640a6cb3d0190444');
INSERT INTO "payment_refs" VALUES('ch_6988047d8379c077de3dec1c','stripe','pi_a78cd513413cf02ba147124c');
INSERT INTO "payment_refs" VALUES('ch_6b7069e3bdc4a141758c4cd1','stripe','pi_f1ac2cf6c9500d4317ac7a3e');
INSERT INTO "payment_refs" VALUES('ch_7014421afcf5d051e2cee4a6','stripe','pi_f2488d6b95f8ee91b7e9ddd5');
INSERT INTO "payment_refs" VALUES('ch_833f66cb97c452d5c3b19a24','stripe','pi_d0dfef1161d23282b6222be1');
INSERT INTO "payment_refs" VALUES('ch_9a5ada8aa2f4f93b8d745501','stripe','pi_32cba96c5cb1c1e42f6b634e');
INSERT INTO "payment_refs" VALUES('ch_9de46e7f1543a604f6d80f3e','stripe','pi_241b16cffd9251db59f8f433');
INSERT INTO "payment_refs" VALUES('ch_c188efa15c967d72297a3956','stripe','pi_09f84a0744952399afdb68aa');
INSERT INTO "payment_refs" VALUES('ch_c61fa3e85d6dd83e0e6d8b34','stripe','pi_67b6174f3329fb9f120279e6');
INSERT INTO "payment_refs" VALUES('ch_c8794693a272c6f09c9c17a2','stripe','pi_45edd09c10f4f08993d7b40f');
INSERT INTO "payment_refs" VALUES('ch_cbf163986d45fa726abb43a5','stripe','pi_856e54e0b58efd9c4b603d77');
INSERT INTO "payment_refs" VALUES('ch_dbbcbc8712743870bd0f7e3d','stripe','pi_6ec429c1848f8b3955575027');
INSERT INTO "payment_refs" VALUES('ch_df335fc14d3b0d7f3edb3739','stripe','pi_a49b51fe317566a1264547df');
INSERT INTO "payment_refs" VALUES('ch_f378b653b7ab79b2be443e9e','stripe','pi_f2a0887f46ca4674780d6e1e');
INSERT INTO "payment_refs" VALUES('key:0b0363d6a3b4935c00e93228af16f243','stripe','pi_d0dfef1161d23282b6222be1');
INSERT INTO "payment_refs" VALUES('key:13d6e68551882de76695f6c4e72b25e1','stripe','pi_f2488d6b95f8ee91b7e9ddd5');
INSERT INTO "payment_refs" VALUES('key:1c3dd6878cf8b63a3466cab474b86070','stripe','pi_6ec429c1848f8b3955575027');
INSERT INTO "payment_refs" VALUES('key:25595661d8975765f21f6e500959f94b','stripe','pi_64793ed6648dcf8f8a4010ea');
INSERT INTO "payment_refs" VALUES('key:2c573ed375a6a7e1ab34a9f38e9c4724','stripe','pi_f2a0887f46ca4674780d6e1e');
INSERT INTO "payment_refs" VALUES('key:3599cd415c6f8060f19e812e48cfc0d7','stripe','pi_09f84a0744952399afdb68aa');
INSERT INTO "payment_refs" VALUES('key:3ee2ccef1db8c251e8eda38922b570a7','stripe','pi_a78cd513413cf02ba147124c');
INSERT INTO "payment_refs" VALUES('key:490a9b5a1b5f317f4efce5800cb7fa32','stripe','pi_86ca3a8fda4e234c162760c8');
INSERT INTO "payment_refs" VALUES('key:64154e681f35f56168c2406c23ac28a7','stripe','pi_8f8b65f8640a6cb3d0190444');
INSERT INTO "payment_refs" VALUES('key:6428bd94a6fcb7a3579ad79a73b0324c','stripe','pi_ca2d1d2fcefe36f0d8c72f1b');
INSERT INTO "payment_refs" VALUES('key:65c08dc225efcfe15730c2af075d2d3f','stripe','pi_cccd320a5bd4f8b98f0cc5d8');
INSERT INTO "payment_refs" VALUES('key:6955a2d6a9b0defcb51cb307b215de23','stripe','pi_f1ac2cf6c9500d4317ac7a3e');
INSERT INTO "payment_refs" VALUES('key:732df2651f19303291c2dd6529a4921d','stripe','pi_a49b51fe317566a1264547df');
INSERT INTO "payment_refs" VALUES('key:88b8f6ab41988a5bda60ec1141562624','stripe','pi_3ee4f7c48d32a9a52d89bc05');
INSERT INTO "payment_refs" VALUES('key:9535beadc178e503a92d3e61ad6d8028','stripe','pi_325832346923055952f083b4');
INSERT INTO "payment_refs" VALUES('key:a16fb0a187b51c8c11b802c93f46ae1a','stripe','pi_856e54e0b58efd9c4b603d77');
INSERT INTO "payment_refs" VALUES('key:c44f391fec993711f967d66ca98312c8','stripe','pi_764dc36b8aaaeefe9134edf0');
INSERT INTO "payment_refs" VALUES('key:cd5f141962ebe2bebf0841aa898f36b6','stripe','pi_32cba96c5cb1c1e42f6b634e');
INSERT INTO "payment_refs" VALUES('key:d7f5deb859c605d990606111172fbcb1','stripe','pi_45edd09c10f4f08993d7b40f');
INSERT INTO "payment_refs" VALUES('key:e0a796d1c0a343e63e5228623c971c04','stripe','pi_4604902c9816cd19c77fe14b');
INSERT INTO "payment_refs" VALUES('key:e6359d42ee3e03e44269ae4b3c2c2a9a','stripe','pi_9712963447365c4c138557b3');
INSERT INTO "payment_refs" VALUES('key:f10bd7d624f4eab16bf8d7f9afe188a3','stripe','pi_67b6174f3329fb9f120279e6');
INSERT INTO "payment_refs" VALUES('key:f4179cc059c6168d115938e2672a9ecd','stripe','pi_241b16cffd9251db59f8f433');
INSERT INTO "payment_refs" VALUES('pi_09f84a0744952399afdb68aa','stripe','pi_09f84a0744952399afdb68aa');
INSERT INTO "payment_refs" VALUES('pi_241b16cffd9251db59f8f433','stripe','pi_241b16cffd9251db59f8f433');
INSERT INTO "payment_refs" VALUES('pi_325832346923055952f083b4','stripe','pi_325832346923055952f083b4');
INSERT INTO "payment_refs" VALUES('pi_32cba96c5cb1c1e42f6b634e','stripe','pi_32cba96c5cb1c1e42f6b634e');
INSERT INTO "payment_refs" VALUES('pi_3ee4f7c48d32a9a52d89bc05','stripe','pi_3ee4f7c48d32a9a52d89bc05');
INSERT INTO "payment_refs" VALUES('pi_45edd09c10f4f08993d7b40f','stripe','pi_45edd09c10f4f08993d7b40f');
INSERT INTO "payment_refs" VALUES('pi_4604902c9816cd19c77fe14b','stripe','pi_4604902c9816cd19c77fe14b');
INSERT INTO "payment_refs" VALUES('pi_64793ed6648dcf8f8a4010ea','stripe','pi_64793ed6648dcf8f8a4010ea');
INSERT INTO "payment_refs" VALUES('pi_67b6174f3329fb9f120279e6','stripe','pi_67b6174f3329fb9f120279e6');
INSERT INTO "payment_refs" VALUES('pi_6ec429c1848f8b3955575027','stripe','pi_6ec429c1848f8b3955575027');
INSERT INTO "payment_refs" VALUES('pi_764dc36b8aaaeefe9134edf0','stripe','pi_764dc36b8aaaeefe9134edf0');
INSERT INTO "payment_refs" VALUES('pi_856e54e0b58efd9c4b603d77','stripe','pi_856e54e0b58efd9c4b603d77');
INSERT INTO "payment_refs" VALUES('pi_86ca3a8fda4e234c162760c8','stripe','pi_86ca3a8fda4e234c162760c8');
INSERT INTO "payment_refs" VALUES('pi_8f8b65f8640a6cb3d0190444','stripe','pi_8f8b65f8640a6cb3d0190444');
INSERT INTO "payment_refs" VALUES('pi_9712963447365c4c138557b3','stripe','pi_9712963447365c4c138557b3');
INSERT INTO "payment_refs" VALUES('pi_a49b51fe317566a1264547df','stripe','pi_a49b51fe317566a1264547df');
INSERT INTO "payment_refs" VALUES('pi_a78cd513413cf02ba147124c','stripe','pi_a78cd513413cf02ba147124c');
INSERT INTO "payment_refs" VALUES('pi_ca2d1d2fcefe36f0d8c72f1b','stripe','pi_ca2d1d2fcefe36f0d8c72f1b');
INSERT INTO "payment_refs" VALUES('pi_cccd320a5bd4f8b98f0cc5d8','stripe','pi_cccd320a5bd4f8b98f0cc5d8');
INSERT INTO "payment_refs" VALUES('pi_d0dfef1161d23282b6222be1','stripe','pi_d0dfef1161d23282b6222be1');
INSERT INTO "payment_refs" VALUES('pi_f1ac2cf6c9500d4317ac7a3e','stripe','pi_f1ac2cf6c9500d4317ac7a3e');
INSERT INTO "payment_refs" VALUES('pi_f2488d6b95f8ee91b7e9ddd5','stripe','pi_f2488d6b95f8ee91b7e9ddd5');
INSERT INTO "payment_refs" VALUES('pi_f2a0887f46ca4674780d6e1e','stripe','pi_f2a0887f46ca4674780d6e1e');
INSERT INTO "payment_refs" VALUES('py_5da693d362c5fd89d52db5e7','stripe','pi_86ca3a8fda4e234c162760c8');
INSERT INTO "payment_refs" VALUES('py_6e8a29f4b86e1fe4743b24f1','stripe','pi_4604902c9816cd19c77fe14b');
INSERT INTO "payment_refs" VALUES('py_ad2cbd0b176c020788e83ee6','stripe','pi_325832346923055952f083b4');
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
INSERT INTO "payments" VALUES('stripe','pi_764dc36b8aaaeefe9134edf0',1,'matched','It belongs to order 100.','captured','20.00','EUR',1800000000.0,'{"gateway":"stripe","title":"Stripe","id":"pi_764dc36b8aaaeefe9134edf0","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800000000.0,"changed_at":1800000000.0,"read_at":1800003600.0,"aliases":["ch_17004e5ffaa00661ebadc064"],"claim":{"number":"100","key_hash":"c44f391fec993711f967d66ca98312c8"},"released":"0.00","details":{"charge":"ch_17004e5ffaa00661ebadc064","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_a78cd513413cf02ba147124c',2,'matched','It belongs to order 101.','captured','20.00','EUR',1800003600.0,'{"gateway":"stripe","title":"Stripe","id":"pi_a78cd513413cf02ba147124c","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800003600,"changed_at":1800003600,"read_at":1800003660.0,"aliases":["ch_6988047d8379c077de3dec1c"],"claim":{"number":"101","key_hash":"3ee2ccef1db8c251e8eda38922b570a7"},"refunds":[{"id":"re_fb09a1ceac6523951907a0f2","amount":"5.00","state":"succeeded","created_at":1800003660,"changed_at":1800003660.0}],"released":"0.00","details":{"charge":"ch_6988047d8379c077de3dec1c","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_32cba96c5cb1c1e42f6b634e',7,'matched','It belongs to order 107.','captured','15.00','EUR',1800003780.0,'{"gateway":"stripe","title":"Stripe","id":"pi_32cba96c5cb1c1e42f6b634e","state":"captured","live":false,"currency":"EUR","amount":"15.00","created_at":1800003780,"changed_at":1800003780,"read_at":1800003780.0,"aliases":["ch_9a5ada8aa2f4f93b8d745501"],"claim":{"number":"107","key_hash":"cd5f141962ebe2bebf0841aa898f36b6"},"released":"0.00","details":{"charge":"ch_9a5ada8aa2f4f93b8d745501","method":"card","fee":"0.47","net":"14.53","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_9712963447365c4c138557b3',9,'matched','It belongs to order 109.','captured','20.00','EUR',1800007440.0,'{"gateway":"stripe","title":"Stripe","id":"pi_9712963447365c4c138557b3","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007440,"changed_at":1800007440,"read_at":1800007440.0,"aliases":["ch_44cc57e04cb8f4eb0200417d"],"claim":{"number":"109","key_hash":"e6359d42ee3e03e44269ae4b3c2c2a9a"},"released":"0.00","details":{"charge":"ch_44cc57e04cb8f4eb0200417d","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_67b6174f3329fb9f120279e6',10,'matched','It belongs to order 110.','captured','20.00','EUR',1800007440.0,'{"gateway":"stripe","title":"Stripe","id":"pi_67b6174f3329fb9f120279e6","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007440,"changed_at":1800007440,"read_at":1800007440.0,"aliases":["ch_c61fa3e85d6dd83e0e6d8b34"],"claim":{"number":"110","key_hash":"f10bd7d624f4eab16bf8d7f9afe188a3"},"released":"0.00","details":{"charge":"ch_c61fa3e85d6dd83e0e6d8b34","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_f2488d6b95f8ee91b7e9ddd5',11,'matched','It belongs to order 111.','captured','20.00','EUR',1800007440.0,'{"gateway":"stripe","title":"Stripe","id":"pi_f2488d6b95f8ee91b7e9ddd5","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007440,"changed_at":1800007440,"read_at":1800007440.0,"aliases":["ch_7014421afcf5d051e2cee4a6"],"claim":{"number":"111","key_hash":"13d6e68551882de76695f6c4e72b25e1"},"released":"0.00","details":{"charge":"ch_7014421afcf5d051e2cee4a6","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_3ee4f7c48d32a9a52d89bc05',13,'matched','It belongs to order 113.','captured','20.00','EUR',1800007440.0,'{"gateway":"stripe","title":"Stripe","id":"pi_3ee4f7c48d32a9a52d89bc05","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007440,"changed_at":1800007440,"read_at":1800007500.0,"aliases":["ch_3b1fdd3304b1eda9f986d59d"],"claim":{"number":"113","key_hash":"88b8f6ab41988a5bda60ec1141562624"},"refunds":[{"id":"re_71c28d529ea0fa41f0d2eafd","amount":"20.00","state":"succeeded","created_at":1800007500,"changed_at":1800007500.0}],"released":"0.00","details":{"charge":"ch_3b1fdd3304b1eda9f986d59d","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_f2a0887f46ca4674780d6e1e',14,'matched','It belongs to order 114.','captured','20.00','EUR',1800007500.0,'{"gateway":"stripe","title":"Stripe","id":"pi_f2a0887f46ca4674780d6e1e","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800007500,"changed_at":1800007500,"read_at":1800007560.0,"aliases":["ch_f378b653b7ab79b2be443e9e"],"claim":{"number":"114","key_hash":"2c573ed375a6a7e1ab34a9f38e9c4724"},"refunds":[{"id":"re_659a3c8b610342d30410f434","amount":"20.00","state":"succeeded","created_at":1800007560,"changed_at":1800007560.0}],"released":"0.00","details":{"charge":"ch_f378b653b7ab79b2be443e9e","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_325832346923055952f083b4',12,'matched','It belongs to order 112.','failed','20.00','EUR',1800007440.0,'{"gateway":"stripe","title":"Stripe","id":"pi_325832346923055952f083b4","state":"failed","live":false,"currency":"EUR","amount":"20.00","created_at":1800007440,"changed_at":1800007440,"read_at":1800011160.0,"aliases":["py_ad2cbd0b176c020788e83ee6"],"claim":{"number":"112","key_hash":"9535beadc178e503a92d3e61ad6d8028"},"released":"0.00","details":{"charge":"py_ad2cbd0b176c020788e83ee6","method":"sepa_debit"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_a49b51fe317566a1264547df',16,'matched','It belongs to order 116.','captured','20.00','EUR',1800011160.0,'{"gateway":"stripe","title":"Stripe","id":"pi_a49b51fe317566a1264547df","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800011160,"changed_at":1800011160,"read_at":1800011160.0,"aliases":["ch_df335fc14d3b0d7f3edb3739"],"claim":{"number":"116","key_hash":"732df2651f19303291c2dd6529a4921d"},"released":"0.00","details":{"charge":"ch_df335fc14d3b0d7f3edb3739","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_856e54e0b58efd9c4b603d77',5,'matched','It belongs to order 105.','captured','20.00','EUR',1800003780.0,'{"gateway":"stripe","title":"Stripe","id":"pi_856e54e0b58efd9c4b603d77","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800003780,"changed_at":1800003780,"read_at":1800021661.3934326,"aliases":["ch_cbf163986d45fa726abb43a5"],"claim":{"number":"105","key_hash":"a16fb0a187b51c8c11b802c93f46ae1a"},"review":"open","released":"0.00","details":{"charge":"ch_cbf163986d45fa726abb43a5","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_86ca3a8fda4e234c162760c8',6,'matched','It belongs to order 106.','underway','20.00','EUR',1800003780.0,'{"gateway":"stripe","title":"Stripe","id":"pi_86ca3a8fda4e234c162760c8","state":"underway","live":false,"currency":"EUR","amount":"20.00","created_at":1800003780,"changed_at":1800003780,"read_at":1800021661.3934326,"aliases":["py_5da693d362c5fd89d52db5e7"],"claim":{"number":"106","key_hash":"490a9b5a1b5f317f4efce5800cb7fa32"},"released":"0.00","details":{"charge":"py_5da693d362c5fd89d52db5e7","method":"sepa_debit"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_6ec429c1848f8b3955575027',3,'matched','It belongs to order 102.','captured','20.00','EUR',1800003660.0,'{"gateway":"stripe","title":"Stripe","id":"pi_6ec429c1848f8b3955575027","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800003660,"changed_at":1800003660,"read_at":1800021988.4282684,"aliases":["ch_dbbcbc8712743870bd0f7e3d"],"claim":{"number":"102","key_hash":"1c3dd6878cf8b63a3466cab474b86070"},"disputes":[{"id":"du_7201945962768e365f2c1fb7","amount":"20.00","state":"open","created_at":1800003720,"changed_at":1800003720.0,"respond_by":1801213320,"reopened":0}],"released":"0.00","details":{"charge":"ch_dbbcbc8712743870bd0f7e3d","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_64793ed6648dcf8f8a4010ea',4,'matched','It belongs to order 104.','captured','20.00','EUR',1800003720.0,'{"gateway":"stripe","title":"Stripe","id":"pi_64793ed6648dcf8f8a4010ea","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800003720,"changed_at":1800003720,"read_at":1800022048.4282684,"aliases":["ch_0f1d32c41647dd2672242892"],"claim":{"number":"104","key_hash":"25595661d8975765f21f6e500959f94b"},"review":"open","released":"0.00","details":{"charge":"ch_0f1d32c41647dd2672242892","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_241b16cffd9251db59f8f433',8,'matched','It belongs to order 108.','captured','20.00','EUR',1800003780.0,'{"gateway":"stripe","title":"Stripe","id":"pi_241b16cffd9251db59f8f433","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800003780,"changed_at":1800003780,"read_at":1800022108.4282684,"aliases":["ch_9de46e7f1543a604f6d80f3e"],"claim":{"number":"108","key_hash":"f4179cc059c6168d115938e2672a9ecd"},"disputes":[{"id":"du_b8e98faada777bd7af197b87","amount":"20.00","state":"open","created_at":1800003840,"changed_at":1800003840.0,"respond_by":1801213440,"reopened":0}],"released":"0.00","details":{"charge":"ch_9de46e7f1543a604f6d80f3e","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_cccd320a5bd4f8b98f0cc5d8',18,'matched','It belongs to order 118.','captured','20.00','EUR',1800018480.0,'{"gateway":"stripe","title":"Stripe","id":"pi_cccd320a5bd4f8b98f0cc5d8","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800018480,"changed_at":1800018480,"read_at":1800022390.5054305,"aliases":["ch_1d3d7057d5393a6469987640"],"claim":{"number":"118","key_hash":"65c08dc225efcfe15730c2af075d2d3f"},"released":"0.00","details":{"charge":"ch_1d3d7057d5393a6469987640","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_45edd09c10f4f08993d7b40f',17,'matched','It belongs to order 117.','captured','20.00','EUR',1800011220.0,'{"gateway":"stripe","title":"Stripe","id":"pi_45edd09c10f4f08993d7b40f","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800011220,"changed_at":1800011220,"read_at":1800025181.7919922,"aliases":["ch_c8794693a272c6f09c9c17a2"],"claim":{"number":"117","key_hash":"d7f5deb859c605d990606111172fbcb1"},"disputes":[{"id":"du_04199d8493fed53daa395c83","amount":"20.00","state":"open","created_at":1800014880,"changed_at":1800014880.0,"respond_by":1801224480,"reopened":0}],"released":"0.00","details":{"charge":"ch_c8794693a272c6f09c9c17a2","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_4604902c9816cd19c77fe14b',15,'matched','It belongs to order 115.','underway','20.00','EUR',1800007560.0,'{"gateway":"stripe","title":"Stripe","id":"pi_4604902c9816cd19c77fe14b","state":"underway","live":false,"currency":"EUR","amount":"20.00","created_at":1800007560,"changed_at":1800007560,"read_at":1800025441.3934326,"aliases":["py_6e8a29f4b86e1fe4743b24f1"],"claim":{"number":"115","key_hash":"e0a796d1c0a343e63e5228623c971c04"},"released":"0.00","details":{"charge":"py_6e8a29f4b86e1fe4743b24f1","method":"sepa_debit"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_ca2d1d2fcefe36f0d8c72f1b',19,'matched','It belongs to order 119.','captured','20.00','EUR',1800025740.0,'{"gateway":"stripe","title":"Stripe","id":"pi_ca2d1d2fcefe36f0d8c72f1b","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800025740,"changed_at":1800025740,"read_at":1800025740.0,"aliases":["ch_0099b3e806acc3adf9e7b55e"],"claim":{"number":"119","key_hash":"6428bd94a6fcb7a3579ad79a73b0324c"},"released":"0.00","details":{"charge":"ch_0099b3e806acc3adf9e7b55e","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_8f8b65f8640a6cb3d0190444',20,'matched','It belongs to order 120.','captured','20.00','EUR',1800025800.0,'{"gateway":"stripe","title":"Stripe","id":"pi_8f8b65f8640a6cb3d0190444","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800025800,"changed_at":1800025800,"read_at":1800025800.0,"aliases":["ch_51269aae729c5f78fb723aa1"],"claim":{"site":"shop.test","order_id":120,"number":"120","key_hash":"64154e681f35f56168c2406c23ac28a7","signature":"120:d368088d0b983d0c0377b84d888ae9d9","by_plugin":true},"released":"0.00","details":{"charge":"ch_51269aae729c5f78fb723aa1","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_f1ac2cf6c9500d4317ac7a3e',21,'matched','It belongs to order 121.','captured','20.00','EUR',1800025800.0,'{"gateway":"stripe","title":"Stripe","id":"pi_f1ac2cf6c9500d4317ac7a3e","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800025800,"changed_at":1800025800,"read_at":1800025800.0,"aliases":["ch_6b7069e3bdc4a141758c4cd1"],"claim":{"number":"121","key_hash":"6955a2d6a9b0defcb51cb307b215de23"},"released":"0.00","details":{"charge":"ch_6b7069e3bdc4a141758c4cd1","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_09f84a0744952399afdb68aa',22,'matched','It belongs to order 122.','captured','20.00','EUR',1800025800.0,'{"gateway":"stripe","title":"Stripe","id":"pi_09f84a0744952399afdb68aa","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800025800,"changed_at":1800025800,"read_at":1800025800.0,"aliases":["ch_c188efa15c967d72297a3956"],"claim":{"number":"122","key_hash":"3599cd415c6f8060f19e812e48cfc0d7"},"released":"0.00","details":{"charge":"ch_c188efa15c967d72297a3956","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
INSERT INTO "payments" VALUES('stripe','pi_d0dfef1161d23282b6222be1',23,'matched','It belongs to order 123.','captured','20.00','EUR',1800025800.0,'{"gateway":"stripe","title":"Stripe","id":"pi_d0dfef1161d23282b6222be1","state":"captured","live":false,"currency":"EUR","amount":"20.00","created_at":1800025800,"changed_at":1800025800,"read_at":1800025800.0,"aliases":["ch_833f66cb97c452d5c3b19a24"],"claim":{"number":"123","key_hash":"0b0363d6a3b4935c00e93228af16f243"},"released":"0.00","details":{"charge":"ch_833f66cb97c452d5c3b19a24","method":"card","fee":"0.55","net":"19.45","settled_in":"EUR"}}',0);
CREATE TABLE resume_answers (
    order_ref INTEGER NOT NULL REFERENCES orders,
    target    TEXT NOT NULL,
    answer    TEXT NOT NULL CONSTRAINT known_answer CHECK (answer IN ('send', 'skip')),
    at        REAL NOT NULL,
    PRIMARY KEY (order_ref, target)
) STRICT, WITHOUT ROWID;
CREATE TABLE seen_orders (
    id          INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL,  -- of its money facts
    saved_as    TEXT NOT NULL DEFAULT '',  -- its status and time of change, which tell any other save
    seen_at     REAL NOT NULL,
    look        INTEGER  -- due for a look: 0 soon, 1 in the background
) STRICT;
INSERT INTO "seen_orders" VALUES(100,'994fe285be9b447f','',1800003600.0,NULL);
INSERT INTO "seen_orders" VALUES(101,'6f320695d052de5a','',1800003660.0,NULL);
INSERT INTO "seen_orders" VALUES(102,'7d3de05827e550b9','',1800003720.0,NULL);
INSERT INTO "seen_orders" VALUES(104,'94c0180c83a38ff9','',1800003780.0,NULL);
INSERT INTO "seen_orders" VALUES(105,'8bca9f0c561ab08d','',1800003780.0,NULL);
INSERT INTO "seen_orders" VALUES(106,'bf0f5c58853e3987','',1800003780.0,NULL);
INSERT INTO "seen_orders" VALUES(107,'f0dadcde1ca0dfcf','',1800003780.0,NULL);
INSERT INTO "seen_orders" VALUES(108,'be895111ff02543a','',1800007623.75,NULL);
INSERT INTO "seen_orders" VALUES(109,'c017f43f97317775','',1800007440.0,NULL);
INSERT INTO "seen_orders" VALUES(110,'81da400526c8f34c','',1800007440.0,NULL);
INSERT INTO "seen_orders" VALUES(111,'3b3d837908aba856','',1800007440.0,NULL);
INSERT INTO "seen_orders" VALUES(112,'de7bfdfafb1c5cc6','',1800011160.0,NULL);
INSERT INTO "seen_orders" VALUES(113,'982ebafd59a60a6b','',1800007500.0,NULL);
INSERT INTO "seen_orders" VALUES(114,'0e938d104821ee07','',1800007560.0,NULL);
INSERT INTO "seen_orders" VALUES(115,'3133d09b2037080f','',1800007560.0,NULL);
INSERT INTO "seen_orders" VALUES(116,'03efda266bc66f36','',1800011160.0,NULL);
INSERT INTO "seen_orders" VALUES(117,'5340e38ec6bc6b43','',1800014880.0,NULL);
INSERT INTO "seen_orders" VALUES(118,'a928964407f00c72','',1.80002239050543045998e+09,NULL);
INSERT INTO "seen_orders" VALUES(119,'1b2691b60f541957','',1800025740.0,NULL);
INSERT INTO "seen_orders" VALUES(120,'a4caf1023a44e1a9','',1800025800.0,NULL);
INSERT INTO "seen_orders" VALUES(121,'c4ab6c20da6d8f4a','',1800025800.0,NULL);
INSERT INTO "seen_orders" VALUES(122,'2e56ba82f6e2d5ce','',1800025800.0,NULL);
INSERT INTO "seen_orders" VALUES(123,'d47c8e09c0a84597','',1800025800.0,NULL);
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
INSERT INTO "state" VALUES('counted_at',1800025803.0);
INSERT INTO "state" VALUES('cut_off',1800003600);
INSERT INTO "state" VALUES('cut_off_unchecked',1);
INSERT INTO "state" VALUES('deep_at',1800003600.0);
INSERT INTO "state" VALUES('guard','');
INSERT INTO "state" VALUES('reconciled_at',1800025740.0);
INSERT INTO "state" VALUES('sends',109);
INSERT INTO "state" VALUES('started_at',1800003600.0);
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
CREATE TABLE totals (
    day         INTEGER NOT NULL,  -- since 1970
    what        TEXT NOT NULL CONSTRAINT known_total CHECK (what IN ('paid', 'refunded', 'lost', 'rescued')),
    currency    TEXT NOT NULL,
    orders      INTEGER NOT NULL,
    thousandths INTEGER NOT NULL,
    PRIMARY KEY (day, what, currency)
) STRICT, WITHOUT ROWID;
INSERT INTO "totals" VALUES(20833,'paid','EUR',20,395000);
INSERT INTO "totals" VALUES(20833,'refunded','EUR',3,45000);
INSERT INTO "totals" VALUES(20833,'rescued','EUR',12,240000);
CREATE TABLE webhook_results (
    gateway TEXT NOT NULL,
    result  TEXT NOT NULL,  -- 'accepted', or a cause of refusal
    last_at REAL NOT NULL,
    PRIMARY KEY (gateway, result)
) STRICT, WITHOUT ROWID;
INSERT INTO "webhook_results" VALUES('stripe','accepted',1800025803.0);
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
INSERT INTO "work" VALUES('stripe','pi_6ec429c1848f8b3955575027',0,1.80002657053533554077e+09,1.80002657053533554077e+09,1,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_64793ed6648dcf8f8a4010ea',0,1.80002663053533554077e+09,1.80002663053533554077e+09,0,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_856e54e0b58efd9c4b603d77',0,1.80002613174179077148e+09,1.80002613174179077148e+09,2,0,NULL,NULL,NULL,0,NULL,0,NULL,1800003780.0,1800003780.0);
INSERT INTO "work" VALUES('stripe','pi_86ca3a8fda4e234c162760c8',0,1.80002613174179077148e+09,1.80002613174179077148e+09,1,0,NULL,NULL,NULL,0,NULL,0,NULL,1800003780.0,1800003780.0);
INSERT INTO "work" VALUES('order','105',0,1800090180.0,1800090180.0,13,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_241b16cffd9251db59f8f433',0,1.80002669053533554077e+09,1.80002669053533554077e+09,1,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_4604902c9816cd19c77fe14b',0,1.80002991174179077148e+09,1.80002991174179077148e+09,1,0,NULL,NULL,NULL,0,NULL,0,NULL,1800007560.0,1800007560.0);
INSERT INTO "work" VALUES('stripe','pi_45edd09c10f4f08993d7b40f',0,1.80002867223999023437e+09,1.80002867223999023437e+09,1,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('order','120',0,1800026100.0,1800026100.0,0,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('order','123',0,1800026100.0,1800025800.0,0,1,'134e58827dba718c','serve',NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('order','121',0,1800025803.0,1800025803.0,0,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_f2488d6b95f8ee91b7e9ddd5',0,1800025803.0,1800025803.0,0,0,NULL,NULL,NULL,0,NULL,2,NULL,0.0,0.0);
INSERT INTO "work" VALUES('order','111',0,1800025803.0,1800025803.0,0,0,NULL,NULL,NULL,0,NULL,0,NULL,0.0,0.0);
INSERT INTO "work" VALUES('stripe','pi_d4e835e06d06a39a21ca5304',0,1800025803.0,1800025803.0,1,0,NULL,NULL,NULL,0,NULL,1,'captured',1800025803.0,1800025803.0);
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
CREATE INDEX orders_that_disagree ON orders (id) WHERE disagreement IS NOT NULL;
CREATE INDEX payments_by_order ON payments (order_ref) WHERE order_ref IS NOT NULL;
CREATE INDEX payments_by_time ON payments (verdict, changed_at);
CREATE INDEX payments_unmatched ON payments (json_extract(snapshot, '$.claim.number')) WHERE verdict = 'unmatched';
CREATE INDEX payments_unclaimed ON payments (CAST(amount AS REAL), changed_at) WHERE order_ref IS NULL;
CREATE INDEX seen_orders_to_look_at ON seen_orders (look) WHERE look IS NOT NULL;
CREATE UNIQUE INDEX alerts_once ON actions (key) WHERE order_ref IS NULL;
CREATE INDEX actions_waiting ON actions (channel, due_at) WHERE state IN ('queued', 'unknown');
CREATE INDEX actions_done ON actions (channel, kind, done_at) WHERE done_at IS NOT NULL;
CREATE INDEX actions_leased ON actions (owner) WHERE owner IS NOT NULL;
CREATE INDEX deliveries_active ON deliveries (target, due_at)
    WHERE state IN ('waiting', 'checking', 'ready', 'in_flight', 'unknown');
CREATE INDEX deliveries_checking ON deliveries (target, state_since) WHERE state = 'checking';
CREATE INDEX deliveries_leased ON deliveries (owner) WHERE owner IS NOT NULL;
CREATE INDEX cases_by_state ON cases (state, opened_at);
CREATE INDEX cases_unconfirmed ON cases (fingerprint) WHERE kind = 'unconfirmed';
CREATE INDEX cases_by_order ON cases (order_ref) WHERE order_ref IS NOT NULL;
CREATE INDEX history_by_order ON history (order_ref);
CREATE INDEX history_changes ON history (at) WHERE kind = 'change';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('cases',14);
INSERT INTO "sqlite_sequence" VALUES('actions',77);
INSERT INTO "sqlite_sequence" VALUES('deliveries',76);
COMMIT;
