"""Grades the calls of CommonJS modules against a trace of their tests.

    npm install --no-save acorn
    TRACED='^lib/' TRACE=trace.jsonl npx mocha --require bench/javascript_trace.cjs
    dossier export calls | python bench/javascript_calls.py trace.jsonl

Run them in the workspace's root. A site is a call by name that ran. Calls of a parameter are left out, as are `call`,
`apply` and `bind`. A trace does not show which variable held a function, so an edge to a variable counts as no edge.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from call_grades import Site, lines_of, report

Place = tuple[str, int]


def main() -> None:
    truths: dict[Site, set[Place]] = defaultdict(set)
    # A function may be declared by any line of its statement that is above it, as in a chain of assignments.
    functions: dict[Place, Place] = {}
    for site in map(json.loads, Path(sys.argv[1]).read_text().splitlines()):
        truths[site["path"], site["line"], site["name"]] |= {(each["path"], each["line"]) for each in site["targets"]}
        for each in site["targets"]:
            for line in range(each["first"], each["line"] + 1):
                functions.setdefault((each["path"], line), (each["path"], each["line"]))

    def describe(target: dict[str, Any]) -> Place | None:
        place = target["path"], target["line"]
        is_variable = re.match(r"\s*(var|let|const) (?!.*(function|=>|class))", lines_of(place[0])[place[1] - 1])
        return functions.get(place) or (None if is_variable else place)

    report(truths, describe)


if __name__ == "__main__":
    main()
