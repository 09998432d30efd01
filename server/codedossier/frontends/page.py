"""A page that needs no other file, from the `page.html`, `page.js` and `page.css` of a package."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def whole_page(package: str, title: str, data: object) -> str:
    """Its content security policy admits its own script and style sheet, by their digests, and nothing else."""
    page, script, style = ((files(package) / f"page.{kind}").read_text("utf-8") for kind in ("html", "js", "css"))
    return Template(page).substitute(
        title=html.escape(title),
        script=script,
        script_digest=_digest(script),
        style=style,
        style_digest=_digest(style),
        # A name that holds `</script>` must not end the element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
