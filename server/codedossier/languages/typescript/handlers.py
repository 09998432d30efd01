"""Names the functions that are written inside the registration of a route or a middleware."""

from tree_sitter import Node

from codedossier.languages.language import InlineHandler, words
from codedossier.languages.shared.reader import children, text_of

_VERBS = words("get post put patch delete head options all")
_HOOKS = words("use addHook")
_FUNCTIONS = ("arrow_function", "function_expression")
# What these are given is the callback of a request.
_CLIENTS = words("$ jQuery http https request")
_FIRST_PARAMETERS = words("req request c ctx context")


def inline_handler(function: Node) -> InlineHandler | None:
    """`function` is an argument, of the registration itself or of a wrapper such as `asyncHandler(…)`."""
    written = function
    for _ in range(2):
        call = written.parent.parent if written.parent and written.parent.type == "arguments" else None
        if call is None:
            break
        if handler := _in_call(call, written, function):
            return handler
        written = call
    return _exported(written, function) if written != function else None


def _exported(wrapper: Node, function: Node) -> InlineHandler | None:
    """As in `exports.list = catchAsync((req, res) => …)`, where nothing else is a symbol."""
    assignment = wrapper.parent
    if not assignment or assignment.type != "assignment_expression" or not _takes_request(function):
        return None
    holder, _, name = text_of(assignment.child_by_field_name("left")).rpartition(".")
    return InlineHandler(name, assignment, assignment) if holder in ("exports", "module.exports") else None


def is_plugin(function: Node) -> bool:
    """Whether it is written as an argument of a call that hands it a router."""
    call = function.parent.parent if function.parent else None
    callee = call.child_by_field_name("function") if call else None
    return bool(callee) and text_of(_callee(call)[0] or callee) in ("register", "fp", "fastifyPlugin")


def _in_call(call: Node, written: Node, function: Node) -> InlineHandler | None:
    member, receiver = _callee(call)
    word = text_of(member)
    if not member or (word not in _VERBS and word not in _HOOKS) or text_of(receiver) in _CLIENTS:
        return None
    arguments = children(call.child_by_field_name("arguments"))
    if word in _HOOKS:
        title = _string(arguments[0])
        if not title and not _takes_request(function) and not _has_parameter(function, "next"):
            return None
        name = title if word == "addHook" else f"use {title}".strip()
    elif url := _url(arguments[0], function) or (not _string(arguments[0]) and _chained_url(receiver)):
        name = f"{word.upper()} {url}" if written == arguments[-1] else f"use {url}"
    else:
        return None
    # The registration belongs to its handler, so that to remove a guard from it is to change that handler.
    owns_call = written == arguments[-1] and not any(each.type in _FUNCTIONS for each in arguments[:-1])
    return InlineHandler(name, member, call) if owns_call else InlineHandler(name, function, function)


def _callee(call: Node | None) -> tuple[Node | None, Node | None]:
    """The member that is called, and its receiver."""
    callee = call.child_by_field_name("function") if call else None
    return (callee.child_by_field_name("property"), callee.child_by_field_name("object")) if callee else (None, None)


def _string(node: Node) -> str:
    return text_of(node)[1:-1] if node.type in ("string", "template_string") else ""


def _url(first: Node, function: Node) -> str:
    if _string(first).startswith(("/", "*")):
        return _string(first)
    is_path = first.type in (
        "identifier",
        "member_expression",
        "binary_expression",
        "array",
        "regex",
        "template_string",
    )
    is_chained = first.type != "template_string" and _follows_route(first)
    return (_string(first) or text_of(first)) if is_path and not is_chained and _takes_request(function) else ""


def _follows_route(argument: Node) -> bool:
    return bool(_chained_url(_callee(argument.parent and argument.parent.parent)[1], ("route",)))


def _chained_url(receiver: Node | None, givers: tuple[str, ...] = ("route", *_VERBS)) -> str:
    """As in `router.route("/a").get(…).post(…)`."""
    while receiver and receiver.type == "call_expression":
        member, outer = _callee(receiver)
        arguments = children(receiver.child_by_field_name("arguments"))
        if text_of(member) in givers and arguments and _string(arguments[0]).startswith("/"):
            return _string(arguments[0])
        receiver = outer
    return ""


def _parameters(function: Node) -> list[str]:
    single = function.child_by_field_name("parameter")
    written = [single] if single else children(function.child_by_field_name("parameters"))
    return [text_of(each.child_by_field_name("pattern") or each).lstrip("_") for each in written]


def _takes_request(function: Node) -> bool:
    return any(each in _FIRST_PARAMETERS for each in _parameters(function)[:1])


def _has_parameter(function: Node, name: str) -> bool:
    return name in _parameters(function)
