"""Which commits count, which are fixes, and whose they are."""

from datetime import timedelta

import pytest

from codedossier.git.mailmap import Mailmap
from codedossier.history.commits.fixes import is_fix
from codedossier.history.commits.messages import is_bot, ticket_ids
from codedossier.settings import HistorySettings, Settings

FIXES = """\
fix: keep the port in redirects
fix(parser)!: reject an empty key
[SHOP-12] Fix crash in the exporter
Fixed: bulk edit broken by r2726 (#3347).
Fix rounding when running tests of a discount
Bugfix for nested routes
🐛 Handle totals below zero
🚑️Keep the port
:bug: Keep the port
[SHOP-12] :ambulance: keep the port
:zap: fix(parser): reject an empty key
Fix TypeError in the exporter
Fix the typing indicator
Prevent deadlock on shutdown
Handle empty carts correctly
Revert "Cache the totals"
[Fix #52] Evaluate every child of a clause
修复订单金额计算错误
Исправлена ошибка при сохранении
Absturz beim Speichern behoben
Corrige el cálculo del total
ログイン時の不具合を修正"""

OTHERS = """\
Add a prefix option
Use fixed-width columns
Add dark mode (fixes #12)
feat: export to CSV, fixes #7
Fixes #40: add a timeout option
Dark mode, closes #12
Fix typo in error message
fix(docs): link to the guide
fix: lint
Fix flaky test
fix pyright type errors
Fix type annotations
fix typing
Fix TypeScript errors
🐛 Fix mypy errors
✨ Show what is broken
:memo: Fix the install steps
:sparkles:feat: keep the port correctly
🏷️ Fix the return of `get`
Fix CI on Windows
Fix OrderTest
Update fixtures
Revert "Revert "Cache the totals""
Revert "Fix typo"
修复文档错别字
Исправлена опечатка
Tippfehler behoben
Corrige errata
誤字を修正"""


def test_fixes():
    assert [subject for subject in FIXES.splitlines() if not is_fix(subject)] == []
    assert [subject for subject in OTHERS.splitlines() if is_fix(subject)] == []


def test_ticket_ids():
    message = "SHOP-12 (#34): see !5, AB#67 and #34; not UTF-8, SHA-256, CVE-2021-44228, &#39; or page#3"
    assert ticket_ids(message) == ["SHOP-12", "#34", "!5", "AB#67"]


@pytest.mark.parametrize(
    ("name", "email", "expected"),
    [
        ("dependabot[bot]", "49699333+dependabot[bot]@users.noreply.github.com", True),
        ("Renovate Bot", "bot@renovateapp.com", True),
        ("Ann Talbot", "talbot@example.com", False),
        ("Botond Kis", "botond@bot.example.com", False),
    ],
)
def test_bots(name, email, expected):
    assert is_bot(name, email) == expected


def test_mailmap():
    mailmap = Mailmap("# Not <a@x>\nAda L <a@x>\nBob <b@x> <OLD@x>\nCy <c@x> root <shared@x>\n<d@x> <e@x>\n")
    people = [("ada", "A@x"), ("bobby", "old@x"), ("Root", "shared@x"), ("Eve", "shared@x"), ("Dee", "e@x")]
    assert [mailmap.name_of(*person) for person in people] == ["Ada L", "Bob", "Cy", "Eve", "Dee"]


def version(number, path="a.py"):
    return {path: f"def rate():\n    return {number}\n"}


def fixes(repo):
    return [change.commit.subject for change in repo.history("a.py::rate").changes if change.commit.is_fix]


def test_a_new_mailmap_renames_authors_of_old_commits(repo):
    repo.commit("Write", version(1))
    repo.commit("Edit", version(2), author="ada2")
    assert repo.owners("a.py::rate") == {"Ada": 0.5, "ada2": 0.5}
    assert repo.write({".mailmap": "Ada <ada2@example.com>\n"}).owners("a.py::rate") == {"Ada": 1}


def test_an_ignored_commit_is_not_counted_and_takes_no_lines(repo):
    repo.commit("Write", version("'a'"))
    sha = repo.commit("Change quotes", version('"a"'), author="Bob")
    assert repo.owners("a.py::rate") == {"Ada": 0.5, "Bob": 0.5}
    repo.commit("Ignore it", {".git-blame-ignore-revs": f"# Quotes\n{sha}\n"})
    assert repo.story("a.py::rate") == ["added: Write", "edited: Change quotes [ignored]"]
    assert repo.owners("a.py::rate") == {"Ada": 1}


def test_bots_and_sweeps_are_not_counted(repo):
    def everywhere(number, files):
        return {f"{name}.py": version(number)["a.py"] for name in ["a", *range(files - 1)]}

    repo.commit("Import", everywhere(1, 60))
    repo.commit("Bump", version(2), author="renovate[bot]")
    repo.commit("Rename the rates", everywhere(3, 60))
    repo.commit("Apply the linter", everywhere(4, 12))
    repo.commit("Raise the rates", everywhere(5, 12))
    assert repo.story("a.py::rate") == [
        "added: Import",
        "edited: Bump [bot]",
        "edited: Rename the rates [sweeping]",
        "edited: Apply the linter [sweeping]",
        "edited: Raise the rates",
    ]


def test_bursts_fold_when_asked(repo):
    repo.commit("1", version(1))
    for number, (author, minutes) in enumerate([("Ada", 5), ("Ada", 25), ("Bob", 5), ("Bob", 31)], 2):
        repo.commit(str(number), version(number), author=author, after=timedelta(minutes=minutes))
    assert all(change.counted for change in repo.history("a.py::rate").changes)
    repo.settings = Settings(history=HistorySettings(fold_bursts_minutes=30))
    assert repo.story("a.py::rate") == ["added: 1", "edited: 2 [burst]", "edited: 3 [burst]", "edited: 4", "edited: 5"]


def test_users_add_fix_patterns(repo):
    repo.commit("INC-7 raise the rate", version(1))
    assert fixes(repo) == []
    repo.settings = Settings(history=HistorySettings(fix_patterns=[r"^INC-\d+"]))
    assert fixes(repo) == ["INC-7 raise the rate"]


def test_commits_from_a_fix_branch_are_fixes_while_the_merge_stands(repo):
    repo.commit("Write", version(1))
    repo.git("switch", "-qc", "fix/rate")
    repo.commit("Lower the rate", version(2))
    repo.git("switch", "-q", "main")
    repo.commit("Elsewhere", version(1, "b.py"))
    repo.merge("fix/rate", "Merge pull request #4 from ada/fix/rate")
    assert fixes(repo) == ["Lower the rate"]
    repo.git("switch", "-q", "fix/rate")
    assert fixes(repo) == []
