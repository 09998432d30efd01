import json
import random
import sqlite3
import string
from contextlib import closing
from zipfile import ZipFile

import pytest

from codedossier.indexing.builds import build_folders
from codedossier.indexing.stages.extraction import extract_file
from codedossier.ir.links import decode_links
from codedossier.model import text_key
from codedossier.store.arrays import as_keys
from codedossier.store.database import snapshot
from codedossier.store.packing import compress, decompress
from codedossier.store.vectors import VECTORS_FILE
from codedossier.syntax.extract import extract, outline
from codedossier.syntax.secrets import mask_file, mask_pasted, mask_text
from secret_forms import HARMLESS, KEYS, PASSWORDS

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Zx" + "9LmP2vRt8KwB" * 3
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
ALPHANUMERIC = string.ascii_letters + string.digits


def check_masks(path, form, secret):
    assert mask_file(path, form.replace("§", secret)) == form.replace("§", "*" * len(secret))


def test_a_secret_is_masked_in_every_form_and_nothing_else_moves():
    for path, form in PASSWORDS + KEYS:
        check_masks(path, form, RANDOM)
    for path, form in PASSWORDS:
        check_masks(path, form, "hunter2")
        check_masks(path, form, "S3cr3t!Pa55")


def test_text_that_only_speaks_of_secrets_is_left_alone():
    assert [mask_file(path, text) for path, text in HARMLESS] == [text for _, text in HARMLESS]


@pytest.mark.parametrize(
    ("path", "form", "secret"),
    [
        ("a.py", 'client = connect("ghp_§")', RANDOM),
        ("a.py", 'aws = "AKIA§"', "IOSFODNN7EXAMPLE"),
        ("a.txt", "Use sk-§ here", f"ant-api03-{RANDOM}"),
        ("a.go", 'var dsn = "postgres://app:§@db/shop"', "sword@fish"),
        ("a.py", 'DB_PASSWORD = "§"', "swordfish"),
        ("a.py", 'PASSPHRASE = "§"', "purple otter eats lunch"),
        ("a.yml", "password: §\n", "48151623"),
        ("a.py", 'TOKEN = ("§"\n    "§")', RANDOM[:9]),
        ("A.java", 'String secret = "§" +\n    "§";', RANDOM),
        ("a.py", 'TOKEN = "§"', RANDOM * 30),
        ("a.yml", "token: §\n", RANDOM * 30),
        ("a.ts", "const token = `${prefix}§`", RANDOM),
        ("deploy/.env.production", "GREETING=§\n", '"two words"'),
        ("id_rsa", f"{BEGIN}\n§\n§\n{END}\n", RANDOM),
        ("a.json", f'{{"pem": "{BEGIN}\\n§\\n§\\n{END}\\n"}}', RANDOM),
        ("A.java", f'pem.append("{BEGIN}");\npem.append("§");\npem.append("{END}");\nloadThePrivateKey2();', RANDOM),
    ],
)
def test_values_of_other_shapes(path, form, secret):
    check_masks(path, form, secret)


def test_the_short_last_line_of_a_private_key():
    assert mask_file("id_rsa", f"{BEGIN}\n{RANDOM}\nAb3d\n{END}").split("\n")[2:] == ["****", END]


@pytest.mark.parametrize(
    "alphabet", [ALPHANUMERIC + "+/", "0123456789abcdef", ALPHANUMERIC[:26] + "0123456789!@#$%^&*(-_=+)"]
)
def test_any_key_that_a_generator_draws(alphabet):
    chance = random.Random(1)
    for _ in range(200):
        check_masks("settings.py", "SECRET_KEY = '§'", "".join(chance.choices(alphabet, k=50)))


@pytest.mark.parametrize("alphabet", [string.ascii_letters, string.ascii_uppercase, ALPHANUMERIC + "!#%&()*+-/:;=?@^_"])
def test_a_short_password_that_a_generator_draws(alphabet):
    chance = random.Random(1)
    drawn = ["".join(chance.choices(alphabet, k=12)) for _ in range(200)]
    assert sum(each in mask_file("app/a.py", f'password = "{each}"') for each in drawn) <= 4


def test_messages_and_pasted_text():
    for form in ("Set password=§", "Change the admin password to §", "Use API_KEY: § for now"):
        assert mask_text(form.replace("§", "hunter2")) == form.replace("§", "*******")
    for subject in (
        "Password: SHOP-1234 allow spaces",
        "Fix token refresh for OAuth2",
        "Hash the password with sha256",
    ):
        assert mask_text(subject) == subject
    assert mask_pasted('password: hunter2\npassword = "swordfish"') == 'password: *******\npassword = "*********"'


