"""What one build keeps on disk, and the two tables that are held in memory for its readers."""

import threading
import uuid
from pathlib import Path
from sqlite3 import Connection

from codedossier.signals.signal_table import SignalTable
from codedossier.signals.state import edition
from codedossier.store.database import DATABASE_FILE, Database, index_schema, set_meta_once
from codedossier.store.keywords import KeywordIndex
from codedossier.store.symbol_table import SymbolTable
from codedossier.workers.spare import Spare

KEYWORD_FOLDERS = _CODE_FOLDER, _MESSAGES_FOLDER = "keywords", "messages"
_MANY_FILES = 1000


class Stores:
    def __init__(self, folder: Path) -> None:
        self.keywords = KeywordIndex(folder / _CODE_FOLDER)
        self.messages = KeywordIndex(folder / _MESSAGES_FOLDER, has_phrases=False)
        self.database = Database(folder / DATABASE_FILE, index_schema())
        with self.database.write() as db:
            set_meta_once(db, "identity", uuid.uuid4().hex)
        self._symbol_table, self._signal_table = SymbolTable(), SignalTable()
        self._reading_symbols = threading.Lock()
        self.spare = Spare()

    @property
    def is_large(self) -> bool:
        return len(self._symbol_table.files) > _MANY_FILES

    def symbol_table(self, db: Connection) -> SymbolTable:
        with self._reading_symbols:
            self._symbol_table = self._symbol_table.at(db)
            return self._symbol_table

    def signal_table(self, db: Connection) -> SignalTable:
        table, wanted = self._signal_table, edition(db)
        if table.edition != wanted:
            table = self._signal_table = SignalTable(wanted)
        return table

    def check_keywords(self) -> dict[str, bool]:
        """Whether each keyword index is sound, by its folder. Its stage makes again one that is not."""
        return {_CODE_FOLDER: self.keywords.check(), _MESSAGES_FOLDER: self.messages.check()}

    def close(self) -> None:
        self.spare.close()
        self.database.close()
        # tantivy has no way to close, and Windows removes no folder whose files are still mapped.
        del self.keywords, self.messages
