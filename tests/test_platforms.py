import json
import subprocess
import sys
import tomllib

import pytest

import environment
import platforms
from platforms import PYTHONS, why_unsupported


@pytest.mark.parametrize(
    ("machine", "python", "cause"),
    [
        (("linux", "x86_64", (2, 36)), (3, 10), "Python 3.11 to 3.14"),
        (("linux", "aarch64", (2, 36)), (3, 15), "no wheels for 3.15"),
        (("linux", "x86_64", ()), (3, 12), "no wheels for linux with no glibc"),
        (("linux", "x86_64", (2, 17)), (3, 12), "no wheels for linux with glibc 2.17"),
        (("macos", "x86_64", (15, 1)), (3, 14), "Python 3.11 to 3.13"),
        (("macos", "arm64", (12, 7)), (3, 12), "no wheels for macos 12.7"),
        (("win", "arm64", (0, 0)), (3, 12), "Windows with x86-64 Python"),
        (("freebsd", "amd64", (0, 0)), (3, 12), "no wheels for freebsd"),
    ],
)
def test_a_platform_with_no_wheels_is_told_so(machine, python, cause):
    assert cause in why_unsupported(*machine, python)


def test_this_machine_fits_and_the_package_allows_the_same_pythons():
    assert subprocess.run([sys.executable, platforms.__file__]).returncode == 0
    project = tomllib.loads((environment.CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["requires-python"] == f">=3.{PYTHONS[0][1]},<3.{PYTHONS[-1][1] + 1}"


def test_the_scripts_look_for_a_python_that_fits(monkeypatch, tmp_path):
    monkeypatch.setattr(environment, "why_not_this_python", lambda: "No wheels for 3.99.")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"No wheels for 3\.99"):
        environment.choose_python()
    (tmp_path / "python3.12").symlink_to(sys.executable)
    assert environment.choose_python() == str(tmp_path / "python3.12")


def test_an_old_sqlite_is_named_at_the_start_and_by_the_doctor(project, own_home, tmp_path):
    pretence = "import sqlite3; sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.31.1', (3, 31, 1)"
    (tmp_path / "sitecustomize.py").write_text(pretence)
    for command in ("index", "lsp", "mcp"):
        done = project.run(command, env=(env := {"PYTHONPATH": str(tmp_path)}))
        assert done.returncode == 1 and "SQLite 3.31.1, and Dossier needs 3.35" in done.stderr
    checks = json.loads(project.run("doctor", "--json", env=env).stdout)["checks"]
    assert [each["subject"] for each in checks if each["verdict"] == "failed"] == ["sqlite"]
    assert not list(own_home.iterdir())


def test_an_install_falls_back_once_and_is_not_repeated(tmp_path):
    def writing(word, status=0):
        return [sys.executable, "-c", f"open({str(tmp_path / 'log')!r}, 'a').write('{word} '); exit({status})"]

    with pytest.raises(SystemExit, match="failed with status 4"):
        environment.install_once(tmp_path / "stamp", ["constraints.txt"], writing("a", 3), fallback=[writing("b", 4)])
    for _ in range(2):
        commands = writing("c", 3), writing("never")
        environment.install_once(tmp_path / "stamp", ["constraints.txt"], *commands, fallback=[writing("d")])
    assert (tmp_path / "log").read_text() == "a b c d "
