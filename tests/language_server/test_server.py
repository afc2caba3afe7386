import asyncio
import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

pytestmark = pytest.mark.asyncio(loop_scope="module")

PATIENCE = 30  # seconds; only a hang takes this long
PROCESSING = "claim processing:\n  I(X;Y) >= I(X;Z)\n"


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        patch.setenv("XDG_STATE_HOME", str(folder))
        yield


@pytest_lsp.fixture(config=ClientServerConfig([sys.executable, "-m", "proofcheck", "lsp"]), scope="module")
async def client(lsp_client: LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


class Buffer:
    def __init__(self, client, path, text, language="plaintext"):
        self.client, self.uri, self.text, self.version = client, path.as_uri(), text, 1
        self.id = types.TextDocumentIdentifier(self.uri)
        item = types.TextDocumentItem(self.uri, language, 1, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.text, self.version = text, self.version + 1
        self.client.diagnostics.pop(self.uri, None)
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    async def diagnostics(self, count):
        async with asyncio.timeout(PATIENCE):
            while self.uri not in self.client.diagnostics or len(self.client.diagnostics[self.uri]) != count:
                await asyncio.sleep(0.01)
        return self.client.diagnostics[self.uri]

    async def hover(self, line, character):
        async with asyncio.timeout(PATIENCE):
            params = types.HoverParams(self.id, types.Position(line, character))
            while not (hover := await self.client.text_document_hover_async(params)):
                await asyncio.sleep(0.01)
        return hover.contents.value

    async def apply(self, diagnostic, title):
        params = types.CodeActionParams(self.id, diagnostic.range, types.CodeActionContext([diagnostic]))
        actions = {
            action.title: action for action in await self.client.text_document_code_action_async(params)
        }
        [edit] = actions[title].edit.changes[self.uri]
        lines = self.text.split("\n")
        start, end = edit.range.start, edit.range.end
        lines[start.line : end.line + 1] = [
            lines[start.line][: start.character] + edit.new_text + lines[end.line][end.character :]
        ]
        self.type("\n".join(lines))


async def test_diagnostics_follow_the_text_in_utf16_columns(client, tmp_path):
    buffer = Buffer(client, tmp_path / "a.claims", "claim a:\r\n  H(𝑋) <= 0\r\n")
    [found] = await buffer.diagnostics(1)
    assert (found.code, found.severity) == ("refuted", types.DiagnosticSeverity.Error)
    assert found.range == types.Range(types.Position(1, 8), types.Position(1, 12))
    buffer.type("claim b: H(\n" + buffer.text)
    assert [(each.code, each.range.start.line) for each in await buffer.diagnostics(2)] == [
        ("unreadable", 0),
        ("refuted", 2),
    ]
    client.text_document_did_close(types.DidCloseTextDocumentParams(buffer.id))
    await buffer.diagnostics(0)


async def test_a_quick_fix_adds_the_missing_assumption(client, tmp_path):
    buffer = Buffer(client, tmp_path / "a.claims", PROCESSING)
    [found] = await buffer.diagnostics(1)
    assert "false when" in await buffer.hover(1, 3)
    await buffer.apply(found, "Assume X -> Y -> Z")
    assert buffer.text == "claim processing:\n  assume X -> Y -> Z\n  I(X;Y) >= I(X;Z)\n"
    story = await buffer.hover(2, 3)
    assert "proved" in story
    assert "I(X; Y | Z)" in story.replace("I(X;Y|Z)", "I(X; Y | Z)")


async def test_saving_a_setting_checks_the_files_that_import_it(client, tmp_path):
    (tmp_path / "s.claims").write_text("setting s:\n  random X")
    setting = Buffer(client, tmp_path / "s.claims", "setting s:\n  random X")
    buffer = Buffer(client, tmp_path / "a.claims", 'import "s.claims"\nclaim a using s: H(X) = 0')
    await buffer.diagnostics(1)
    (tmp_path / "s.claims").write_text("setting s:\n  random X\n  assume H(X) <= 0")
    client.text_document_did_save(types.DidSaveTextDocumentParams(setting.id))
    await buffer.diagnostics(0)
    assert "proved" in await buffer.hover(1, 20)


@pytest.mark.parametrize(
    ("name", "language", "comment"),
    [
        ("a.tex", "latex", "% proofcheck: assume X -> Y -> Z"),
        ("Untitled-1", "markdown", "<!-- proofcheck: assume X -> Y -> Z -->"),
    ],
)
async def test_notes(client, tmp_path, name, language, comment):
    text = "Some prose.\n\nWe see that\n$$\nI(X;Y) \\ge I(X;Z).\n$$\n"
    buffer = Buffer(client, tmp_path / name, text, language)
    [found] = await buffer.diagnostics(1)
    assert found.range.start.line == 4
    await buffer.apply(found, "Assume X -> Y -> Z")
    assert buffer.text == text.replace("We see", f"{comment}\nWe see")
    await buffer.diagnostics(0)
    assert "proved" in await buffer.hover(5, 3)


@pytest.mark.parametrize(
    "top",
    [
        "---\ntitle: Notes\n---\n",
        "---\ntitle: Notes\n\n# draft\nauthor: Us\n---\n",
        "Some code:\n\n```python\n# a comment\n\nx = 1\n```\n",
    ],
)
async def test_a_comment_goes_below_front_matter_and_code(client, tmp_path, top):
    rest = "<!-- to do\n\nlater -->\nWe see that $I(X;Y) \\ge I(X;Z)$.\n"
    buffer = Buffer(client, tmp_path / "a.qmd", top + rest)
    [found] = await buffer.diagnostics(1)
    await buffer.apply(found, "Assume X -> Y -> Z")
    assert buffer.text == f"{top}<!-- proofcheck: assume X -> Y -> Z -->\n{rest}"
    await buffer.diagnostics(0)


@pytest.mark.parametrize(("name", "language"), [("a.sty", "latex"), ("a.CLS", "tex"), ("a.sty", "")])
async def test_a_file_of_macros_is_no_document(client, tmp_path, name, language):
    text = "For any $X$ and $Y$, $H(X,Y) \\le H(X)$.\n"
    macros = Buffer(client, tmp_path / name, text, language)
    for other in ("b.tex", "c.tex"):
        await Buffer(client, tmp_path / other, text, "latex").diagnostics(1)
    assert not await macros.diagnostics(0)
    assert not await client.text_document_hover_async(types.HoverParams(macros.id, types.Position(0, 30)))


async def test_a_skipped_step_is_offered_the_hint_that_decides_it(client, tmp_path):
    text = (
        "Let $X$ and $Y$ be the outputs of two separate runs. As they were made,\n$$H(X,Y) = H(X) + H(Y)$$\n"
    )
    buffer = Buffer(client, tmp_path / "runs.tex", text)
    assert "skipped" in await buffer.hover(1, 10)
    place = types.Range(types.Position(1, 10), types.Position(1, 10))
    await buffer.apply(types.Diagnostic(place, ""), "Assume $X$ and $Y$ are independent")
    await buffer.diagnostics(0)
    async with asyncio.timeout(PATIENCE):
        while "hints used  assume $X$ and $Y$ are independent" not in await buffer.hover(2, 10):
            await asyncio.sleep(0.01)
