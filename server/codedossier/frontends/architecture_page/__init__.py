"""The architecture as one page that needs no other file."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template
from typing import Any


def architecture_page(architecture: dict[str, Any]) -> str:
    """Its content security policy admits its own script and style sheet, by their digests, and nothing else."""
    page, script, style = ((files(__name__) / f"page.{kind}").read_text("utf-8") for kind in ("html", "js", "css"))
    digests = [base64.b64encode(hashlib.sha256(source.encode()).digest()).decode() for source in (script, style)]
    return Template(page).substitute(
        title=html.escape(f"Architecture of {architecture['scope'] or 'the workspace'}"),
        script=script,
        script_digest=digests[0],
        style=style,
        style_digest=digests[1],
        # A name that holds `</script>` must not end the element.
        data=json.dumps(architecture, separators=(",", ":")).replace("<", "\\u003c"),
    )
