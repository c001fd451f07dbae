import * as vscode from 'vscode';
import { Feature } from './common/Feature';
import { asRange } from './common/ranges';
import type { Sources } from './common/Sources';
import { counted, plain } from './common/text';
import { fixAll } from './protocol';
import type { Server } from './server/Server';

/** Applies the safe fixes of a whole file until none is left, as one step to undo. */
export class FixAll extends Feature {
  constructor(
    private readonly server: Server,
    sources: Sources,
  ) {
    super();
    this.command('fixAll', async (uri?: unknown) => {
      const editor = await sources.show((await sources.target(uri)).document);
      const progress = { location: vscode.ProgressLocation.Window, title: 'Fixing' };
      const summary = await vscode.window.withProgress(progress, () => this.fix(editor));
      void vscode.window.showInformationMessage(plain(summary));
    });
  }

  private async fix(editor: vscode.TextEditor): Promise<string> {
    for (let total = 0; ;) {
      const { edits, fixed, undecided } = await this.server.ask(fixAll, editor.document, {});
      if (edits.length === 0) {
        const [first, ...others] = undecided;
        return [
          total > 0 ? `Fixed ${counted(total, 'op')}.` : 'Found no safe fix.',
          ...(first ? [first.message] : []),
          ...(others.length > 0 ? [`Nor ${counted(others.length, 'other function')}.`] : []),
        ].join(' ');
      }
      const applied = await editor.edit(
        (builder) =>
          edits.forEach(({ range, newText }) => builder.replace(asRange(range), newText)),
        { undoStopBefore: total === 0, undoStopAfter: false },
      );
      if (!applied) throw new Error('The file is read-only, or changed while it was being fixed.');
      total += fixed;
    }
  }
}
