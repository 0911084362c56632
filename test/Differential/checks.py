"""The ways to check a program. Each raises a `Failure`, or `Declined` if it has no verdict."""

import re
import shutil
from functools import partial
from pathlib import Path
from random import Random

from choices import (
    CHIPS,
    TILING,
    add_upstream,
    draw_any_order,
    draw_mixture,
    draw_way_to_kernels,
    redraw_tiling,
)
from foreign import add_foreign_ops
from peer import run_on_xla
from workspace import Failure, Workspace

# The steps from the dialect to kernels for the host device. A fault can be planted after each.
STAGES = {
    "rewrite": ["hlogpu-optimize"],
    "buffers": ["hlogpu-assign-buffers"],
    "emitter": ["convert-hlogpu-to-gpu"],
    "ptx": ["hlogpu-kernels-to-nvvm", "hlogpu-kernels-to-binary{format=isa}"],
}


class Declined(Exception):
    """A tool has refused, as it may, what was asked of it. Or nothing was left to launch."""


def draw_chip(w: Workspace) -> str:
    return Random(f"{w.program.seed} chip").choice(CHIPS)


def pass_flag(w: Workspace, passes: list[str]) -> str:
    first = f"hlogpu-set-chip{{chip={draw_chip(w)}}}"
    return f"--pass-pipeline=builtin.module({','.join([first, *passes])})"


def run_on_host(w: Workspace, source: str, *flags: str, may_refuse: str | None = None) -> None:
    command = ["hlogpu-run", source, f"--chip={draw_chip(w)}", "--check"]
    try:
        summary = w.run(*command, *flags, *w.input_flags())
    except Failure as failure:
        if may_refuse and re.search(may_refuse, failure.message):
            raise Declined from None
        raise
    if ": 0 launches" in summary:
        raise Declined


def run_after(w: Workspace, passes: list[str], may_refuse: str | None = None) -> None:
    """Takes one process, whose start costs as much as the rest for a small program."""
    flag = pass_flag(w, passes).replace("--pass-", "--")
    run_on_host(w, "program.hlo", flag, "--compare=exact", may_refuse=may_refuse)


def interpret(w: Workspace, source: str, folder: str) -> None:
    w.run("hlogpu-run", source, "--device=interpreter", f"--output-dir={folder}", *w.input_flags())


def run_beside_program(
    w: Workspace, source: str, *flags: str, may_refuse: str | None = None
) -> None:
    """Fails unless `source` gives the results of the program that it was made from."""
    interpret(w, "program.hlo", "want")
    run_on_host(w, source, *flags, "--output-dir=got", may_refuse=may_refuse)
    w.compare("got", "want")


def translate(w: Workspace, *flags: str) -> str:
    w.run("hlogpu-translate", "--import-hlo", "program.hlo", *flags, "-o", "before.mlir")
    return "before.mlir"


def optimise(w: Workspace, passes: list[str]) -> str:
    w.run("hlogpu-opt", translate(w), pass_flag(w, passes), "-o", "after.mlir")
    return "after.mlir"


def pipeline(w: Workspace) -> None:
    run_on_host(w, "program.hlo", "--compare=exact")


def limits(w: Workspace) -> None:
    """Keeps the pipeline's order, so that each pass gets its chance at its low limits."""
    random = Random(w.program.seed)
    order = draw_way_to_kernels(random)
    run_after(w, add_upstream(random, order) if random.random() < 0.5 else order)


def passes(w: Workspace) -> None:
    order = [*draw_any_order(Random(w.program.seed)), "hlogpu-optimize"]
    try:
        run_after(w, order)
    except Failure as failure:
        # hlogpu-expand wants the calls in reducers and comparators inlined.
        if "'func.call' is not supported in a region" not in failure.message:
            raise
        w.commands.clear()
        run_after(w, ["hlogpu-simplify", *order])


def mixed(w: Workspace) -> None:
    """Works in stock mlir-opt, among its passes and its dialects."""
    random = Random(w.program.seed)
    source = translate(w, "--mlir-print-op-generic")
    foreign = random.random() < 0.5
    if foreign:
        source = w.edit(source, r"(?s).+", lambda text: add_foreign_ops(random, text[0]))
    plugin = Path(shutil.which("hlogpu-opt")).parents[1] / "lib" / "libHloGpuPlugin.so"
    loads = [f"--load-{kind}-plugin={plugin}" for kind in ("dialect", "pass")]
    mixture = pass_flag(w, draw_mixture(random, foreign))
    w.run("mlir-opt", *loads, source, mixture, "-o", "mixed.mlir")
    run_beside_program(w, "mixed.mlir", "--pipeline=")


