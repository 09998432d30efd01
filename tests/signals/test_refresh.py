import random
import shutil
from datetime import timedelta

import numpy as np

from codedossier.model import symbol_key
from codedossier.signals import all_signals, reach
from codedossier.signals.providers import graph
from codedossier.signals.refresh import refresh, subjects_of
from codedossier.signals.signal_table import SignalTable
from codedossier.store.database import snapshot
from codedossier.store.history.arrays import read_history_arrays
from codedossier.store.history.reading import symbol_histories
from codedossier.store.symbol_table import SymbolTable

PATHS = ["a.py", "b.py", "c.py", "tests/test_a.py", "notes.md"]
NAMES = ["pay", "tax", "mail", "test_pay"]


def module(chance):
    imports = "".join(f"from {chance.choice('abc')} import {name}\n" for name in chance.sample(NAMES, 2))
    bodies = {name: f"    {chance.choice(NAMES)}()\n" * chance.randint(1, 2) for name in NAMES if chance.random() < 0.7}
    return imports + "".join(f"\n\ndef {name}():\n{body}" for name, body in bodies.items())


def signal_table(project):
    """Every stored value and scale, in a form that is the same in every index."""
    project.ask("index")
    with snapshot(project.database_file) as db:
        symbol_table, table, found = SymbolTable().at(db), SignalTable(), {}
        for name, signal in all_signals().items():
            for level in signal.levels:
                values = table.values(db, level, name, table.places_of_rows(db, level, symbol_table))
                found[level, name] = np.nan_to_num(values, nan=-0.5).tolist(), table.scale(db, level, name)
        return symbol_table.keys.tolist(), symbol_table.keys[symbol_table.passage_rows].tolist(), found


def test_after_edits_and_commits_the_signals_equal_a_fresh_index(project, new_project, tmp_path):
    chance = random.Random(4)
    project.commit("Start", {".dossier.toml": "history.foldBurstsMinutes = 30\n", "quiet.py": "def quiet(): ...\n"})
    project.commit("Fix it at once", {"quiet.py": "def quiet():\n    return 0\n"}, after=timedelta(minutes=5))
    for _ in range(14):
        path = chance.choice(PATHS)
        is_removed = (project.root / path).exists() and chance.random() < 0.2
        project.write({path: None if is_removed else module(chance)})
        if chance.random() < 0.6:
            after = timedelta(minutes=chance.choice([5, 50_000]))
            project.commit(chance.choice(["Fix a crash", "Add more"]), None, chance.choice(["Ada", "Bo"]), after)
        project.ask("index")
    project.commit("Let a year pass", after=timedelta(days=365))
    project.ask("index")
    project.write({"quiet.py": "def quiet():\n    return 1\n"})
    assert signal_table(project) == signal_table(new_project(shutil.copytree(project.root, tmp_path / "copy")))

    with snapshot(project.database_file) as db:
        symbol_table, histories = SymbolTable().at(db), dict(symbol_histories(db))
        arrays = read_history_arrays(db, symbol_table.files, histories)
    one_by_one = {key: [each.commit.id for each in found.changes if each.counted] for key, found in histories.items()}
    assert any(change.discounted == "burst" for found in histories.values() for change in found.changes)
    for history, key in enumerate(arrays.symbols.tolist()):
        assert not key or arrays.counted.commit[arrays.counted.history == history].tolist() == one_by_one[key]


def class_module(chance, number):
    """Few calls, so that an edit reaches only some of the code."""
    names = [f"m{number}{letter}" for letter in "abc" if chance.random() < 0.8]
    used = [(chance.randrange(6), chance.choice("abc")) for _ in names]
    imports = "".join(f"from m{other} import C{other}\n" for other, _ in used)
    calls = [f"C{other}.m{other}{letter}()" if chance.random() < 0.6 else "pass" for other, letter in used]
    if number >= 6:
        return imports + "".join(f"def test_{name}():\n    {call}\n" for name, call in zip(names, calls, strict=True))
    methods = "".join(f"    def {name}():\n        {call}\n" for name, call in zip(names, calls, strict=True))
    return f"{imports}class C{number}:\n    pass\n{methods}"


def test_counts_that_are_made_again_only_where_an_edit_reaches_equal_those_of_the_whole_graph(project):
    chance, paths = random.Random(1), [*(f"m{number}.py" for number in range(6)), "test_6.py", "test_7.py"]
    project.write({path: class_module(chance, number) for number, path in enumerate(paths)})
    for number in chance.choices(range(len(paths)), k=25):
        project.write({paths[number]: class_module(chance, number)}).ask("index")
        with snapshot(project.database_file) as db:
            table = SignalTable()
            for keys, columns in graph.PROVIDER.measure(db, "symbol", None):
                for name, values in columns.items():
                    stored = table.values(db, "symbol", name, table.places(db, "symbol", keys))
                    assert np.array_equal(stored, values.astype(np.float32), equal_nan=True), name


def test_an_edit_has_nothing_counted_again_that_it_cannot_move(project, monkeypatch):
    code = "def pay(): ...\ndef refund(): pay()\ndef mail(): ...\ndef notify(): mail()\ndef order(): {}\n"
    project.write({"a.py": code.format("pass")}).ask("index")
    project.write({"a.py": code.format("pay()")}).ask("callers", symbol="pay")
    counted, count = [], reach.dependants
    monkeypatch.setattr(reach, "dependants", lambda *asked: counted.append(set(asked[1].tolist())) or count(*asked))
    with snapshot(project.database_file) as db:
        refresh(db, subjects_of(SymbolTable().at(db)))
    assert counted[0] == {symbol_key("a.py", name) for name in ("pay", "refund", "order")}


def test_an_edit_rewrites_only_the_pages_that_it_changes(project):
    functions = "".join(f"def f{number}():\n    return 1\n" for number in range(4000))
    project.write({"many.py": functions, "one.py": "def one():\n    return 1\n"}).ask("index")
    project.write({"one.py": "def one():\n    x = 1\n    return x\n"}).ask("callers", symbol="one")
    with snapshot(project.database_file) as db:
        (pages,) = db.execute("SELECT count() FROM signal_pages WHERE level = 'symbol' AND name = 'lines'").fetchone()
        rewritten = [
            name for level, name, _, _ in refresh(db, subjects_of(SymbolTable().at(db))).pages if level == "symbol"
        ]
        places = np.arange(4001)
        whole_column = SignalTable().values(db, "symbol", "lineDensity", places)
        assert SignalTable().values(db, "symbol", "lineDensity", places[::250]).tolist() == whole_column[::250].tolist()
    assert pages > 1
    assert rewritten == ["lines", "lineDensity"]


def test_only_an_edit_that_moves_an_edge_has_the_graph_measured_again(project):
    def basis_with(body):
        project.write({"a.py": f"def pay(): ...\ndef order():\n    {body}\n"}).ask("index")
        with snapshot(project.database_file) as db:
            return graph.PROVIDER.bases(db).tolist()

    assert basis_with("pass") == basis_with("\n\n    unknown()") != basis_with("pay()")
