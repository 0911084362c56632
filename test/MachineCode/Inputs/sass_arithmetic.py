"""The integer instructions of NVIDIA's machine code, for sass_machine.py."""

import operator

import numpy as np

WORD = 0xFFFFFFFF
ARITHMETIC = {}


def instruction(*names):
    def register(function):
        ARITHMETIC.update(dict.fromkeys(names, function))
        return function

    return register


def extend(value, bits=32, signed=True):
    value = value & (1 << bits) - 1
    return value - (value >> bits - 1 << bits) if signed else value


def split(op):
    """Returns the predicates that an op writes, its sources, and the predicates that it reads."""
    rest = op.operands[1:]
    sources = [i for i, operand in enumerate(rest) if "P" not in operand]
    return rest[: sources[0]], [rest[i] for i in sources], rest[sources[-1] + 1 :]


def get_wide(block, operand):
    return block.get(operand) + (block.get(operand, 1) << 32)


def set_wide(block, operand, value):
    block.set(operand, value)
    block.set(operand, value >> 32, 1)


def set_sum(block, op, total):
    """Adds the carries in to `total`, and writes it and the carries out."""
    carries_out, _, carries_in = split(op)
    total = total + sum(block.get(carry).astype(int) for carry in carries_in)
    block.set(op.operands[0], total)
    for i, carry in enumerate(carries_out):
        block.set(carry, total >> 32 > i)


def lanewise(op, function, *values):
    """Applies `function` to words, or to the two halves of each."""
    signed = not any(modifier.startswith("U") for modifier in op.modifiers)
    bits = 16 if any(modifier.endswith("16x2") for modifier in op.modifiers) else 32
    result = 0
    for shift in range(0, 32, bits):
        lane = function(lambda x: extend(x, bits, signed), *(value >> shift for value in values))
        result |= extend(np.maximum(lane, 0) if "RELU" in op else lane, bits, False) << shift
    return result


@instruction("MOV", "CS2R")
def move(block, op):
    wide = "64" in op or (op.name == "CS2R" and "32" not in op)
    for word, value in enumerate([block.get(op.operands[1], w) for w in range(1 + wide)]):
        block.set(op.operands[0], value, word)


@instruction("HFMA2")
def move_halves(block, op):
    """The other way to load a constant."""
    result, *product, high, low = op.operands
    assert product == ["-RZ", "RZ"] and not {*op.modifiers} - {"MMA"}
    halves = np.array([float(low), float(high)], np.float16)
    block.set(result, int(halves.view(np.uint32)[0]))


@instruction("IADD3", "IADD", "VIADD")
def add(block, op):
    sources = split(op)[1]
    if "64" in op:
        set_wide(block, op.operands[0], sum(get_wide(block, source) for source in sources))
    elif any(modifier.endswith("16x2") for modifier in op.modifiers):
        block.set(op.operands[0], lanewise(op, lambda _, a, b: a + b, *map(block.get, sources)))
    else:
        set_sum(block, op, sum(map(block.get, sources)))


@instruction("IMAD")
def multiply_add(block, op):
    carries_out, (a, b, c), carries_in = split(op)
    a, b = (extend(block.get(factor), signed="U32" not in op) for factor in (a, b))
    if "WIDE" not in op and "HI" not in op:
        return set_sum(block, op, (a * b & WORD) + block.get(c))
    low = (a * b & WORD) + block.get(c) + sum(block.get(p).astype(int) for p in carries_in)
    high = (a * b >> 32 & WORD) + block.get(c, 1) + (low >> 32)
    for word, value in enumerate([low, high] if "WIDE" in op else [high]):
        block.set(op.operands[0], value, word)
    for carry in carries_out:
        block.set(carry, high >> 32 > 0)


@instruction("LEA")
def shift_add(block, op):
    """The sign of the first operand applies after the shift."""
    a, b, *upper, count = split(op)[1]
    low, count = block.get(a.lstrip("-~")), block.get(count)
    high = block.get(upper[0]) if upper else extend(low) >> 31
    shifted = ((high << 32 | low) << count >> (32 if "HI" in op else 0)) & WORD
    if a[0] in "-~":
        shifted = (shifted ^ WORD) + (a[0] == "-")
    set_sum(block, op, shifted + block.get(b))


@instruction("SHF")
def funnel_shift(block, op):
    low, count, high = map(block.get, op.operands[1:])
    bits = 32 * op.count_words()
    count = (count & bits - 1 if "W" in op else np.minimum(count, bits)).astype(np.uint64)
    pair = (high << 32 | low).astype(np.uint64)
    if "L" in op:
        pair = pair << count
    elif "S32" in op or "S64" in op:
        pair = pair.astype(np.int64) >> count.astype(np.int64)
    else:
        pair = pair >> count
    block.set(op.operands[0], pair.astype(np.int64) >> (32 if "HI" in op else 0))


