"""Templates: the Ruby in them, and who renders them."""

import posixpath
import re

from tree_sitter import Node

from codedossier.ir.links import UNKNOWN, Op
from codedossier.languages.language import blank, blank_matches
from codedossier.languages.ruby.expressions import ExpressionReader
from codedossier.languages.ruby.names import TEMPLATES, VIEW, plural, singular, underscore
from codedossier.languages.ruby.nodes import Call, literal

TEMPLATE_FILES = (".erb", ".haml", ".slim", ".jbuilder", ".builder")

_TAG = re.compile(rb"<%(?![%#])[=-]*(.*?)(-?%>|\Z)|<%[%#].*?(?:%>|\Z)", re.DOTALL)
# A comment that ends with its tag would run on over the rest of the line.
_LAST_COMMENT = re.compile(rb"(?:^|(?<=\s))#(?!\{)[^\n\"']*\Z|^[ \t]*#[^\n]*\Z")
# In Haml and Slim: an attribute hash, what follows `=` or `-`, and an interpolation. A comma continues a line.
_INDENTED = re.compile(
    rb"^[ \t]*(?:[%.#\w][\w.#:-]*(?P<attributes>\{[^\n]*?\}(?=[ =<>/]|\r?$))?(?:\([^\n]*?\))?[<>]* ?)?"
    rb"(?:(?:[!&=]?=|~|(?<![^ \t\n])-(?![#-]))(?P<code>(?:[^\n]*,[ \t\r]*\n)*[^\n]*))?"
    rb"|#\{(?P<interpolated>[^{}\n]*)\}",
    re.MULTILINE,
)
# There indentation ends a block, so only the expression on its first line is kept.
_BLOCK_WORDS = re.compile(
    rb"^\s*(?:if|elsif|else|unless|case|when|while|until|begin|rescue|ensure|for \w+ in)\b|\bdo\b\s*(\|.*\|)?\s*$"
)


def ruby_in_indented(source: bytes) -> bytes:
    code = bytearray(blank(source))
    for found in _INDENTED.finditer(source):
        for part in (name for name, text in found.groupdict().items() if text):
            code[found.start(part) : found.end(part)] = blank_matches(_BLOCK_WORDS, found[part])
            if part != "attributes":
                code[found.start(part) - 1] = ord(";")
    return bytes(code)


def ruby_in_erb(source: bytes) -> bytes:
    code = bytearray(blank(source))
    for tag in _TAG.finditer(source):
        if tag[1]:
            code[tag.start(1) : tag.end(1)] = blank_matches(_LAST_COMMENT, tag[1])
            code[tag.start(2) : tag.end(2)] = tag[2] and b";".ljust(len(tag[2]))
    return bytes(code)


def template_name(path: str) -> str:
    """`issues/_form` for `app/views/issues/_form.html.erb`. Empty outside `views`."""
    folder, file = posixpath.split(f"/{path}".partition("/views/")[2])
    return posixpath.join(folder, re.split(r"[.+]", file)[0])


def template(reader: ExpressionReader, name: str) -> int:
    """In every format."""
    return reader.special("template", name, reader.term(Op.NAMESPACE, TEMPLATES))


def enter_template(reader: ExpressionReader) -> int:
    """Declares the file as a template, and returns the object that it gets its instance variables from."""
    name, view = template_name(reader.path), reader.instance(reader.constant(f"::{VIEW}"))
    declaration = reader.declare("function", name)
    reader.declarations[declaration].symbol = reader.symbols.around(0, 1)
    if name:
        reader.add_member(reader.reopen(TEMPLATES), declaration, f"/{name}")
        reader.scope.receiver, folder = view, posixpath.dirname(name)
        return reader.instance(
            reader.first(reader.autoloaded(f"/{folder}_controller"), reader.autoloaded(f"/{folder}"))
        )
    # A component's template lies beside its class.
    beside = re.search(r"(?:^|/)app/\w+/([\w/]+)", reader.path)
    reader.scope.receiver = reader.instance(reader.autoloaded(f"/{beside[1]}")) if beside else UNKNOWN
    return reader.scope.receiver


def own_folder(reader: ExpressionReader) -> str:
    """Where a template is looked for that is named without a folder."""
    if name := template_name(reader.path):
        return posixpath.dirname(name)
    return re.sub(r"_(controller|helper)$", "", underscore(reader.namespace_of(reader.holder)))


def render_action(reader: ExpressionReader, action: str, at: Node) -> None:
    """What a controller's or a mailer's method renders without saying so."""
    name = f"{own_folder(reader)}/{action}"
    reader.site("read", template(reader, name), at, name)


def render(reader: ExpressionReader, call: Call) -> None:
    is_controller = reader.namespace_of(reader.holder).endswith(("Controller", "Mailer"))
    for option in ("partial", "template", "action", "layout", "spacer_template"):
        if name := literal(call.option(option)):
            is_layout = option == "layout" and is_controller
            is_partial = option not in ("template", "action") and not is_layout
            _render(reader, f"layouts/{name.removeprefix('layouts/')}" if is_layout else name, is_partial, call.at)
    if call.first:
        _render(reader, call.first, not is_controller, call.at)
    elif call.positional and (records := re.fullmatch(r"[\w@.]*?([a-z]\w*)", reader.text(call.positional[0]))):
        _render(reader, f"{plural(records[1])}/{singular(records[1])}", True, call.at)


def _render(reader: ExpressionReader, written: str, is_partial: bool, at: Node) -> None:
    folder, name = posixpath.split(written.lstrip("/"))
    name = "_" * is_partial + name.partition(".")[0]
    folders = [folder] if folder else [own_folder(reader), "application"]
    reader.site("read", reader.first(*(template(reader, f"{each}/{name}") for each in folders)), at, written)
