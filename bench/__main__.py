"""Run the benchmark and print its tables as Markdown. Data and learned rules stay in build/bench/CASE/.

The exit status is 1 if a command failed. A missed target only shows in the table.
"""

import argparse
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from bench import BUILD
from bench.case import Bench
from bench.product import Product
from bench.suites import discover, select
from bench.table import markdown, run_case


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=["*"], metavar="NAME", help="suites or cases, or patterns like 'ward-*'")
    add("--list", action="store_true", help="name the cases and run nothing")
    add("--seed", type=int, default=0, help="for the generated data")
    add("--cap", type=float, default=600, metavar="SECONDS", help="stop any one command after this long")
    add("--peer", action="store_true", help="also run URPILS and PyConA, installed into build/peers")
    add("--peer-cap", type=float, default=600, metavar="SECONDS")
    installed = [str(Path(sys.executable).with_name("unwritten"))]
    add("--command", type=shlex.split, default=installed, help="what to run as `unwritten`")
    add("--build", type=Path, default=BUILD, metavar="DIR", help="where data and learned rules go")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = make_parser()
    options = parser.parse_args(argv)
    try:
        suites = select(discover(), options.names)
    except LookupError as error:
        parser.error(str(error))
    if options.list:
        print("\n".join(f"{suite.name}\t{case.name}" for suite in suites for case in suite.cases))
        return 0
    peer_cap = options.peer_cap if options.peer else None
    bench = Bench(Product(options.command, options.cap), options.build, seed=options.seed, peer_cap=peer_cap)
    failed = False
    for suite in suites:
        rows = []
        for case in suite.cases:
            rows.append(run_case(case, bench))
            failed |= rows[-1]["Met"].startswith("failed")
            print(f"{case.name}: {rows[-1]['Met']}", file=sys.stderr)
        print(f"## {suite.title}\n\n{markdown(rows)}\n", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
