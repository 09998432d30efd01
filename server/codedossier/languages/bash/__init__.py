"""Bash, and the shells that it can read."""

from pathlib import Path

from tree_sitter import Node

from codedossier.languages.language import Language, words
from codedossier.languages.shared.query_reader import QueryReader
from codedossier.languages.shared.query_rules import QueryRules


class BashReader(QueryReader):
    def segments(self, *nodes: Node) -> list[str]:
        """A command's name may hold `::` and dots."""
        return [self.text(node).strip("'") for node in nodes]


class BashRules(QueryRules):
    family = "bash"


LANGUAGES = (
    Language(
        name="bash",
        grammar="bash",
        files=(".sh", ".bash", ".ksh", ".zsh"),
        interpreters=("sh", "bash", "dash", "ash", "ksh", "zsh"),
        folder=Path(__file__).parent,
        reader=BashReader,
        rules=BashRules(),
        keywords=words("case do done echo elif else esac exit export fi for function if in local return then while"),
        comments=("#",),
        wrappers=words("declaration_command"),
        test_paths=r"(^|/)test_[^/]*$|[_-]test\.\w+$",
    ),
)
