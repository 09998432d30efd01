"""Prisma's schemas. Models and their columns are symbols, and frameworks tie the client's calls to them."""

from pathlib import Path

from codedossier.languages.language import Language, words

LANGUAGES = (
    Language(
        name="prisma",
        grammar="prisma",
        files=(".prisma",),
        folder=Path(__file__).parent,
        keywords=words("datasource default enum generator id map model relation unique"),
        comments=("//",),
    ),
)
