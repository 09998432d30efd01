"""An upgrade redoes the stages whose rules it changes, and no others."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pathspec import GitIgnoreSpec

import codedossier
from codedossier.indexing.fingerprint import essence, package_files
from codedossier.indexing.stages.catalog import STAGES
from project import word
from stores import everything, vector_blocks

PACKAGE = Path(codedossier.__file__).parent
SHAPED = {stage.name: set(GitIgnoreSpec.from_lines(stage.rules).match_files(package_files())) for stage in STAGES}
SHOP = {
    "cart.py": "from tax import rate\n\ndef total():\n    return rate()\n",
    "tax.py": "def rate():\n    return 2\n",
    **{f"m{number}.py": f"def {word(number)}():\n    pass\n" for number in range(3)},
}


@pytest.mark.parametrize(
    ("name", "one", "same", "other"),
    [
        ("a.py", "def f(a): return [a, 1]", 'def f(a,):\n  """Doc."""\n  return [  # Why.\n a, (1)]', "def f(a): 1"),
        ("a.toml", 'a = ["b"]', "# Why.\na = [\n  'b',\n]", 'a = ["#b"]'),
        ("a.scm", '(call ";" @a)', '; Why.\n(call\n  ";" @a)', '(call ";" @b)'),
        ("a.sql", "CREATE TABLE a (b)", "CREATE TABLE a ( -- Why.\n b\n)", "CREATE TABLE a (c)"),
        ("a.java", "class A { B b; }", "// Why.\nclass A {\n  B b;\n}", "class A { Bb; }"),
    ],
)  # fmt: skip
def test_comments_and_layout_are_no_rules(tmp_path, name, one, same, other):
    def of(text):
        (tmp_path / name).write_text(text)
        return essence(tmp_path / name)

    assert of(one) == of(same) != of(other)


@pytest.mark.parametrize(
    ("path", "stages"),
    [
        ("ranking/relevance.py", ""),
        ("signals/providers/history.py", "signals"),
        ("linking/binding.py", "graph signals"),
        ("frameworks/tables/flask.toml", "graph signals"),
        ("languages/java/rules.py", "graph signals"),
        ("languages/java/prelude.java", "graph signals"),
        ("languages/java/reader.py", "symbols graph signals"),
        ("history/commits/fixes.py", "history signals"),
        ("languages/java/definitions.scm", "symbols graph history signals"),
    ],
)
def test_which_stages_a_file_shapes(path, stages):
    assert (PACKAGE / path).exists()
    assert [name for name, files in SHAPED.items() if path in files] == stages.split()


def test_a_stage_is_redone_with_those_whose_tables_it_cannot_follow():
    assert SHAPED["symbols"] <= SHAPED["graph"] <= SHAPED["signals"] >= SHAPED["history"]
    assert all(f"store/schema/{stage.schema}" in SHAPED[stage.name] for stage in STAGES if stage.schema)
    patterns = {pattern.removeprefix("!") for stage in STAGES for pattern in stage.rules}
    assert [each for each in patterns if not any(GitIgnoreSpec.from_lines([each]).match_files(package_files()))] == []


def stages_that_worked(project):
    worked = {event.stage for event in project.events if event.total}
    project.events.clear()
    return worked


@pytest.mark.parametrize(
    ("changed", "more"),
    [
        ("signals", ""),
        ("graph signals", "DROP TABLE edges; CREATE TABLE of_an_earlier_release (a); PRAGMA user_version = 1"),
        ("history signals", "UPDATE commits SET subject = 'as it was once read'"),
        ("symbols graph signals", "UPDATE symbols SET name = 'as_it_was_once_read'"),
    ],
)
def test_an_upgrade_redoes_only_those_stages(project, embedding, changed, more):
    project.commit("Start", SHOP)
    project.commit("Fix the rate", {"tax.py": "def rate():\n    return 3\n"})
    before, vectors, database = everything(project, ["rate", "start"]), vector_blocks(project), project.database_file
    project.close()
    with closing(sqlite3.connect(database)) as db, db:
        db.executemany("UPDATE meta SET value = 'earlier' WHERE key = ?", [(f"{s}.rules",) for s in changed.split()])
        db.executescript(more)
    if "history" not in changed:
        # Tracing it again would now cut it short.
        old_version = project.git("rev-parse", "HEAD~:tax.py")
        (project.root / ".git/objects" / old_version[:2] / old_version[2:]).unlink()
    project.events.clear()
    assert everything(project, ["rate", "start"]) == before
    assert stages_that_worked(project) - {"vectors"} == {*changed.split(), *["history"] * ("symbols" in changed)}
    assert vector_blocks(project) == vectors and not database.exists()


def test_a_release_that_changes_a_comment_and_the_linker(project, tmp_path):
    shutil.copytree(PACKAGE, release := tmp_path / "codedossier")

    def work_after(path, addition):
        (release / path).write_text((release / path).read_text() + addition)
        return project.run("index", env={"PYTHONPATH": str(tmp_path)}).stderr.split("\n")[:-1]

    project.commit("Start", SHOP)
    assert "Tracing history…" in project.run("index").stderr
    assert work_after("history/walk.py", "# A comment.\n") == []
    assert work_after("linking/binding.py", "NEW_RULE = 1\n") == ["Linking calls…", "Measuring…"]
