"""An edit links again what it can affect and no more, and the result equals a fresh index's."""

import gc
import random
from types import SimpleNamespace

import pytest

from codedossier.indexing.inputs import Inputs
from codedossier.indexing.stages import graph_stage
from codedossier.indexing.stages.extraction import extract_file
from codedossier.indexing.stages.stage import StageRun
from codedossier.ir.values import Unit
from codedossier.store import graph
from codedossier.store.database import Database, index_schema, set_meta
from codedossier.store.files import all_files, generation
from codedossier.store.writing import Version, save_file
from codedossier.workers.pool import WorkerPool

# Each file takes one of its variants, or is missing.
VARIANTS = {
    "py/base.py": [
        "class Base:\n    def run(self): ...\n    def make(self): return Base()",
        "from tool import Tool\nclass Base(Tool):\n    def make(self) -> Tool: ...",
        "from sub import Sub\nclass Base(Sub):\n    def make(self): return Sub().again()",
        "class Base:\n    def make(self):\n        from tool import Tool as Base\n        return Base()",
    ],
    "py/tool.py": ["class Tool:\n    def run(self): ...", "from base import *\nTool = Base", "def Tool(): ..."],
    "py/tool/__init__.py": ["class Tool:\n    def run(self, a=1): ...\n    def rare(self): ..."],
    "py/sub.py": [
        "from base import Base\nclass Sub(Base):\n    def again(self): return self.make()",
        "from base import Base\nclass Sub(Base):\n    def run(self): super().run()\n    def again(self): return self",
    ],
    "py/main.py": ["from sub import Sub\nSub().again().make().run()\ndef f(x): x.rare(); x.again()"],
    "py/web.py": [
        "from flask import Flask\napp = Flask()",
        "from unittest import mock as app",
        "from web_base import *",
        "from web_base import App\napp = App()",
    ],
    "py/web_base.py": ["import flask\nclass App(flask.Flask): ...\napp = App()", "import requests as app"],
    "py/pages.py": ["from web import app\n@app.patch('/')\ndef page(): ..."],
    "ts/tsconfig.json": [
        '{"compilerOptions": {"paths": {"@/*": ["one/*"]}}}',
        '{"compilerOptions": {"baseUrl": "two"}}',
    ],
    "ts/one/pen.ts": [
        "export class Pen { draw() {} }",
        "export * from '../two/pen'",
        "export { Ink as Pen } from './ink'",
    ],
    "ts/one/ink.ts": ["export class Ink { draw() { return this } }", "export class Ink { static draw() {} }"],
    "ts/two/pen.ts": ["export class Pen { draw() { return { draw() {} } } }", "export * from '../one/pen'"],
    "ts/main.ts": [
        "import { Pen } from '@/pen'\nnew Pen().draw().draw()",
        "import { Pen } from 'pen'\nnew Pen().draw()",
    ],
    "java/A.java": [
        "package p; class A { void put(Object o) {} B b() {} }",
        "package p; class A { void put(Object o) {} void put(B b) {} A b() {} }",
        "package q; class A { void put(Object o) {} }",
    ],
    "java/B.java": ["package p; class B extends A { void put(Object o) {} }", "package p; class B {}"],
    "java/C.java": ["package p; class C extends B {}", "package p; interface C { void put(A a); }"],
    "java/Main.java": ["package p; class Main { void f(A a, C c) { a.b().put(c); c.put(x -> x.b()); } }"],
    "go/go.mod": ["module shop", "module other"],
    "go/a/a.go": [
        "package a\ntype S interface { Save() }\nfunc New() S",
        "package a\ntype S interface { Save(); Load() }\nfunc New() *Disk",
    ],
    "go/a/disk.go": ["package a\ntype Disk struct{}\nfunc (d Disk) Save() {}", "package a\ntype Disk struct{ S }"],
    "go/a/load.go": ["package a\nfunc (d Disk) Load() {}"],
    "go/main.go": ['package main\nimport "shop/a"\nfunc main() { a.New().Save(); a.New().Load() }'],
    "rs/Cargo.toml": ['[package]\nname = "pen"', '[package]\nname = "pen"\n[lib]\npath = "src/ink.rs"'],
    "rs/src/lib.rs": ["mod ink; pub use ink::*; pub struct Pen;", "mod ink; pub use ink::Ink as Pen;"],
    "rs/src/ink.rs": [
        "pub struct Ink; impl crate::Pen { fn draw(&self) -> Ink {} }",
        "pub trait Ink { fn draw(&self) -> Self {} } impl Ink for super::Pen {}",
        "pub struct Pen; trait Ink { fn draw(&self); } impl<T> Ink for T {}",
    ],
    "rs/src/main.rs": ["fn main(pen: pen::Pen) { pen.draw().draw(); }"],
    "cs/Pen.cs": ["namespace Art; partial class Pen { public Pen Draw() {} }", "namespace Art.Tools; class Pen {}"],
    "cs/More.cs": [
        "global using Art.Tools; static class More { public static void Draw(this Pen pen) {} }",
        "namespace Art; partial class Pen : Ink { public void Draw(int a = 1) {} } class Ink {}",
    ],
    "cs/Main.cs": ["namespace Art; class Main { void Run(Pen pen) { pen.Draw().Draw(); new Tools.Pen(); } }"],
    "cc/pen.h": ["namespace art { struct Pen { Pen draw(int a = 1); }; }", "struct Pen { void draw() {} };"],
    "cc/pen.cc": ["namespace art { Pen Pen::draw(int a) {} }", "namespace art { typedef ::Pen Pen; }"],
    "cc/main.cc": ['#include "pen.h"\nusing namespace art; int main(Pen pen) { pen.draw().draw(); }'],
    "rb/a.rb": ["class A; def run; end; end", "class A < B; end", "module M; def run; end; end"],
    "rb/b.rb": ["class B; def run; end; end", "class A; include M; def run; super; end; end"],
    "rb/c.rb": ["class A; end; class A::C; def go = D.new; end", "class A; class C; def go = D.new; end; end"],
    "rb/d.rb": ["class D; def run; end; end; class A; class D; def run; end; end; end"],
    "rb/main.rb": ["A.new.run\nA::C.new.go.run\ndef f(x) = x.run"],
    "rb/sig/a.rbs": ["class A\n  def run: () -> Post\nend", "class A\n  def run: () -> Job\nend"],
    "rb/Gemfile.lock": ["    sidekiq (7.0.0)", "    kaminari (1.2.2)"],
    "rb/db/schema.rb": [
        f'ActiveRecord::Schema.define do\ncreate_table "{table}" do |t|\nt.string "{column}"\nend\nend'
        for table, column in [("posts", "title"), ("posts", "run"), ("notes", "title")]
    ],
    "rb/config/routes.rb": ["resources :posts", "namespace(:admin) { get 'a' => 'posts#show' }"],
    "rb/app/post.rb": [
        'class Post < ActiveRecord::Base; include M; has_many :posts; def tidy = send(:"r#{x}_all"); end',
        "class Post < ActiveRecord::Base; self.table_name = 'notes'; before_save :run; def run_all; end; end",
    ],
    "rb/app/job.rb": ["class Job; def perform; end; end", "class Job < Post; def run_all = title; end"],
    "rb/app/posts_controller.rb": [
        "class PostsController; def show = @x = Post.page.first; def index = Job.perform_async; end",
        "class Admin::PostsController; helper_method :run; def show = A.new.run.title; def run; end; end",
    ],
    "rb/app/helpers/a_helper.rb": ["module AHelper; def run; end; end", "module AHelper; include M; end"],
    "rb/app/views/posts/show.html.erb": ["<%= run + @x.title %>", "<%= render 'form', a: post.posts.last.run %>"],
    "rb/app/views/posts/_form.html.erb": ["<%= posts.each(&:title) %>"],
}


