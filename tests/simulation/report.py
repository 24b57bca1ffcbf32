"""A failure in words."""

from tests.simulation.world import GATEWAYS, START


def explain(world, most=1):
    named = "".join(f" --gateways {name}" for name in world.gateways if tuple(world.gateways) != GATEWAYS)
    named += " --guard" if world.store.guard else " --no-guard"
    lines = [f"{world}. Replay: python -m tests.simulation --seed {world.seed} --orders {world.size}{named}"]
    for breach in world.oracle.breaches:
        where = f"order {breach.history.order.id} ({breach.history.story}): " if breach.history else ""
        lines.append(f"  promise {breach.promise}: {where}{breach.text}")
    for history in list(dict.fromkeys(breach.history for breach in world.oracle.breaches if breach.history))[:most]:
        order = history.order
        lines.append(f"\nOrder {order.id}, {order.total} {order.currency}; the plugin hears {history.plugin_hears}")
        lines += [f"{at - START:9.1f}  {text}" for at, text in sorted(history.trace, key=lambda line: line[0])]
    return "\n".join(lines)
