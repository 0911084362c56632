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

# Thousands of different kernels, which would take minutes.
LONG = """hlogpu.compile("ENTRY main {%s ROOT all = tuple(%s) }" % (
    " ".join(f"x{i} = f32[{i + 1}] parameter({i}) y{i} = sine(x{i})" for i in range(9000)),
    ", ".join(f"y{i}" for i in range(9000))), pipeline="cse")"""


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
