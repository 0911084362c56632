"""Draws what the compiler would otherwise choose: the passes, their limits and the tilings."""

import re
from functools import partial
from random import Random

# Small programs fill an sm_88 and its cache, and so take the paths of large ones.
CHIPS = ["sm_75", "sm_80", "sm_88", "sm_88", "sm_89", "sm_90", "sm_90", "sm_100", "sm_120"]

# The passes in the pipeline's order, and the options to try. Low limits bring small programs to
# the paths of large ones.
PASSES = {
    "simplify": ["", "dissolve-fusions=true", "max-folded-elements=4", "only-needed=true"],
    "fuse-solvers": ["", "", "only-needed=true"],
    "lay-out-convolutions": ["min-multiply-adds=1"],
    "expand": [""],
    "legalize-fusions": [""],
    "all-reduce-reassociate": [""],
    "all-reduce-hoist": [""],
    "all-reduce-combine": ["", "max-operands=2"],
    "lower-collectives": [""],
    "async-collectives": [""],
    "fuse-loops": ["", "force=true"],
    # Without strict-products, a product kernel rounds at other places.
    "fuse-products": ["strict-products=true", "strict-products=true force=true"],
    "split-interleaves": [""],
    "split-chains": ["chain-limit=64", "chain-limit=2048", "min-bytes=256"],
    "use-libraries": [
        "min-multiply-adds=1",
        "min-multiply-adds=1 min-padded-reuse=1",
        "min-multiply-adds=1 max-patch-bytes=2048",
    ],
    "drop-overwritten-fills": [""],
    "unroll-rotations": ["min-bytes=0"],
    "keep-padding": [""],
    "lower-scatters": [
        "",
        "max-unsorted=2",
        *(f"method={method}" for method in ("atomics", "counts", "masks", "privatized", "sort")),
        "max-unsorted=2 method=sort",
    ],
    "split-variadic": ["max-operands=2", "max-inputs=8"],
    "split-sorts": [
        f"prefer-radix={radix} max-tile={tile}"
        for radix in ("false", "true")
        for tile in (16, 256, 4096)
    ],
    "split-scans": [""],
    "split-reductions": [""],
    "vertical-fusion": ["", "exact=true guarded-loads=true", "may-duplicate=false", "max-ops=6"],
    "stitch": [""],
    "multi-output-fusion": [""],
    "isolate-kernels": ["", "max-splat-bytes=0"],
    "unroll-layers": ["min-slice-bytes=1"],
    "horizontal-fusion": ["", "form=concat"],
    "schedule": ["", "search-budget=0"],
    "rematerialize": [""],
}

# Without these, some programs have no kernels.
NEEDED = ["expand", "lower-collectives", "lower-scatters", "split-sorts"]

# The stages of hlogpu-optimize, in order.
STAGES = ["legalize", "split", "fuse", "order"]

UPSTREAM = [
    "canonicalize",
    "control-flow-sink",
    "cse",
    "inline",
    "loop-invariant-code-motion",
    "remove-dead-values",
    "sccp",
    "symbol-dce",
]

TILING = r"tiling <(\w+), ([^>]*)>"


def spell_pass(random: Random, name: str) -> str:
    return f"hlogpu-{name}{{{random.choice(PASSES.get(name, ['']))}}}"


def spell_passes(random: Random, names: list[str]) -> list[str]:
    return [spell_pass(random, name) for name in names]


def add_upstream(random: Random, passes: list[str]) -> list[str]:
    mixed = []
    for name in passes:
        mixed += [name, *random.choices(UPSTREAM, k=random.choice([0, 1, 1, 2]))]
    return mixed


def draw_any_order(random: Random) -> list[str]:
    if random.random() < 0.3:
        return spell_passes(random, [name for name in PASSES if random.random() < 0.7])
    return spell_passes(random, random.choices(list(PASSES), k=random.randint(2, 14)))


