"""Coverage reports: their formats, their age, and what uses them."""

import os

import pytest

from project import Project, eventually

CODE = "def half(a):\n    if a:\n        return 1\n    b = 2\n    return b\n\n\ndef never():\n    return 3\n"
HITS = {1: 1, 2: 1, 3: 1, 4: 0, 5: 0, 8: 1, 9: 0}


def lcov(path, hits=HITS):
    return f"TN:\nSF:{path}\n" + "".join(f"DA:{line},{count}\n" for line, count in hits.items()) + "end_of_record\n"


def xml_lines(form):
    return "".join(form.format(*each) for each in HITS.items())


COBERTURA = f"""<?xml version="1.0" ?><coverage><sources><source>/ci/build/src/shop</source></sources>
<packages><package><classes><class filename="tax.py"><lines>{xml_lines('<line number="{}" hits="{}"/>')}</lines></class>
</classes></package></packages></coverage>"""
JACOCO = f"""<?xml version="1.0"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report name="a">
<package name="shop"><sourcefile name="tax.py">{xml_lines('<line nr="{}" ci="{}"/>')}</sourcefile></package></report>"""
GO = "mode: set\n" + "".join(
    f"example.com/a/src/shop/tax.py:{block}\n" for block in ("1.1,3.9 2 1", "4.1,5.9 2 0", "9.1,9.9 1 0")
)


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("covered"))
    settings = {".dossier.toml": 'coverage = ["out/report"]\n', ".gitignore": "out\n"}
    project.commit("Start", {"src/shop/tax.py": CODE, "src/other/tax.py": CODE, **settings})
    yield project
    project.close()


@pytest.fixture
def app(committed):
    yield committed
    committed.git("checkout", ".")
    (committed.root / "out/report").unlink(missing_ok=True)


def overlay(project, path="src/shop/tax.py"):
    answer = project.ask("risk_overlay", path=path)
    return {each["name"]: each for each in answer["symbols"]}, " ".join(answer["notes"])


def coverage(project, path="src/shop/tax.py"):
    return {name: each["signals"]["coverage"]["value"] for name, each in overlay(project, path)[0].items()}


@pytest.mark.parametrize(
    "report",
    [
        lcov("src/shop/tax.py"),
        "\ufeff" + lcov("C:\\ci\\src\\shop\\tax.py").replace("\n", "\r\n"),
        COBERTURA,
        JACOCO,
        GO,
    ],
    ids=["LCOV", "LCOV from Windows", "Cobertura", "JaCoCo", "Go"],
)
def test_each_format_gives_the_same_signal(app, report):
    app.write({"out/report": report})
    assert coverage(app) == {"half": 50, "never": 0}
    assert coverage(app, "src/other/tax.py") == {"half": None, "never": None}


def test_risk_and_filters_use_it(app):
    app.write({"out/report": lcov("src/shop/tax.py")})
    assert overlay(app)[0]["never"]["reasons"] == ["Tests run little of it: 0% of its lines."]
    assert app.found("", labels={"coverage": ["low"]}, weights={"lines": 1}) == ["never"]


def test_a_report_that_is_older_than_the_code_says_so(app):
    app.write({"out/report": lcov("src/shop/tax.py")})
    os.utime(app.root / "out/report", (1, 1))
    assert coverage(app) == {"half": None, "never": None}
    app.write({"out/report": lcov("src/shop/tax.py")})
    assert coverage(app)["half"] == 50
    app.write({"src/shop/tax.py": "\n" + CODE})
    assert coverage(app)["half"] is None
    assert "out/report is older than 1 file" in overlay(app)[1]
    assert any("out/report is older" in note for note in app.ask("review")["notes"])


def test_review_names_the_new_lines_that_no_test_ran(app):
    app.write({"src/shop/tax.py": CODE.replace("1", "7").replace("2", "8")})
    app.write({"out/report": lcov("src/shop/tax.py")})
    review = app.ask("review")
    assert [(each["name"], each["lines"]) for each in review["uncovered"]] == [("half", [4])]
    assert not review["untested"]


@pytest.mark.parametrize(
    ("report", "problem"),
    [
        (None, "no such file"),
        (b"\x00\xff", "not LCOV"),
        (lcov("src/shop/tax.py")[:-20], "cut short"),
        (lcov("src/shop/tax.py", {"x": 1}), "invalid literal"),
        (COBERTURA[:-30], "line 3"),
        (COBERTURA.replace("hits", "runs"), "lacks 'hits'"),
        ("<html/>", "neither"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><coverage>&b;</coverage>', "EntitiesForbidden"),
        (GO + "what\n", "no block"),
        (lcov("/elsewhere/lib/tax.py"), "has 0 of its 1 file"),
    ],
)
def test_a_damaged_or_foreign_report_is_named_and_changes_nothing(app, report, problem):
    app.write({"out/report": report} if report else {})
    functions, notes = overlay(app)
    assert "The coverage report out/report is not used" in notes and problem in notes
    assert [
        (each["signals"]["coverage"]["value"], each["signals"]["lines"]["value"]) for each in functions.values()
    ] in (
        [(None, 5), (None, 2)],
        [(None, 2), (None, 5)],
    )


def test_a_report_must_lie_in_the_workspace(app, tmp_path):
    (tmp_path / "report").write_text(lcov("src/shop/tax.py"))
    (app.root / "out").mkdir(exist_ok=True)
    (app.root / "out/report").symlink_to(tmp_path / "report")
    assert "leads out of the workspace" in overlay(app)[1]
    for path in ("../report", (tmp_path / "report").as_posix()):
        app.write({".dossier.toml": f'coverage = ["{path}"]'})
        assert "line 1: coverage" in overlay(app)[1] and "not a path inside the workspace" in overlay(app)[1]


def test_a_server_notices_a_report_that_git_ignores(tmp_path):
    project = Project(tmp_path / "served", is_server=True)
    project.commit("Start", {"src/shop/tax.py": CODE, ".dossier.toml": 'coverage = ["a.info"]', ".gitignore": "a.info"})
    try:
        eventually(lambda: project.ask("review")["pending"], lambda pending: not pending)
        eventually(lambda: project.write({"a.info": lcov("src/shop/tax.py")}) and coverage(project)["half"] == 50)
    finally:
        project.close()
