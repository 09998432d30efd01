"""Pieces that many results share."""

from typing import Annotated, Any, Self

from pydantic import Field

from codedossier.model import Kind
from codedossier.operations.answers.declaration import Part
from codedossier.operations.answers.text import Span, place
from codedossier.store.symbols import StoredSymbol

MAX_REFERENCE_LENGTH = 2000
# Of any list or table of filters or weights.
MAX_ENTRIES = 100

ShortText = Annotated[str, Field(max_length=MAX_REFERENCE_LENGTH)]
SymbolReference = Annotated[
    str,
    Field(
        min_length=1,
        max_length=MAX_REFERENCE_LENGTH,
        description="A symbol's id, a path:line, a name such as Cart.total, or a URL.",
    ),
]
SymbolOrPath = Annotated[
    SymbolReference, Field(description="A symbol's id, a path:line, a name such as Cart.total, or a path.")
]
Scope = Annotated[ShortText | None, Field(description="A folder or file. Default: the whole workspace.")]
# No argument of a program can hold a NUL.
GitRevision = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]


class Symbol(Part):
    id: str
    name: str
    qualified_name: str
    kind: Kind
    path: str
    line: int
    start_line: int
    end_line: int
    # The first route that it handles, if any.
    route: str | None = Field(None, exclude_if=lambda route: route is None)

    @classmethod
    def of(cls, stored: StoredSymbol, **more: Any) -> Self:
        """`more` fills the fields of a subclass."""
        return cls(**{name: getattr(stored, name) for name in Symbol.model_fields}, **more)

    def title(self) -> tuple[Span, ...]:
        named = place(self.path, self.line), Span("  "), Span(self.qualified_name, "name")
        return (*named, Span(f"  {self.route}", "faint")) if self.route and self.route != self.name else named
