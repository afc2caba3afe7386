"""The Language Server Protocol: diagnostics, hovers and quick fixes."""

import asyncio
import re
from importlib.metadata import version
from pathlib import Path

from click import unstyle
from lsprotocol import types
from pygls.lsp.server import LanguageServer

from proofcheck.language_server.document import Document, Mark
from proofcheck.language_server.session import Session
from proofcheck.notation.reading import whole
from proofcheck.options import Options
from proofcheck.proofreading.fixes import fixes
from proofcheck.report import text
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.runner.inputs import SUFFIXES
from proofcheck.source import Source

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
# For a buffer whose name does not say what it holds.
_LANGUAGES = {"latex": ".tex", "tex": ".tex", "plaintex": ".tex", "markdown": ".md", "quarto": ".qmd"}
# Editors call these TeX too, but they hold macros or what TeX itself wrote.
_NOT_DOCUMENTS = re.compile(r"\.(sty|cls|clo|def|cfg|dtx|ins|fd|ldf|[bcl]bx|bib|bst|bbl|aux|toc)$", re.I)


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts are sent, since pygls would apply edits by lines that a form feed also ends.
        super().__init__("proofcheck", version("proofcheck-notes"), types.TextDocumentSyncKind.Full)
        self.session = Session(Options(), self.publish)
        self.serving: asyncio.Task[None] | None = None
        self._published: dict[str, tuple[Source, list[Mark]]] = {}

    def edit(self, uri: str) -> None:
        buffer = self.workspace.get_text_document(uri)
        name = buffer.path
        if _NOT_DOCUMENTS.search(name):
            self.close(uri)
            return
        if Path(name).suffix.lower() not in SUFFIXES:
            name += _LANGUAGES.get(buffer.language_id or "", "")
        self.session.edit(uri, whole(name, buffer.source).source)
        self.serving = self.serving or asyncio.create_task(self.session.serve())

    def close(self, uri: str) -> None:
        self.session.close(uri)
        self._published.pop(uri, None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def publish(self, uri: str, document: Document) -> None:
        source, marks = document.source, document.marks()
        if self._published.get(uri) == (source, marks):
            return
        self._published[uri] = source, marks
        diagnostics = [
            types.Diagnostic(
                self.range(source, start, end), message, _SEVERITIES[level], rule, source=self.name
            )
            for start, end, level, rule, message in marks
        ]
        number = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, number))

    def document(self, uri: str) -> Document | None:
        self.session.apply_edits()
        return self.session.documents.get(uri)

    def range(self, source: Source, start: int, end: int) -> types.Range:
        return types.Range(self._position(source, start), self._position(source, end))

    def _position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        before = source.text[offset - column + 1 : offset]
        units = len(before) if before.isascii() else self.workspace.position_codec.client_num_units(before)
        return types.Position(line - 1, units)

    def offset(self, source: Source, position: types.Position) -> int:
        lines = source.text.split("\n")
        place = self.workspace.position_codec.position_from_client_units(lines, position)
        return sum(map(len, lines[: place.line])) + place.line + place.character


server = Server()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: types.DidOpenTextDocumentParams) -> None:
    server.edit(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: types.DidChangeTextDocumentParams) -> None:
    server.edit(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(params: types.DidSaveTextDocumentParams) -> None:
    """The other open files may take settings or macros from this one."""
    for uri in server.session.documents.keys() - {params.text_document.uri}:
        server.edit(uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: types.DidCloseTextDocumentParams) -> None:
    server.close(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    if not (document := server.document(params.text_document.uri)):
        return None
    offset = server.offset(document.source, params.position)
    for _, claim in document.results(offset, offset):
        step = _step_at(claim, offset)
        story = unstyle(text.render_step(claim, step, verbose=True, proof="text"))
        fence = "`" * max(3, story.count("`") + 1)  # longer than any that the user's text may hold
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{story}\n{fence}"))
    return None


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    if not (document := server.document(uri)):
        return []
    source = document.source
    start, end = server.offset(source, params.range.start), server.offset(source, params.range.end)
    results = list(document.results(start, end))
    for job, claim in results[:1]:
        if claim.in_notes and _step_at(claim, start).verdict == Verdict.SKIPPED:
            results[0] = job, await server.session.with_guesses(claim)
    found = {
        fix.title: types.TextEdit(server.range(source, fix.span.start, fix.span.end), fix.text)
        for job, claim in results
        for step in claim.steps
        if step is _step_at(claim, start) or start <= step.span.start <= end
        for fix in fixes(job, claim.span, step)
    }
    return [
        types.CodeAction(title, types.CodeActionKind.QuickFix, edit=types.WorkspaceEdit({uri: [edit]}))
        for title, edit in found.items()
    ]


def _step_at(claim: ClaimResult, offset: int) -> StepResult:
    return next((step for step in claim.steps if offset <= step.span.end), claim.steps[-1])
