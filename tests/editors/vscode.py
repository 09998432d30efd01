"""Real VS Code in a browser, with the packaged extension."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect, sync_playwright

from editors.programs import CHECKOUT, chromium_program, code_server_command, require
from project import PATIENCE_SECONDS, eventually

# On a busy machine the workbench alone takes minutes.
_LOADING_SECONDS = 300
_QUIET_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
    "workbench.enableExperiments": False,
    "telemetry.telemetryLevel": "off",
    "extensions.autoUpdate": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "workbench.reduceMotion": "on",
    "git.enabled": False,
    # Keeps TypeScript's own server from starting.
    "files.associations": {"*.js": "plaintext"},
    "editor.minimap.enabled": False,
}
_SERVER_FLAGS = """--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy
    --disable-getting-started-override"""
BROWSER_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--disable-background-networking"),
    *("--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
]


def package_extension():
    require((CHECKOUT / "node_modules").exists(), "node_modules", "`npm ci` installs it")
    done = subprocess.run(["npm", "run", "package"], cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return CHECKOUT / "dossier.vsix"


class Window:
    def __init__(self, page, url, probe_socket):
        self.page, self._url, self._probe_socket = page, url, probe_socket

    def load(self, root):
        """`root` is a folder or a .code-workspace file."""
        self.root = root if root.is_dir() else root.parent
        query = urlencode({"folder" if root.is_dir() else "workspace": root})

        def count_folders_after_loading():
            self._probe_socket.unlink(missing_ok=True)
            self.page.goto(f"{self._url}?{query}", wait_until="commit")
            eventually(self._probe_socket.exists, seconds=_LOADING_SECONDS)
            return self.probe("folders")

        # VS Code sometimes opens a workspace file that it has not seen before without its folders.
        eventually(count_folders_after_loading, seconds=_LOADING_SECONDS)

    def reload(self):
        """As a user does. VS Code then first writes down which tabs it has."""
        self.probe("finishCommand", "workbench.action.quickOpen", ">Developer: Reload Window")
        self._probe_socket.unlink()
        self.pick("Developer: Reload Window")
        eventually(self._probe_socket.exists, seconds=_LOADING_SECONDS)

    def probe(self, action, *arguments):
        """Calls one of the actions in probe/probe.js."""
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(_LOADING_SECONDS)
            link.connect(str(self._probe_socket))
            link.sendall(json.dumps([action, *arguments]).encode() + b"\n")
            reply = json.load(link.makefile(encoding="utf-8"))
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def open(self, path, line=1, column=0):
        self.probe("open", str(self.root / path), line, column)

    def edit(self, path, old, new):
        """Without saving. With "" for `old`, at the top."""
        self.open(path)
        self.probe("replace", old, new)

    def save(self):
        self.probe("finishCommand", "workbench.action.files.save")

    def wait_for_cursor(self, path, line, column=None):
        wanted = {"path": str(self.root / path), "line": line} | ({} if column is None else {"column": column})
        eventually(lambda: self.probe("editor"), lambda editor: wanted.items() <= editor.items())

    def hover(self, path, line, column):
        self.open(path, line, column)
        hover = self.page.locator(".monaco-hover:visible", has_text="Dossier")

        def show():
            self.probe("finishCommand", "editor.action.showHover")
            # Lenses that arrive meanwhile may scroll the text, which hides it.
            with suppress(TimedOut):
                hover.wait_for(timeout=3000)
            return hover.count()

        eventually(show)
        return hover

    def wait_until_up_to_date(self):
        expect(self.status.locator(".codicon-check")).to_be_visible()

    def palette(self, title):
        self.probe("finishCommand", "workbench.action.quickOpen", f">{title}")
        self.pick(title)

    def type_in_picker(self, placeholder, text):
        self.page.locator(".quick-input-widget").get_by_placeholder(placeholder).fill(text)

    def choice(self, text):
        return self.page.locator(".quick-input-list .monaco-list-row", has_text=text).first

    def pick(self, text):
        self.choice(text).click()

    def run(self, command, *arguments):
        """One of the extension's commands that asks nothing."""
        self.probe("finishCommand", f"dossier.{command}", *arguments)

    def lens(self, text):
        return self.page.locator(".codelens-decoration a:visible", has_text=text).first

    def view(self, title):
        header = self.page.locator(".pane-header h3", has_text=re.compile(f"^{title}$"))
        return self.page.locator(".sidebar .pane").filter(has=header)

    def item(self, view, text):
        return self.view(view).get_by_role("treeitem").filter(has_text=text).first

    def expand(self, view, text):
        item = self.item(view, text)
        # A row that is drawn anew while it opens stays shut.
        eventually(lambda: item.get_attribute("aria-expanded") != "false" or item.locator(".monaco-tl-twistie").click())

    def show_only(self, view):
        """A list draws only the rows that fit, so the view gets the whole sidebar."""
        self.run(f"{view.lower()}.focus")
        titles = self.page.locator(".sidebar .pane-header[aria-expanded=true] h3")
        expect(titles.filter(has_text=view)).to_be_visible()
        titles.filter(has_not_text=view).evaluate_all("titles => titles.forEach((title) => title.click())")

    def press(self, view, action):
        self.view(view).locator(".pane-header").hover()
        self.view(view).get_by_role("button", name=action).first.click()

    def wait_for_text(self, text):
        return eventually(lambda: self.probe("editor").get("text", ""), lambda whole: text in whole)

    def toast(self, text):
        return self.page.locator(".notification-toast", has_text=text)

    def notification(self, text):
        """Its whole text, from the list of all. VS Code shows no toast for a fourth within 800 ms."""

        def listed():
            self.probe("finishCommand", "notifications.showList")
            return self.page.locator(".notifications-center .notification-list-item", has_text=text).all_inner_texts()

        return eventually(listed)[0]

    @property
    def status(self):
        return self.page.locator('.statusbar-item[id$="dossier.status"]')

    @property
    def webview(self):
        return self.page.frame_locator("iframe.webview.ready:visible").frame_locator("#active-frame")


