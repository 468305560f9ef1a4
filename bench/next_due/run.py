"""The next due time in Duly and in Quartz, on the same expressions and instants."""

from pathlib import Path

from harness import output_of
from peers import commands

SMALL = {"milliseconds": 10, "peers": 0}
HERE = Path(__file__).resolve().parent
ZONE = "Europe/Berlin"
# Fifty instants spread over 2027, each at a different time of day.
FIRST_SECOND, STEP_SECONDS, INSTANTS = 1798761607, 630011, 50


def measure(build_dir, milliseconds=3000, peers=1):
    """Each driver prints the nanoseconds for one answer, and the sum of its answers."""
    texts = [line.split("\t")[-1] for line in (HERE / "expressions.txt").read_text().splitlines()]
    arguments = [ZONE, milliseconds / 1000, FIRST_SECOND, STEP_SECONDS, INSTANTS, *texts]
    duly_ns, checksum = output_of([Path(build_dir) / "bench/bench-next-due", *arguments]).split()
    figures = {"duly_ns": float(duly_ns)}
    if peers:
        quartz = commands.java(HERE / "QuartzNextDue.java")
        quartz_ns, quartz_checksum = output_of([*quartz, *arguments]).split()
        if checksum != quartz_checksum:
            raise RuntimeError(f"the due times differ: Duly {checksum}, Quartz {quartz_checksum}")
        figures["quartz_ns"] = float(quartz_ns)
    return figures
