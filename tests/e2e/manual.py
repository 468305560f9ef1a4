"""The pages of the manual, and the examples in them.

| Fence           | What test_manual.py does with it                                        |
| sh              | Runs it. A page's examples share one shell, folder and store, in order  |
| console         | Runs each `$ ` line likewise, and compares what it prints. `...` is any |
| yaml            | `duly check`                                                            |
| c, php, json    | Compiles or parses it                                                   |
| sql             | Runs it on a PostgreSQL store                                           |

A comment directly above a fence changes that:

    <!-- not run: REASON -->    It names an outside host or a system path, or nothing can run it
    <!-- file: NAME -->         Saves it for the examples below

`<!-- given: COMMAND -->` anywhere runs what the page takes for granted. $ROOT is the checkout.
"""

import collections
import re

from harness import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "web/README.md"])

Example = collections.namedtuple("Example", "language text excuse file")

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(
    r"^<!-- given: (?P<given>[^\n]*) -->$|"
    r"^(?:<!-- (?:not run: (?P<excuse>[^\n]+)|file: (?P<file>\S+)) -->\n)?"
    r"```(?P<language>\w*)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page, *languages):
    """Those in the given languages, or all."""
    found = [Example("sh", match["given"] + "\n", None, None) if match["given"]
             else Example(*match.group("language", "text", "excuse", "file"))
             for match in EXAMPLE.finditer(page.read_text())]
    return [example for example in found if example.language in languages or not languages]


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)}


def links(page):
    """The file and the anchor of each link within the project."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub("`[^`]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor
