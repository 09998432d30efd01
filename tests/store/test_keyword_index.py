import shutil
import sqlite3
from contextlib import closing

import pytest

from codedossier.store.keywords import Entry, KeywordIndex, best_term, phrase


def filled(folder):
    index = KeywordIndex(folder)
    index.replace([], [1, 2], [Entry(10, 1, "send bill"), Entry(20, 2, "send mail")], "first")
    index.replace([1], [2], [Entry(21, 2, "send parcel")], "second")
    return index


def keys(index, clause):
    return sorted(key for key, _ in index.search([clause], 10))


def test_an_intact_folder_keeps_its_entries_and_stamp(tmp_path):
    filled(tmp_path)
    index = KeywordIndex(tmp_path)
    assert (index.checked_stamp(), keys(index, best_term({"send": 1}))) == ("second", [10, 21])


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_bytes(file.read_bytes()[:-9])])
def test_damage_to_any_file_is_noticed_on_opening(tmp_path, damage):
    filled(whole := tmp_path / "whole")
    names = {file.suffix: file.name for file in whole.glob("[!.]*")}.values()
    assert len(names) > 6
    for name in names:
        damage(shutil.copytree(whole, tmp_path / name) / name)
        index = KeywordIndex(tmp_path / name)
        assert (index.size(), keys(index, phrase(["send", "bill"])), index.checked_stamp()) == (0, [], ""), name


def test_damage_is_noticed_before_a_write(tmp_path):
    index = filled(tmp_path)
    (tmp_path / "meta.json").unlink()
    assert index.checked_stamp() == ""
    index.replace([], [1], [Entry(10, 1, "send bill")], "third")
    assert keys(KeywordIndex(tmp_path), best_term({"send": 1})) == [10]


def test_a_generation_that_comes_again_with_other_content_is_not_believed(project):
    def found(word):
        return [hit["name"] for hit in project.ask("search", query=word)["results"]]

    project.write({"a.py": "def a():\n    return apple\n"}).ask("index")
    database = project.database_file
    with closing(sqlite3.connect(database)) as db, closing(sqlite3.connect(":memory:")) as earlier:
        db.backup(earlier)
        project.write({"a.py": "def a():\n    return banana\n"})
        assert found("banana") == ["a"]
        project.close()
        earlier.backup(db)
    project.write({"a.py": "def a():\n    return cherries\n"})
    assert (found("cherries"), found("banana")) == (["a"], [])


def test_an_index_made_again_from_the_stored_text_equals_the_one_that_extraction_fed(project):
    def contents():
        index = KeywordIndex(folder / "keywords")
        clauses = [best_term({"cart": 1}), best_term({"total": 1}), phrase(["tax", "rate"])]
        return index.size(), sorted(index.vocabulary(100)), sorted(index.search(clauses, 100))

    cart = 'class Cart:\n    """Holds items."""\n    def addTotal(self):\n' + "        total += tax_rate\n" * 120
    folder = project.write({"shop/cart.py": cart, "notes.md": "# Tax rate\nOf a cart.\n"}).database_file.parent
    project.close()
    fed = contents()
    shutil.rmtree(folder / "keywords")
    project.found("cart")
    assert contents() == fed
    assert {"add", "total", "shop"} <= set(fed[1])
    assert len(fed[2]) > 3


def test_a_write_that_the_system_refuses_names_the_cause_plainly(tmp_path):
    index = KeywordIndex(tmp_path / "gone")
    shutil.rmtree(tmp_path / "gone")
    with pytest.raises(OSError, match=r"^the keyword index cannot be written: No such file or directory$"):
        index.replace([], [1], [Entry(1, 1, "send mail")], "stamp")
