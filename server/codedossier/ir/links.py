"""What a file says about calls, in a form that is the same for every language.

A file is a table of terms, a table of declarations and a list of sites. They refer to each other by position.
Local variables are gone: a use of one is the term that was last assigned to it. A type is written as a value of that
type, so one evaluation serves both declared and inferred types.
"""

from functools import cached_property
from typing import Literal, Self

from msgspec import Raw, Struct, msgpack

# Positions that every file has.
UNKNOWN = 0
MODULE = 0
NO_SYMBOL = -1

# Stands for the receiver in a method's types, so that `return self` keeps the caller's class.
SELF = "<self>"
# The keyword of a closure that is written after the parentheses.
TRAILING = "<trailing>"


class Op:
    """What a term evaluates to. `a`, `b` and `c` are its parts.

    Plain integers, since Python 3.11 takes eight times as long to look up a member of an enum.
    """

    UNKNOWN = 0
    NAME = 1  # What `name` means inside declaration number `at`.
    MEMBER = 2  # a.name, with the extensions that declaration number `at` sees, if that is given.
    DECLARED = 3  # Declaration number `at`.
    IMPORT = 4  # The module that `name` specifies.
    NAMESPACE = 5  # The namespace `name`, which many files may add to.
    BUILTIN = 6  # `name` in the language's prelude.
    EXTERNAL = 7  # Something from outside the workspace, described by `name`.
    CALL = 8  # a(b, c). `at` tells apart calls that are written alike and assigned to different variables.
    KEYWORD = 9  # The argument name=a.
    SPREAD = 10  # Any number of arguments.
    INSTANCE = 11  # A value of type a<b, c>.
    APPLY = 12  # The function or class a, with type arguments b and c.
    CLASS_OF = 13  # The class of a.
    SUPER = 14  # a, with only the members that come after class number `at` in its MRO.
    TYPE_VARIABLE = 15  # The type variable `name`, which is at least an a.
    EITHER = 16  # Any of its parts.
    FIRST = 17  # The first of its parts that is known.
    TUPLE = 18  # (a, b, c)
    ITEM = 19  # Item number `at` of the tuple a.
    EXPECTED = 20  # What the call a takes as argument number `at`.
    PARAMETER = 21  # What the function a takes as parameter number `at`.
    SPECIAL = 22  # Whatever `Rules.special` makes of it.
    # The rest have the type a, which is all that calls are bound by. The other parts are what frameworks read.
    TEXT = 23  # The string `name`.
    CONCAT = 24  # b + c + d, of strings or of lists.
    FORMAT = 25  # The template b, with c and d in the place of its `%s`.
    LIST = 26  # [b, c]
    ENTRIES = 27  # {b: c, d: e}
    HOLDS = 28  # The value b, in a variable of a declared type.
    ANNOTATED = 29  # A type that carries the calls b and c.
    ARGUMENT = 30  # What the function at declaration number `at` was given for its parameter `name`.


# The first of the ops that only add to a type.
FIRST_DETAILED = Op.TEXT


class Term(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    op: int
    name: str = ""
    # Earlier terms only, so a cycle always passes through a declaration.
    parts: tuple[int, ...] = ()
    at: int = 0


class Flag:
    """The bits of `Declaration.flags`. Plain integers, since an IntFlag is ten times slower to test."""

    STATIC = 1
    # A function that runs when it is read, or when it is assigned to.
    GETTER = 2
    SETTER = 4
    # An interface, or a member without a body.
    ABSTRACT = 8
    PRIVATE = 16
    # Known only from an assignment, so any other declaration of the name says more.
    ASSIGNED = 32
    # Loses to any other declaration of the name, as does a file for another platform.
    FALLBACK = 64
    # Called by a framework or the runtime.
    ENTRY = 128
    # Meant for use outside the workspace.
    EXPORTED = 256
    # Overrides something, even if that is outside the workspace.
    OVERRIDE = 512
    # A generated method whose symbol is a field, so that to call it is to read that field, or to write it.
    READER = 1024
    WRITER = 2048
    # Has a purpose without being named anywhere, as does a private constructor that forbids instances.
    KEPT = 4096
    # A function whose result a test runner passes for any parameter of its name.
    FIXTURE = 8192
    # A SETTER that runs when it is deleted instead.
    DELETER = 16384
    # Assigned through the receiver, which runs the setter of that name if an ancestor has one.
    ON_INSTANCE = 32768


class Parameter(Struct, array_like=True, omit_defaults=True, gc=False):
    name: str
    type: int = UNKNOWN
    optional: bool = False
    takes: Literal["one", "rest", "keyword", "keywords"] = "one"
    default: int = UNKNOWN
    decorators: tuple[int, ...] = ()
    # The ARGUMENT that stands for it, if the body uses it.
    term: int = UNKNOWN


# An alias is another name for a declaration, as an import makes. A type is a name for a type expression.
Form = Literal["module", "class", "function", "variable", "alias", "type"]


class Declaration(Struct, array_like=True, omit_defaults=True, gc=False):
    form: Form
    name: str
    # The declaration that it is written in.
    parent: int = MODULE
    # A position in `Links.symbols`. Lambdas have none, and the methods that one macro makes may share one.
    symbol: int = NO_SYMBOL
    flags: int = 0
    # What a variable holds, a function returns, or an alias or type stands for.
    value: int = UNKNOWN
    # Without the receiver.
    parameters: tuple[Parameter, ...] = ()
    # TYPE_VARIABLE terms.
    type_parameters: tuple[int, ...] = ()
    # Where else members come from: a class's supertypes, or a module's wildcard imports.
    bases: tuple[int, ...] = ()
    members: dict[str, list[int]] | None = None
    # Declarations with the same namespace share their members and bases, in whichever files they are.
    namespace: str = ""
    # CALL terms, for its decorators, annotations or attributes. One that is written bare has no arguments.
    decorators: tuple[int, ...] = ()
    # The CALL terms in its body that are made on a parameter, or pass one on.
    forwarded: tuple[int, ...] = ()


# A deferred import is not run when its file is loaded, so it closes no cycle.
# An alias's original and a mock's target are named but not used, so they make no edge.
# An operator is a call only where the workspace defines it.
Use = Literal["call", "operator", "read", "write", "delete", "import", "deferred import", "alias", "mock"]


class Site(Struct, array_like=True, gc=False):
    use: Use
    # A CALL for a call, else whatever names the thing used.
    term: int
    name: str
    line: int
    # The symbol that it is written in.
    source: int


class Links(Struct, array_like=True, dict=True):
    """Most files are loaded for their declarations alone, so the two large tables are decoded on demand."""

    # Local ids.
    symbols: list[str]
    declarations: list[Declaration]
    packed_terms: Raw
    packed_sites: Raw

    @classmethod
    def of(cls, symbols: list[str], terms: list[Term], declarations: list[Declaration], sites: list[Site]) -> Self:
        return cls(symbols, declarations, Raw(msgpack.encode(terms)), Raw(msgpack.encode(sites)))

    @cached_property
    def terms(self) -> list[Term]:
        return _decode_terms(self.packed_terms)

    def sites(self) -> list[Site]:
        return _decode_sites(self.packed_sites)

    def release_terms(self) -> None:
        self.__dict__.pop("terms", None)


encode_links = msgpack.Encoder().encode
decode_links = msgpack.Decoder(Links).decode
_decode_terms = msgpack.Decoder(list[Term]).decode
_decode_sites = msgpack.Decoder(list[Site]).decode
