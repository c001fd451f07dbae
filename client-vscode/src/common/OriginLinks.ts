import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Feature } from './Feature';
import type { Printout } from './PrintedIr';
import { asRange, firstLine } from './ranges';
import { openDocument, type Sources, tabsOf } from './Sources';

/** A tab that opens later than this after a look-up is not of its making. */
const jumpMs = 2000;

interface Origins extends Pick<Printout, 'origins'> {
  source: vscode.Uri;
  /** Lines of the document that come before those that `origins` count. */
  linesAbove: number;
}

/** Leads from the ops of printed IR back to their source: by notes, a highlight and Go to Definition. */
export class OriginLinks extends Feature {
  private readonly style = this.own(
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: new vscode.ThemeColor('editor.findMatchHighlightBackground'),
      outline: '1px dotted',
      outlineColor: new vscode.ThemeColor('contrastActiveBorder'),
    }),
  );
  private jump?: { source: vscode.Uri; range: lsp.Range; time: number };

  constructor(
    scheme: string,
    private readonly sources: Sources,
    private readonly originsOf: (document: vscode.TextDocument) => Origins | undefined,
  ) {
    super();
    this.own(
      vscode.languages.registerDefinitionProvider(
        { scheme },
        { provideDefinition: (document, { line }) => this.locate(document, line) },
      ),
    );
    this.own(
      vscode.languages.registerInlayHintsProvider(
        { scheme },
        { provideInlayHints: (document, range) => this.notes(document, range) },
      ),
    );
    this.on(vscode.window.onDidChangeTextEditorSelection, (e) => this.mark(e.textEditor));
    this.on(vscode.window.tabGroups.onDidChangeTabs, ({ opened }) => void this.redirect(opened));
  }

  private originOf(document: vscode.TextDocument, line: number) {
    const found = this.originsOf(document);
    const range = found?.origins.find((origin) => origin.line + found.linesAbove === line)?.range;
    return found && range && { source: found.source, range };
  }

  private locate(document: vscode.TextDocument, line: number): vscode.Location | undefined {
    const origin = this.originOf(document, line);
    this.jump = origin && { ...origin, time: Date.now() };
    return origin && new vscode.Location(origin.source, asRange(origin.range).start);
  }

  /** VS Code opens a definition in the group that asked, even if another has the file already. */
  private async redirect(opened: readonly vscode.Tab[]): Promise<void> {
    const { jump } = this;
    if (!jump || Date.now() - jump.time > jumpMs) return;
    const tabs = tabsOf(jump.source);
    const copy = tabs.find((tab) => opened.includes(tab));
    if (!copy || tabs.length < 2) return;
    this.jump = undefined;
    await vscode.window.tabGroups.close(copy, true);
    await this.sources.reveal(await openDocument(jump.source.toString()), jump.range);
  }

  private notes(document: vscode.TextDocument, range: vscode.Range): vscode.InlayHint[] {
    const { origins = [], linesAbove = 0 } = this.originsOf(document) ?? {};
    return origins.flatMap(({ line: printed, note, tooltip }) => {
      const line = printed + linesAbove;
      if (!note || line < range.start.line || line > range.end.line) return [];
      const hint = new vscode.InlayHint(document.lineAt(line).range.end, note);
      return Object.assign(hint, { paddingLeft: true, tooltip });
    });
  }

  private mark(printed: vscode.TextEditor): void {
    const origin = this.originOf(printed.document, printed.selection.active.line);
    for (const editor of vscode.window.visibleTextEditors) {
      const isSource = origin?.source.toString() === editor.document.uri.toString();
      const range = isSource ? firstLine(editor.document, origin.range) : undefined;
      editor.setDecorations(this.style, range ? [range] : []);
      if (range) editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }
}
