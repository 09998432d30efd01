"""The treemap as one page that needs no other file. An editor shows it, and the command line saves it."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template
from typing import Any


def _source(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def treemap_page(treemap: dict[str, Any]) -> str:
    """Its content security policy admits its own script and style sheet, by their digests, and nothing else."""
    script, style = _source("page.js"), _source("page.css")
    return Template(_source("page.html")).substitute(
        title=html.escape(treemap["top"]["name"]),
        script=script,
        script_digest=_digest(script),
        style=style,
        style_digest=_digest(style),
        # A name that holds `</script>` must not end the element.
        data=json.dumps(treemap, separators=(",", ":")).replace("<", "\\u003c"),
    )
