"""Cases run, and their rows as Markdown."""

from collections.abc import Sequence

from bench.case import Bench, Case, Skipped
from bench.process import Failed

Row = dict[str, str]
LAST = ("Target", "Met", "The paper")


def run_case(case: Case, bench: Bench) -> Row:
    cells: Row = {}
    try:
        result = case.run(bench)
    except Skipped as reason:
        met = f"skipped: {reason}"
    except Failed as reason:
        met = f"failed: {reason}"
    else:
        cells = result.cells
        if result.shortfalls:
            met = f"**no**: {', '.join(result.shortfalls)}"
        else:
            met = f"not measured: {result.unmeasured}" if result.unmeasured else "yes"
    return {"Case": case.name, **cells, **dict(zip(LAST, (case.target, met, case.paper), strict=True))}


def markdown(rows: Sequence[Row]) -> str:
    """Columns that are empty throughout are left out."""
    headings = dict.fromkeys(heading for row in rows for heading in row if heading not in LAST)
    columns = [heading for heading in (*headings, *LAST) if any(row.get(heading) for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in rows)]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
