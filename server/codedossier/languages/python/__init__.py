"""Python."""

import keyword
from pathlib import Path

from codedossier.languages.language import Language, words

LANGUAGES = (
    Language(
        name="python",
        grammar="python",
        files=(".py", ".pyi", ".pyw"),
        folder=Path(__file__).parent,
        keywords=frozenset(keyword.kwlist) | words("self cls"),
        comments=("#",),
        wrappers=words("decorated_definition"),
        test_paths=r"(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$",
        migration_paths=r"(^|/)(migrations/(\d|versions/)|alembic/versions/)",
        generated_paths=r"_pb2(_grpc)?\.pyi?$",
    ),
)
