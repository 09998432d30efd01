"""Names the function literals that are written inside the registration of a route or a middleware."""

import re

from tree_sitter import Node

from codedossier.languages.language import InlineHandler, words
from codedossier.languages.shared.reader import children, text_of

_VERBS = words("GET POST PUT PATCH DELETE HEAD OPTIONS CONNECT TRACE")
_OF_ANY_VERB = words("ANY HANDLE HANDLEFUNC METHOD METHODFUNC ADD MATCH")
_HANDLES = re.compile(r"\.(Context|Request|Handler|HandlerFunc)\b")


def inline_handler(function: Node) -> InlineHandler | None:
    """`function` is an argument, of the registration itself or of a wrapper such as `http.HandlerFunc(…)`."""
    if not _HANDLES.search(text_of(function.child_by_field_name("parameters")).replace("context.Context", "")):
        return None
    written = function
    for _ in range(3):
        call = written.parent.parent if written.parent and written.parent.type == "argument_list" else None
        if call is None:
            break
        callee = call.child_by_field_name("function")
        member = callee and callee.child_by_field_name("field")
        arguments = children(call.child_by_field_name("arguments"))
        if member and (name := _name(text_of(member).upper(), arguments[: arguments.index(written)])):
            is_alone = sum(each.type == "func_literal" for each in arguments) <= 1
            return InlineHandler(name, member, call) if is_alone else InlineHandler(name, function, function)
        written = call
    return None


def _name(word: str, before: list[Node]) -> str:
    texts = [text_of(each).strip('"`') for each in before]
    if word in ("USE", "PRE"):
        return "use"
    if not texts or (word not in _VERBS and word not in _OF_ANY_VERB):
        return ""
    if word in _VERBS:
        return f"{word} {texts[0] or '/'}"
    verb = texts[0].removeprefix("http.Method").upper()
    if verb in _VERBS and len(texts) > 1:
        return f"{verb} {texts[1] or '/'}"
    return texts[0] if texts[0].partition(" ")[0] in _VERBS else f"ANY {texts[0] or '/'}"
