"""Contracts that a change breaks, and the lines that a rename must change. Several changes share one review."""

import pytest

APPLICATION = """
    #- site/settings.py
    INSTALLED_APPS = ["notes"]
    ROOT_URLCONF = "site.urls"
    PAGE_SIZE = 20
    #- site/urls.py
    from django.urls import path
    from notes import views
    urlpatterns = [
        path("notes/", views.listing, name="listing"),
        path("notes/export/", views.export, name="export"),
        path("notes/purge/", views.purge),
    ]
    #- notes/__init__.py
    #- notes/models.py
    from django.db import models
    class Note(models.Model):
        due_date = models.DateField()
        title = models.CharField()
    #- notes/views.py
    from django.conf import settings
    from django.contrib.auth.decorators import login_required
    from django.shortcuts import render
    from notes.models import Note
    from notes.text import shorten
    def listing(request):
        late = Note.objects.filter(
            due_date__lt=request.today,
        )
        return render(request, "notes/list.html", {"size": settings.PAGE_SIZE, "late": late})
    def export(request):
        return shorten(request.body)
    @login_required
    def purge(request):
        Note.objects.all().delete()
    #- notes/text.py
    def shorten(text):
        # Unlike shorten(), this keeps all words.
        return " ".join(text.split())[:80]
    def quote(text):
        return repr(text)
    #- notes/text.pyi
    def shorten(text: str) -> str: ...
    def quote(text: str) -> str: ...
    #- notes/feed.py
    from notes.text import quote
    def lines(texts, shorten):
        return shorten(map(quote, texts))
    #- notes/tasks.py
    from celery import shared_task
    from notes import text
    @shared_task
    def digest(body):
        return text.shorten(body)
    #- notes/templates/notes/list.html
    <a href="{% url 'export' %}">Export</a>
    #- notes/templates/notes/home.html
    <a href="{% url 'export' %}">Export</a>
    #- notes/tests.py
    from unittest.mock import patch
    from django.test import TestCase
    class NotesTest(TestCase):
        @patch("notes.text.shorten")
        def test_listing(self, fake):
            self.client.get("/notes/")
            self.assertEqual(self.home, "/notes/?page=1")
    #- api/package.json
    {"dependencies": {"express": "5", "@prisma/client": "6"}}
    #- api/.env
    MAIL_HOST=localhost
    #- api/prisma/schema.prisma
    model User {
      id       Int    @id
      nickName String
    }
    #- api/bus.js
    const { EventEmitter } = require("events");
    const bus = new EventEmitter();
    function welcome(user) { return process.env.MAIL_HOST + user; }
    bus.on("user.joined", welcome);
    module.exports = bus;
    #- api/app.js
    const express = require("express");
    const { PrismaClient } = require("@prisma/client");
    const bus = require("./bus");
    const app = express(), prisma = new PrismaClient();
    function requireUser(request, response, next) { next(); }
    function requireAdmin(request, response, next) { next(); }
    function logged(request, response, next) { next(); }
    function remove(request) { return request; }
    function join(request) {
      bus.emit("user.joined", request.body);
      return prisma.user.create({
        data: { nickName: request.body },
      });
    }
    app.post("/users", logged, join);
    app.delete("/users/:id", requireAdmin, remove);
    #- api/profile.js
    const { PrismaClient } = require("@prisma/client");
    class Form { nickName = ""; }
    async function greet() {
      const user = await new PrismaClient().user.findFirst();
      return user.nickName;
    }
    #- store/Item.java
    package store;
    import lombok.Data;
    @Data
    public class Item {
        private int unitPrice;
        public int weigh() { return 1; }
    }
    #- store/ItemMapper.java
    package store;
    import org.apache.ibatis.annotations.Mapper;
    @Mapper
    public interface ItemMapper {
        Item findCheapest();
    }
    #- store/ItemMapper.xml
    <mapper namespace="store.ItemMapper">
      <select id="findCheapest" resultType="store.Item">select 1</select>
    </mapper>
    #- store/Till.java
    package store;
    class Till {
        int price(Item item) { return item.getUnitPrice(); }
        int weight(Item item) { return item.weigh(); }
    }
    #- store/Desk.java
    package store;
    import org.apache.shiro.authz.annotation.RequiresRoles;
    import org.springframework.web.bind.annotation.*;
    @RestController
    class Desk {
        @RequiresRoles("clerk")
        @GetMapping("/refunds")
        int refunds() { return 0; }
    }
    #- lib/paths.rb
    class Paths
      def self.match_path?(path)
        path.start_with?("/")
      end
      def on_file(node)
        node.to_s.upcase
      end
      alias on_link on_file
    end
    #- spec/paths_spec.rb
    RSpec.describe Paths do
      it "matches" do
        expect(described_class).to be_match_path("/")
        allow(Paths).to receive(:match_path?).and_return(true)
      end
    end
    #- app/views/books/_cover.html.erb
    <img src="<%= book.cover %>">
    #- app/views/books/show.html.erb
    <%= render "books/cover" %>
"""


