"""Whole tables, a row at a time. They are too large for one answer, so the asker reads them from the database."""

from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Literal

from codedossier.model import StageName
from codedossier.operations.answers.declaration import Answer, Context, Parameters, operation
from codedossier.operations.answers.parts import Symbol
from codedossier.store.database import snapshot
from codedossier.store.files import all_files
from codedossier.store.graph import sites_in_file
from codedossier.store.links import Link, links_in_file
from codedossier.store.symbols import StoredSymbol, symbols_by_key, symbols_in_file

Table = Literal["symbols", "calls", "links"]


class ExportParameters(Parameters):
    what: Table

    def needs(self) -> tuple[StageName, ...]:
        return ("graph",) if self.what != "symbols" else ()


class Prepared(Answer):
    database: str


@operation(needs=["symbols"], render=None, is_tool=False)
def prepare_export(context: Context, asked: ExportParameters) -> Prepared:
    """Brings a table up to date, and says where to read it."""
    return Prepared(database=str(context.index.database_file))


def _symbol_rows(db: Connection) -> Iterator[dict[str, Any]]:
    for file in all_files(db):
        for symbol in symbols_in_file(db, file.id):
            yield Symbol.of(symbol).model_dump(by_alias=True, exclude={"route"})


def _call_rows(db: Connection) -> Iterator[dict[str, Any]]:
    for file in all_files(db):
        sites = sorted((site for site in sites_in_file(db, file.id) if site.is_call), key=lambda site: site.line)
        known = symbols_by_key(db, {key for site in sites if site.status == "resolved" for key in site.targets})
        for site in sites:
            targets = [known[key] for key in site.targets if key in known and site.status == "resolved"]
            yield {
                "path": file.path,
                "line": site.line,
                "name": site.name,
                "status": site.status,
                "basis": site.basis or None,
                "targets": [{"path": target.path, "line": target.line, "id": target.id} for target in targets],
            }


def _link_rows(db: Connection) -> Iterator[dict[str, Any]]:
    for file in all_files(db):
        links = [link for link in links_in_file(db, file.id) if not link.is_implied]
        known = symbols_by_key(db, {key for link in links if link.status == "resolved" for key in link.targets})
        for link in links:
            targets = [known[key] for key in link.targets if key in known and link.status == "resolved"]
            yield {
                "channel": link.channel,
                "name": link.name,
                "path": file.path,
                "line": link.line,
                "status": link.status,
                "basis": link.basis or None,
                "framework": link.framework,
                "targets": [{"path": each.path, "line": _line(link, each), "id": each.id} for each in targets],
            }


def _line(link: Link, target: StoredSymbol) -> int:
    if link.lines and target.kind == "block":
        return link.lines[link.targets.index(target.key)]
    return 1 if link.channel == "template" else target.line


def export_rows(database: Path, what: Table) -> Iterator[dict[str, Any]]:
    with snapshot(database) as db:
        yield from {"symbols": _symbol_rows, "calls": _call_rows, "links": _link_rows}[what](db)
