"""Which tests reach a symbol or a change, and the commands that run them."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from codedossier.model import UsageError
from project import Project

ODD_TEST = "tests/test_it's $(touch made) ;x.py"
FILES = """
    #- pyproject.toml
    [tool.pytest.ini_options]
    #- poetry.lock
    version = 1
    #- README.md
    A shop.
    #- shop/tax.py
    def rate(country):
        return 20 if country == "UK" else 0

    def with_tax(amount, country):
        return amount + rate(country)

    def lonely():
        return 1
    #- shop/tax.pyi
    def rate(country: str) -> int: ...
    #- shop/store.py
    def connect():
        return {}

    def seed():
        return []

    def audit():
        return "done"

    class Shelf:
        width = 3

        def restock_everything(self):
            return 1

    class Bin:
        def restock_everything(self):
            return 2
    #- shop/cli.py
    import click

    @click.command()
    def purge_carts():
        return 0
    #- shop/boot.py
    print("starting")
    #- tests/test_tax.py
    from shop.tax import rate

    def test_rate():
        assert rate("UK") == 20
    #- tests/test_basket.py
    from shop.tax import with_tax

    def test_total():
        assert with_tax(1, "US") == 1
    #- tests/test_store.py
    def test_nothing_in_particular():
        assert 1
    #- tests/test_jobs.py
    def test_nightly(run):
        run(["purge-carts"])

    def test_any(thing):
        thing.restock_everything()
    #- tests/base.py
    from shop.store import audit, seed

    class Seeded:
        def setup_method(self):
            seed()

        def test_audited(self):
            audit()
    #- tests/test_heir.py
    from tests.base import Seeded

    class TestHeir(Seeded):
        pass
    #- tests/db/conftest.py
    import pytest
    from shop.store import connect

    @pytest.fixture(autouse=True)
    def connection():
        connect()
    #- tests/db/test_rows.py
    def test_rows():
        assert 1
    #- go/go.mod
    module shop
    #- go/ledger/post.go
    package ledger

    func Post() {}
    #- go/ledger/books_test.go
    package ledger

    import "github.com/stretchr/testify/suite"

    type BooksSuite struct{ suite.Suite }

    func TestBooks(t *testing.T) { suite.Run(t, new(BooksSuite)) }

    func (s *BooksSuite) TestEntry() { Post() }
    #- gem/Gemfile
    gem "rspec"
    #- gem/lib/money.rb
    class Money
      def round_half = 1
    end
    #- gem/spec/support/rounding.rb
    RSpec.shared_examples "a rounder" do
      it("rounds") { Money.new.round_half }
    end
    #- gem/spec/wallet_spec.rb
    describe "Wallet" do
      it_behaves_like "a rounder"
      it("opens") { 1 }
    end
"""
ODD = "from shop.tax import with_tax\n\ndef test_odd():\n    assert with_tax(0, 'UK') == 20\n"


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tested")).write({ODD_TEST: ODD})
    project.commit("Start", FILES)
    yield project
    project.close()


@pytest.fixture
def app(committed):
    yield committed
    committed.git("checkout", ".")
    committed.git("clean", "-fdq")


def edit(project, path, old, new):
    project.write({path: (project.root / path).read_text().replace(old, new)})


def paths(files):
    return [file["path"] for file in files]


@pytest.mark.parametrize(
    ("symbol", "path", "why"),
    [
        ("shop/tax.py::rate", "tests/test_tax.py", "1 test reaches rate; it is named after tax.py"),
        ("shop/tax.py::rate", "tests/test_basket.py", "1 test reaches rate through with_tax"),
        ("shop/tax.pyi:1", "tests/test_tax.py", "1 test reaches rate"),
        ("connect", "tests/db/test_rows.py", "its set-up reaches connect"),
        ("seed", "tests/test_heir.py", "its set-up reaches seed"),
        ("audit", "tests/test_heir.py", "reaches audit"),
        ("purge_carts", "tests/test_jobs.py", "by a name in a string"),
        ("Bin.restock_everything", "tests/test_jobs.py", "by a call that may mean it"),
        ("Post", "go/ledger/books_test.go", "2 tests reach Post"),
        ("round_half", "gem/spec/wallet_spec.rb", "reaches round_half"),
    ],
)
def test_each_kind_of_way_gives_its_reason(app, symbol, path, why):
    answer = app.ask("tests", symbols=[symbol])
    assert why in {file["path"]: file["why"] for file in answer["files"]}[path]
    assert not answer["untested"]


def test_impact_review_and_tests_have_one_ranking(app):
    edit(app, "shop/tax.py", "20 if", "21 if")
    ranked = paths(app.ask("tests")["files"])
    assert (ranked[0], set(ranked[1:3])) == ("tests/test_tax.py", {"tests/test_basket.py", ODD_TEST})
    assert "go/ledger/books_test.go" not in ranked
    assert ranked == paths(app.ask("review")["tests"]) == list(app.ask("impact", symbol="shop/tax.py:1")["testFiles"])


def test_an_unknown_way_is_said_to_be_unknown(app):
    answer = app.ask("tests", symbols=["lonely"])
    assert (answer["files"][0]["path"], answer["files"][0]["distance"]) == ("tests/test_tax.py", None)
    assert "No way from a test to lonely is known" in answer["notes"][0]
    assert "0 tests" not in app.text("impact", symbol="lonely")


def test_a_change_in_a_class_body_has_the_tests_that_are_named_after_it(app):
    edit(app, "shop/store.py", "width = 3", "width = 3\n    refill = restock_everything")
    assert "tests/test_store.py" in paths(app.ask("review")["tests"])


def test_a_renamed_function_has_the_tests_of_its_old_name(app):
    edit(app, "shop/tax.py", "def with_tax", "def taxed")
    review = app.ask("review")
    assert "tests/test_basket.py" in paths(review["tests"])
    assert not review["untested"]


def test_a_removed_file_has_the_tests_that_still_use_it(app):
    app.write({"shop/tax.py": None, "shop/tax.pyi": None, "notes.csv": "a,b"})
    answer = app.ask("tests")
    assert {"tests/test_tax.py", "tests/test_basket.py", ODD_TEST} <= set(paths(answer["files"]))
    assert not answer["runAll"]
    app.write({"shop/boot.py": None})
    assert "shop/boot.py" in app.ask("tests")["runAll"][0]


def test_a_change_that_cannot_be_traced_selects_everything(app):
    reasons = {
        "poetry.lock": "a lock file",
        "pyproject.toml": "shared configuration",
        "shop/boot.py": "run when it is loaded",
        "tests/db/conftest.py": "set-up that tests share",
    }
    app.write({path: (app.root / path).read_text() + "print(2)\n" for path in reasons})
    answer = app.ask("tests")
    for sentence, (path, reason) in zip(answer["runAll"], reasons.items(), strict=True):
        assert sentence.startswith(f"{path} changed, which is {reason}")
    commands = {each["command"] for each in answer["commands"]}
    assert commands == {"python -m pytest", "(cd go && go test ./...)", "(cd gem && bundle exec rspec)"}


def test_prose_selects_nothing_and_a_changed_test_only_itself(app):
    edit(app, "README.md", "shop", "store")
    edit(app, "tests/test_basket.py", "== 1", "== 2")
    assert [(each["path"], each["why"]) for each in app.ask("tests")["files"]] == [
        ("tests/test_basket.py", "it changed")
    ]


def test_symbols_and_a_change_exclude_each_other(app):
    with pytest.raises(UsageError, match="not both"):
        app.ask("tests", symbols=["seed"], base="main")


@pytest.mark.skipif(os.name == "nt", reason="the printed form is for a POSIX shell")
def test_a_command_runs_as_printed_and_a_path_stays_text(app):
    (command,) = app.ask("tests", symbols=["with_tax"])["commands"]
    assert shlex.split(command["command"]) == command["arguments"]
    assert command["arguments"][3:] == ["tests/test_basket.py", ODD_TEST, "tests/test_tax.py"]
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTEST_ADDOPTS": "-rp"}
    done = subprocess.run(command["command"], shell=True, cwd=app.root, env=variables, capture_output=True, text=True)
    assert (done.returncode, f"PASSED {ODD_TEST}::test_odd" in done.stdout) == (0, True), done.stdout
    assert not (app.root / "made").exists()


JS_TEST = "it('works', () => {})\n"
JAVA_TEST = "class ATest { @Test void works() {} }\n"
RUST_TEST = "#[test]\nfn works() {}\n"
MINITEST = "class ATest < Minitest::Test\n  def test_it; end\nend\n"
# The files of a project, its test file last, and the command for that.
RUNNERS = [
    ({"manage.py": "import django", "a/tests/test_a.py": "def test_a(): ..."}, "python manage.py test a.tests.test_a"),
    (
        {"manage.py": "import django", "pytest.ini": "[pytest]", "-test_a_test.py": "def test_a(): ..."},
        "python -m pytest ./-test_a_test.py",
    ),
    (
        {"package.json": '{"devDependencies": {"jest": "1"}}', "[id].test.js": JS_TEST},
        "npx --no-install jest --runTestsByPath './[id].test.js'",
    ),
    (
        {"package.json": '{"scripts": {"test": "TZ=UTC jest -i"}, "jest": {}}', "a.test.js": JS_TEST},
        "npm test -- --watchAll=false --runTestsByPath a.test.js",
    ),
    (
        {
            "package.json": '{"devDependencies": {"vitest": "1"}}',
            "a.test.ts": "describe.each([1])('a', () => { it('b', () => {}) })",
        },
        "npx --no-install vitest run a.test.ts",
    ),
    (
        {
            "package.json": '{"scripts": {"test": "mocha -r env test/"}, "devDependencies": {"mocha": "1"}}',
            "test/a.js": JS_TEST,
        },
        "npx --no-install mocha -r env test/a.js",
    ),
    ({"Gemfile": "gem 'rails'", "bin/rails": "exit", "test/a_test.rb": MINITEST}, "bin/rails test test/a_test.rb"),
    (
        {
            "pom.xml": "<module>m</module>",
            "mvnw": "exit",
            "m/pom.xml": "<project/>",
            "m/src/test/java/p/ATest.java": JAVA_TEST,
        },
        "./mvnw test -Dtest=p.ATest -Dsurefire.failIfNoSpecifiedTests=false",
    ),
    ({"settings.gradle": "include 'm'", "m/src/test/java/p/ATest.java": JAVA_TEST}, "gradle -p m test --tests p.ATest"),
    ({"go.mod": "module a", "p/a_test.go": "package p\nfunc TestA(t *testing.T) {}\n"}, "go test -run '^(TestA)$' ./p"),
    ({"go.mod": "module a", "p/a_test.go": "package p\nfunc (s *S) TestA() {}\n"}, "go test ./p"),
    ({"Cargo.toml": "[package]", "src/a/mod.rs": RUST_TEST}, "cargo test -- a::"),
    ({"Cargo.toml": "[package]", "tests/a.rs": RUST_TEST}, "cargo test --test=a"),
]


def test_each_runner_is_recognised_and_spelt(project):
    project.commit("Start")
    for number, (files, _) in enumerate(RUNNERS):
        project.write({f"p{number}/{path}": text for path, text in files.items()})
    tests = [f"p{number}/{list(files)[-1]}" for number, (files, _) in enumerate(RUNNERS)]
    found = {each["folder"]: shlex.join(each["arguments"]) for each in project.ask("tests", symbols=tests)["commands"]}
    assert found == {f"p{number}": command for number, (_, command) in enumerate(RUNNERS)}