def _install(command, environment, home, vsix, settings):
    # In a remote window, VS Code drops a machine's setting from the user's file as soon as it reads that again.
    of_machine = {name: settings.pop(name) for name in ["dossier.serverCommand"] if name in settings}
    for scope, values in (("User", _QUIET_SETTINGS | settings), ("Machine", of_machine)):
        (home / "data" / scope).mkdir(parents=True)
        (home / "data" / scope / "settings.json").write_text(json.dumps(values))
    # With no list of extensions yet, VS Code adopts the folders that it finds.
    shutil.copytree(Path(__file__).with_name("probe"), home / "extensions/tests.probe-1.0.0")
    subprocess.run([*command, "--install-extension", vsix], env=environment, check=True, capture_output=True)


@contextmanager
def _serving(command, environment, log):
    with log.open("w") as output:
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
    try:
        yield eventually(lambda: re.search(r"listening on (http://\S+)", log.read_text()))[1]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()


@contextmanager
def running_vscode(home, vsix, settings, variables=None, **page_options):
    """A window that has yet to `load` a folder. `home` is a new folder for all that VS Code keeps."""
    command = [*code_server_command(), "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    browser_program = chromium_program()
    # A socket's path is too short for pytest's folders.
    with tempfile.TemporaryDirectory() as short, sync_playwright() as playwright:
        probe_socket = Path(short) / "probe"
        environment = os.environ | {
            "EXTENSIONS_GALLERY": "{}",
            "XDG_CONFIG_HOME": str(home / "config"),
            "XDG_DATA_HOME": str(home / "share"),
            # Keeps VS Code from asking a login shell for its environment.
            "VSCODE_CLI": "1",
            "PROBE_SOCKET": str(probe_socket),
            **(variables or {}),
        }
        _install(command, environment, home, vsix, {"security.workspace.trust.enabled": False} | settings)
        flags = [*_SERVER_FLAGS.split(), "--session-socket", Path(short) / "session"]
        with (
            _serving([*command, *flags], environment, home / "code-server.log") as url,
            playwright.chromium.launch(executable_path=browser_program, args=BROWSER_FLAGS) as browser,
        ):
            page = browser.new_page(**{"viewport": {"width": 1400, "height": 900}} | page_options)
            page.set_default_timeout(PATIENCE_SECONDS * 1000)
            expect.set_options(timeout=PATIENCE_SECONDS * 1000)
            yield Window(page, url, probe_socket)