@pytest.fixture(scope="module")
def committed(shared_project):
    shared_project.commit("Start", APPLICATION)
    shared_project.git("tag", "start")
    return shared_project


@pytest.fixture
def app(committed):
    yield committed
    committed.git("checkout", "-qfB", "main", "start")
    committed.git("clean", "-qfd")


def edit(project, *edits):
    for path, old, new in edits:
        text = (project.root / path).read_text()
        assert old in text
        project.write({path: text.replace(old, new)})
    return project


def findings(review):
    """By the start of each message."""
    return {
        each["message"].partition(", with")[0]: [
            each["severity"],
            *(f"{p['path']}:{p['line']}" for p in each["related"]),
        ]
        for each in review["findings"]
    }


def references(project, symbol):
    found = project.ask("references", symbol=symbol)["references"]
    return {f"{each['path']}:{each['line']}": (each["kind"], each["status"]) for each in found}


def test_what_frameworks_tie_together_is_left_behind(app):
    app.git("mv", "notes/templates/notes/list.html", "notes/templates/notes/index.html")
    app.git("mv", "app/views/books/_cover.html.erb", "app/views/books/_jacket.html.erb")
    edit(
        app,
        ("site/urls.py", '"notes/", ', '"memos/", '),
        ("site/urls.py", 'name="export"', 'name="download"'),
        ("site/settings.py", "PAGE_SIZE", "PAGE_LENGTH"),
        ("notes/models.py", "due_date", "due_day"),
        ("api/.env", "MAIL_HOST", "SMTP_HOST"),
        ("api/prisma/schema.prisma", "nickName", "nickNames"),
        ("api/bus.js", "user.joined", "user.created"),
        ("store/ItemMapper.java", "findCheapest", "findLowest"),
    )
    found = findings(app.ask("review"))
    assert sorted(found.values()) == [
        ["error", "api/app.js:10"],
        ["error", "api/app.js:12", "api/profile.js:5"],
        ["error", "api/bus.js:3"],
        ["error", "app/views/books/show.html.erb:1"],
        ["error", "notes/templates/notes/home.html:1"],
        ["error", "notes/tests.py:6", "notes/tests.py:7"],
        ["error", "notes/views.py:10"],
        ["error", "notes/views.py:10"],
        ["error", "notes/views.py:8"],
        ["warning", "store/ItemMapper.xml:2"],
    ]
    assert found["The route ANY /notes/ became ANY /memos/"] == ["error", "notes/tests.py:6", "notes/tests.py:7"]


def test_renames_that_are_carried_through_and_a_stricter_guard_raise_nothing(app):
    edit(
        app,
        *((path, "notes/", "memos/") for path in ("site/urls.py", "notes/tests.py")),
        *((path, "PAGE_SIZE", "PAGE_LENGTH") for path in ("site/settings.py", "notes/views.py")),
        *((path, "user.joined", "user.created") for path in ("api/bus.js", "api/app.js")),
        *((path, "findCheapest", "findLowest") for path in ("store/ItemMapper.java", "store/ItemMapper.xml")),
        ("api/app.js", "requireAdmin", "requireStaff"),
        ("api/app.js", '"/users", logged', '"/users", requireUser'),
    )
    review = app.write({"api/.env": None, "logo.png": b"\0png"}).ask("review")
    assert not review["findings"]
    assert {"api/.env", "logo.png"} < {each["path"] for each in review["files"]}


