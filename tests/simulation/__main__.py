import contextlib
import gc
import json
import time
from collections import Counter
from pathlib import Path

import click

from tests import drivers
from tests.simulation.report import explain
from tests.simulation.safeguards import SAFEGUARDS
from tests.simulation.world import World


@click.command()
@click.option("--seed", type=int, help="Replay one world, and trace the orders that fail.")
@click.option("--seeds", default="0:20", show_default=True, help="FIRST:END, without END.")
@click.option("--orders", default=100, show_default=True, help="In each world.")
@click.option("--gateways", multiple=True, type=click.Choice(drivers.NAMES), help="Only these.")
@click.option("--without", type=click.Choice(list(SAFEGUARDS)), help="Take a safeguard out.")
@click.option("--log", type=Path, help="Add each world's figures to this file, and skip the seeds that it has.")
def main(seed, seeds, orders, gateways, without, log):
    """Run the engine through many order histories under faults, and check its promises."""
    done = [json.loads(line) for line in log.read_text().splitlines()] if log and log.exists() else []
    wanted = range(*map(int, seeds.split(":"))) if seed is None else [seed]
    results = {result["seed"]: result["counts"] for result in done if result["seed"] in wanted}
    gc.freeze()
    gc.set_threshold(100_000)  # looking for cycles less often makes a long run faster
    with SAFEGUARDS[without]() if without else contextlib.nullcontext():
        for number in (number for number in wanted if number not in results):
            began = time.process_time()
            world = World(number, orders, list(gateways) or drivers.NAMES).run()
            if world.oracle.breaches:
                click.echo(explain(world, most=0 if seed is None else 5))
            extra = {"worlds": 1, "breaches": len(world.oracle.breaches), "cpu seconds": time.process_time() - began}
            results[number] = {**world.counts, **extra}
            if log:
                with log.open("a") as file:
                    print(json.dumps({"seed": number, "counts": results[number]}), file=file)
    totals = sum(map(Counter, results.values()), Counter())
    click.echo(", ".join(f"{count:,.0f} {name}" for name, count in sorted({"breaches": 0, **totals}.items())))
    raise SystemExit(bool(totals["breaches"]))


main()
