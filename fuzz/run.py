"""Fuzzes one parser with atheris: `python fuzz/run.py TARGET SECONDS`.

A target is a function of bytes in the `TARGETS` of a `*_targets.py` file here. It raises on a
fault. That file's `SEEDS` may give it a function that yields its first inputs.

Compiled kernels report no coverage, so run with TICKWIRE_PURE=1 first: the corpus that this
leaves in build/fuzz/ then drives the compiled run. A failing input is saved there too.
"""

import argparse
import gc
import importlib
import sys
from pathlib import Path
from types import FunctionType

import atheris

HERE = Path(__file__).resolve().parent
HANG_SECONDS = 10
MAX_MEMORY_MB = 1024
MAX_INPUT_SIZE = 4096


def gather(table):
    entries = {}
    for file in sorted(HERE.glob("*_targets.py")):
        entries |= getattr(importlib.import_module(file.stem), table, {})
    return entries


def instrument(target):
    """By function, since atheris's import hook comes after the one that TICKWIRE_PURE installs."""
    for function in gc.get_objects():
        if type(function) is FunctionType:
            module = function.__module__ or ""
            if module.startswith("tickwire.") or module == target.__module__:
                atheris.instrument_func(function)


def main():
    targets = gather("TARGETS")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=targets)
    parser.add_argument("seconds", type=int)
    arguments = parser.parse_args()
    if arguments.seconds < 1:
        parser.error("fuzz for at least 1 second")
    corpus = HERE.parent / "build" / "fuzz" / arguments.target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(gather("SEEDS").get(arguments.target, list)()):
        (corpus / f"seed-{number}").write_bytes(seed)
    instrument(targets[arguments.target])
    options = [
        f"-max_total_time={arguments.seconds}",
        f"-timeout={HANG_SECONDS}",
        f"-rss_limit_mb={MAX_MEMORY_MB}",
        f"-max_len={MAX_INPUT_SIZE}",
        "-len_control=0",
        "-print_final_stats=1",
        f"-artifact_prefix={corpus}-",
    ]
    atheris.Setup([sys.argv[0], *options, str(corpus)], targets[arguments.target])
    atheris.Fuzz()


if __name__ == "__main__":
    main()
