"""What the rules of a framework can read: names, the calls that made values, texts, items and decorators."""

import pytest

from codedossier.frameworks.literals import HOLE, entries, items, texts, type_annotations
from codedossier.frameworks.matching import decorators
from codedossier.frameworks.origins import Expression, arguments, origins
from codedossier.ir.links import Op, decode_links
from codedossier.linking.linker import Linker
from codedossier.store.database import snapshot
from codedossier.syntax.extract import extract_masked

FILES = r"""
    #- shop/__init__.py
    #- shop/compat.py
    from fastapi import APIRouter as Router
    #- shop/routers.py
    from .compat import Router
    PREFIX = "/v1"
    router = Router(prefix="/shop")
    one = Router()
    two = Router()
    #- shop/views.py
    import flask
    from typing import Annotated
    from fastapi import Depends
    from django.urls import path
    from . import routers
    from .routers import PREFIX, one, router, two
    Session = Annotated[int, Depends(connect)]
    @router.get(PREFIX + "/items/{id}", methods=["GET", "HEAD"])
    def item(db: Session, user=Depends(log_in)): ...
    @one.get("/")
    @two.get("/")
    @routers.one.post("/")
    def three(): ...
    class Pages(flask.Blueprint):
        base = "/p"
        def check(self, x, typed: flask.Flask):
            url: str = "/a" "/b"
            url += "/c"
            text(url, f"{self.base}/{x}/{{y}}", "%s/%d%%" % (PREFIX, x), "{0}/{k}".format(PREFIX, k="z"),
                r"\d\n", "a\"\n")
            url = x
            text(url, x + x)
            name(Pages().route, self.route, typed.cli.command)
    urlpatterns = [path("a/", item)]
    urlpatterns += [path("b/", item)]
    #- web/lib.ts
    export { Router } from 'express'
    export const config = { base: '/api' }
    #- web/routes.js
    module.exports = require('express').Router()
    #- web/app.ts
    import express from 'express'
    import { Controller, Get, Param } from '@nestjs/common'
    import { Hono } from 'hono'
    import { Router, config } from './lib'
    const app = express(), routes = require('./routes')
    function check(id) {
      const url: string = `${config.base}/a/${id}`
      text(url + '/b', 'it\'s')
      name(app.get, Router().use, routes.post, new Hono().get)
      send({ method: 'POST', 'a-b': url })
    }
    @Controller('cats')
    export class Cats { @Get(':id') find(@Param('id') id) {} }
    #- Paths.java
    package shop;
    class Paths { static final String BASE = "/api"; }
    #- Shop.java
    package shop;
    import org.springframework.web.bind.annotation.*;
    import org.springframework.web.client.RestTemplate;
    class Shop {
      RestTemplate rest;
      @RequestMapping(value = {Paths.BASE + "/a", "/b"}, method = RequestMethod.POST)
      void check(@PathVariable("id") int id) {
        String url = Paths.BASE + "/" + id, changed = "/old";
        changed = url.trim();
        text(url, String.format("%s/%d", Paths.BASE, id), changed);
        name(rest.getForObject(url));
      }
    }
    #- base.go
    package main
    const base string = "/api"
    #- main.go
    package main
    import ("fmt"; "github.com/gin-gonic/gin")
    type server struct{ *gin.Engine }
    func check(r *gin.Engine, s server, id int) {
        changed := "/old"
        changed = other()
        text(base + `/a`, fmt.Sprintf("%s/%d", base, id), changed)
        name(r.GET, s.POST, gin.Default().Group("/v1").GET)
        a := gin.New()
        b := gin.New()
        pair(a.GET, b.GET)
        send(gin.H{"method": "POST", "a-b": base})
    }
    #- client.rb
    class Client
      BASE = "/api"
      def check(id)
        text("#{BASE}/a/#{id}", BASE + "/b", :show, "%s/c" % BASE, format("%s/d", BASE))
        name(Faraday::Connection.new.get)
        send_it({ method: "POST", "a-b" => BASE }, via: %i[get post])
      end
    end
"""


class Facts:
    def __init__(self, linker):
        self.linker = linker

    def calls(self, path, name):
        unit = self.linker.unit(path)
        return [Expression(unit, site.term) for site in unit.links.sites() if (site.use, site.name) == ("call", name)]

    def given(self, path, name):
        return [each for call in self.calls(path, name) for each in arguments(call).values()]

    def declared(self, path, name):
        unit = self.linker.unit(path)
        return unit.entity([each.name for each in unit.links.declarations].index(name))

    def text(self, expression):
        return "|".join(texts(self.linker, expression)).replace(HOLE, "…")

    def name(self, expression):
        return "|".join(each.name for each in origins(self.linker, expression) if "." in each.name)

    def receiver(self, member):
        (origin,) = origins(self.linker, member)
        return origin.receiver


@pytest.fixture
def facts(project):
    project.write(FILES).export("calls")
    with snapshot(project.database_file) as db:
        yield Facts(Linker(db))


