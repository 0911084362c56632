"""Writes small programs that are each far beyond one limit."""

from pathlib import Path

DEEP = 100_000


def chain(depth, body):
    """Returns computations that each use the one before."""
    first = "c0 { p = pred[] parameter(0) n = pred[] not(p) }\n"
    return first + "".join(
        f"c{i + 1} {{ p = pred[] parameter(0) {body.format(f'c{i}')} }}\n" for i in range(depth)
    )


def nest_loops(depth):
    """Returns loops within loops, of 2^62 trips each."""
    state = "s = (s64[], f32[]) parameter(0)"
    loop = "while(tuple(s64[] constant(0), {})), condition=c, body=b{}"
    text = f"c {{ {state} r = compare(s#0, s64[] constant({2**62})), direction=LT }}\n"
    for i in range(depth):
        work = f"w = {loop.format('s#1', i - 1)}" if i else "w = tuple(s#0, sine(s#1))"
        text += f"b{i} {{ {state} {work} r = tuple(add(s#0, s64[] constant(1)), w#1) }}\n"
    return text + entry(f"w = {loop.format('f32[] parameter(0)', depth - 1)}")


def entry(body):
    return f"ENTRY main {{ {body} }}\n"


programs = {
    "rank.hlo": entry(f"x = f32[{'1,' * DEEP}1] parameter(0)"),
    "elements.hlo": entry("x = f32[4194304,4194304] parameter(0)"),
    "literal.hlo": entry("x = f32[1099511627776] constant({1, 2})"),
    "tuples.hlo": entry(f"x = {'(' * DEEP}"),
    "calls.hlo": chain(1000, "a = call(p), to_apply={0}"),
    "inlined.hlo": chain(60, "a = call(p), to_apply={0} b = call(a), to_apply={0}"),
    "copies.hlo": chain(
        60, "a = conditional(p, p, p), true_computation={0}, false_computation={0}"
    ),
    "brackets.mlir": "module {" * DEEP,
    "types.mlir": f"func.func @main(%x: {'tuple<' * DEEP}",
    "minuses.mlir": f"#map = affine_map<(d0) -> ({'- ' * DEEP}d0)>",
    "sums.mlir": f"#map = affine_map<(d0) -> ({'d0 + ' * DEEP}d0)>",
    "aliases.mlir": "#a0 = []\n" + "".join(f"#a{i + 1} = [#a{i}]\n" for i in range(DEEP)),
    "column.mlir": 'func.func @main() -> i1 { return loc("column.mlir":1:400000000) }',
    "trips.hlo": nest_loops(19),
    # These two are within the limits, though no machine could hold their arrays.
    "folding.hlo": entry(
        "i = s32[65536,65536,64] iota(), iota_dimension=1 c = s32[2] constant({1, 2})"
        " b = s32[65536,65536,32,2] broadcast(c), dimensions={3}"
        " r = s32[65536,65536,64] reshape(b) ROOT s = add(i, r)"
    ),
    "memory.hlo": entry("x = f32[1099511627776] parameter(0)"),
}
for name, text in programs.items():
    Path(name).write_text(text)
with open("size.hlo", "wb") as file:
    file.truncate((8 << 30) + 1)
