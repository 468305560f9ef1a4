"""Runs the benchmarks that are named, or all, and prints their figures.

A benchmark is a folder here whose run.py has measure(build_dir), which returns a dict.
"""

import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def print_figures(figures, indent="  "):
    for name, value in figures.items():
        if isinstance(value, dict):
            print(f"{indent}{name}")
            print_figures(value, indent + "  ")
        else:
            print(f"{indent}{name}: {round(value, 3) if isinstance(value, float) else value}")


def main(build_dir, *requests):
    known = sorted(path.parent.name for path in HERE.glob("*/run.py"))
    for request in requests or known:
        name, _, settings = request.partition(":")
        if name not in known:
            sys.exit(f"There is no benchmark {name}; there are {', '.join(known)}.")
        options = dict(setting.split("=") for setting in settings.split(",") if setting)
        benchmark = importlib.import_module(f"{name}.run")
        print(f"{name}: {benchmark.__doc__.splitlines()[0]}", flush=True)
        print_figures(benchmark.measure(build_dir, **{key: int(options[key]) for key in options}))


if __name__ == "__main__":
    main(*sys.argv[1:])