def test_texts_and_qualified_names(facts):
    paths = ("shop/views.py", "web/app.ts", "Shop.java", "main.go", "client.rb")
    assert [list(map(facts.text, facts.given(path, "text"))) for path in paths] == [
        ["/a/b/c", "/p/…/{y}", "/v1/…%", "/v1/z", r"\d\n", 'a"\n', "", ""],
        ["/api/a/…/b", "it's"],
        ["/api/…", "/api/…", ""],
        ["/api/a", "/api/…", ""],
        ["/api/a/…", "/api/b", "show", "/api/c", "/api/d"],
    ]
    gin = "github.com/gin-gonic/gin"
    assert [list(map(facts.name, facts.given(path, "name"))) for path in paths] == [
        ["flask.Blueprint.route", "flask.Blueprint.route", "flask.Flask.cli.command"],
        ["express().get", "express.Router().use", "express.Router().post", "hono.Hono.get"],
        ["org.springframework.web.client.RestTemplate.getForObject()"],
        [f"{gin}.Engine.GET", f"{gin}.Engine.POST", f"{gin}.Default().Group().GET"],
        ["Faraday::Connection.get()"],
    ]


def test_a_decorator_is_a_member_of_the_value_that_one_call_made(facts):
    (route,) = decorators(facts.linker, facts.declared("shop/views.py", "item"))
    assert facts.name(route.parts[0]) == "fastapi.APIRouter.get"
    assert facts.text(arguments(route)["0"]) == "/v1/items/{id}"
    assert list(map(facts.text, items(facts.linker, arguments(route)["methods"]))) == ["GET", "HEAD"]
    router = facts.receiver(route.parts[0])
    assert router == facts.calls("shop/routers.py", "Router")[0]
    assert facts.text(arguments(router)["prefix"]) == "/shop"

    routes = decorators(facts.linker, facts.declared("shop/views.py", "three"))
    _, one, two = facts.calls("shop/routers.py", "Router")
    assert one != two and [facts.receiver(each.parts[0]) for each in routes] == [one, two, one]
    assert len(set(map(facts.receiver, facts.given("main.go", "pair")))) == 2


def test_annotations_parameters_and_collections(facts):
    linker, check = facts.linker, facts.declared("Shop.java", "check")
    (mapping,) = decorators(linker, check)
    spring = "org.springframework.web.bind.annotation"
    assert f"{spring}.RequestMapping" in facts.name(mapping.parts[0]).split("|")
    assert list(map(facts.text, items(linker, arguments(mapping)["value"]))) == ["/api/a", "/b"]
    assert f"{spring}.RequestMethod.POST" in facts.name(arguments(mapping)["method"]).split("|")

    def described(call):
        return facts.name(call.parts[0]).split("|")[-1], facts.text(arguments(call)["0"])

    cats, find = facts.declared("web/app.ts", "Cats"), facts.declared("web/app.ts", "find")
    calls = [*decorators(linker, cats), *decorators(linker, find)]
    calls += (Expression(each.unit, each.declaration.parameters[0].decorators[0]) for each in (find, check))
    assert list(map(described, calls)) == [
        ("@nestjs/common.Controller", "cats"),
        ("@nestjs/common.Get", ":id"),
        ("@nestjs/common.Param", "id"),
        (f"{spring}.PathVariable", "id"),
    ]

    item = facts.declared("shop/views.py", "item")
    db, user = item.declaration.parameters
    needs = [*type_annotations(linker, Expression(item.unit, db.type)), Expression(item.unit, user.default)]
    assert [(facts.name(each), arguments(each)["0"].term.name) for each in needs] == [
        ("fastapi.Depends", "connect"),
        ("fastapi.Depends", "log_in"),
    ]
    patterns = Expression(item.unit, facts.declared("shop/views.py", "urlpatterns").declaration.value)
    assert list(map(described, items(linker, patterns))) == [("django.urls.path", "a/"), ("django.urls.path", "b/")]

    options, via = facts.given("client.rb", "send_it")
    assert list(map(facts.text, items(linker, via))) == ["get", "post"]
    for each in (*facts.given("web/app.ts", "send"), *facts.given("main.go", "send"), options):
        found = {key: facts.text(value)[:4] for key, value in entries(linker, each).items()}
        assert found == {"method": "POST", "a-b": "/api"}


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", 'title = "é"; password = "Zq8x\\tWv3k\\"Rt7m"; url = "/open"'),
        ("a.py", 'url = "/open"\ndb = f"postgres://ann:Zq8xWv3kRt7m@{host}/db"'),
        ("a.py", 'url = "/open"\nlog_in(password="Zq8xWv3kRt7m")'),
        ("a.ts", "const a = { url: '/open', apiKey: 'Zq8x\\'Wv3kRt7m' }"),
        ("A.java", 'class A { String url = "/open"; String password = "Zq8x\\\\Wv3kRt7m"; }'),
        ("a.go", 'package a\nconst url = "/open"\nconst password = "Zq8x\\"Wv3kRt7m"'),
        ("a.rb", 'URL = "/open"\nPASSWORD = "Zq8x\\nWv3kRt7m"'),
    ],
)
def test_no_piece_of_a_secret_is_in_the_links(path, source):
    shown, facts = extract_masked(path, source)
    assert "Zq8x" not in shown
    assert [piece for piece in (b"Zq8x", b"Wv3k", b"Rt7m") if piece in facts.links] == []
    assert "/open" in [term.name for term in decode_links(facts.links).terms if term.op == Op.TEXT]
