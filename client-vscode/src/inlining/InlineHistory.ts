import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Feature } from '../common/Feature';
import { functionAt, outsideFunction } from '../common/functionAt';
import { asPosition, asRange } from '../common/ranges';
import { Refresher } from '../common/Refresher';
import type { Sources } from '../common/Sources';
import { counted, shortened } from '../common/text';
import { icon, type Row, Tree } from '../common/Tree';
import { type CallOutcome, type InlineCall, type InlineFunction, inlineHistory } from '../protocol';
import type { Server } from '../server/Server';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** In the colours of the call graph's edges. */
const outcomeIcons: Record<CallOutcome, vscode.ThemeIcon> = {
  inlined: icon('check', 'charts.green'),
  kept: icon('circle-slash', 'charts.red'),
  removed: icon('trash', 'descriptionForeground'),
  undecided: icon('question', 'charts.purple'),
};

/** A history of more rows than this opens folded. */
const mostRowsUnfolded = 30;

function sizeOf(calls: InlineCall[]): number {
  return calls.reduce((size, call) => size + 1 + sizeOf(call.exposed), 0);
}

/** Turns one function's history into rows. */
class HistoryRows {
  constructor(
    private readonly goTo: (range: lsp.Range) => vscode.Command,
    private readonly unfolded: boolean,
  ) {}

  ofFunction(info: InlineFunction, calls: InlineCall[]): Row {
    const before = info.sizeAfter === undefined ? '' : `${info.sizeBefore.toLocaleString('en')} → `;
    const size = before + counted(info.sizeAfter ?? info.sizeBefore, 'op');
    return {
      id: info.name,
      label: `@${shortened(info.name, 48)}`,
      description: `${size}${info.recursive ? ', recursive' : ''} · ${info.reason.message}`,
      tooltip: `@${info.name}\n${info.reason.message}`,
      iconPath: icon('symbol-function'),
      command: this.goTo(info.range),
      collapsibleState: calls.length > 0 ? Expanded : None,
      children: () => this.ofCalls(calls, info.name),
    };
  }

  private ofCalls(calls: InlineCall[], parentId: string): Row[] {
    return calls.map((call, index) => {
      const { callee, outcome, reason, round, exposed } = call;
      const id = `${parentId}/${index} ${outcome}`;
      const verdict = outcome + (round !== undefined && round > 1 ? ` in round ${round}` : '');
      const description = reason ? `${verdict} · ${reason.message}` : verdict;
      const chain = [call.caller, ...call.history, callee || '?'].join(' → ');
      const blamed = reason?.range ? [this.ofBlame(reason.range, reason.message, id)] : [];
      const state = exposed.length > 0 && this.unfolded ? Expanded : Collapsed;
      return {
        id,
        label: callee ? `@${shortened(callee, 48)}` : 'indirect call',
        description,
        tooltip: `${chain}\nLine ${call.range.start.line + 1}: ${description}`,
        iconPath: outcomeIcons[outcome],
        command: this.goTo(call.range),
        collapsibleState: blamed.length + exposed.length > 0 ? state : None,
        children: () => [...blamed, ...this.ofCalls(exposed, id)],
      };
    });
  }

  private ofBlame(range: lsp.Range, message: string, parentId: string): Row {
    return {
      id: `${parentId}/cause`,
      label: `Cause on line ${range.start.line + 1}`,
      tooltip: message,
      iconPath: icon('arrow-right'),
      command: this.goTo(range),
    };
  }
}

/** What the inliner does with each call in the function at the cursor, and why. */
export class InlineHistory extends Feature {
  private readonly tree = this.own(new Tree('irlens.inlineHistory'));
  private readonly refresher: Refresher;
  private shown?: { document: vscode.TextDocument; range: vscode.Range };
  /** Where a row last sent the cursor. That is often in a callee, and must not replace the tree. */
  private visited?: vscode.Position;

  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
  ) {
    super();
    this.refresher = this.own(
      new Refresher(
        150,
        (token) => this.load(token),
        (message) => this.tree.show([], message),
      ),
    );
    const events: vscode.Event<unknown>[] = [
      server.onDidChange,
      sources.onDidEdit,
      this.tree.view.onDidChangeVisibility,
    ];
    for (const event of events) this.on(event, () => this.invalidate());
    this.on(sources.onDidMove, () => {
      if (!this.showsCursor()) this.invalidate();
    });
    this.command('showInlineHistory', () => this.tree.focus());
    this.command('visitCall', (document: vscode.TextDocument, range: lsp.Range) => {
      this.visited = asPosition(range.start);
      return sources.reveal(document, range, true);
    });
  }

  private showsCursor(): boolean {
    const { cursor } = this.sources;
    if (!cursor || cursor.document !== this.shown?.document) return false;
    const position = asPosition(cursor.position);
    return this.shown.range.contains(position) || this.visited?.isEqual(position) === true;
  }

  private invalidate(): void {
    this.shown = undefined;
    if (this.tree.view.visible) this.refresher.schedule();
    else this.refresher.cancel();
  }

  private async load(token: vscode.CancellationToken): Promise<void> {
    const { cursor } = this.sources;
    const node = cursor && (await functionAt(this.server, cursor, token));
    if (!node) throw new Error(outsideFunction);
    const { document } = cursor;
    const { calls, functions } = await this.tree.whileBusy(
      this.server.ask(inlineHistory, document, { range: node.range, withUsers: true }, token),
    );
    const [info] = functions;
    if (!info) throw new Error(`@${node.name} has ${node.notParsed ? 'errors' : 'no body'}.`);
    const goTo = (range: lsp.Range) => ({
      title: 'Go to Source',
      command: 'irlens.visitCall',
      arguments: [document, range],
    });
    this.shown = { document, range: asRange(node.range) };
    this.tree.show([
      new HistoryRows(goTo, sizeOf(calls) <= mostRowsUnfolded).ofFunction(info, calls),
    ]);
  }
}
