"""Whether a line that has a symbol's name means that symbol, and in which way."""

from typing import Literal, NamedTuple

from codedossier.linking.mentions import Mention
from codedossier.operations.review.names import fits, is_compound
from codedossier.operations.review.references.subject import Subject
from codedossier.store.files import File
from codedossier.store.graph import Status

Kind = Literal["call", "value", "import", "alias", "override", "stub", "mock", "link", "doc"]

# For each form of mention that a language binds.
BOUND_KINDS: dict[str, Kind] = {"call": "call", "value": "value", "import": "import", "alias": "alias", "mock": "mock"}
# A word in prose that is set as code, or qualified, or called.
_AS_CODE = r"(?:[`#]|\w\.|::|\{@link |<code>|\[)NAME(?!\w)|(?<!\w)NAME[(`]"
# A string that is the name, or a path or list that has it; and the same in a template or a file of settings.
_QUOTED = r"""["':.#]-?NAME(?:["'.,)\]]|\s*$)|:NAME(?!\w)|%[iIwW].*\bNAME"""
_IN_MARKUP = r"""[.{"'|]NAME(?![\w-])|\{[{%]\s*NAME|^\s*NAME\s*[:=]"""


class Surroundings(NamedTuple):
    file: File
    # Its language can use the symbol.
    is_code: bool
    # It uses the symbol on another line, or names its class.
    is_near: bool


def judge(subject: Subject, around: Surroundings, mention: Mention, line: str) -> tuple[Kind, Status] | None:
    if not mention.status:
        return (kind, "ambiguous") if (kind := _unbound_kind(subject, around, mention, line)) else None
    kind = BOUND_KINDS[mention.form]
    if mention.status == "resolved" and not subject.keys.isdisjoint(mention.targets):
        return kind, "resolved"
    return (kind, "ambiguous") if around.is_code and _may_be_bound(subject, around, mention) else None


def _is_telling(subject: Subject, mention: Mention) -> bool:
    """Nothing else has the name, and no library is likely to."""
    return is_compound(mention.name) and not subject.namesakes


def _may_be_bound(subject: Subject, around: Surroundings, mention: Mention) -> bool:
    """For a use that is bound to something else, to several things, or to nothing."""
    if mention.status == "resolved":
        # A guess may be wrong, and what has no symbol may be named after ours, as an embedded field is.
        return around.is_near and (mention.is_guess or not mention.targets)
    if mention.status == "external":
        return bool(subject.owner) and _is_telling(subject, mention) and mention.form != "import"
    if not subject.keys.isdisjoint(mention.targets) or (
        subject.owner and mention.status == "ambiguous" and not mention.targets
    ):
        return True
    is_open = (not mention.targets or mention.form == "call") and bool(subject.owner or not subject.namesakes)
    return is_open and (around.is_near or _is_telling(subject, mention))


def _unbound_kind(subject: Subject, around: Surroundings, mention: Mention, line: str) -> Kind | None:
    file, form, name = around.file, mention.form, mention.name
    is_telling, is_likely = _is_telling(subject, mention), around.is_near or not subject.namesakes
    is_other = form in ("name", "key") and (file.path, mention.line) in subject.lines_of_namesakes
    if is_other or (name not in subject.names and form != "markup"):
        return None
    if form == "comment" or file.role == "documentation":
        documented = (each for each in (subject.symbol, *subject.relatives) if each.path == file.path)
        is_own = any(each.comment_line <= mention.line <= each.line for each in documented)
        return "doc" if is_own or (is_likely and (is_compound(name) or fits(_AS_CODE, name, line))) else None
    if form in ("string", "markup"):
        is_meant = is_telling or (is_likely and fits(_QUOTED if form == "string" else _IN_MARKUP, name, line))
        return "link" if is_meant and file.role != "migration" else None
    if not around.is_code:
        return "link" if is_telling else None
    if form == "key":
        is_meant = is_telling or around.is_near or bool(subject.symbol.kind == "field" and subject.owner)
    elif form == "member":
        is_meant = is_likely or bool(subject.owner)
    else:
        # A bare name that the language did not bind is a local variable, unless it is a type's.
        is_meant = is_likely and (subject.symbol.kind == "class" or form == "import")
    return "value" if is_meant else None
