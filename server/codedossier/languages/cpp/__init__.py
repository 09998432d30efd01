"""C++, and the headers of C. Its queries add to those of C."""

from pathlib import Path

from codedossier.languages import c
from codedossier.languages.c.preprocessor import parsable
from codedossier.languages.language import Language, SetUp, words
from codedossier.languages.shared.query_reader import QueryReader

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp", ".tcc", ".txx")


class CppReader(QueryReader):
    queries = ("calls.scm", "../c/calls.scm")

    def is_header(self) -> bool:
        return self.path.lower().endswith(_HEADERS)


LANGUAGES = (
    Language(
        name="cpp",
        grammar="cpp",
        files=(".cc", ".cpp", ".cxx", ".c++", ".C", ".cppm", ".ixx", ".cu", ".hip", ".ino", *_HEADERS),
        folder=Path(__file__).parent,
        queries=("definitions.scm", "../c/definitions.scm"),
        reader=CppReader,
        rules=c.RULES,
        keywords=c.KEYWORDS
        | words("""
            auto bool catch class constexpr delete explicit false namespace new noexcept nullptr operator override
            private protected public std template this throw true try typename using virtual
        """),
        wrappers=words("template_declaration type_definition"),
        parameters=c.parameter_types,
        overloads=True,
        unwrap=parsable,
        set_up=SetUp(always=r"\bSetUp\w*\("),
        test_paths=c.TEST_PATHS,
        generated_paths=r"\.pb\.(cc|h)$",
    ),
)
