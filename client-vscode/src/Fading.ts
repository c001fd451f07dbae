import * as vscode from 'vscode';
import { Feature } from './common/Feature';
import { asRange, wireLines } from './common/ranges';
import { Refresher } from './common/Refresher';
import { isSource, type Sources } from './common/Sources';
import { findings } from './protocol';
import type { Server } from './server/Server';

/** Lines asked about beyond those in sight, so that a short scroll finds them faded already. */
const margin = 50;

/** Fades dead and duplicate ops. A semantic token can change a colour, but cannot fade it. */
export class Fading extends Feature {
  private readonly style = this.own(
    vscode.window.createTextEditorDecorationType({
      opacity: '0.55',
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
      // High-contrast themes mark unused code with this border; the others leave it unset.
      borderColor: new vscode.ThemeColor('editorUnnecessaryCode.border'),
      borderStyle: 'dashed',
      borderWidth: '0 0 1px 0',
    }),
  );

  constructor(
    private readonly server: Server,
    sources: Sources,
  ) {
    super();
    const refresher = this.own(new Refresher(150, (token) => this.fade(token), server.logError));
    const events: vscode.Event<unknown>[] = [
      server.onDidChange,
      sources.onDidEdit,
      vscode.window.onDidChangeVisibleTextEditors,
      vscode.workspace.onDidChangeConfiguration,
    ];
    for (const event of events) this.on(event, () => refresher.schedule());
    this.on(vscode.window.onDidChangeTextEditorVisibleRanges, ({ textEditor }) => {
      if (isSource(textEditor.document)) refresher.schedule();
    });
  }

  private async fade(token: vscode.CancellationToken): Promise<void> {
    for (const editor of vscode.window.visibleTextEditors) {
      if (isSource(editor.document))
        editor.setDecorations(this.style, await this.unnecessaryIn(editor, token));
    }
  }

  private async unnecessaryIn(editor: vscode.TextEditor, token: vscode.CancellationToken) {
    const { document, visibleRanges } = editor;
    const [first, last] = [visibleRanges.at(0), visibleRanges.at(-1)];
    if (!first || !last || !vscode.workspace.getConfiguration('editor', document).get('showUnused'))
      return [];
    const range = wireLines(Math.max(0, first.start.line - margin), last.end.line + margin);
    const result = await this.server.ask(
      findings,
      document,
      { range, kinds: ['cse', 'nextAccess'], atLeast: 'remark' },
      token,
    );
    return result.findings.filter((found) => found.unnecessary).map(({ range }) => asRange(range));
  }
}
