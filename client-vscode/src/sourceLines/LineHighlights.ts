import * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import { firstLine } from '../common/ranges';
import { Refresher } from '../common/Refresher';
import { isSource } from '../common/Sources';
import { explain, opsOnLine } from '../protocol';
import type { Server } from '../server/Server';

type Marks = Map<vscode.TextEditor, vscode.Range[]>;

/** A file with unsaved changes no longer has the lines that were compiled. */
function mayBeCompiled({ document }: vscode.TextEditor): boolean {
  return document.uri.scheme === 'file' && !isSource(document) && !document.isDirty;
}

/** While IR and its source are both in sight, the cursor in either marks its match in the other. */
export class LineHighlights extends Feature {
  private readonly style = this.own(
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: new vscode.ThemeColor('editor.wordHighlightStrongBackground'),
      outline: '1px dotted',
      outlineColor: new vscode.ThemeColor('contrastActiveBorder'),
      overviewRulerColor: new vscode.ThemeColor(
        'editorOverviewRuler.wordHighlightStrongForeground',
      ),
      overviewRulerLane: vscode.OverviewRulerLane.Center,
    }),
  );

  constructor(private readonly server: Server) {
    super();
    const onFailure = (message: string) => {
      server.logError(message);
      this.mark(new Map());
    };
    const work = async (token: vscode.CancellationToken) => this.mark(await this.find(token));
    const refresher = this.own(new Refresher(120, work, onFailure));
    const events: vscode.Event<unknown>[] = [
      server.onDidChange,
      vscode.window.onDidChangeActiveTextEditor,
      vscode.window.onDidChangeVisibleTextEditors,
    ];
    for (const event of events) this.on(event, () => refresher.schedule());
    this.on(vscode.window.onDidChangeTextEditorSelection, ({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor) refresher.schedule();
    });
    this.on(vscode.workspace.onDidChangeTextDocument, ({ document }) => {
      if (isSource(document) || document.uri.scheme === 'file') refresher.schedule();
    });
  }

  private async find(token: vscode.CancellationToken): Promise<Marks> {
    const active = vscode.window.activeTextEditor;
    if (active && isSource(active.document)) return this.linesOf(active, token);
    return active && mayBeCompiled(active) ? this.opsFrom(active, token) : new Map();
  }

  private async opsFrom(from: vscode.TextEditor, token: vscode.CancellationToken): Promise<Marks> {
    const source = { path: from.document.uri.fsPath, line: from.selection.active.line + 1 };
    const marks: Marks = new Map();
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      if (!isSource(document)) continue;
      const { ops } = await this.server.ask(opsOnLine, document, { source }, token);
      marks.set(
        editor,
        ops.map(({ range }) => firstLine(document, range)),
      );
    }
    return marks;
  }

  private async linesOf(ir: vscode.TextEditor, token: vscode.CancellationToken): Promise<Marks> {
    const editors = vscode.window.visibleTextEditors.filter(mayBeCompiled);
    if (editors.length === 0) return new Map();
    const params = { line: ir.selection.active.line + 1, limit: 1 };
    const [op] = (await this.server.ask(explain, ir.document, params, token)).ops;
    const places = op?.source ? [op.source, ...(op.via ?? [])] : [];
    const linesIn = ({ document }: vscode.TextEditor) =>
      places
        .filter(({ path, line }) => path === document.uri.fsPath && line <= document.lineCount)
        .map(({ line }) => document.lineAt(line - 1).range);
    return new Map(editors.map((editor) => [editor, linesIn(editor)]));
  }

  private mark(marks: Marks): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges = marks.get(editor) ?? [];
      editor.setDecorations(this.style, ranges);
      const isInSight = (range: vscode.Range) =>
        editor.visibleRanges.some((visible) => visible.contains(range.start));
      if (ranges[0] && !ranges.some(isInSight))
        editor.revealRange(
          ranges[0].with({ end: ranges[0].start }),
          vscode.TextEditorRevealType.InCenter,
        );
    }
  }
}
