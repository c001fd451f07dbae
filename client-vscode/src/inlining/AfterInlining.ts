import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Anchor } from '../common/Anchor';
import { Feature } from '../common/Feature';
import { requireFunctionAt } from '../common/functionAt';
import type { PrintedIr } from '../common/PrintedIr';
import { columnBeside, type Place, type Sources } from '../common/Sources';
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

/** Shows a function as it is once its calls are inlined, each op with the calls that brought it. */
export class AfterInlining extends Feature {
  constructor(
    private readonly server: Server,
    sources: Sources,
    private readonly printed: PrintedIr,
  ) {
    super();
    this.command('showAfterInlining', async (uri?: unknown, position?: lsp.Position) =>
      this.show(await sources.target(uri, position)),
    );
  }

  private async show(place: Place): Promise<void> {
    const { document: source } = place;
    const { name, displayName, range } = await requireFunctionAt(this.server, place);
    const anchor = new Anchor(source, range.start);
    const print = async (token: vscode.CancellationToken) => {
      const { position } = anchor;
      const answer = await this.server.ask(afterInlining, source, { position }, token);
      const { text, ops, displayNames } = answer;
      const origins = ops.map(({ line, source: range, chain }) => {
        const callees = chain.slice(1).map((callee) => displayNames?.[callee] ?? callee);
        return { line, range, note: noteOf(callees) };
      });
      return { text, origins };
    };
    const title = `${shortened(displayName ?? name, 32)} after inlining`;
    const uri = await this.printed.create(title, name, { source, anchor, print });
    await vscode.window.showTextDocument(uri, { viewColumn: columnBeside(source) });
  }
}