def draw_mixture(random: Random, foreign: bool) -> list[str]:
    """Returns a pipeline with upstream passes at every stage, which ends without foreign ops."""

    def spell(name: str) -> str:
        text = spell_pass(random, name)
        return f"func.func({text})" if random.random() < 0.25 else text

    mix = partial(add_upstream, random)
    if random.random() < 0.5:
        names = [name for name in STAGES if random.random() < 0.9]
    else:
        names = random.choices([*PASSES, *STAGES], k=random.randint(1, 10))
    if "fuse" in names:
        # It tiles, and so needs every fusion to have a kernel.
        needed = ["expand", "legalize-fusions", *NEEDED[1:]]
        names = [name for each in names for name in [*needed * (each == "fuse"), each]]
    # The calls in reducers can be inlined only on the module.
    passes = mix([random.choice(["hlogpu-simplify{only-needed=true}", "inline"])])
    passes += mix([spell(name) for name in names])
    if foreign:
        passes.append("canonicalize")
    late = ["hlogpu-lower{format=isa}", *map(spell, ["assign-buffers", random.choice([*PASSES])])]
    return passes + mix(random.choices(late, weights=[3, 3, 1], k=random.randint(0, 3)))


def draw_way_to_kernels(random: Random) -> list[str]:
    """Returns the pipeline with low limits and some passes left out, up to the tilings."""
    kept = [*NEEDED, "isolate-kernels"]
    names = [name for name in PASSES if name in kept or random.random() < 0.85]
    names += ["unroll-rotations"] * random.randint(0, 1)
    # A fusion that a program comes with may hold what no kernel can.
    return ["hlogpu-simplify{dissolve-fusions=true}", *spell_passes(random, names), "hlogpu-tile"]


def redraw_tiling(random: Random, threads: int, match: re.Match[str]) -> str:
    """Returns another valid tiling. A small program gets few, as it never fills a chip."""
    family, fields = match[1], dict(re.findall(r"(\w+) = (\d+)", match[2]))
    vector, width, unroll = (int(fields.get(key, 1)) for key in ("vector", "width", "unroll"))
    held = vector * width * unroll
    vector = max(vector // random.choice([1, 1, 1, 2, 4]), 1)
    if family == "depthwise":
        depth = random.randint(1, int(fields.get("depth", 1)))
        tile = f"vector = {vector}, unroll = {random.randint(1, unroll)}, depth = {depth}"
        return f"tiling <depthwise, threads = {threads}, {tile}>"
    if family == "solver":
        width = 2 ** random.randint(1, 7)
        threads = max(width, 32)
    elif family == "transpose":
        width = min(random.choice([width, max(width // 2, 1)]), threads)
    elif family in ("row", "column", "scan"):
        least = 2 * vector if family == "row" and held >= 512 else 1
        width = min(max(2 ** random.randint(0, 8), least), threads)
    elif family == "scatter":
        width = random.choice([1, width, 4, 32])
    elif family == "recurrence":
        width = random.choice([threads, threads if width > 1 else 1])
    unroll = random.randint(1, 4)
    if family == "row" and random.random() < 0.6:
        # Holds as much of a row as before, which column sums need.
        width = min(max(width, 1 << (held // (16 * vector)).bit_length()), threads)
        unroll = -(-held // (vector * width))
    if family in ("histogram", "counting_sort"):
        # A block holds a tile, with a thread for each digit.
        threads, width = random.choice([256, 512]), 1
        unroll = -(-held * int(fields["threads"]) // (threads * vector)) + random.randint(0, 1)
    elif family == "topk":
        # A group holds a row.
        least = 1 << (held // 32).bit_length()
        width = max(2 ** random.randint(0, 8), least)
        threads, unroll = max(threads, width), -(-held // (vector * width))
    fields = f"threads = {threads}, vector = {vector}, width = {width}, unroll = {unroll}"
    return f"tiling <{family}, {fields}>"
