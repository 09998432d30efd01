"""The treemap as one page. An editor shows it, and the command line saves it."""

from typing import Any

from codedossier.frontends.page import whole_page


def treemap_page(treemap: dict[str, Any]) -> str:
    return whole_page(__name__, treemap["top"]["name"], treemap)