class Index:
    """The real stage on a real database, less the file system and the child process."""

    def __init__(self, path):
        self.database = Database(path, index_schema())
        self.linked = []

    def update(self, files, open_files=frozenset()):
        with self.database.write() as db:
            set_meta(db, "generation", generation(db) + 1)
            for path, text in files.items():
                self._store(db, path, text)
        self.linked, self.batches = [], []
        workers = WorkerPool()
        workers.main = SimpleNamespace(call=lambda function, path: function(path), stream=self._link)
        stores = SimpleNamespace(database=self.database)
        graph_stage.link_pending(StageRun(Inputs(None, None), stores, workers, self._report, open_files=open_files))
        return self

    def _link(self, function, path, files, is_update):
        self.linked += [file.path for file in files]
        return function(path, files, is_update)

    def _report(self, done, total):
        with self.database.read() as db:
            self.batches.append([file.path for file in all_files(db) if graph.sites_in_file(db, file.id)])

    def _store(self, db, path, text):
        if text is None:
            db.execute("DELETE FROM files WHERE path = ?", [path])
            return
        save_file(db, path, Version(None, "", ""), generation(db), extract_file(path, text.encode(), "utf-8"))

    def contents(self):
        with self.database.read() as db:
            found = {file.path: graph.sites_in_file(db, file.id) for file in all_files(db)}
            for table in ("declared", "edges", "loose_names", "imports", "implicit_uses"):
                columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "file"]
                query = f"SELECT path, {', '.join(columns)} FROM {table} LEFT JOIN files ON id = file"
                found[table] = set(db.execute(query))
            return found


