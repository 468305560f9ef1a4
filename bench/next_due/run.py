#!/usr/bin/env python3
"""Times the next due time in Duly and in Quartz, on the same expressions and instants.

Needs an optimised build, a JDK and Debian's libquartz2-java.
"""

import argparse
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXPRESSIONS = HERE / "expressions.txt"
QUARTZ_JAR = Path("/usr/share/java/quartz2.jar")
ZONE = "Europe/Berlin"
# Fifty instants spread over 2027, each at a different time of day.
FIRST_SECOND, STEP_SECONDS, INSTANTS = 1798761607, 630011, 50
SECONDS = 3.0


def run_driver(command, arguments):
    """Returns the nanoseconds for one answer, and the sum of the answers."""
    output = subprocess.run([*command, *arguments], check=True, stdout=subprocess.PIPE, text=True)
    nanoseconds, checksum = output.stdout.split()
    return float(nanoseconds), int(checksum)


def measure(build_dir, expressions=EXPRESSIONS, seconds=SECONDS):
    """Returns duly_ns, quartz_ns, ratio and checksum. Fails if the two disagree on the times."""
    if not QUARTZ_JAR.exists():
        raise RuntimeError(f"{QUARTZ_JAR} is missing; install libquartz2-java")
    texts = [line.split("\t")[-1] for line in Path(expressions).read_text().splitlines()]
    arguments = [ZONE, *map(str, (seconds, FIRST_SECOND, STEP_SECONDS, INSTANTS)), *texts]
    duly_ns, checksum = run_driver([Path(build_dir) / "bench" / "bench-next-due"], arguments)
    quartz_ns, quartz_checksum = run_driver(
        ["java", "-cp", QUARTZ_JAR, HERE / "QuartzNextDue.java"], arguments)
    if checksum != quartz_checksum:
        raise RuntimeError(f"the due times differ: Duly {checksum}, Quartz {quartz_checksum}")
    return {"duly_ns": duly_ns, "quartz_ns": quartz_ns, "ratio": quartz_ns / duly_ns,
            "checksum": checksum}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build_dir")
    parser.add_argument("--expressions", default=EXPRESSIONS,
                        help="a file whose last tab-separated column is a Quartz expression")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="how long to time each")
    try:
        result = measure(**vars(parser.parse_args()))
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    print("Next due time: Duly {duly_ns:.1f} ns, Quartz {quartz_ns:.0f} ns, "
          "{ratio:.0f} times as fast (checksum {checksum} in both)".format(**result))


if __name__ == "__main__":
    main()
