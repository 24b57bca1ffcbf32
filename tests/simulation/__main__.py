import contextlib
import functools
import gc
import json
import multiprocessing
import time
from collections import Counter
from pathlib import Path

import click

from tests import drivers
from tests.simulation.report import explain
from tests.simulation.safeguards import SAFEGUARDS
from tests.simulation.world import GATEWAYS, World


def run(seed, orders, gateways, guard, without, traces):
    """One world's seed, figures and failures in words."""
    began = time.process_time()
    with SAFEGUARDS[without]() if without else contextlib.nullcontext():
        world = World(seed, orders, gateways, guard).run()
    breaches = world.oracle.breaches
    extra = {"worlds": 1, "breaches": len(breaches), "cpu seconds": time.process_time() - began}
    return seed, {**world.counts, **extra, "guard": world.store.guard}, explain(world, traces) if breaches else ""


@click.command()
@click.option("--seed", type=int, help="Replay one world, and trace the orders that fail.")
@click.option("--seeds", default="0:20", show_default=True, help="FIRST:END, without END.")
@click.option("--orders", default=100, show_default=True, help="In each world.")
@click.option("--gateways", multiple=True, type=click.Choice(drivers.NAMES), help="Draw shops from these.")
@click.option("--guard/--no-guard", default=None, help="Only shops with the plugin, or only those without.")
@click.option("--without", type=click.Choice(list(SAFEGUARDS)), help="Take a safeguard out.")
@click.option("--jobs", default=1, show_default=True, type=click.IntRange(1), help="Worlds to run at once.")
@click.option("--traces", type=int, help="Failing orders to trace in each world.  [default: 5 with --seed, else 0]")
@click.option("--log", type=Path, help="Add each world's figures to this file, and skip the seeds that it has.")
def main(seed, seeds, orders, gateways, guard, without, jobs, traces, log):
    """Run the engine through many order histories under faults, and check its promises."""
    done = [json.loads(line) for line in log.read_text().splitlines()] if log and log.exists() else []
    wanted = range(*map(int, seeds.split(":"))) if seed is None else [seed]
    results = {result["seed"]: result["counts"] for result in done if result["seed"] in wanted}
    traces = (0 if seed is None else 5) if traces is None else traces
    gc.freeze()
    gc.set_threshold(100_000)  # looking for cycles less often makes a long run faster
    task = functools.partial(
        run, orders=orders, gateways=list(gateways or GATEWAYS), guard=guard, without=without, traces=traces
    )
    with multiprocessing.get_context("fork").Pool(jobs) if jobs > 1 else contextlib.nullcontext() as pool:
        each = pool.imap_unordered if pool else map
        for number, counts, failures in each(task, [number for number in wanted if number not in results]):
            results[number] = counts
            if failures:
                click.echo(failures)
            if log:
                with log.open("a") as file:
                    print(json.dumps({"seed": number, "counts": counts}), file=file)
    for has_guard, title in ((True, "With the plugin"), (False, "Without it")):
        totals = sum((Counter(counts) for counts in results.values() if counts["guard"] == has_guard), Counter())
        if totals:
            figures = sorted({"breaches": 0, **totals}.items())
            click.echo(f"{title}: " + ", ".join(f"{count:,.0f} {name}" for name, count in figures if name != "guard"))
    raise SystemExit(any(counts["breaches"] for counts in results.values()))


main()