def look_up(table, a, b, c):
    terms = [
        (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
        for row in range(8)
        if int(table, 16) >> row & 1
    ]
    return np.bitwise_or.reduce([a ^ a, *terms])


@instruction("LOP3")
def logic(block, op):
    *predicate, result, a, b, c, table, given = op.operands
    value, given = look_up(table, *map(block.get, (a, b, c))) & WORD, block.get(given)
    block.set(result, value)
    for name in predicate:
        block.set(name, (value != 0) & given if "PAND" in op else (value != 0) | given)


@instruction("PLOP3")
def predicate_logic(block, op):
    inputs = [
        extend(block.get(operand.removesuffix(".SIGN"))) < 0
        if operand.endswith(".SIGN")
        else block.get(operand)
        for operand in op.operands[2:5]
    ]
    for result, table in zip(op.operands[:2], op.operands[5:], strict=True):
        block.set(result, look_up(table, *inputs))


@instruction("PRMT")
def permute(block, op):
    assert not op.modifiers
    low, selectors, high = map(block.get, op.operands[1:])
    result = 0
    for i in range(4):
        selector = selectors >> 4 * i
        byte = (high << 32 | low) >> 8 * (selector & 7) & 0xFF
        result |= np.where(selector & 8, (byte >> 7) * 0xFF, byte) << 8 * i
    block.set(op.operands[0], result)


@instruction("SEL")
def select(block, op):
    result, a, b, condition = op.operands
    for word in range(op.count_words()):
        value = np.where(block.get(condition), block.get(a, word), block.get(b, word))
        block.set(result, value, word)


def get_ordered(block, op, operand):
    """Returns an operand as the number that `op` takes it for."""
    if op.count_words() == 2:
        return get_wide(block, operand).astype(np.uint64 if "U64" in op else np.int64)
    return extend(block.get(operand), signed="U32" not in op)


@instruction("ISETP")
def compare(block, op):
    result, inverse, a, b, given, *lower = op.operands
    a, b = get_ordered(block, op, a), get_ordered(block, op, b)
    holds = getattr(operator, op.modifiers[0].lower())(a, b)
    if lower:
        holds = np.where(a == b, block.get(lower[0]), holds)
    join = operator.and_ if "AND" in op else operator.or_ if "OR" in op else operator.xor
    given = block.get(given)
    block.set(result, join(holds, given))
    block.set(inverse, join(~holds, given))


@instruction("IMNMX", "VIMNMX", "VIMNMX3", "VIADDMNMX")
def min_max(block, op):
    result, *sources = (operand for operand in op.operands if "P" not in operand)
    predicates = [operand for operand in op.operands if "P" in operand]
    is_min = block.get(split(op)[2][0])
    assert {*predicates} <= {"PT", "!PT", "UPT", "!UPT"}

    def choose(*values):
        return np.where(is_min, np.min(values, axis=0), np.max(values, axis=0))

    def choose_lanes(wrap, first, *rest):
        values = (first + rest[0], rest[1]) if op.name == "VIADDMNMX" else (first, *rest)
        return choose(*map(wrap, values))

    if op.count_words() == 2:
        chosen = choose(*(get_ordered(block, op, source) for source in sources))
        set_wide(block, result, chosen.astype(np.int64))
    else:
        block.set(result, lanewise(op, choose_lanes, *map(block.get, sources)))


@instruction("IABS")
def absolute(block, op):
    block.set(op.operands[0], abs(extend(block.get(op.operands[1]))))


@instruction("SGXT")
def sign_extend(block, op):
    value, bits = map(block.get, op.operands[1:])
    block.set(op.operands[0], extend(value, bits, signed="U32" not in op))


@instruction("POPC")
def count_ones(block, op):
    block.set(op.operands[0], np.bitwise_count(block.get(op.operands[1])).astype(int))


@instruction("FLO")
def find_leading_one(block, op):
    assert "U32" in op
    place = np.frexp(block.get(op.operands[-1]))[1].astype(int) - 1
    block.set(op.operands[0], np.where(place < 0, -1, 31 - place if "SH" in op else place))


@instruction("P2R")
def predicates_to_register(block, op):
    assert not op.modifiers
    bits = sum(block.get(f"P{i}").astype(int) << i for i in range(7))
    rest, mask = map(block.get, op.operands[2:])
    block.set(op.operands[0], bits & mask | rest & ~mask)


@instruction("R2P")
def register_to_predicates(block, op):
    source, _, byte = op.operands[1].partition(".B")
    bits = block.get(source) >> 8 * int(byte or 0)
    for i in range(7):
        if int(op.operands[2], 16) >> i & 1:
            block.set(f"P{i}", bits >> i & 1)
