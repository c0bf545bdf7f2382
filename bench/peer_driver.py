"""Run the authors' URPILS on a data folder and print its constraints, one a line: peer_driver.py FOLDER

The peer is under the GPL and reads no files. This script runs in the peer's own environment and only calls
it. It handles folders whose examples share their objects, with numeric attributes and an optional `edge.csv`.
"""

import csv
import sys
from itertools import groupby, product
from pathlib import Path

from prolothar_ca.ca.methods import URPiLs
from prolothar_ca.model import ca


def read(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def read_dimension(folder: Path, name: str) -> tuple[ca.CaObjectType, list[ca.CaObject]]:
    (_, *attributes), *rows = read(folder / f"{name}.csv")
    objects = [
        ca.CaObject(f"{name}_{key}", name, dict(zip(attributes, map(int, values), strict=True)))
        for key, *values in rows
    ]
    return ca.CaObjectType(name, {attribute: ca.CaNumber() for attribute in attributes}), objects


def read_dataset(folder: Path) -> ca.CaDataset:
    (_, *dimensions), *decisions = read(folder / "solutions.csv")
    types, objects = {}, {}
    for name in dimensions:
        types[name], objects[name] = read_dimension(folder, name)
    signatures, facts = {"chosen": tuple(dimensions)}, {}
    if (folder / "edge.csv").exists():
        signatures["edge"] = (dimensions[0], dimensions[0])
        facts["edge"] = [pair for edge in read(folder / "edge.csv")[1:] for pair in (edge, edge[::-1])]

    def relation(name: str, rows: list[list[str]]) -> set[ca.CaRelation]:
        kinds = signatures[name]
        true = {tuple(f"{kind}_{key}" for kind, key in zip(kinds, row, strict=True)) for row in rows}
        tuples = product(*(objects[kind] for kind in kinds))
        return {ca.CaRelation(name, items, tuple(i.object_id for i in items) in true) for items in tuples}

    dataset = ca.CaDataset(types, {n: ca.CaRelationType(n, s, ca.CaBoolean()) for n, s in signatures.items()})
    for _, rows in groupby(decisions, key=lambda row: row[0]):
        tables = facts | {"chosen": [row[1:] for row in rows]}
        relations = {name: relation(name, table) for name, table in tables.items()}
        dataset.add_example(ca.CaExample({kind: set(own) for kind, own in objects.items()}, relations, True))
    return dataset


if __name__ == "__main__":
    dataset = read_dataset(Path(sys.argv[1]))
    for constraint in URPiLs(random_seed=0).acquire_constraints(dataset, ca.RelationTarget("chosen")):
        print(constraint)
