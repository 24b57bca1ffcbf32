"""What an owner needs to know to answer a dispute. Every sentence is ours: a gateway gives only codes."""

from datetime import tzinfo

from msgspec import Struct

from sidecar.rules import times
from sidecar.rules.money import show
from sidecar.rules.payment import Dispute, Payment, Reason
from sidecar.wording import NOTHING, Text, say, sentences


class _Grounds(Struct, frozen=True):
    complaint: Text
    evidence: Text


_ANY_PROOF = say("Send the receipt, proof of delivery and your messages with the buyer.")
_MANDATE = say("Send the buyer's debit mandate and proof of delivery.")
_GROUNDS = {
    Reason.NOT_RECEIVED: _Grounds(
        say("The buyer says that the order never came."),
        say("Send proof of delivery, such as the tracking number and the address that it went to."),
    ),
    Reason.NOT_AS_DESCRIBED: _Grounds(
        say("The buyer says that the goods are faulty, or not as described."),
        say("Send the product's description and photos, your return policy and your messages with the buyer."),
    ),
    Reason.UNAUTHORISED: _Grounds(
        say("The account's owner says that they did not allow this payment."),
        say("Send proof that they placed the order and got it, such as their messages and a signed delivery."),
    ),
    Reason.UNRECOGNISED: _Grounds(
        say("The buyer does not recognise the payment on their statement."),
        say("Remind the buyer of the order, and send the receipt and proof of delivery."),
    ),
    Reason.PAID_TWICE: _Grounds(
        say("The buyer says that they paid twice for one purchase."),
        say("Send a receipt for each purchase, or proof that you have already given one payment back."),
    ),
    Reason.WRONG_AMOUNT: _Grounds(
        say("The buyer says that they were charged the wrong amount."),
        say("Send the receipt, and proof of the price that the buyer agreed to."),
    ),
    Reason.NOT_REFUNDED: _Grounds(
        say("The buyer says that you owe them a refund."),
        say("Send proof that you have already given the money back, or your return policy and why none is due."),
    ),
    Reason.CANCELLED: _Grounds(
        say("The buyer says that they had cancelled the subscription."),
        say("Send your cancellation terms, and proof that the subscription was still running."),
    ),
    Reason.OBJECTED: _Grounds(say("The buyer asked their bank to take the payment back."), _ANY_PROOF),
    Reason.NO_FUNDS: _Grounds(say("There was not enough money in the buyer's account."), _MANDATE),
    Reason.BAD_ACCOUNT: _Grounds(say("The buyer's account is closed or blocked, or its number is wrong."), _MANDATE),
    Reason.BANK_REFUSED: _Grounds(say("The buyer's bank could not carry out the payment."), _MANDATE),
}
_STAGES = {
    "inquiry": say("This is an inquiry: a question that comes before any chargeback."),
    "claim": say("This is a claim: the buyer has asked the gateway to decide, and no bank is involved."),
    "chargeback": say("This is a chargeback: the buyer's bank decides who keeps the money."),
}


def reason(dispute: Dispute) -> Text:
    return _GROUNDS[dispute.reason].complaint if dispute.reason else NOTHING


def fee(payment: Payment, dispute: Dispute) -> Text:
    if not dispute.fee:
        return NOTHING
    return say("{gateway} has charged you a fee of {fee}.", gateway=payment.title, fee=show(*dispute.fee))


def account(payment: Payment, dispute: Dispute, now: float, zone: tzinfo) -> Text:
    """What has happened in an open dispute."""
    amount, gateway = show(dispute.amount, payment.currency), payment.title
    return sentences(
        say("The buyer disputes {amount} of {payment}.", amount=amount, payment=payment.label),
        reason(dispute) or say("Look up the buyer's reason at {gateway}.", gateway=gateway),
        _STAGES.get(dispute.stage)
        or say("See at {gateway} whether it is an inquiry or a chargeback.", gateway=gateway),
        _money(payment, dispute),
        fee(payment, dispute),
        _deadline(dispute, now, zone),
    )


def _money(payment: Payment, dispute: Dispute) -> Text:
    if dispute.taken is None:
        return say("{gateway} may hold the money back meanwhile.", gateway=payment.title)
    if not dispute.taken.amount:
        return say("No money has been taken so far.")
    return say(
        "{gateway} has taken {amount} from your balance until it is decided.",
        gateway=payment.title,
        amount=show(*dispute.taken),
    )


def _deadline(dispute: Dispute, now: float, zone: tzinfo) -> Text:
    if dispute.answered or not dispute.respond_by:
        return NOTHING
    time = times.moment(dispute.respond_by, zone)
    if now < dispute.respond_by:
        return say("The deadline to answer is {time}.", time=time)
    return say("The deadline to answer passed on {time}.", time=time)


def what_to_do(payment: Payment, dispute: Dispute, now: float, zone: tzinfo) -> Text:
    """For a dispute that has had no answer."""
    gateway, amount = payment.title, show(dispute.amount, payment.currency)
    evidence = _GROUNDS[dispute.reason].evidence if dispute.reason else _ANY_PROOF
    if dispute.respond_by == 0:
        return say(
            "The buyer's bank accepts no answer, so expect to lose {amount}. Take it up with the buyer.", amount=amount
        )
    if dispute.respond_by and dispute.respond_by <= now:
        late = say(
            "See at once whether {gateway} still takes an answer. If not, expect to lose {amount}.",
            gateway=gateway,
            amount=amount,
        )
        return sentences(late, evidence)
    if dispute.stage == "inquiry":
        giving_in = say("If the buyer is right, give all the money back at {gateway}, which ends it.", gateway=gateway)
    else:
        giving_in = say("If the buyer is right, accept the dispute there. A refund as well would pay them twice.")
    return sentences(_cost_of_silence(gateway, amount, dispute, zone), evidence, giving_in)


def _cost_of_silence(gateway: str, amount: Text, dispute: Dispute, zone: tzinfo) -> Text:
    if not dispute.respond_by:
        return say(
            "Look up the deadline at {gateway} today, and answer before it, or you may lose {amount}.",
            gateway=gateway,
            amount=amount,
        )
    time = times.moment(dispute.respond_by, zone)
    if dispute.stage == "inquiry":
        return say(
            "Answer at {gateway} by {time}, or you may lose {amount} and pay a fee.",
            gateway=gateway,
            time=time,
            amount=amount,
        )
    return say("Answer at {gateway} by {time}, or you lose {amount}.", gateway=gateway, time=time, amount=amount)
