"""The web address of a ticket, where the repository's remote is on a forge whose addresses are known."""

import re

from codedossier.git.objects import Objects

# Any credentials and port are left out.
_REMOTE = re.compile(r"(?:\w+://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])([\w.~/-]+?)(?:\.git)?/?")
# By the first label of the host, and then by the ticket's sign.
_PAGES = {
    "github": {"#": "issues"},
    "gitlab": {"#": "-/issues", "!": "-/merge_requests"},
    "bitbucket": {"#": "issues"},
    "codeberg": {"#": "issues", "!": "pulls"},
    "gitea": {"#": "issues", "!": "pulls"},
}


def origin_url(objects: Objects) -> str:
    return objects.output("config", "--get", "remote.origin.url")[0].decode(errors="replace").strip()


def ticket_url(remote: str, ticket: str) -> str | None:
    if (found := _REMOTE.fullmatch(remote)) and (page := _PAGES.get(found[1].partition(".")[0], {}).get(ticket[0])):
        return f"https://{found[1]}/{found[2]}/{page}/{ticket[1:]}"
    return None