def tilings(w: Workspace) -> None:
    random = Random(w.program.seed)
    source = optimise(w, draw_way_to_kernels(random))
    if not re.search(TILING, (w.folder / source).read_text()):
        raise Declined
    source = w.edit(source, TILING, partial(redraw_tiling, random, 2 ** random.randint(5, 8)))
    run_beside_program(w, source, may_refuse="tiling")


def memory(w: Workspace) -> None:
    """Asks for less than the program takes, and then for the least that the compiler reached."""
    planned = optimise(w, STAGES["rewrite"] + STAGES["buffers"])
    arena = int(re.search(r"arena_bytes = (\d+)", (w.folder / planned).read_text())[1])
    limit = int(arena * Random(w.program.seed).uniform(0.3, 1))
    while limit < arena:
        try:
            return run_on_host(w, "program.hlo", "--compare=exact", f"--memory-limit={limit}")
        except Failure as failure:
            if not (least := re.search(r"the least that it reached is (\d+)", failure.message)):
                raise
            w.commands.pop()
            limit = int(least[1])
    raise Declined


def chains(w: Workspace) -> None:
    """Cuts all that has a middle of more than a few rows."""
    limit = 2 ** Random(w.program.seed).randint(8, 12)
    cut = f"hlogpu-split-chains{{chain-limit={limit}}}"
    whole = (w.folder / optimise(w, ["hlogpu-simplify"])).read_text()
    w.commands.clear()
    source = optimise(w, ["hlogpu-simplify", cut])
    if (w.folder / source).read_text() == whole:
        raise Declined
    run_beside_program(w, source)


def layers(w: Workspace) -> None:
    """Gives convolutions of any size to cuDNN and to the depthwise kernels, under any tiling."""
    random = Random(w.program.seed)
    names = ["lay-out-convolutions", "use-libraries"][random.randint(0, 1) :]
    order = ["hlogpu-simplify", *(f"hlogpu-{name}{{min-multiply-adds=1}}" for name in names)]
    if random.random() < 0.5:
        return run_after(w, [*order, "hlogpu-optimize"])
    source = w.edit(optimise(w, order), TILING, partial(redraw_tiling, random, 64))
    run_beside_program(w, source, may_refuse="whole periods")


def lower(w: Workspace) -> None:
    """Runs nothing, so that arrays can be of any size."""
    fast_math = Random(w.program.seed).choice(["true", "false"])
    try:
        optimise(w, [f"hlogpu-to-cubin{{format=bitcode fast-math={fast_math}}}"])
    except Failure as failure:
        if "more than a grid holds" in failure.message:
            raise Declined from None
        raise


def cubin(w: Workspace) -> None:
    w.run("hlogpu-compile", "program.hlo", f"--chip={draw_chip(w)}", "-o", "program.hlogpu")


def cuda(w: Workspace) -> None:
    """For the stand-in driver, which checks launches and library calls but runs no kernel."""
    random = Random(w.program.seed)
    # Only low limits bring small programs to the libraries.
    passes = draw_way_to_kernels(random) if random.random() < 0.75 else ["hlogpu-optimize"]
    flag = f"--pipeline=builtin.module({','.join(passes)})"
    w.run("hlogpu-run", "program.hlo", "--device=cuda", flag, *w.input_flags())


def tuned(w: Workspace) -> None:
    """Launches of one shape are faster on the stand-in. The winners then run on the host."""
    fast = Random(w.program.seed).choice(["x64", "x128", "x512", "1x", "2x", "4x"])
    flags = ["program.hlo", "--tuning-file=program.tuning"]
    w.run("env", f"STAND_IN_FAST={fast}", "hlogpu-compile", *flags, "--autotune")
    w.run("hlogpu-run", *flags, "--check", "--compare=exact", *w.input_flags())


def xla(w: Workspace) -> None:
    interpret(w, "program.hlo", "got")
    if (refusal := run_on_xla(w.program, w.folder, w.folder / "want")) is not None:
        print(f"seed {w.program.seed}: XLA: {refusal[:200]!r}")
        raise Declined
    w.compare("got", "want", slack=4)


def planted(stage: str, pattern: str, replacement: str, w: Workspace) -> None:
    """Spoils the IR that one stage of the pipeline leaves."""
    cut = list(STAGES).index(stage) + 1
    first, rest = (sum(list(STAGES.values())[part], []) for part in (slice(cut), slice(cut, None)))
    source = w.edit(optimise(w, first), pattern, replacement)
    w.run("hlogpu-opt", source, pass_flag(w, rest), "-o", "kernels.mlir")
    run_beside_program(w, "kernels.mlir")


MODES = {
    check.__name__: check
    for check in (
        pipeline,
        limits,
        passes,
        mixed,
        tilings,
        memory,
        chains,
        layers,
        lower,
        cubin,
        cuda,
        tuned,
        xla,
    )
}
