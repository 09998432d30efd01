"""Which language a file is in, which files are tests, and which are left out."""

import pytest

from codedossier.languages import script_language
from codedossier.syntax.roles import role_of

CORE = "def settle():\n    return 1\n"
SCRIPT = "#!/usr/bin/env python3\nfrom core import settle\n\ndef main():\n    settle()\n"


def callers(project):
    return {each["path"] for each in project.ask("callers", symbol="settle")["callers"]}


@pytest.mark.parametrize(
    ("path", "line", "language"),
    [
        ("bin/tool", "#!/usr/bin/env -S MODE=a python3.12 -u", "python"),
        ("old.cgi", "#! /usr/local/bin/ruby -w", "ruby"),
        ("hook", "#!/bin/sh", "bash"),
        ("tool", "#!/usr/bin/perl", ""),
        ("tool.in", "#!/bin/sh", ""),
        ("tool", "#!", ""),
    ],
)
def test_a_first_line_names_a_language(path, line, language):
    assert script_language(path, f"{line}\n") == language


def test_a_file_that_is_only_named_like_a_lock_file_is_source():
    assert role_of("src/file-lock.ts", "") == "source"


def test_a_script_has_calls_a_history_and_a_review_for_as_long_as_it_is_one(project):
    project.commit("Add a tool", {"core.py": CORE, "bin/tool": SCRIPT, "OLD.PY": SCRIPT})
    project.commit("Settle twice", {"bin/tool": SCRIPT + "    settle()\n"})
    assert callers(project) == {"bin/tool", "OLD.PY"}
    commits = project.ask("history", symbol="bin/tool::main")["commits"]
    assert [each["subject"] for each in commits] == ["Settle twice", "Add a tool"]
    (finding,) = project.write({"core.py": "def other():\n    pass\n"}).ask("review")["findings"]
    assert {each["path"] for each in finding["related"]} == {"bin/tool", "OLD.PY"}
    assert callers(project.write({"core.py": CORE, "bin/tool": SCRIPT.replace("python3", "perl")})) == {"OLD.PY"}


def test_the_settings_say_which_language_what_is_a_test_and_what_is_left_out(project):
    use = SCRIPT.partition("\n")[2]
    project.commit("Add all", {"core.py": CORE, "a.tac": use, "old/x/b.py": use, "checks/c.py": use, "d.py": use})
    assert callers(project) == {"old/x/b.py", "checks/c.py", "d.py"}
    settings = 'exclude = ["old/"]\ntests = ["checks/"]\n[languages]\n"*.tac" = "python"\n"/d.py" = "text"\n'
    status = project.write({".dossier.toml": settings}).ask("index")
    assert status["skipped"] == [{"path": "old", "reason": "excluded in .dossier.toml"}]
    assert callers(project) == {"a.tac", "checks/c.py"}
    found = project.ask("search", query="settle", tests="only")["results"]
    assert {each["path"] for each in found} == {"checks/c.py"}
    assert project.ask("history", symbol="a.tac::main")["commits"][0]["subject"] == "Add all"
    notes = project.write({".dossier.toml": settings.replace("python", "pyton")}).ask("status")["notes"]
    assert any("line 4" in note and "python" in note for note in notes)
