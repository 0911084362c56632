"""Writes a program's inputs as .npy files, and compares the files of its results."""

import argparse
import struct
import sys
from pathlib import Path
from random import Random

from generator.elements import ELEMENTS, F8E4M3FN, PARTS, PRED, RARE_ELEMENTS, Element
from generator.program import Node, Program


def draw_integer(random: Random, width: int, wild: bool) -> int:
    if not wild:
        return random.randint(-2, 9) % (1 << width)
    top = 1 << width - 1
    return random.choice([top, top - 1, 2 * top - 1, *(random.getrandbits(width) for _ in "abc")])


def draw_float(random: Random, element: Element, wild: bool) -> int:
    """Returns the bits of an ordinary number, or else of a zero, a denormal or an extreme."""
    width, mantissa = 8 * element.size, element.mantissa
    top = (1 << width - 1 - mantissa) - 1
    if wild:
        infinity, nan = top << mantissa, (1 << width - 1) - 1
        magnitude = random.choice([0, 0, 1, (1 << mantissa) - 1, infinity - 1, infinity, nan])
    else:
        magnitude = (top // 2 + random.randint(-2, 4)) << mantissa | random.getrandbits(mantissa)
    return random.getrandbits(1) << width - 1 | magnitude


def draw_elements(random: Random, element: Element, count: int, ordinary: bool) -> bytes:
    if element in PARTS:
        return draw_elements(random, PARTS[element], 2 * count, ordinary)
    wildness = random.choice([0, 0, 0.02, 0.3])

    def draw() -> int:
        if element is PRED:
            return random.getrandbits(1)
        if element in RARE_ELEMENTS:
            return random.getrandbits(element.bits)
        if element.kind == "f":
            return draw_float(random, element, random.random() < wildness and not ordinary)
        return draw_integer(random, 8 * element.size, random.random() < 3 * wildness)

    if element is not PRED and not element.spare and not ordinary and random.random() < 0.1:
        return random.randbytes(count * element.size)
    # A stock of few values makes for many ties.
    kinds = min(2 * count, random.choice([3, 200, 200, 200]))
    stock = [draw().to_bytes(element.size, "little") for _ in range(kinds)]
    return b"".join(random.choices(stock, k=count))


def write_array(path: Path, program: Program, like: Node, data: bytes) -> None:
    element, shape = like.element, (program.devices,) * (program.devices > 1) + like.shape
    kind = "V" if element.name.startswith(("bf", "f8")) or element.spare else element.kind
    order = "|" if element.size == 1 else "<"
    header = {"descr": f"{order}{kind}{element.size}", "fortran_order": False, "shape": shape}
    text = f"{header}\n".encode()
    path.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text + data)


def write_inputs(program: Program, folder: Path) -> list[Path]:
    """An input depends on its parameter's name alone, so that shrinking keeps it."""
    paths = []
    for node in program.entry().parameters:
        paths.append(folder / f"{node.name}.npy")
        if not paths[-1].exists():
            random, count = Random(f"{program.seed} {node.name}"), program.devices * node.size
            data = draw_elements(random, node.element, count, program.ordinary)
            write_array(paths[-1], program, node, data)
    return paths


def read_data(path: Path) -> bytes:
    content = path.read_bytes()
    return content[10 + struct.unpack_from("<H", content, 8)[0] :]


def is_same_float(element: Element, got: int, want: int, slack: int | None) -> bool:
    """Any NaN equals any other. With a `slack`, in ULP, so do all zeros and denormals."""
    # These have at most one NaN.
    if element in RARE_ELEMENTS and "fn" in element.name:
        return got == want
    sign = 1 << 8 * element.size - 1
    least_normal = 1 << element.mantissa
    largest = sign - 2 if element is F8E4M3FN else sign - least_normal
    small, large = sorted([got & ~sign, want & ~sign])
    if large > largest or slack is None:
        return got == want or small > largest
    return abs(got - want) <= slack or large < least_normal


def is_same_array(got: Path, want: Path, element: Element, slack: int | None) -> bool:
    contents, element = [read_data(got), read_data(want)], PARTS.get(element, element)
    if contents[0] == contents[1] or element.kind != "f" or len(contents[0]) != len(contents[1]):
        return contents[0] == contents[1]
    lists = [
        memoryview(data).cast({1: "B", 2: "H", 4: "I", 8: "Q"}[element.size]) for data in contents
    ]
    return all(is_same_float(element, *pair, slack) for pair in set(zip(*lists, strict=True)))


def find_difference(
    got: Path, want: Path, elements: list[Element], slack: int | None
) -> int | None:
    """Returns the first result that differs between two output folders."""
    for index, element in enumerate(elements):
        if not is_same_array(got / f"{index}.npy", want / f"{index}.npy", element, slack):
            return index
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description="Fails if two output folders differ.")
    parser.add_argument("folders", type=Path, nargs=2)
    parser.add_argument("elements", type={str(each): each for each in ELEMENTS}.get, nargs="+")
    parser.add_argument("--slack", type=int)
    options = parser.parse_args()
    index = find_difference(*options.folders, options.elements, options.slack)
    if index is not None:
        sys.exit(f"result {index} differs")


if __name__ == "__main__":
    main()
