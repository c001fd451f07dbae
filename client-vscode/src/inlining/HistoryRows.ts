import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { asRange } from '../common/ranges';
import { fileLabel } from '../common/Sources';
import { counted, distinctLabels, nameOf, shortened } from '../common/text';
import { icon, type Row } from '../common/Tree';
import {
  callGraph,
  type CallOutcome,
  type DisplayNames,
  type InlineCall,
  type InlineFunction,
  inlineHistory,
} from '../protocol';
import type { Server } from '../server/Server';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** In the colours of the call graph's edges. */
const outcomeIcons: Record<CallOutcome, vscode.ThemeIcon> = {
  inlined: icon('check', 'charts.green'),
  kept: icon('circle-slash', 'charts.red'),
  removed: icon('trash', 'descriptionForeground'),
  undecided: icon('question', 'charts.purple'),
};

/** A function with more calls than this opens with them folded. */
const mostCallsUnfolded = 4;
const mostNeighbours = 10_000;

function chainOf(symbols: string[], names: DisplayNames): string {
  return symbols.map((symbol) => names.get(symbol) ?? symbol).join(' → ');
}

function describeGrowth(
  { sizeBefore, sizeAfter, estimatedSize, growth }: InlineFunction,
  names: DisplayNames,
): string {
  const from = sizeBefore.toLocaleString('en');
  if (sizeAfter !== undefined) return `${from} → ${counted(sizeAfter, 'op')} after --inline`;
  if (estimatedSize === undefined) return counted(sizeBefore, 'op');
  const cause = growth ? `, mostly through ${chainOf(growth, names)}` : '';
  return `${from} → about ${counted(estimatedSize, 'op')}, undecided${cause}`;
}

/** Turns one function's history into rows. */
export class HistoryRows {
  constructor(
    private readonly server: Server,
    private readonly document: vscode.TextDocument,
    private readonly names: DisplayNames,
  ) {}

  ofFunction(info: InlineFunction, calls: InlineCall[]): Row {
    const growth = describeGrowth(info, this.names) + (info.recursive ? ', recursive' : '');
    const description = `in ${fileLabel(this.document.uri)} · ${growth}`;
    const unfolded = calls.length <= mostCallsUnfolded;
    // VS Code remembers by id whether a row is open, and takes one without children for closed.
    const id = `${this.document.uri.toString()} ${info.name} ${calls.length > 0}`;
    return {
      id,
      label: this.labelOf(info.name, 48),
      description,
      tooltip: `@${info.name}\n${description}`,
      iconPath: icon('symbol-function'),
      command: this.goTo(info.range),
      collapsibleState: calls.length > 0 ? Expanded : None,
      children: () => this.ofCalls(calls, id, unfolded),
    };
  }

  private ofCalls(calls: InlineCall[], place: string, unfolded = false): Row[] {
    const callees = [...new Set(calls.map(({ callee }) => callee))];
    const names = callees.map((callee) =>
      callee ? nameOf(callee, this.names.get(callee)) : 'indirect call',
    );
    const labels = new Map(
      distinctLabels(names, 48).map((label, index) => [callees[index], label]),
    );
    return calls.map((call, index) => ({
      ...this.ofCall(call, `${place}/${index}`, unfolded),
      label: labels.get(call.callee),
    }));
  }

  private ofCall(call: InlineCall, place: string, unfolded: boolean): Row {
    const { callee, outcome, reason, round = 1 } = call;
    const id = `${place} ${outcome}`;
    const verdict = outcome + (round > 1 ? ` in round ${round}` : '');
    const description = reason ? `${verdict} · ${reason.message}` : verdict;
    const chain = chainOf([call.caller, ...call.history, callee || '?'], this.names);
    const row = {
      id,
      description,
      tooltip: `${chain}${this.names.get(callee) ? `\n@${callee}` : ''}\nLine ${call.range.start.line + 1}: ${description}`,
      iconPath: outcomeIcons[outcome],
      command: this.goTo(call.range),
    };
    if (outcome === 'inlined') {
      const children = () => this.ofBody(call, id);
      return { ...row, collapsibleState: unfolded ? Expanded : Collapsed, children };
    }
    if (!reason?.range) return row;
    const cause = {
      id: `${id}/cause`,
      label: `Cause on line ${reason.range.start.line + 1}`,
      tooltip: reason.message,
      iconPath: icon('arrow-right'),
      command: this.goTo(reason.range),
    };
    return { ...row, collapsibleState: Collapsed, children: () => [cause] };
  }

  /** What came with an inlined callee: the calls that it had inlined, and those that it had not. */
  private async ofBody(call: InlineCall, id: string): Promise<Row[]> {
    const inCallee = await this.callsInCallee(call).catch((error: unknown) => {
      // An edit is about to replace the tree.
      if (error instanceof vscode.CancellationError) return [];
      throw error;
    });
    const earlier = inCallee.filter(({ outcome }) => outcome === 'inlined');
    const description = `inlined into ${this.labelOf(call.callee, 32)} first`;
    return this.ofCalls([...earlier, ...call.exposed], id).map((row, index) =>
      index < earlier.length ? { ...row, description } : row,
    );
  }

  private async callsInCallee({ range }: InlineCall): Promise<InlineCall[]> {
    const { server, document } = this;
    const around = { position: range.start, maxNodes: mostNeighbours };
    const { nodes, edges } = await server.ask(callGraph, document, around);
    const isThisCall = (other: lsp.Range) => asRange(other).isEqual(asRange(range));
    const edge = edges.find(({ kind, ranges }) => kind === 'call' && ranges.some(isThisCall));
    const callee = edge && nodes[edge.to];
    if (!callee) return [];
    const history = await server.ask(inlineHistory, document, { range: callee.range });
    for (const [symbol, name] of Object.entries(history.displayNames ?? {}))
      if (!this.names.has(symbol)) this.names.set(symbol, name);
    return history.calls;
  }

  private labelOf(symbol: string, limit: number): string {
    return shortened(nameOf(symbol, this.names.get(symbol)), limit);
  }

  private goTo(range: lsp.Range): vscode.Command {
    return {
      title: 'Go to Source',
      command: 'irlens.visitCall',
      arguments: [this.document, range],
    };
  }
}
