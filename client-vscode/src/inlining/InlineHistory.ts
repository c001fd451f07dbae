import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Feature } from '../common/Feature';
import { outsideFunction, requireFunctionAt } from '../common/functionAt';
import { subjectAt } from '../common/outline';
import { asPosition, asRange } from '../common/ranges';
import { Refresher } from '../common/Refresher';
import { type Sources } from '../common/Sources';
import type { Subject } from '../common/Subject';
import { nameOf } from '../common/text';
import { Tree } from '../common/Tree';
import { inlineHistory } from '../protocol';
import type { Server } from '../server/Server';
import type { AfterInlining } from './AfterInlining';
import { HistoryRows } from './HistoryRows';

/** What the inliner does with each call in the function at the cursor, and why. */
export class InlineHistory extends Feature {
  private readonly tree = this.own(new Tree('irlens.inlineHistory'));
  private readonly refresher: Refresher;
  private shown?: { document: vscode.TextDocument; range: vscode.Range };
  /** The function of the tree, which need not be that at the cursor. */
  private subject?: Subject;
  /** Where a row last sent the cursor. That is often in a callee, and must not replace the tree. */
  private visited?: vscode.Position;

  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
    afterInlining: AfterInlining,
  ) {
    super();
    this.refresher = this.own(
      new Refresher(
        150,
        (token) => this.load(token),
        (message) => {
          this.subject = undefined;
          this.tree.show([], message);
        },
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
    this.command('showHistoryAfterInlining', () => {
      if (!this.subject) throw new Error(outsideFunction);
      return afterInlining.show(this.subject);
    });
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
    if (!cursor) throw new Error(outsideFunction);
    const node = await requireFunctionAt(this.server, cursor, token);
    const { document } = cursor;
    const {
      calls,
      functions,
      undecided,
      displayNames = {},
    } = await this.tree.whileBusy(
      this.server.ask(inlineHistory, document, { range: node.range, withUsers: true }, token),
    );
    const [info] = functions;
    if (!info)
      throw new Error(
        undecided[0]?.message ?? `${nameOf(node.name, node.displayName)} has no body.`,
      );
    this.subject = await subjectAt(this.server, { document, position: node.range.start }, token);
    this.shown = { document, range: asRange(node.range) };
    this.tree.show(
      [
        new HistoryRows(this.server, document, new Map(Object.entries(displayNames))).ofFunction(
          info,
          calls,
        ),
      ],
      undecided[0]?.message,
    );
  }
}
