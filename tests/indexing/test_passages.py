import pytest

from codedossier.syntax.extract import extract
from codedossier.syntax.passages import embedding_texts

WORDS = [first + second + "x" for first in "abcdefgh" for second in "abcdefgh"]
BODY = f"():\n    return [{', '.join(WORDS)}]\n"


def gist_lengths(path, text):
    return [
        [len(text.split()) for text in parts] for parts in embedding_texts(path, extract(path, text), text.split("\n"))
    ]


def test_a_test_file_has_shorter_gists_and_none_for_its_top_level():
    assert gist_lengths("shop.py", f"cart.open()\ndef check{BODY}") == [[3], [32]]
    assert gist_lengths("tests/shop.py", f"cart.open()\ndef check{BODY}") == [[], [12]]


def test_a_tests_long_name_is_kept_up_to_a_limit():
    assert gist_lengths("tests/shop.py", f"def {'_'.join(WORDS[:14])}{BODY}") == [[15]]
    assert gist_lengths("tests/shop.py", f"def {'_'.join(WORDS[:25])}{BODY}") == [[18]]


@pytest.mark.parametrize(
    ("top", "is_embedded"),
    [
        ("/*\n * Copyright the authors\n */\n\npackage shop;\n\nimport java.util.List;\n", False),
        ("package shop;\n\nimport java.util.List;\n", False),
        ("/* How orders are priced. */\npackage shop;\n", True),
        ("/* Copyright the authors */\n@NonNullApi\npackage shop;\n", True),
    ],
)
def test_a_licence_and_imports_are_not_embedded(top, is_embedded):
    assert bool(gist_lengths("Cart.java", f"{top}\nclass Cart {{}}\n")[0]) == is_embedded