def test_aliases_mocks_stubs_accessors_and_visibility(app):
    edit(
        app,
        ("notes/text.py", "def shorten", "def abridge"),
        ("notes/text.py", "quote(text)", "quote(text, mark)"),
        ("store/Item.java", "unitPrice", "netPrice"),
        ("store/Item.java", "public int weigh", "private int weigh"),
        ("lib/paths.rb", "match_path?", "fits?"),
        ("lib/paths.rb", "def on_file", "def on_entry"),
    )
    shorten = ["notes/tasks.py:5", "notes/text.pyi:1", "notes/views.py:5", "notes/views.py:12", "notes/tests.py:4"]
    assert findings(app.ask("review")) == {
        "shorten was renamed to abridge": ["error", *shorten],
        "quote has a new signature": ["error", "notes/text.pyi:2"],
        "quote requires more arguments and is passed as a value": ["note", "notes/feed.py:3"],
        "Item.unitPrice was renamed to netPrice": ["error", "store/Till.java:3"],
        "Item.weigh is no longer visible from outside": ["error", "store/Till.java:4"],
        "Paths.match_path? was renamed to fits?": ["error", "spec/paths_spec.rb:3", "spec/paths_spec.rb:4"],
        "Paths.on_file was renamed to on_entry": ["error", "lib/paths.rb:8"],
    }
    halfway = references(app, "text.shorten")
    assert halfway.keys() == {*shorten, "notes/text.py:2"} and halfway["notes/views.py:5"] == ("import", "unresolved")


def test_a_lost_guard_and_what_runs_a_change(app):
    edit(
        app,
        ("notes/views.py", "@login_required\n", ""),
        ("api/app.js", ':id", requireAdmin', ':id", requireUser'),
        ("api/app.js", '"/users", logged', '"/users"'),
        ("notes/text.py", "[:80]", "[:60]"),
        ("store/Desk.java", '    @RequiresRoles("clerk")\n', ""),
        ("api/package.json", '"5"', '"5.1"'),
    )
    review = app.ask("review")
    assert findings(review) == {
        "ANY /notes/purge/ is no longer guarded by login_required.": ["warning", "notes/views.py:13"],
        "DELETE /users/{id} is no longer guarded by requireAdmin.": ["warning", "api/app.js:8"],
        "GET /refunds is no longer guarded by RequiresRoles.": ["warning", "store/Desk.java:7"],
    }
    routes = {each["route"] for each in review["routes"]}
    assert routes == {"ANY /notes/purge/", "ANY /notes/export/", "DELETE /users/{id}", "POST /users", "GET /refunds"}
    assert [each["name"] for each in review["jobs"]] == ["digest"]
    assert "api/package.json  edited" in app.text("review")


def test_a_fix_is_undone_by_taking_it_back_and_not_by_moving_or_rewriting_it(app):
    guard = '    if text is None:\n        return "nothing"\n'
    guarded = edit(app, ("notes/text.py", "def quote(text):\n", f"def quote(text):\n{guard}")).commit("Fix a crash")
    widened = edit(app, ("notes/text.py", "[:80]", "[:120]")).commit("Fix titles that were cut short")
    app.git("mv", "lib/paths.rb", "lib/ways.rb")
    app.git("mv", "notes/text.py", "notes/words.py")
    app.commit("Move")
    edit(app, ("notes/words.py", "[:120]", "[:160]"), ("notes/words.py", guard, ""))
    assert not edit(app, ("notes/words.py", "    # Unlike", f"{guard}    # Unlike")).ask("review")["findings"]
    edit(app, ("notes/words.py", "[:160]", "[:80]"), ("notes/words.py", guard, "")).commit("Tidy")
    found = app.ask("review", base="HEAD^")["findings"]
    assert [(each["rule"], each["commit"], each["line"]) for each in found] == [
        ("undoesFix", widened, 3),
        ("undoesFix", guarded, 5),
    ]


def test_references_are_by_kind_and_leave_out_a_namesake(app):
    assert references(app, "shorten") == {
        "notes/views.py:5": ("import", "resolved"),
        "notes/views.py:12": ("call", "resolved"),
        "notes/tasks.py:5": ("call", "resolved"),
        "notes/text.pyi:1": ("stub", "resolved"),
        "notes/tests.py:4": ("mock", "resolved"),
        "notes/text.py:2": ("doc", "ambiguous"),
    }
    assert references(app, "Note.due_date") == {"notes/views.py:8": ("link", "resolved")}
    assert references(app, "MAIL_HOST").keys() == {"api/.env:1", "api/bus.js:3"}


def test_callers_answers_for_an_old_name(app):
    answer = edit(app, ("store/Item.java", "weigh()", "mass()")).ask("callers", symbol="Item.weigh")
    assert [each["name"] for each in answer["callers"]] == ["weight"]
