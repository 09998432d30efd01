import os
import subprocess

import pytest

from codedossier.indexing.files.commit_tree import CommitTree
from codedossier.indexing.files.discovery import WorkTree

IGNORE_RULES = """
    #- .gitignore
    *.gen.py
    out/
    #- pkg/.gitignore
    !keep.gen.py
    /a.py
    #- pkg/keep.gen.py
    #- pkg/drop.gen.py
    #- pkg/a.py
    #- pkg/deep/a.py
    #- out/x.py
    #- src/build/make.py
    #- a.py
"""
KEPT = {".gitignore", "pkg/.gitignore", "pkg/keep.gen.py", "pkg/deep/a.py", "src/build/make.py", "a.py"}


def listed(tree):
    return {entry.path for entry in tree.scan().entries}


def test_outside_git_the_ignore_rules_pick_the_files_that_git_would(project):
    project.write(IGNORE_RULES)
    assert listed(WorkTree(project.root)) == KEPT
    project.git("init", "-q")
    assert listed(WorkTree(project.root)) == KEPT == set(project.git("ls-files", "-co", "--exclude-standard").split())


def test_a_saved_search_is_skipped(project):
    project.write({"retry.dossier-search": "# Query: retry\n"})
    assert "a saved search" in WorkTree(project.root).scan().skipped["retry.dossier-search"]


def test_a_tracked_file_is_listed_though_a_rule_ignores_it(project):
    project.commit("Start", {"out/x.py": "x = 1\n"})
    project.write({".gitignore": "out/\n"})
    assert "out/x.py" in listed(WorkTree(project.root))


def test_a_root_that_the_enclosing_repository_ignores_is_listed_all_the_same(project):
    project.commit("Start", {".gitignore": "scratch/\n", "scratch/a.py": "x = 1\n"})
    assert listed(WorkTree(project.root / "scratch")) == {"a.py"}


@pytest.mark.parametrize("in_git", [True, False])
def test_symbolic_links_are_not_followed(project, new_project, in_git):
    outside = new_project().write({"secret.py": "x = 1\n"})
    project.write({"src/a.py": "x = 1\n"})
    for name, target in {"loop": ".", "twice.py": "src/a.py", "out": outside.root, "broken": "nowhere"}.items():
        (project.root / name).symlink_to(target)
    if in_git:
        project.commit("Start")
    listing = WorkTree(project.root).scan()
    assert [entry.path for entry in listing.entries] == ["src/a.py"]
    assert {listing.skipped[name] for name in ("loop", "twice.py", "out", "broken")} == {"a symbolic link"}


def test_a_tracked_folder_that_became_a_link_leads_nowhere(project, new_project):
    outside = new_project().write({"a.py": "password = 1\n"})
    project.commit("Start", {"src/a.py": "x = 1\n"})
    project.write({"src/a.py": None})
    (project.root / "src").rmdir()
    (project.root / "src").symlink_to(outside.root)
    assert listed(WorkTree(project.root)) == set()


def test_nested_repositories_join_the_index_and_linked_work_trees_do_not(project, new_project):
    head = project.commit("Start", {"a.py": "x = 1\n"})
    inner_head = new_project(project.root / "libs/inner").commit("Inner", {"b.py": "y = 1\n"})
    project.git("worktree", "add", "-q", ".wt/x")
    listing = WorkTree(project.root).scan()
    assert {entry.path: entry.repository for entry in listing.entries} == {"a.py": "", "libs/inner/b.py": "libs/inner"}
    assert listing.heads == {"": head, "libs/inner": inner_head}
    assert "linked work tree" in listing.skipped[".wt/x"]


def test_a_name_that_is_not_utf8_and_a_pipe_are_skipped(project):
    project.write({os.fsdecode(b"caf\xe9.py"): "x = 1\n"})
    os.mkfifo(project.root / "pipe")
    assert WorkTree(project.root).scan().skipped == {"caf?.py": "its name is not UTF-8", "pipe": "not a regular file"}


def test_the_repository_cannot_have_git_run_a_program(project):
    project.commit("Start", {"a.py": "x = 1\n"})
    project.git("config", "core.fsmonitor", "touch ran; false")
    assert listed(WorkTree(project.root)) == {"a.py"}
    assert not (project.root / "ran").exists()
    subprocess.run(["git", "ls-files", "-co"], cwd=project.root, capture_output=True)
    assert (project.root / "ran").exists()


def test_a_commits_tree_is_read_as_it_was(project):
    first = project.commit("Start", {"a.py": "old\n"})
    project.commit("Later", {"a.py": "new\n", "b.py": "new\n"})
    tree = CommitTree(project.root, first)
    assert [(entry.path, tree.read(entry)) for entry in tree.scan().entries] == [("a.py", b"old\n")]


@pytest.mark.parametrize("layout", ["beside work trees", "in a work tree"])
def test_a_bare_repositorys_own_files_are_no_source(new_project, layout):
    origin, project = new_project(), new_project()
    origin.commit("Start", {"a.py": "x = 1\n"})
    project.git("clone", "-q", "--bare", str(origin.root), "store")
    if layout == "beside work trees":
        project.write({".git": "gitdir: ./store\n"}).git("worktree", "add", "-q", "main")
    else:
        project.write({"main/a.py": "x = 1\n"}).git("init", "-q")
    listing = WorkTree(project.root).scan()
    assert [entry.path for entry in listing.entries] == ["main/a.py"]
    assert listing.skipped["store"] == "kept by a tool" and not listing.gaps.refusals
