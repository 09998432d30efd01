"""The architecture as one page."""

from typing import Any

from codedossier.frontends.page import whole_page


def architecture_page(architecture: dict[str, Any]) -> str:
    return whole_page(__name__, f"Architecture of {architecture['scope'] or 'the workspace'}", architecture)
