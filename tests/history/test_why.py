"""`why` follows lines to the commit that introduced them."""

import subprocess

import pytest

from codedossier.git.forges import ticket_url
from codedossier.model import DossierError

GUARD = "    if response.status_code == 429 and attempts_left > 0:\n"
WAIT = "        sleep(min(response.retry_after, longest_pause))\n"
START = "def send(response, attempts_left, longest_pause):\n"
END = "    return response\n"


@pytest.fixture(scope="module")
def mailer(shared_project):
    """Two lines are written, reformatted, edited, taken out into a function in another file, and moved again."""
    project, shas = shared_project, {}

    def commit(name, message, files, **more):
        shas[name] = project.commit(message, files, **more)

    commit("start", "Send mail", {"mail.py": START + END, "notes.txt": "first\n"})
    body = "The provider bans clients that retry at once.\n\nIts key is sk_live_4eC39HqLyjWDarjtT1zdp7dc. Closes #12"
    commit("introduced", f"Fix the ban by the provider\n\n{body}", {"mail.py": START + GUARD + WAIT + END}, author="Bo")
    wrapped = "    if (\n        response.status_code == 429\n        and attempts_left > 0\n    ):\n"
    commit("wrapped", "Wrap long lines", {"mail.py": START + wrapped + WAIT + END})
    edited = GUARD.replace("> 0", ">= 1")
    commit("joined", "Join them again", {"mail.py": START + GUARD + WAIT + END})
    commit("edited", "Spell the bound out", {"mail.py": START + edited + WAIT + END})
    helper = "def pause(reply, attempts_left, longest_pause):\n" + edited + WAIT.replace("response", "reply")
    commit("extracted", "Take the pause out", {"mail.py": START + "    pause(response)\n" + END, "wait.py": helper})
    commit("moved", "Make a package", {"wait.py": None, "net/wait.py": '"""Pauses."""\n\n\n' + helper})
    project.git("remote", "add", "origin", "https://bo:hunter22@github.com/example/mailer.git")
    return project, shas


def story(project, shas, place, **more):
    names = {sha: name for name, sha in shas.items()}
    return [(names[each["sha"]], each["change"]) for each in project.ask("why", place=place, **more)["commits"]]


def test_a_line_is_followed_through_reformatting_extraction_and_a_move(mailer):
    assert story(*mailer, "net/wait.py:5") == [("introduced", "introduced"), ("edited", "edited")]
    assert story(*mailer, "net/wait.py:6") == [("introduced", "introduced"), ("extracted", "edited")]


def test_a_commit_comes_with_its_whole_message_its_tickets_and_its_hunk(mailer):
    project, _ = mailer
    first = project.ask("why", place="net/wait.py:5")["commits"][0]
    assert (first["author"], first["path"], first["line"], first["isFix"]) == ("Bo", "mail.py", 2, True)
    assert first["body"].startswith("The provider bans clients that retry at once.\n\n")
    assert "4eC39" not in first["body"]
    assert first["tickets"] == [{"id": "#12", "url": "https://github.com/example/mailer/issues/12"}]
    assert first["hunk"] + "\n" == f"@@ -1,2 +1,4 @@\n {START}+{GUARD}+{WAIT} {END}"
    assert "then at mail.py:2" in project.text("why", place="net/wait.py:5")


def test_a_hunk_applies_to_the_commit_before(mailer, tmp_path):
    project, _ = mailer
    edit = project.ask("why", place="net/wait.py:5")["commits"][1]
    (tmp_path / "mail.py").write_text(project.git("show", f"{edit['sha']}~:mail.py") + "\n")
    patch = f"--- a/mail.py\n+++ b/mail.py\n{edit['hunk']}\n"
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "mail.py").read_text() == project.git("show", f"{edit['sha']}:mail.py") + "\n"


def test_a_range_or_a_symbol_has_its_commits_from_the_oldest(mailer):
    project, _ = mailer
    whole = story(*mailer, "pause")
    assert whole == story(*mailer, "net/wait.py:4-6")
    assert [name for name, _ in whole][-3:] == ["introduced", "edited", "extracted"]
    assert story(*mailer, "net/wait.py:5-999", limit=1) == [("introduced", "introduced")]
    assert "2 more commits" in project.text("why", place="net/wait.py:5-6", limit=1)


def test_lines_that_are_not_committed_keep_their_past(mailer):
    project, _ = mailer
    text = (project.root / "net/wait.py").read_text()
    project.write({"net/wait.py": None, "net/pause.py": "import time\n" + text.replace("429", "503")})
    try:
        assert story(*mailer, "net/pause.py:6")[0] == ("introduced", "introduced")
        assert project.ask("why", place="net/pause.py:6")["notes"] == ["Not committed yet: line 6."]
        assert story(*mailer, "net/pause.py:1") == []
    finally:
        project.write({"net/wait.py": text, "net/pause.py": None})


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("mail.py:0", "count from 1"),
        ("mail.py:3-2", "first-last"),
        ("mail.py:9", "has 3 lines"),
        ("a.py:1", "no indexed"),
    ],
)
def test_a_place_that_is_none_is_refused(mailer, place, cause):
    with pytest.raises(DossierError, match=cause):
        mailer[0].ask("why", place=place)


def test_a_shallow_clone_says_what_it_cannot_know(mailer, new_project, tmp_path):
    mailer[0].git("clone", "-q", "--depth=2", mailer[0].root.as_uri(), str(tmp_path / "clone"))
    answer = new_project(tmp_path / "clone").ask("why", place="net/wait.py:5")
    assert answer["commits"] == [] and "Older than the history that is known: line 5." in answer["notes"]


@pytest.mark.parametrize(
    ("remote", "ticket", "url"),
    [
        ("git@gitlab.example.com:shop/web/app.git", "!7", "https://gitlab.example.com/shop/web/app/-/merge_requests/7"),
        ("ssh://git@github.com:22/shop/app", "#7", "https://github.com/shop/app/issues/7"),
        ("https://github.com/shop/app/", "SHOP-7", None),
        ("https://git.example.com/shop/app", "#7", None),
        ("/srv/github/app", "#7", None),
    ],
)
def test_a_ticket_has_a_link_only_on_a_known_forge(remote, ticket, url):
    assert ticket_url(remote, ticket) == url
