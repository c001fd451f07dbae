import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Feature } from './common/Feature';
import { firstLine, wireLines } from './common/ranges';
import { Refresher } from './common/Refresher';
import type { Place, Sources } from './common/Sources';
import { plain } from './common/text';
import { type Access, nextAccess, type NextOp } from './protocol';
import type { Server } from './server/Server';
import { settings } from './server/settings';

const effectNames: Record<NextOp['effect'], string> = {
  read: 'read',
  write: 'write',
  readWrite: 'read and write',
  free: 'free',
};

interface Successor {
  range: lsp.Range;
  certain: boolean;
  label: string;
}

/** The ops that can touch the same memory next, and those that make it unknown; each once. */
function successorsOf(accesses: Access[]): Successor[] {
  const byStart = new Map<string, Successor>();
  const add = (successor: Successor) => {
    const key = JSON.stringify(successor.range.start);
    if (!byStart.get(key)?.certain) byStart.set(key, successor);
  };
  for (const { value, next, unknown } of accesses) {
    if (unknown?.range) add({ range: unknown.range, certain: false, label: `${value} unknown` });
    for (const { range, effect, certain } of next) {
      const what = effectNames[effect];
      add({ range, certain, label: certain ? `next ${what} of ${value}` : `may ${what} ${value}` });
    }
  }
  return [...byStart.values()].sort((a, b) => a.range.start.line - b.range.start.line);
}

function highlightStyle(borderStyle: string): vscode.TextEditorDecorationType {
  const colour = new vscode.ThemeColor('editorInfo.foreground');
  return vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
    borderColor: colour,
    borderRadius: '3px',
    borderStyle,
    borderWidth: '1px',
    overviewRulerColor: colour,
    overviewRulerLane: vscode.OverviewRulerLane.Center,
    after: { color: colour, fontStyle: 'italic', margin: '0 0 0 1em' },
  });
}

/** Highlights what follows the load or store at the cursor, and steps there. */
export class NextAccess extends Feature {
  private readonly certainStyle = this.own(highlightStyle('solid'));
  private readonly possibleStyle = this.own(highlightStyle('dashed'));

  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
  ) {
    super();
    const onFailure = (message: string) => {
      server.logError(message);
      this.mark(undefined, []);
    };
    const refresher = this.own(new Refresher(120, (token) => this.highlight(token), onFailure));
    const events: vscode.Event<unknown>[] = [
      server.onDidChange,
      sources.onDidMove,
      sources.onDidEdit,
    ];
    for (const event of events) this.on(event, () => refresher.schedule());
    this.command('goToNextAccess', () => this.step());
  }

  private async accessesAt({ document, position }: Place, token?: vscode.CancellationToken) {
    const range = wireLines(position.line);
    const { accesses, undecided } = await this.server.ask(nextAccess, document, { range }, token);
    // Of several ops on the line, the last that starts before the cursor.
    const columns = accesses.map((access) => access.range.start.character);
    const column = columns.findLast((start) => start <= position.character) ?? columns[0];
    const found = accesses.filter((access) => access.range.start.character === column);
    return { accesses: found, whyNone: undecided[0]?.message };
  }

  private async highlight(token: vscode.CancellationToken): Promise<void> {
    const { cursor } = this.sources;
    const wanted = cursor && settings().get('highlightNextAccess');
    const accesses = wanted ? (await this.accessesAt(cursor, token)).accesses : [];
    this.mark(cursor?.document, successorsOf(accesses));
  }

  private mark(document: vscode.TextDocument | undefined, successors: Successor[]): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const marks = (certain: boolean) =>
        successors
          .filter((successor) => editor.document === document && successor.certain === certain)
          .map(({ range, label }) => ({
            range: firstLine(editor.document, range),
            renderOptions: { after: { contentText: label } },
          }));
      editor.setDecorations(this.certainStyle, marks(true));
      editor.setDecorations(this.possibleStyle, marks(false));
    }
  }

  private async step(): Promise<void> {
    const place = await this.sources.target();
    const { document } = place;
    const { accesses, whyNone } = await this.accessesAt(place);
    const [first] = accesses;
    if (!first) throw new Error(whyNone ?? 'No op on this line reads or writes memory.');
    const choices = successorsOf(accesses).map(({ range, label }) => ({
      range,
      label: plain(document.getText(firstLine(document, range))),
      description: plain(`line ${range.start.line + 1}, ${label}`),
    }));
    if (choices.length === 0) {
      const why = first.unreachable
        ? 'No execution gets to this op.'
        : (first.unknown?.message ?? `Nothing touches ${first.value} again.`);
      void vscode.window.showInformationMessage(plain(why));
      return;
    }
    const choice =
      choices.length === 1
        ? choices[0]
        : await vscode.window.showQuickPick(choices, { title: 'Next access' });
    if (choice) await this.sources.reveal(document, choice.range);
  }
}
