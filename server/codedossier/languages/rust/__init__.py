"""Rust."""

from pathlib import Path

from codedossier.languages.delimiters import CHARACTER, Delimiters
from codedossier.languages.language import Language, words
from codedossier.languages.rust.macros import without_wrappers
from codedossier.languages.rust.reader import RustReader
from codedossier.languages.rust.rules import RustRules
from codedossier.languages.rust.runners import RUNNERS

LANGUAGES = (
    Language(
        name="rust",
        grammar="rust",
        files=(".rs",),
        folder=Path(__file__).parent,
        reader=RustReader,
        rules=RustRules(),
        keywords=words("""
            as async await break const continue crate dyn else enum err false fn for if impl in let loop match mod move
            mut none ok pub ref return self some static struct super trait true type unsafe use where while
        """),
        prefixes=words("attribute_item"),
        delimiters=Delimiters(
            literals=(
                r'r(?<![^\Wb]r)(?P<fence>#*)".*?(?:"(?P=fence)|\Z)',
                r'"(?:[^"\\]|\\.)*+(?:"|\Z)',
                CHARACTER,
                r"'\w+",
            )
        ),
        unwrap=without_wrappers,
        inline_tests=True,
        runners=RUNNERS,
        test_paths=r"(^|/)(tests?|\w+_tests?)\.rs$|(^|/)benches/",
    ),
)
