"""Checks the links of a few files against comments in those files."""

import re
from collections import defaultdict

from codedossier.operations.admin.export import export_rows
from project import split_files

_EXPECTATION = re.compile(r"(?:#|//|<!--|\{#|--) (route|request|template|hook|event|query|config):(.*?)(?: -->| #\})?$")


def check_links(project, text):
    """Makes the project hold just these files, and compares each line that ends in a comment such as these:

        @app.get("/{id}")  # route: GET /orders/{id} > show
        fetch("/orders/1")  // request: GET /orders/1 > show; POST /orders/1 > unresolved
        <p>{% include "row.html" %}  <!-- template: row.html > templates/row.html -->
        client.get(key)  # request:

    It lists all links of that channel on the line. Their targets are local ids, or paths for templates and other text.
    """
    files = split_files(text)
    present = [file.relative_to(project.root).as_posix() for file in project.root.rglob("*") if file.is_file()]
    project.write(dict.fromkeys(present) | files)
    found = links_by_line(project)
    expected, actual = {}, {}
    for path, source in files.items():
        for number, line in enumerate(source.split("\n"), 1):
            if expectation := _EXPECTATION.search(line):
                where = f"{path}:{number} {line.strip()}"
                expected[where] = sorted(filter(None, map(str.strip, expectation[2].split(";"))))
                actual[where] = sorted(found[path, number, expectation[1]])
    assert expected
    assert actual == expected, {where[:200]: got for where, got in actual.items() if got != expected[where]}


def links_by_line(project):
    project.ask("prepare_export", what="links")
    found = defaultdict(list)
    for link in export_rows(project.database_file, "links"):
        targets = ", ".join(sorted(_short_name(link["channel"], target) for target in link["targets"]))
        found[link["path"], link["line"], link["channel"]].append(f"{link['name']} > {targets or link['status']}")
    return found


def _short_name(channel, target):
    local_id = target["id"].partition("::")[2]
    return target["path"] if channel == "template" or local_id.startswith("(text)") else local_id
