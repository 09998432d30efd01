"""Prisma's schemas. Models and their columns are symbols, and frameworks tie the client's calls to them."""

from pathlib import Path

from tree_sitter import Node

from codedossier.ir.links import MODULE, Declaration, Flag
from codedossier.ir.rules import Rules
from codedossier.languages.language import Language, words
from codedossier.languages.shared.reader import Reader


class PrismaReader(Reader):
    def read_file(self, root: Node) -> None:
        """A query returns columns that it does not name, so none of them is known to be unused."""
        for symbol, local_id in enumerate(self.symbols.local_ids):
            self.declarations.append(Declaration("variable", local_id, MODULE, symbol, Flag.KEPT))


class PrismaRules(Rules):
    family = "prisma"


LANGUAGES = (
    Language(
        name="prisma",
        grammar="prisma",
        files=(".prisma",),
        folder=Path(__file__).parent,
        reader=PrismaReader,
        rules=PrismaRules(),
        keywords=words("datasource default enum generator id map model relation unique"),
        comments=("//",),
    ),
)
