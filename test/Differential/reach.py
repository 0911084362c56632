"""Counts the random programs that reach each kernel family and each method of a pass."""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from checks import STAGES, pass_flag, translate
from choices import draw_way_to_kernels
from fuzz import add_program_options, draw_program
from workspace import Workspace

# What the IR shows, and no remark says.
SIGNS = {
    "merge path": r"sorted_halves",
    "pack of reductions": r"(?m)^( +)%.*hlogpu\.pack.*\n(\1 .*\n)*?\1 .*tiling <(row|column)",
}


def find_paths(w: Workspace, mode: str) -> set[str]:
    order = STAGES["rewrite"] if mode == "pipeline" else draw_way_to_kernels(Random(w.program.seed))
    remarks = [
        "--remarks-filter-passed=.*",
        "--remark-format=yaml",
        "--remarks-output-file=remarks",
    ]
    text = w.run("hlogpu-opt", translate(w), pass_flag(w, order), *remarks)
    paths = {f"kernel: {family}" for family in re.findall(r"tiling <(\w+)", text)}
    paths |= {name for name, sign in SIGNS.items() if re.search(sign, text)}
    said = re.findall(
        r"Pass: +'?([\w-]+)[^!]*?Remark: +'?([^'\n]*)", (w.folder / "remarks").read_text()
    )
    return paths | {f"{name}: {re.sub(r'[0-9]+', 'N', remark)}" for name, remark in said}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["pipeline", "limits"])
    add_program_options(parser)
    options = parser.parse_args()
    seeds = [seed for each in options.seeds for seed in each]
    counts: Counter[str] = Counter()
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            w = Workspace(Path(folder), draw_program(seed, options))
            counts.update(find_paths(w, options.mode))
    for path, count in sorted(counts.items()):
        print(f"{count / len(seeds):4.0%} {path}")


if __name__ == "__main__":
    main()