@pytest.fixture
def new_index(tmp_path):
    made = []

    def make(files):
        made.append(Index(tmp_path / f"{len(made)}.sqlite"))
        return made[-1].update(files)

    yield make
    for index in made:
        index.database.close()


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_ends_equal_to_a_fresh_index(new_index, seed):
    chance = random.Random(seed)
    files = {path: chance.choice(variants) for path, variants in VARIANTS.items()}
    index = new_index(files)
    for _ in range(30):
        edits = {path: chance.choice([*VARIANTS[path] * 2, None]) for path in chance.sample(list(VARIANTS), 4)}
        files |= edits
        assert index.update(edits).contents() == new_index(files).contents(), edits


SHOP = {
    "tax.py": "class Tax:\n    def rate(self): ...\n    def zone(self): ...",
    "cart.py": "from tax import Tax\nTax().rate()",
    "map.py": "from tax import Tax\nTax().zone()",
    "other.py": "class Other:\n    def rate(self): ...\nOther().rate()",
}


@pytest.mark.parametrize(
    ("edit", "linked"),
    [
        ({"tax.py": "\n\n" + SHOP["tax.py"].replace("...", "print(1)")}, ["tax.py"]),
        ({"tax.py": SHOP["tax.py"].replace("rate(self)", "rate(self, year)")}, ["cart.py", "tax.py"]),
        ({"tax.py": SHOP["tax.py"] + "\n    def fresh(self): ..."}, ["tax.py"]),
        ({"tax.py": None}, ["cart.py", "map.py"]),
        ({"README.md": "# Shop"}, []),
    ],
)
def test_an_edit_links_only_what_it_can_affect(new_index, edit, linked):
    assert new_index(SHOP).update(edit).linked == linked


def test_a_new_parameter_links_no_file_that_only_calls_the_function(new_index):
    files = {
        "tax.py": "def rate(a): ...",
        "cart.py": "from tax import rate\nrate(1)",
        "tax.rb": "class Tax; def rate(a); end; end",
        "cart.rb": "Tax.new.rate(1)",
    }
    edit = {path: files[path].replace("(a)", "(a, b=1)") for path in ("tax.py", "tax.rb")}
    index = new_index(files).update(edit)
    assert index.linked == ["tax.py", "tax.rb"]
    assert index.contents() == new_index(files | edit).contents()


TWO_CLASSES = (
    "from typing import *\nT = TypeVar('T')\nclass A:\n    def go(self): ...\nclass B:\n    def go(self, x): ...\n"
)


