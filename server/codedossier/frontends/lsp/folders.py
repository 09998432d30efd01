"""Which of an editor's workspace folders answers a request. Each is an index of its own."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NamedTuple

from codedossier.frontends.lsp.connection import DossierServer, local_path
from codedossier.host.workspace import Workspace
from codedossier.model import DossierError, UsageError
from codedossier.store.names import name_parts

Json = dict[str, Any]

# The parameters that name something which only some folders have.
SUBJECTS = ("symbol", "source", "path", "scope", "place")


class Replies(NamedTuple):
    """Each by its folder's root, in the editor's order."""

    answers: dict[str, Json]
    errors: dict[str, DossierError]

    def notes(self) -> list[str]:
        """A note that not every folder has says whose it is."""
        roots_by_note: dict[str, list[str]] = {}
        for root, answer in self.answers.items():
            for note in answer["notes"]:
                roots_by_note.setdefault(note, []).append(root)
        notes = [
            note if len(roots) == len(self.answers) else f"In {', '.join(roots)}: {note}"
            for note, roots in roots_by_note.items()
        ]
        return notes + [f"{root} is left out: {str(error).splitlines()[0]}" for root, error in self.errors.items()]

    def pending(self) -> list[str]:
        return list(dict.fromkeys(stage for answer in self.answers.values() for stage in answer["pending"]))


def workspace_at(server: DossierServer, root: object) -> Workspace:
    """The first one for None."""
    if not server.roots:
        raise DossierError(str(next(iter(server.declined.values()), "no folder is open, so there is nothing to index")))
    if root is None:
        return next(iter(server.roots.values()))
    if isinstance(root, str) and (found := server.locate(local_path(root) or Path(root))):
        return found[0]
    if isinstance(root, str) and (refusal := server.declined.get(local_path(root) or Path(root))):
        raise DossierError(str(refusal))
    raise UsageError(f"root: should be one of {', '.join(map(str, server.roots))}")


def symbols_in(value: Any) -> list[Json]:
    """Every Symbol in a result, however deep."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    own = [value] if isinstance(value, dict) and "qualifiedName" in value else []
    return own + [symbol for each in inner for symbol in symbols_in(each)]


def _stamp(server: DossierServer, workspace: Workspace, value: Json) -> None:
    for symbol in symbols_in(value) if len(server.roots) > 1 else ():
        symbol["root"] = str(workspace.root)


async def ask_folder(server: DossierServer, workspace: Workspace, operation: str, arguments: object) -> Json:
    try:
        result = await server.ask(workspace, operation, arguments)
    except DossierError as error:
        _stamp(server, workspace, error.data)
        raise
    _stamp(server, workspace, result)
    # Paths are relative to this, and it need not be the folder that the editor has open.
    return {"root": str(workspace.root), **result}


async def ask_each(server: DossierServer, ask: Callable[[Workspace], Awaitable[Json]]) -> Replies:
    """One folder's failure does not hide the others' answers."""
    workspaces, replies = list(server.roots.values()), Replies({}, {})
    outcomes = await asyncio.gather(*map(ask, workspaces), return_exceptions=True)
    for workspace, outcome in zip(workspaces, outcomes, strict=True):
        if isinstance(outcome, DossierError):
            replies.errors[str(workspace.root)] = outcome
        elif isinstance(outcome, BaseException):
            raise outcome
        else:
            replies.answers[str(workspace.root)] = outcome
    return replies


def joint_error(errors: dict[str, DossierError]) -> DossierError:
    if len({str(error) for error in errors.values()}) == 1 and not any(symbols_in(e.data) for e in errors.values()):
        return next(iter(errors.values()))
    candidates = [each for error in errors.values() for each in error.data.get("candidates", ())]
    message = "\n".join(f"In {root}: {error}" for root, error in errors.items())
    return DossierError(message, {"candidates": candidates})


def _fitting(reference: str, error: DossierError) -> list[Json]:
    """The candidates that carry the name, as against those that are only near it."""
    parts = name_parts(reference)
    return [each for each in symbols_in(error.data) if name_parts(each["qualifiedName"])[-len(parts) :] == parts]


async def ask_holder(server: DossierServer, operation: str, arguments: Json, subject: str) -> Json:
    """The answer of the one folder that has the symbol or path `subject`."""
    replies = await ask_each(server, lambda workspace: ask_folder(server, workspace, operation, arguments))
    ambiguous = {root: error for root, error in replies.errors.items() if _fitting(subject, error)}
    if not replies.answers:
        raise joint_error(ambiguous or replies.errors)
    if len(replies.answers) == 1 and not ambiguous:
        return next(iter(replies.answers.values()))
    named = (answer.get("symbol") or answer.get("source") for answer in replies.answers.values())
    candidates = [*filter(None, named), *(each for error in ambiguous.values() for each in _fitting(subject, error))]
    roots = "".join(f"\n  {root}" for root in (*replies.answers, *ambiguous))
    raise DossierError(f"{subject!r} is in several folders. Pass one as `root`:{roots}", {"candidates": candidates})
