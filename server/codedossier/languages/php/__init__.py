"""PHP."""

from pathlib import Path

from codedossier.languages.language import Language, SetUp, words
from codedossier.languages.shared.query_reader import QueryReader
from codedossier.languages.shared.query_rules import QueryRules


class PhpRules(QueryRules):
    family = "php"


LANGUAGES = (
    Language(
        name="php",
        grammar="php",
        files=(".php",),
        interpreters=("php",),
        folder=Path(__file__).parent,
        reader=QueryReader,
        rules=PhpRules(),
        keywords=words("""
            abstract array as bool break case catch class const continue echo else elseif extends false final fn for
            foreach function if implements instanceof int namespace new null php private protected public return self
            static string switch this throw true try use void while
        """),
        comments=("//", "/*", "# "),
        set_up=SetUp(always=r"\bfunction setUp|#\[Before"),
        test_paths=r"[a-z0-9]Test\.php$",
        migration_paths=r"(^|/)[Mm]igrations/",
    ),
)
