import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Feature } from '../common/Feature';
import { locate, subjectAt } from '../common/outline';
import type { PrintedIr, Printout } from '../common/PrintedIr';
import { columnBeside, openDocument, type Sources } from '../common/Sources';
import { labelOf, type Subject } from '../common/Subject';
import { shortened } from '../common/text';
import { afterInlining } from '../protocol';
import type { Server } from '../server/Server';

/** VS Code cuts the end off a longer hint, and that is where the innermost callee is. */
const longestNote = 40;

function noteOf(callees: string[]): string {
  const whole = callees.join(' → ');
  if (whole.length <= longestNote) return whole;
  const lead = callees.length > 1 ? '… → ' : '';
  return lead + shortened(callees.at(-1) ?? '', longestNote - lead.length);
}

/** With debug info, screens of them come before the function. */
function skipAliases(editor: vscode.TextEditor): void {
  const { document, selection } = editor;
  const start = document.positionAt(document.getText().search(/^[^#!\n]/m));
  if (!selection.active.isBefore(start)) return;
  editor.selection = new vscode.Selection(start, start);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.AtTop);
}

/** Shows a function as it is once its calls are inlined, each op with the calls that brought it. */
export class AfterInlining extends Feature {
  private readonly create;

  constructor(
    private readonly server: Server,
    sources: Sources,
    printed: PrintedIr,
  ) {
    super();
    this.create = printed.register<Subject>('inlined', (subject, token) =>
      this.print(subject, token),
    );
    this.command('showAfterInlining', async (uri?: unknown, position?: lsp.Position) =>
      this.show(await subjectAt(server, await sources.target(uri, position))),
    );
  }

  async show(subject: Subject): Promise<void> {
    const uri = await this.create(`${labelOf(subject, 32)} after inlining`, subject);
    const viewColumn = columnBeside(await openDocument(subject.uri));
    const editor = await vscode.window.showTextDocument(uri, { viewColumn });
    skipAliases(editor);
  }

  private async print(subject: Subject, token: vscode.CancellationToken): Promise<Printout> {
    const { document, range } = await locate(this.server, subject, token);
    const params = { position: range.start };
    const { text, ops, displayNames } = await this.server.ask(
      afterInlining,
      document,
      params,
      token,
    );
    const names = new Map(Object.entries(displayNames ?? {}));
    const origins = ops.map(({ line, source, chain }) => {
      const callees = chain.slice(1).map((callee) => names.get(callee) ?? callee);
      return { line, range: source, note: noteOf(callees), tooltip: callees.join(' → ') };
    });
    return { text, origins };
  }
}
