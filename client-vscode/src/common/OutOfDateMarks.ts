import * as vscode from 'vscode';
import { Feature } from './Feature';

export function outOfDate(why: string): string {
  return `Out of date. ${why}`;
}

/** Dims a printed document that is out of date, and keeps the reason in sight as it is scrolled. */
export class OutOfDateMarks extends Feature {
  private readonly dimmed = this.own(
    vscode.window.createTextEditorDecorationType({ opacity: '0.45' }),
  );
  private readonly label = this.own(
    vscode.window.createTextEditorDecorationType({
      before: {
        color: new vscode.ThemeColor('editor.foreground'),
        backgroundColor: new vscode.ThemeColor('inputValidation.warningBackground'),
        margin: '0 1em 0 0',
      },
    }),
  );

  /** The document itself has the reason in its first lines. */
  constructor(scheme: string, whyOutOfDate: (uri: vscode.Uri) => string | undefined) {
    super();
    const update = () => {
      for (const editor of vscode.window.visibleTextEditors) {
        const { uri } = editor.document;
        if (uri.scheme === scheme) this.mark(editor, whyOutOfDate(uri));
      }
    };
    this.on(vscode.window.onDidChangeVisibleTextEditors, update);
    this.on(vscode.window.onDidChangeTextEditorVisibleRanges, ({ textEditor }) => {
      if (textEditor.document.uri.scheme === scheme) update();
    });
    this.on(vscode.workspace.onDidChangeTextDocument, ({ document }) => {
      if (document.uri.scheme === scheme) update();
    });
  }

  private mark(editor: vscode.TextEditor, why: string | undefined): void {
    const lines = why?.split('\n') ?? [];
    const below = new vscode.Range(lines.length, 0, editor.document.lineCount, 0);
    editor.setDecorations(this.dimmed, why === undefined ? [] : [below]);
    const top = editor.visibleRanges[0]?.start.line ?? 0;
    // Sticky scroll may cover the first five lines.
    const range = new vscode.Range(top + 5, 0, top + 5, 0);
    const renderOptions = { before: { contentText: outOfDate(lines[0] ?? '') } };
    editor.setDecorations(
      this.label,
      why === undefined || top === 0 ? [] : [{ range, renderOptions }],
    );
  }
}
