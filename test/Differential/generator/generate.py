"""Makes the program of a seed."""

from dataclasses import dataclass
from random import Random

from . import (
    collectives,
    control,
    functions,
    hoists,
    idioms,
    indexing,
    layers,
    middles,
    movement,
    pointwise,
    products,
    ragged,
    recurrences,
    reductions,
    rows,
    scatters,
    sorts,
)
from .builder import Builder, Rule, Theme
from .elements import BF16, ELEMENTS, F32, RARE_ELEMENTS, S32
from .program import Node, Program, Result

FAMILIES = [
    pointwise,
    movement,
    indexing,
    recurrences,
    reductions,
    rows,
    products,
    functions,
    control,
    collectives,
]

# The sizes of dimensions that go with a bound on the size of arrays. The larger ones lie at and
# beside the widths of vectors, warps, tiles and blocks.
SCALES = [
    (100, [0, 1, 1, 2, 3, 4, 5, 6, 7, 8]),
    (600, [1, 2, 3, 4, 6, 8, 9, 12, 16, 17, 24, 32, 33]),
    (600, [2, 3, 4, 5, 8, 16, 20, 31, 64]),
    (5000, [1, 3, 4, 8, 16, 32, 33, 40, 48, 64, 65, 96, 128, 130]),
    (5000, [2, 5, 16, 18, 32, 36, 64, 127, 256, 257, 520, 1024, 1030]),
    (5000, [3, 33, 63, 65, 67, 70, 100, 129]),
    (40000, [1, 2, 3, 8, 34, 128, 200, 2048, 4097, 5000, 9000, 16384, 20001, 40000]),
    (300000, [1, 2, 3, 5, 24, 130, 516, 1001, 2100, 33000, 70001, 131072]),
    (1 << 25, [1, 3, 8, 64, 197, 768, 1024, 4099, 50257, 1 << 20, 3000001]),
    (1 << 34, [1, 2, 7, 128, 1000, 4096, 65537, 1 << 24, (1 << 31) - 1, 1 << 31, (1 << 32) + 3]),
]

# A program with a focus is built around one of its rules. Each has the least scale that it needs.
FOCUSES: dict[str, tuple[int, dict[Rule, float]]] = {
    "sorts": (5000, sorts.RULES),
    "scatters": (5000, scatters.RULES),
    "loops": (
        5000,
        {
            recurrences.recurrent_network: 4,
            recurrences.table_loop: 2,
            recurrences.sparse_loop: 1,
            recurrences.masked_loop: 1,
            recurrences.tree_scan: 0.5,
        },
    ),
    "hoists": (0, hoists.RULES),
    "rows": (5000, {rows.masked_rows: 1, rows.row_work: 1}),
    "packs": (0, {control.siblings: 2, control.unrolled: 1}),
    "solvers": (600, functions.SOLVERS),
    "idioms": (40000, idioms.RULES),
    "products": (5000, {products.large_dot: 2, ragged.ragged_dot: 2, idioms.quantised_dot: 1}),
    "layers": (5000, {layers.network: 1}),
    "chains": (5000, {middles.wide_middle: 1}),
    "memory": (0, {control.retrace: 1}),
}


@dataclass(frozen=True)
class Bounds:
    steps: int
    min_size: int
    max_size: int
    # For XLA: leaves out NaN, infinities and denormals, and what StableHLO cannot say.
    ordinary: bool
    focus: str | None = None


def draw_theme(random: Random, bounds: Bounds) -> Theme:
    """Each program stresses some rules and lacks others, so that rare pairs meet."""
    least = max(bounds.min_size, FOCUSES[bounds.focus][0] if bounds.focus else 0)
    scales = [scale for scale in SCALES if least <= scale[0] <= max(bounds.max_size, least)]
    bound, sizes = random.choice(scales)
    rules = {}
    for family in FAMILIES:
        emphasis = random.choice([0.2, 1, 1, 3])
        for rule, weight in family.RULES.items():
            rules[rule] = weight * emphasis * random.choice([0.1, 1, 1, 4])
    if random.random() < 0.5:
        few = random.choices(list(rules), list(rules.values()), k=random.randint(3, 7))
        rules = dict.fromkeys([pointwise.binary, *few], 1)
    if bounds.focus == "packs":
        rules[reductions.reduce] = sum(rules.values()) / 3
    needs_devices = bounds.focus == "hoists"
    devices = [(1, 1)] * (0 if needs_devices else 20) + [(2, 1), (3, 1), (4, 1)]
    if not bounds.ordinary:
        devices += [(1, 2), (2, 2), (2, 3)]
    replicas, partitions = random.choice(devices) if bound <= 5000 or needs_devices else (1, 1)
    return Theme(
        sizes=random.sample(sizes, random.randint(1, 4)),
        elements=[random.choice([S32, F32, BF16]), *random.sample(ELEMENTS, random.randint(0, 2))],
        max_size=bound,
        replicas=replicas,
        partitions=partitions,
        rules=rules,
        ordinary=bounds.ordinary,
    )


def add_rarities(random: Random, theme: Theme) -> None:
    """XLA has rules of its own at the edges of these."""
    theme.elements += random.choices(RARE_ELEMENTS, k=random.randint(1, 3))
    theme.rules[ragged.ragged_dot] = random.choice([0.01, 0.1]) * sum(theme.rules.values())


def draw_results(b: Builder) -> list[Node]:
    """Returns all that nothing uses, and a few others, at times twice."""
    made = [x for x in dict.fromkeys(b.pool) if x.opcode != "parameter"]
    used: set[Node] = set()
    for x in made:
        used.update(b.finish(x).nodes()[:-1])
    results = [x for x in made if x not in used] + b.some_of(b.pool, b.one_of(0, 0.05, 0.3))
    return b.shuffled(results or [b.pick()])


def generate(seed: int, bounds: Bounds) -> Program:
    random = Random(seed)
    b = Builder(random, draw_theme(random, bounds))
    if seed % 4 == 3 and not bounds.ordinary:
        add_rarities(random, b.theme)
    if bounds.focus:
        b.grow(random.randint(0, bounds.steps // 2))
        # Another theme may suit the focus better.
        while not b.grow(1, FOCUSES[bounds.focus][1]):
            b = Builder(random, draw_theme(random, bounds))
        b.grow(random.randint(0, bounds.steps // 2))
    else:
        b.grow(random.randint(max(1, bounds.steps // 3), bounds.steps))

    spare = b.shuffled(b.some_of(b.parameters, b.one_of(0, 0.5, 1, 1)))
    results = []
    for value in draw_results(b):
        alias = next((x for x in spare if x.type == value.type and b.chance(0.8)), None)
        if alias:
            spare.remove(alias)
        results.append(Result(value, alias))
    dead = [results.pop().value] if len(results) > 2 and b.chance(0.2) else []
    devices = b.theme.replicas, b.theme.partitions
    return Program(seed, results, b.some_of(spare), *devices, dead, bounds.ordinary)
