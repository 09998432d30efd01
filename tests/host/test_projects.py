import os
import shutil
import time

import pytest

from codedossier.host.projects import stale_projects

CODE = {"a.py": "def first():\n    pass\n"}


def listed(project):
    return {each["root"]: each for each in project.run_json("projects")["projects"]}


def fails(project, *words, status=1):
    done = project.run(*words)
    assert done.returncode == status
    return done.stderr


def test_indexes_are_listed_named_and_removed(new_project, own_home):
    shop, other = new_project().write(CODE), new_project().write(CODE)
    shop.ask("index")
    assert shop.run("projects", "name", "shop").returncode == 0
    assert other.run_json("status", "--root", "shop")["root"] == str(shop.root)
    (entry,) = listed(other).values()
    assert (entry["name"], entry["isOpen"]) == ("shop", True) and entry["bytes"] > 100_000
    assert "did you mean shop?" in fails(other, "status", "--root", "shpo", status=2)
    assert f"shop is the name of {shop.root}" in fails(other, "projects", "name", "shop")
    assert "cannot be a name" in fails(other, "projects", "name", "../up", status=2)

    assert "is in use" in fails(other, "projects", "remove", "shop")
    assert shop.found("first") == ["first"]
    shop.close()
    assert "Removed 1 index" in other.run("projects", "remove", "shop").stdout
    assert listed(other) == {} and not os.path.exists(entry["folder"])  # noqa: PTH110
    assert (shop.root / "a.py").exists()
    assert "does not exist" in fails(other, "status", "--root", "shop", status=2)


def test_pruning_takes_what_is_gone_or_long_unused(new_project, own_home):
    gone, old, recent, in_use = projects = [new_project().write(CODE) for _ in range(4)]
    root_files = [each.workspace.folder / "root" for each in projects]
    for each in projects:
        each.workspace.catch_up()
    for each in (gone, old, recent):
        each.close()
    shutil.rmtree(gone.root)
    for file in root_files[1::2]:
        os.utime(file, (time.time() - 100 * 86_400,) * 2)
    (own_home / "not-ours").mkdir()
    (own_home / "not-ours/root").write_text(str(gone.root))
    preview = recent.run("projects", "prune", "--dry-run").stdout
    assert "Would remove 2 indexes" in preview and "its folder is gone" in preview and "3 months ago" in preview
    recent.run("projects", "prune")
    assert listed(recent).keys() == {str(recent.root), str(in_use.root)}
    assert (own_home / "not-ours/root").exists()


def test_an_open_index_is_never_stale(project, own_home):
    project.workspace.catch_up()
    assert stale_projects(idle_days=0) == []
    project.close()
    assert [each.root for each in stale_projects(idle_days=0)] == [project.root]


@pytest.mark.parametrize("content", ['{"shop": ', "[1]"])
def test_a_damaged_list_of_names_is_named_and_left_as_it_is(project, own_home, content):
    (own_home / "projects.json").write_text(content)
    assert "projects.json cannot be read" in fails(project, "projects", "name", "shop")
    assert (own_home / "projects.json").read_text() == content
