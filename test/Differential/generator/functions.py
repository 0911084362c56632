"""Rules for inexact ops. Their inputs are a few integers, and their results get rounded."""

from collections.abc import Sequence

from .builder import Builder, pin, require
from .elements import C64, C128, F32, F64, PARTS, S32, Element
from .exactness import summable, without_negative_zero
from .program import Node

# For each function f, numbers a and b for which 4 f(a x + b) is far from a tie at -1, 0 and 1.
FUNCTIONS = {
    **dict.fromkeys(
        ["exponential", "exp2", "tanh", "logistic", "sine", "cosine", "erf"], ("1", "0")
    ),
    **dict.fromkeys(["sinh", "cosh", "tan"], ("1", "0")),
    **dict.fromkeys(
        ["asin", "acos", "atanh", "exponential-minus-one", "log-plus-one"], ("0.5", "0")
    ),
    **dict.fromkeys(["asinh", "cbrt"], ("2", "0")),
    **dict.fromkeys(["log", "log2", "rsqrt", "acosh", "power"], ("1", "2")),
    "atan2": ("0", "1"),
}

# Matrices lie in registers, then in shared memory, and a few above order 64 go to a library.
ORDERS = [1, 2, 3, 4, 5, 8, 9, 12, 13, 17, 32, 33, 64, 65]
SMALL_ORDERS = [1, 2, 3, 5, 8]


def take_part(b: Builder, x: Node) -> Node:
    """Returns the real or the imaginary part of a complex array, and any other whole."""
    return b.op(b.one_of("real", "imag"), PARTS[x.element], x.shape, x) if x.kind == "c" else x


def round_scaled(b: Builder, x: Node, factor: int) -> Node:
    x = take_part(b, pin(x))
    scaled = pin(b.map("multiply", pin(x), b.constant(x.element, factor, x.shape)))
    return without_negative_zero(b, pin(b.map("round-nearest-even", scaled)))


def transcendental(b: Builder) -> Node:
    opcode, x = b.one_of(*FUNCTIONS), summable(b, b.pick("f"))
    # The XLA of jaxlib 0.10 does not have these.
    require(not (b.theme.ordinary and opcode in ("exp2", "log2")))
    for step, literal in zip(("multiply", "add"), FUNCTIONS[opcode], strict=True):
        x = pin(b.map(step, x, b.constant(x.element, literal, x.shape)))
    others = [summable(b, b.like(x))] if opcode in ("atan2", "power") else []
    return round_scaled(b, b.map(opcode, x, *others), 4)


def complex_function(b: Builder) -> Node:
    x = summable(b, b.pick("c"))
    y = pin(b.map("add", x, b.constant(x.element, "(0, 2)", x.shape)))
    opcode, part = b.one_of("divide", "exponential", "log", "sqrt", "abs"), PARTS[x.element]
    if opcode == "abs":
        return round_scaled(b, b.op(opcode, part, x.shape, y), 4)
    z = pin(b.map(opcode, *[x][: opcode == "divide"], y))
    return round_scaled(b, z, 4)


def fft(b: Builder) -> Node:
    """Short transforms of integers give multiples of 1/2 and of the root of 3/4."""
    element = b.draw_element("c")
    lengths = [*b.some_of([2], 0.3), b.one_of(1, 2, 3, 4)]
    shape = [*b.draw_shape()[: b.one_of(0, 1, 2)], *lengths]
    if b.chance(0.5):
        x, kind = summable(b, b.find(element, shape)), "FFT"
    else:
        x, kind = summable(b, b.find(PARTS[element], shape)), "RFFT"
        shape[-1] = shape[-1] // 2 + 1
    spectrum = pin(b.op("fft", element, shape, x, fft_type=kind, fft_length=lengths))
    return round_scaled(b, spectrum, 2)


