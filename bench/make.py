"""Write generated data to build/bench/CASE/: train/, test/ and answers.csv."""

import argparse

from bench import BUILD
from bench.datasets import DATASETS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.make", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="without any, list the names")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.cases if name not in DATASETS]:
        parser.error(f"no data set is called {', '.join(unknown)}; run without arguments to list them")
    if not arguments.cases:
        print("\n".join(DATASETS))
    for name in arguments.cases:
        print(DATASETS[name].make(BUILD / name, arguments.seed))


if __name__ == "__main__":
    main()
