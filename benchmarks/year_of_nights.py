"""History, gate and prune on a year of nights for 50 cells, and on ten times as many nights or cells."""

import argparse
import datetime
import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.diagnosis import cost_of
from benchmarks.made_up_reports import real_report, write_matrix
from tests.testbed.program import GFXCHECK, Json, run

READ_ALL = 'find "$1" -name report.json -exec cat {} + > /dev/null'


def write_nights(report: Json, matrix: Path, nights: int, folder: Path) -> int:
    """Each night has another build, and the last has the matrix file's. Returns how many it wrote."""
    cells = [cell["id"] for cell in run(GFXCHECK, "matrix", "plan", matrix, "--json").json()["cells"]]
    today = datetime.datetime.now(datetime.UTC)
    for night in range(1, nights + 1):
        build = report["cell"]["build_sha256"] if night == nights else f"{night:064x}"
        began = today - datetime.timedelta(days=nights - night)
        cell_record = {**report["cell"], "build_sha256": build}
        text = json.dumps({**report, "started": f"{began:%Y-%m-%dT%H:%M:%SZ}", "cell": cell_record}, indent=1)
        for cell in cells:
            path = folder / f"{night:04}" / cell / "0001/report.json"
            path.parent.mkdir(parents=True)
            path.write_text(text.replace(report["cell"]["id"], cell))
    return nights * len(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=365)
    nights = parser.parse_args().nights
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        report = real_report(folder)
        for cells, length in ((50, nights), (500, nights), (50, 10 * nights)):
            matrix, reports = write_matrix(folder / "matrix.json", cells), folder / "reports"
            count = write_nights(report, matrix, length, reports)
            print(f"{cells} cells, {length} nights: {count} reports")
            reading = cost_of(0, "sh", "-c", READ_ALL, "sh", reports, repeats=0)
            print(f"  cat: {reading.seconds:.1f} s")
            for name, words in (
                ("history, with no index", ["matrix", "history"]),
                ("history", ["matrix", "history"]),
                ("gate", ["gate"]),
                ("prune", ["matrix", "prune", "--yes"]),
            ):
                cost = cost_of(0, GFXCHECK, *words, matrix, reports, repeats=0)
                print(
                    f"  {name}: {cost.seconds:.1f} s, of which {cost.own_seconds:.1f} s in the program, "
                    f"and {cost.megabytes:.0f} MB",
                    flush=True,
                )
            shutil.rmtree(reports)


if __name__ == "__main__":
    main()