@pytest.mark.parametrize(
    ("path", "text", "before", "after", "user"),
    [
        ("a.py", TWO_CLASSES, "self, x", "self", "def f(x): x.go()"),
        ("a.py", TWO_CLASSES + "def f(x: T, y) -> T: ...", "x: T, y", "y, x: T", "from a import *\nf(A(), B()).go()"),
        ("a.py", TWO_CLASSES + "def f(x: Callable[[A], A]): ...", "[A]", "[B]", "from a import f\nf(lambda x: x.go())"),
        ("a.rb", "class A; def odd(x); end; end; class B; def odd(x, y); end; end", "x, y", "y", "def f(x) = x.odd(1)"),
    ],
)  # fmt: skip
def test_parameters_that_steered_a_call_link_it_again(new_index, path, text, before, after, user):
    files, edit = {path: text, (user_path := path.replace("a", "user")): user}, {path: text.replace(before, after)}
    index = new_index(files)
    sites = index.contents()[user_path]
    assert index.update(edit).contents() == new_index(files | edit).contents()
    assert index.contents()[user_path] != sites


def test_a_changed_decorator_links_those_that_took_the_function_for_its_result(new_index):
    files = {
        "web.py": "import flask\n@flask.Flask\ndef app(): ...",
        "pages.py": "from web import app\n@app.route('/')\ndef page(): ...",
    }
    assert new_index(files).update({"web.py": files["web.py"].replace(".Flask", ".other")}).linked == sorted(files)


def test_a_changed_text_links_only_those_that_traced_it(new_index):
    files = {
        "web.py": "import flask\nURL = '/a'\napp = flask.Flask('a')\ndef url(): return '/a'",
        "user.py": "from web import *\nURL.strip(), url().strip(), app.run()",
        "pages.py": "from web import app\n@app.route('/')\ndef page(): ...",
    }
    index = new_index(files)
    assert index.update({"web.py": (text := files["web.py"].replace("/a", "/b"))}).linked == ["web.py"]
    assert index.update({"web.py": text.replace("'a'", "'b'")}).linked == ["pages.py", "web.py"]


@pytest.mark.parametrize(
    ("path", "text", "added", "user"),
    [
        ("a.py", "class A: ...\ndef f(): return A()", "def g():\n    from b import A", "from a import f\nf().go()"),
        ("a.py", "class A:\n    def go(self): ...", "class B:\n    def go(self): ...", "from a import A\nA().go()"),
        ("a.rb", "class A; def go; end; end", "class B; def go; end; end", "A.new.go"),
        ("a.ts", "export class A { go() {} }", "const f = () => ({ go() {} })", "import {A} from './a'\nnew A().go()"),
    ],
)
def test_the_names_inside_a_new_definition_affect_no_other_file(new_index, path, text, added, user):
    files, edit = {path: text, path.replace("a", "user"): user}, {path: f"{text}\n{added}"}
    index = new_index(files).update(edit)
    assert index.linked == [path]
    assert index.contents() == new_index(files | edit).contents()


@pytest.mark.parametrize(
    ("files", "edit"),
    [
        # The class keeps its full name, and now sees the constants of the one around it.
        (
            {"c.rb": VARIANTS["rb/c.rb"][0], "d.rb": VARIANTS["rb/d.rb"][0], "user.rb": "A::C.new.go.run"},
            {"c.rb": VARIANTS["rb/c.rb"][1]},
        ),
        # The top of a file and `class Object` are two ways to write one namespace.
        (
            {"a.rb": "class Object; def go; end; end", "user.rb": "class User; def f = go; end"},
            {"a.rb": "class Object; end\ndef go; end"},
        ),
        # A call by name alone gains a second candidate in the same file.
        (
            {"a.py": "class A:\n    def rare(self): ...", "user.py": "def f(x): x.rare()"},
            {"a.py": "class A:\n    def rare(self): ...\nclass B:\n    def rare(self): ..."},
        ),
        # A function's first import hides a class of the module.
        (
            {"py/base.py": VARIANTS["py/base.py"][0], "py/tool.py": VARIANTS["py/tool.py"][0]}
            | {"py/user.py": "from base import Base\nBase().make().run()"},
            {"py/base.py": VARIANTS["py/base.py"][3] + "\n    def run(self): ..."},
        ),
    ],
)
def test_a_change_of_scope_reaches_the_files_that_depend_on_it(new_index, files, edit):
    index = new_index(files)
    user = next(path for path in files if "user" in path)
    before = index.contents()[user]
    assert index.update(edit).contents() == new_index(files | edit).contents()
    assert index.contents()[user] != before