def inverse_fft(b: Builder) -> Node:
    """Of these lengths, the results are multiples of 1/16."""
    element = b.draw_element("c")
    lengths = [*b.some_of([b.one_of(2, 4)], 0.3), b.one_of(1, 2, 4)]
    shape = [*b.draw_shape()[: b.one_of(0, 1, 2)], *lengths]
    if b.chance(0.5):
        x = summable(b, b.find(element, shape))
        signal = pin(b.map("fft", x, fft_type="IFFT", fft_length=lengths))
        return round_scaled(b, signal, 16)
    x = summable(b, b.find(element, [*shape[:-1], shape[-1] // 2 + 1]))
    signal = b.op("fft", PARTS[element], shape, x, fft_type="IRFFT", fft_length=lengths)
    return round_scaled(b, signal, 16)


def draw_integers(b: Builder, element: Element, shape: Sequence[int]) -> Node:
    """Returns -1, 0 and 1, in both parts of a complex number."""
    if element.kind != "c":
        return summable(b, b.find(element, shape))
    parts = [summable(b, b.find(PARTS[element], shape)) for _ in range(2)]
    return pin(b.op("complex", element, shape, *parts))


def conjugate(b: Builder, x: Node) -> Node:
    if x.kind != "c":
        return x
    real, imag = (pin(b.op(part, PARTS[x.element], x.shape, x)) for part in ("real", "imag"))
    return pin(b.op("complex", x.element, x.shape, real, pin(b.map("negate", imag))))


def draw_square(b: Builder, orders: list[int] = ORDERS) -> Node:
    size = b.one_of(*(each for each in orders if each <= 8 or each**2 <= b.theme.max_size))
    batch = b.one_of((), (3,), (4,), (2, 17), b.draw_shape()[:2])
    return draw_integers(b, b.one_of(F32, F32, F32, F64, F64, C64, C128), [*batch, size, size])


def triangular_solve(b: Builder) -> Node:
    """With a unit diagonal, the solution is made of integers."""
    matrix, left = draw_square(b, [*SMALL_ORDERS, 12, 17]), b.chance(0.5)
    shape = list(matrix.shape)
    shape[-1 if left else -2] = b.draw_size()
    solution = b.map(
        "triangular-solve",
        matrix,
        draw_integers(b, matrix.element, shape),
        left_side=str(left).lower(),
        lower=b.one_of("true", "false"),
        unit_diagonal="true",
        transpose_a=b.one_of("NO_TRANSPOSE", "TRANSPOSE", *["ADJOINT"] * (matrix.kind == "c")),
    )
    return round_scaled(b, solution, 1)


def cholesky(b: Builder) -> Node:
    """Factorises the square of a unit triangle."""
    x = draw_square(b)
    batch, last = list(range(x.rank - 2)), [x.rank - 1]
    row, column = (pin(b.op("iota", S32, x.shape, iota_dimension=x.rank - at)) for at in (2, 1))
    below = pin(b.compare(row, "GT", column))
    identity = pin(b.convert(pin(b.compare(row, "EQ", column)), x.element))
    triangle = pin(b.map("select", below, x, identity))
    dims = {"lhs_batch_dims": batch, "lhs_contracting_dims": last}
    dims |= {"rhs_batch_dims": batch, "rhs_contracting_dims": last}
    square = pin(b.map("dot", triangle, conjugate(b, triangle), **dims))
    factor = pin(b.map("cholesky", square, lower="true"))
    return round_scaled(b, b.map("select", below, factor, identity), 1)


def call_solver(b: Builder, target: str, x: Node, *types, **fields) -> list[Node]:
    """Each result has an element type, and its sizes after the batch."""
    members = [b.op("result", element, [*x.shape[:-2], *sizes]) for element, *sizes in types]
    call = b.tuple_op("custom-call", members, x, custom_call_target=f'"{target}"', **fields)
    return [pin(result) for result in b.unpack(pin(call))]


def draw_flipped_triangle(b: Builder) -> Node:
    """Returns a unit triangle of small integers, upside down. Elimination leaves it exact."""
    require(not b.theme.ordinary)
    x = draw_square(b)
    row, column = (pin(b.op("iota", S32, x.shape, iota_dimension=x.rank - at)) for at in (2, 1))
    identity = pin(b.convert(pin(b.compare(row, "EQ", column)), x.element))
    triangle = pin(b.map("select", pin(b.compare(row, "LT", column)), x, identity))
    return pin(b.map("reverse", triangle, dimensions=[x.rank - 2]))


def lu(b: Builder) -> Node:
    x = draw_flipped_triangle(b)
    n = x.shape[-1]
    factors, *indices = call_solver(b, "LuDecomposition", x, (x.element, n, n), (S32, n), (S32, n))
    return b.one_of(round_scaled(b, factors, 1), *indices)


def qr(b: Builder) -> Node:
    """Each reflection only exchanges two rows, and may negate them."""
    x = draw_flipped_triangle(b)
    n = x.shape[-1]
    factors, taus = call_solver(b, "Qr", x, (x.element, n, n), (x.element, n))
    target = '"ProductOfElementaryHouseholderReflectors"'
    q = pin(b.op("custom-call", x.element, x.shape, factors, taus, custom_call_target=target))
    return round_scaled(
        b, b.op("abs", PARTS.get(x.element, x.element), x.shape, b.one_of(factors, q)), 1
    )


def tridiagonal_solve(b: Builder) -> Node:
    """With a unit diagonal and only one beside it, the solution is made of integers."""
    require(not b.theme.ordinary)
    x = draw_square(b)
    shape = x.shape[:-1]
    lower, upper = b.shuffled([draw_integers(b, x.element, shape), b.constant(x.element, 0, shape)])
    diagonals, target = (
        [lower, b.constant(x.element, 1, shape), upper],
        '"hlogpu.tridiagonal_solve"',
    )
    return round_scaled(b, b.map("custom-call", *diagonals, x, custom_call_target=target), 1)


def spectrum(b: Builder) -> Node:
    """A value is an algebraic integer, and so never a tie. It is seldom within 1e-6 of one."""
    require(not b.theme.ordinary)
    x = draw_square(b, SMALL_ORDERS)
    n = x.shape[-1]
    vectors, values = (x.element, n, n), (PARTS.get(x.element, x.element), n)
    if b.chance(0.5):
        config = f'"{b.one_of(0, 1)},1,100,1e-6"'
        found = call_solver(b, "Eigh", x, vectors, values, backend_config=config)[1]
    else:
        found = call_solver(b, "hlogpu.svd", x, values, vectors, vectors, backend_config='"thin"')[
            0
        ]
    return round_scaled(b, found, 1)


SOLVERS = {
    triangular_solve: 0.3,
    cholesky: 0.2,
    lu: 0.2,
    qr: 0.2,
    tridiagonal_solve: 0.1,
    spectrum: 0.2,
}
RULES = {transcendental: 1.5, complex_function: 0.3, fft: 0.4, inverse_fft: 0.3, **SOLVERS}
