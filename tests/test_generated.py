import pytest

from generate import GENERATED, ROOT


@pytest.mark.parametrize("path", GENERATED)
def test_generated_file_is_current(path):
    assert (ROOT / path).read_text("utf-8") == GENERATED[path](), "stale: run scripts/generate.py"
