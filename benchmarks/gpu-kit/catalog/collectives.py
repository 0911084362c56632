"""A case for each kind of call to NCCL. They need two GPUs, and one needs four."""

from collections.abc import Iterator

from .cases import Case, make_combiner, spell

REDUCED = {
    "add": ["s8", "u8", "s32", "u32", "s64", "u64", "f16", "bf16", "f32", "f64", "c64", "c128"],
    "multiply": ["s32", "f32"],
    "minimum": ["s32", "f32"],
    "maximum": ["u8"],
    "or": ["pred"],
}
ALL = "replica_groups={}"
ROWS, COLUMNS = 8, 50


def make_collective(
    name: str,
    opcode: str,
    element: str,
    rows: int,
    *attributes: str,
    combiner: str = "",
    replicas: int = 2,
) -> Case:
    helpers = make_combiner(combiner, element) if combiner else ""
    case = Case(name, "norm 0", replicas, helpers)
    values = case.draw_integers(replicas, ROWS, COLUMNS)
    operand = case.add_parameter(element, abs(values.real) if element[0] in "up" else values)
    reduction = ["to_apply=combine"] if combiner else []
    case.emit(spell(element, rows, COLUMNS), opcode, [operand], *attributes, *reduction)
    return case


def make_cases() -> Iterator[Case]:
    for combiner, elements in REDUCED.items():
        for element in elements:
            name = f"all_reduce_{combiner}_{element}"
            yield make_collective(name, "all-reduce", element, ROWS, ALL, combiner=combiner)
    pairs, major = "replica_groups={{0,2},{3,1}}", "dimensions={0}"
    yield make_collective(
        "all_reduce_groups", "all-reduce", "f32", ROWS, pairs, combiner="add", replicas=4
    )
    yield make_collective(
        "reduce_scatter", "reduce-scatter", "f32", ROWS // 2, ALL, major, combiner="add"
    )
    yield make_collective("all_gather", "all-gather", "s16", 2 * ROWS, ALL, major)
    yield make_collective("all_to_all", "all-to-all", "bf16", ROWS, ALL, major)
    yield make_collective(
        "permute", "collective-permute", "f32", ROWS, "source_target_pairs={{0,1}}"
    )
