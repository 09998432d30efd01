"""A symbol's or a file's text on each side of one of its commits."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pydantic import Field
from rapidfuzz import fuzz

from codedossier.git.objects import Objects
from codedossier.history.repository import Repository
from codedossier.model import DossierError, FileFacts
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.operations.answers.excerpts import code_of
from codedossier.operations.answers.histories import history_of
from codedossier.operations.answers.lookup import find_symbol_or_file
from codedossier.operations.answers.parts import SymbolOrPath
from codedossier.store.history.reading import Change, ChangeKind
from codedossier.syntax.extract import extract_masked
from codedossier.syntax.source import most_bytes, source_text, split_lines

_MAX_CPU_SECONDS = 20


class RevisionParameters(Parameters):
    symbol: SymbolOrPath
    sha: str = Field(pattern=r"^[0-9a-f]{4,64}$", description="One of its commits.")


class Side(Part):
    path: str
    text: str


class Revision(Answer):
    # None where the commit added it.
    before: Side | None
    after: Side


class _Hop(NamedTuple):
    sha: str
    kind: ChangeKind
    path: str
    earlier_path: str


class _Version(NamedTuple):
    path: str
    text: str
    # Empty for a whole file.
    local_id: str = ""
    name: str = ""


class _File(NamedTuple):
    path: str
    text: str
    facts: FileFacts


def _read(objects: Objects, repository: Repository, commit: str, path: str) -> _File:
    content = objects.read(f"{commit}:{repository.git_path(path)}", most_bytes(path))
    if content is None or len(content) > most_bytes(path):
        raise DossierError(f"{path} at that commit is " + ("too large to show" if content else "not in this clone"))
    return _File(path, *extract_masked(path, source_text(path, content, repository.encoding)))


def _definitions(file: _File) -> list[_Version]:
    lines = split_lines(file.text)
    return [
        _Version(file.path, "\n".join([*lines[each.start_line - 1 : each.end_line], ""]), each.local_id, each.name)
        for each in file.facts.definitions
    ]


def _counterpart(later: _Version, candidates: Sequence[_Version], file: _File) -> _Version:
    """Namesakes are numbered in source order, which a commit may change, so their text tells them apart."""

    def likeness(other: _Version) -> tuple[bool, bool, float]:
        is_same = other.local_id.partition("~")[0] == later.local_id.partition("~")[0]
        return is_same, other.name == later.name, fuzz.ratio(other.text, later.text)

    whole = _Version(file.path, file.text)
    return max(candidates, key=likeness, default=whole) if later.local_id else whole


def _earlier_path(objects: Objects, repository: Repository, hop: _Hop, parent: str) -> str:
    """The change before this one may lie on another branch, at another path, so the commit itself has the say."""
    changes = objects.changes(hop.sha, parent) or []
    paths = {
        repository.workspace_path(old.path): new and repository.workspace_path(new.path) for old, new in changes if old
    }
    if hop.kind == "moved" and hop.earlier_path in paths:
        return hop.earlier_path
    return next((old for old, new in paths.items() if new == hop.path), hop.earlier_path)


def _follow(repository: Repository, version: _Version, hops: list[_Hop]) -> tuple[_Version | None, _Version]:
    """Runs in a child process, since it parses. Goes back through each rename and move to the last hop."""
    with repository.open() as objects:
        repository = repository.with_prefix(objects)
        for hop in hops:
            file = _read(objects, repository, hop.sha, hop.path)
            peers = _definitions(file) if version.local_id else []
            after = _counterpart(version, peers, file)
            parents = objects.parents("--max-count=1", hop.sha)[0].get(hop.sha)
            if hop.kind in ("added", "restored") or not parents:
                return None, after
            file = _read(objects, repository, parents[0], _earlier_path(objects, repository, hop, parents[0]))
            staying = {peer.local_id for peer in peers if hop.kind == "renamed"} - {after.local_id}
            candidates = _definitions(file) if version.local_id else []
            version = _counterpart(after, [each for each in candidates if each.local_id not in staying], file)
    return version, after


def _hops(changes: list[Change], sha: str) -> list[_Hop]:
    hops = []
    for change, earlier in pairwise([*changes, *changes[-1:]]):
        is_wanted = change.commit.sha.startswith(sha)
        if is_wanted or change.kind in ("renamed", "moved"):
            hops.append(_Hop(change.commit.sha, change.kind, change.path, earlier.path))
        if is_wanted:
            return hops
    raise DossierError(f"commit {sha} is not in its history")


@operation(needs=["history"], render=None, is_tool=False)
def revision(context: Context, asked: RevisionParameters) -> Revision:
    """The text of a symbol or file before and after a commit, under the name and path that it had then."""
    db, index = context.db, context.index
    symbol, file = find_symbol_or_file(context, asked.symbol)
    present = _Version(file.path, "")
    if symbol:
        text = code_of(context, file.id, [(symbol.start_line, symbol.end_line)])
        present = _Version(file.path, text, symbol.local_id, symbol.name)
    history = history_of(db, symbol, file)
    hops = _hops(history.changes if history else [], asked.sha)
    repository = Repository(index.database_file, index.root, file.repository or "", "HEAD", index.settings.encoding)
    with index.sandbox() as sandbox:
        before, after = sandbox.call_within(_MAX_CPU_SECONDS, _follow, repository, present, hops)
    return Revision(
        before=before and Side(path=before.path, text=before.text), after=Side(path=after.path, text=after.text)
    )