@pytest.mark.parametrize(
    "unit", ["password=", 'token:"', "key ", "://a:", "eyJ", "sk-", "curl ", BEGIN, "secret=(", " "]
)
def test_a_long_line_of_beginnings_ends(unit):
    """With a pattern that reads on from each of them, this takes hours."""
    for path in ("a.py", "a.env"):
        assert len(mask_file(path, text := "password" + unit * (100_000 // len(unit)))) == len(text)


def test_masking_changes_no_symbol_and_no_call():
    chance = random.Random(2)
    signs = ALPHANUMERIC + "/*#(){}"
    around = {
        "a.py": "def before():\n    after()\n{}\nclass InvalidPrivateKeyFormatError: ...\ndef after():\n    before()\n",
        "a.rb": "def before\n  after\nend\n{}\ndef after\n  before\nend\n",
        "a.ts": "function before() {{ after() }}\n{}\nfunction after() {{ before() }}\n",
        "a.go": "package a\nfunc before() {{ after() }}\n{}\nfunc after() {{ before() }}\n",
        "a.rs": "fn before() {{ after() }}\n{}\nfn after() {{ before() }}\n",
    }
    more = [("a.py", f'HEADER = "{BEGIN}"'), ("a.ts", "/* token: §/ a */ const b = /ghp_§/")]
    for path, form in (each for each in (PASSWORDS + KEYS + more) * 3 if each[0] in around):
        text = around[path].format(form.replace("§", "".join(chance.choices(signs, k=32))))
        stored, written = extract_file(path, text.encode(), "utf-8"), extract(path, text)
        places = [
            [(each.local_id, each.line, each.end_line) for each in found]
            for found in (stored.symbols, written.definitions)
        ]
        assert places[0] == places[1]
        sites = [
            [(site.use, site.name, site.line, site.source) for site in decode_links(links).sites()]
            for links in (decompress(stored.packed_links), written.links)
        ]
        assert sites[0] == sites[1]


def test_a_title_or_an_import_keeps_no_secret():
    text = f'import "https://app:{RANDOM}@example.org/a.ts"\ntest("takes token={RANDOM}", () => {{}})\n'
    stored = extract_file("a.test.ts", text.encode(), "utf-8")
    assert RANDOM not in f"{stored.symbols}{decompress(stored.packed_links)}{decompress(stored.packed_embedding_texts)}"
    assert [each.local_id for each in outline("a.test.ts", text)] == [stored.symbols[-1].local_id]


def test_no_answer_has_a_secret_and_history_is_as_without_one(project):
    code = (
        'def charge():\n    key = os.getenv("API_KEY", "{}")\n    return post(key)\n\n\ndef refund():\n    return {}\n'
    )
    project.commit("Add billing", {"pay.py": code.format(RANDOM[::-1], 1)})
    sha = project.commit(f"Set api_key={RANDOM}", {"pay.py": code.format(RANDOM, 1)}, author="Bea")
    project.write({"pay.py": code.format(RANDOM, 2)})
    history = project.ask("history", symbol="charge")
    assert [commit["subject"] for commit in history["commits"]] == ["Set api_key=" + "*" * 40, "Add billing"]
    assert [round(owner["share"], 1) for owner in history["owners"]] == [0.7, 0.3]
    answers = [
        project.ask("search", query="charge", detail="code"),
        project.ask("symbol", symbol="charge"),
        project.ask("revision", symbol="charge", sha=sha),
        project.ask("revision", symbol="pay.py", sha=sha),
    ]
    assert all("*" * 40 in json.dumps(each) for each in answers)
    shown = json.dumps([answers, project.ask("review", base="HEAD~1"), project.export("calls")])
    assert RANDOM not in shown and RANDOM[::-1] not in shown
    assert project.ask("search", query="Zx Lm Kw")["results"] == []


def stored_vector_keys(project):
    with snapshot(project.workspace.folder / VECTORS_FILE) as db:
        return b"".join(vector_keys for (vector_keys,) in db.execute("SELECT gists FROM blocks"))


def test_an_index_or_a_snapshot_with_less_masking_is_cleaned_and_keeps_its_other_vectors(project, embedding, tmp_path):
    word = "quokkaleak"
    project.commit("Start", {"pay.py": f"def charge():\n    return {word}\n", "tax.py": "def levy():\n    pass\n"})
    project.ask("save_snapshot", file=str(saved := tmp_path / "a.dossier"))
    folder, database, key = project.workspace.folder, project.database_file, as_keys([text_key(word)]).tobytes()
    assert key in stored_vector_keys(project)
    project.close()
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("DELETE FROM meta WHERE key = 'masking'")
        db.execute("UPDATE contents SET text = ?", [compress(f"def levy():\n    {word}\n".encode())])
    project.write({"pay.py": f'def charge():\n    return post(password="{word}")\n'})

    assert word not in json.dumps(project.ask("search", query="levy", detail="code", mode="keyword"))
    assert word.encode() not in b"".join(file.read_bytes() for file in folder.glob(f"{VECTORS_FILE}*"))
    project.ask("index")
    assert len(build_folders(folder)) == 1 and key not in stored_vector_keys(project)

    with ZipFile(saved) as archive, ZipFile(older := tmp_path / "b.dossier", "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, archive.read(name).replace(b'"rules":"', b'"rules":"0'))
    project.ask("load_snapshot", file=str(older))
    assert key not in stored_vector_keys(project) and as_keys([text_key("levy")]).tobytes() in stored_vector_keys(
        project
    )
