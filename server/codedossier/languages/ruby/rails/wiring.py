"""What a file tells Rails: routes, filters and the actions that tests call. `frameworks/` makes links of it.

Each is a SPECIAL term without a value, whose name holds its fields.
"""

from msgspec import Struct, json

from codedossier.ir.links import UNKNOWN, Op, Term
from codedossier.languages.ruby.expressions import ExpressionReader

# Stands for a stretch of a URL that is computed.
COMPUTED = "\0"
# Lists where each engine, and each further file of routes, is mounted.
MOUNTS = "<mounts>"
WIRING = "<wiring>"


class Wiring(Struct, frozen=True, tag=True):
    """Its term's parts are what it refers to."""


class DrawnRoute(Wiring, frozen=True):
    """Refers to its action and to its controller."""

    verb: str
    url: str
    name: str
    # Empty for a redirect, or an action of Rails's own.
    action: str
    # The engine or file that it is in. Empty for the application itself.
    inside: str
    # A gem has the action, unless the controller overrides it.
    is_inherited: bool = False


class Mounted(Wiring, frozen=True):
    url: str
    name: str
    inside: str


class Filter(Wiring, frozen=True):
    name: str
    is_skipped: bool
    only: tuple[str, ...]
    left_out: tuple[str, ...]
    is_after: bool


class TestedAction(Wiring, frozen=True):
    """Refers to the action."""

    verb: str
    action: str


_decode = json.Decoder(DrawnRoute | Mounted | Filter | TestedAction).decode


def wiring_term(reader: ExpressionReader, wiring: Wiring, *parts: int) -> int:
    return reader.special(WIRING, json.encode(wiring).decode(), *parts or (UNKNOWN,))


def wiring_in(term: Term) -> Wiring | None:
    kind, _, fields = term.name.partition(" ")
    return _decode(fields) if term.op == Op.SPECIAL and kind == WIRING else None


def mount_key(inside: str) -> str:
    return f"<mounted> {inside}"


def filters_key(controller: str) -> str:
    return f"<filters> {controller}"
