#!/usr/bin/env python3
"""Writes whole programs as the HLO text that JAX hands to XLA. Needs JAX, but no GPU."""

import argparse
from pathlib import Path

from lowering import write_programs
from zoo import convolutions, decoding, layers, science, sorts, sparse, transformers

GROUPS = {
    "transformer": transformers.MODELS,
    "decode": decoding.MODELS,
    "conv": convolutions.MODELS,
    "sparse": sparse.MODELS,
    "sort": sorts.MODELS,
    "science": science.MODELS,
    "layer": layers.MODELS,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets NAME.hlo for each model")
    parser.add_argument(
        "names", nargs="*", help=f"models, or the groups {', '.join(GROUPS)} (default: all)"
    )
    parser.add_argument(
        "--size",
        choices=("full", "small"),
        default="full",
        help="as people run them on one H100 (the default), or small enough for a CPU",
    )
    args = parser.parse_intermixed_args()
    models = {name: build for group in GROUPS.values() for name, build in group.items()}
    programs = {}
    for word in args.names or models:
        if word not in models and word not in GROUPS:
            parser.error(f"there is no model or group {word!r}; the models are {', '.join(models)}")
        for name in GROUPS.get(word, [word]):
            programs[name] = models[name](args.size == "full")
    write_programs(programs, args.folder)


if __name__ == "__main__":
    main()
