"""A real protocol client in front of a real server process."""

import asyncio
import os

import pytest_lsp
from lsprotocol import types
from pygls.protocol import JsonRPCNotification, JsonRPCResponseMessage

from project import DOSSIER, PATIENCE_SECONDS


async def eventually(look, holds=bool):
    """What `look` returns, awaited if need be, as soon as `holds` is true of it."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + PATIENCE_SECONDS
    while not holds(seen := await found if asyncio.iscoroutine(found := look()) else found):
        assert loop.time() < deadline, f"still {seen!r}"
        await asyncio.sleep(0.05)
    return seen


class Editor:
    def __init__(self):
        self.client = pytest_lsp.make_test_lsp_client()
        self.lens_refreshes = 0
        self.registered = {}
        self.progress = []
        self.activity = []
        self._version = 0
        for message in (JsonRPCResponseMessage, JsonRPCNotification):
            # pygls would turn the results of our own requests into named tuples.
            self.client.protocol._converter.register_structure_hook(message, lambda fields, kind: kind(**fields))

        @self.client.feature(types.WORKSPACE_CODE_LENS_REFRESH)
        def refresh(_):
            self.lens_refreshes += 1

        @self.client.feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(parameters):
            self.registered |= {each.id: each.method for each in parameters.registrations}

        @self.client.feature(types.CLIENT_UNREGISTER_CAPABILITY)
        def unregister(parameters):
            for each in parameters.unregisterations:
                del self.registered[each.id]

        @self.client.feature("dossier/activity")
        def became(parameters):
            self.activity.append(parameters["isUpdating"])

        @self.client.feature("dossier/progress")
        def progressed(parameters):
            self.progress.append(parameters)

    async def start(self, roots, profile="visual-studio-code", encoding=None, options=None, adjust=None):
        """`adjust` may change the parameters of `initialize`."""
        self.root = roots[0] if roots else None
        capabilities = pytest_lsp.client_capabilities(profile)
        if encoding:
            capabilities.general.position_encodings = [encoding]
        folders = [types.WorkspaceFolder(uri=root.as_uri(), name=root.name) for root in roots]
        await self.client.start_io(*DOSSIER, "lsp", env=dict(os.environ))
        self.process = self.client._server
        parameters = types.InitializeParams(
            capabilities=capabilities, workspace_folders=folders, initialization_options=options
        )
        if adjust:
            adjust(parameters)
        self.capabilities = (await self.client.initialize_session(parameters)).capabilities

    async def close(self):
        if self.process.returncode is None:
            await self.client.shutdown_session()
        await self.client.stop()

    async def request(self, name, parameters=None):
        return await self.client.protocol.send_request_async(f"dossier/{name}", parameters)

    def document(self, path):
        """`path` may be absolute, or a URI."""
        return types.TextDocumentIdentifier(uri=path if ":" in str(path) else (self.root / path).as_uri())

    def open(self, path, text=None):
        text = (self.root / path).read_text("utf-8") if text is None else text
        item = types.TextDocumentItem(uri=self.document(path).uri, language_id="python", version=0, text=text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))
        return text

    def edit(self, path, text):
        self._version += 1
        document = types.VersionedTextDocumentIdentifier(uri=self.document(path).uri, version=self._version)
        changes = [types.TextDocumentContentChangeWholeDocument(text=text)]
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(text_document=document, content_changes=changes)
        )

    def save(self, path, text):
        self.edit(path, text)
        (self.root / path).write_text(text, "utf-8")
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(text_document=self.document(path)))

    def configure(self, **settings):
        parameters = types.DidChangeConfigurationParams(settings={"dossier": settings})
        self.client.workspace_did_change_configuration(parameters)

    async def lenses(self, path):
        return await self.client.text_document_code_lens_async(types.CodeLensParams(text_document=self.document(path)))

    async def titles(self, path):
        """Each lens as its line, counted from 1, and its title."""
        return [(lens.range.start.line + 1, lens.command.title) for lens in await self.lenses(path)]

    def at(self, path, line, character):
        return {"text_document": self.document(path), "position": types.Position(line=line - 1, character=character)}

    async def hover(self, path, line, character):
        return await self.client.text_document_hover_async(types.HoverParams(**self.at(path, line, character)))
