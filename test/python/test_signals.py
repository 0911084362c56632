# RUN: %pytest %s
"""The package among signals."""

import pytest
from support import SCALE, run_python

ENDLESS = """
ENTRY main {
  x = f32[] parameter(0)
  ROOT w = f32[] while(x), body={ x = f32[] parameter(0) ROOT y = tanh(x) },
    condition={ x = f32[] parameter(0) ROOT c = compare(x, f32[] constant(2)), direction=LT }
}
"""

# Thousands of kernels, which would take minutes. The digits of its number choose each one's ops.
LONG = """hlogpu.compile("ENTRY main {%s ROOT all = tuple(%s) }" % (
    " ".join(f"x{i}_0 = f32[99] parameter({i}) " + " ".join(
        f"x{i}_{j + 1} = {('sine', 'cosine', 'tan', 'log', 'erf', 'cbrt')[i // 6**j % 6]}(x{i}_{j})"
        for j in range(5)) for i in range(6**5)),
    ", ".join(f"x{i}_5" for i in range(6**5))), pipeline="hlogpu-vertical-fusion")"""


@pytest.mark.parametrize("work", [f"hlogpu.compile({ENDLESS!r})(0.5)", LONG.replace("\n", "")])
def test_an_interrupt_stops_the_work(work, tmp_path):
    code = f"""
        import signal, sys, hlogpu
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 1.5)
        try:
            {work}
        except KeyboardInterrupt:
            print("stopped", hlogpu.compile(sys.argv[1], cache=None).name)
    """
    output, _ = run_python(code, SCALE, TMPDIR=str(tmp_path), HLOGPU_CACHE_DIR="")
    assert output == "stopped scale\n"
    assert not list(tmp_path.iterdir())


def test_compiles_while_children_are_ignored():
    code = """
        import signal, sys, hlogpu
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        print(*(cubin[:4] for cubin in hlogpu.compile(sys.argv[1], cache=None).cubins.values()))
    """
    assert run_python(code, SCALE)[0] == "b'\\x7fELF'\n"