def test_nothing_that_linking_loaded_is_kept_for_the_next_save(new_index):
    gc.collect()
    new_index(SHOP)
    assert not [each for each in gc.get_objects() if isinstance(each, Unit) and each.path in SHOP]


CROWD = {
    "lib/shop.rb": "module Shop; end",
    **{f"lib/shop/part{n}.rb": f"module Shop; class Part{n}; def size; end; end; end" for n in range(20)},
    **{f"part{n}.py": f"class Part{n}:\n    def size(self): ..." for n in range(20)},
    "cart.rb": "class Cart; end",
    "uses_part.rb": "Shop::Part1.new.size",
    "uses_cart.rb": "Cart.new.size",
    "uses_any.py": "def f(x): x.size()",
}


@pytest.mark.parametrize(
    ("edit", "others"),
    [
        ({"lib/shop/new.rb": "module Shop; class New; end; end"}, []),
        ({"cart.rb": "class Cart; def size; end; end"}, ["uses_cart.rb"]),
        ({"new.py": "class New:\n    def size(self): ..."}, []),
    ],
)
def test_one_more_declaration_of_a_common_name_leaves_its_other_users_alone(new_index, edit, others):
    index = new_index(CROWD).update(edit)
    assert index.linked == sorted([*edit, *others])
    assert index.contents() == new_index(CROWD | edit).contents()


def test_edits_around_the_number_that_makes_a_name_common_end_equal_to_a_fresh_index(new_index):
    chance, files = random.Random(0), CROWD | {"a/shop.rb": "module Shop; end", "a.rb": "module Shop; end"}
    index, whole = new_index(files), dict(files)
    for _ in range(25):
        paths = [*chance.sample(sorted(whole), 6), chance.choice(["lib/shop.rb", "a/shop.rb", "a.rb"])]
        edits = {path: whole[path] if chance.random() < 0.7 else None for path in paths}
        files |= edits
        assert index.update(edits).contents() == new_index(files).contents(), edits


def test_a_long_run_writes_open_files_first(new_index, monkeypatch):
    monkeypatch.setattr(graph_stage, "_LONG_RUN_BYTES", 0)
    monkeypatch.setattr(graph_stage, "_FILES_OF_A_SAVE", 1)
    index = new_index({}).update(SHOP, open_files={"map.py"})
    assert index.batches[0] == ["map.py"]
    assert sorted(index.linked) == sorted(SHOP)
    assert index.contents() == new_index(SHOP).contents()


def test_several_workers_make_the_same_graph(new_index, monkeypatch):
    files = {path: variants[0] for path, variants in VARIANTS.items()}
    expected = new_index(files).contents()
    monkeypatch.setattr(graph_stage, "_MAX_SHARD_BYTES", 3000)
    monkeypatch.setattr(WorkerPool, "size", 2)
    index = new_index(files)
    assert 0 < len(index.linked) < len(files) / 1.2
    assert index.contents() == expected


def test_a_long_update_is_shared_among_the_workers(new_index, monkeypatch):
    monkeypatch.setattr(graph_stage, "_MIN_SHARD_BYTES", 100)
    monkeypatch.setattr(graph_stage, "_FILES_OF_A_SAVE", 1)
    monkeypatch.setattr(WorkerPool, "size", 2)
    monkeypatch.setattr(
        WorkerPool, "run_all", lambda pool, job, shards, most: [job(pool.main, each) for each in shards]
    )
    index = new_index(SHOP)
    assert len(index.batches) == 1
    assert len(index.update(SHOP).batches) == 2
    assert index.contents() == new_index(SHOP).contents()


def test_nothing_is_started_when_nothing_changed(new_index):
    index = new_index(SHOP)
    assert graph_stage.link_pending(StageRun(Inputs(None, None), index, WorkerPool(), None)) is None
