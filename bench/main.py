"""Runs the benchmarks that are named and prints their figures; with none named, the table.

A benchmark is a folder here whose run.py has measure(build_dir, **options), which returns a dict,
and SMALL: options under which it takes a moment and needs no peer. NAME:small selects those.
"""

import importlib
import sys
from pathlib import Path

import table

NAMES = sorted(path.parent.name for path in Path(__file__).resolve().parent.glob("*/run.py"))


def print_figures(figures, indent="  "):
    for name, value in figures.items():
        if isinstance(value, dict):
            print(f"{indent}{name}")
            print_figures(value, indent + "  ")
        else:
            print(f"{indent}{name}: {round(value, 4) if isinstance(value, float) else value}")


def run(build_dir, request):
    name, _, settings = request.partition(":")
    if name not in NAMES:
        sys.exit(f"There is no benchmark {name}; there are {', '.join(NAMES)}.")
    benchmark = importlib.import_module(f"{name}.run")
    options = {}
    for setting in filter(None, settings.split(",")):
        key, _, value = setting.partition("=")
        options |= benchmark.SMALL if setting == "small" else {key: int(value)}
    print(f"{request}: {benchmark.__doc__.splitlines()[0]}", flush=True)
    figures = benchmark.measure(build_dir, **options)
    print_figures(figures)
    return figures


def main(build_dir, *requests):
    figures = {request: run(build_dir, request) for request in requests or table.ROWS}
    if not requests:
        print(f"\n{table.format_table(figures)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
