import type * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Anchor } from '../common/Anchor';
import { type CallGraph, callGraph, type CallGraphNode } from '../protocol';
import type { Server } from '../server/Server';
import { Picture, qualifiedName } from './Picture';

/** A file within both limits is drawn whole. The first spares a large one the question. */
const mostLinesDrawnWhole = 5000;
const mostNodesDrawnWhole = 40;
const nodesPerExpansion = 24;

/** Which part of one document's call graph is shown: all of it, or what the user has opened up. */
export class Explorer {
  private centres: { anchor: Anchor; maxNodes: number }[] = [];
  private everything?: { version: number; graph: CallGraph };

  constructor(
    private readonly server: Server,
    readonly document: vscode.TextDocument,
  ) {}

  get isWhole(): boolean {
    return this.centres.length === 0;
  }

  centreOn(position: lsp.Position): void {
    this.centres = [];
    this.expand(position);
  }

  /** Adds the neighbours of the function that starts here, or more of them. */
  expand(start: lsp.Position): void {
    const known = this.centres.find(({ anchor }) => anchor.position.line === start.line);
    if (known) known.maxNodes += nodesPerExpansion;
    else
      this.centres.push({ anchor: new Anchor(this.document, start), maxNodes: nodesPerExpansion });
  }

  follow(edit: vscode.TextDocumentChangeEvent): void {
    for (const { anchor } of this.centres) anchor.follow(edit);
  }

  async fitsWhole(token: vscode.CancellationToken): Promise<boolean> {
    if (this.document.lineCount > mostLinesDrawnWhole) return false;
    return (await this.wholeGraph(token)).nodes.length <= mostNodesDrawnWhole;
  }

  /** Gives a large file that has no centre yet the first function that calls another. */
  async keepSmall(token: vscode.CancellationToken): Promise<void> {
    if (!this.isWhole) return;
    const { nodes, edges } = await this.wholeGraph(token);
    const first = nodes[edges[0]?.from ?? 0];
    if (first && nodes.length > mostNodesDrawnWhole) this.centreOn(first.range.start);
  }

  async picture(verdicts: boolean, token: vscode.CancellationToken): Promise<Picture> {
    if (this.isWhole && !verdicts) return new Picture([await this.wholeGraph(token)]);
    const scopes = this.isWhole
      ? [{}]
      : this.centres.map(({ anchor, maxNodes }) => ({ position: anchor.position, maxNodes }));
    const ask = (scope: object) =>
      this.server.ask(callGraph, this.document, { ...scope, verdicts }, token);
    return new Picture(await Promise.all(scopes.map(ask)));
  }

  /** The functions of the whole file that have `query` in their name or symbol, shortest name first. */
  async search(query: string, token: vscode.CancellationToken): Promise<CallGraphNode[]> {
    const wanted = query.replace(/^@/, '').toLowerCase();
    return (await this.wholeGraph(token)).nodes
      .filter((node) =>
        [qualifiedName(node), node.name].some((name) => name.toLowerCase().includes(wanted)),
      )
      .sort((a, b) => qualifiedName(a).length - qualifiedName(b).length);
  }

  private async wholeGraph(token: vscode.CancellationToken): Promise<CallGraph> {
    const { version } = this.document;
    if (this.everything?.version !== version)
      this.everything = {
        version,
        graph: await this.server.ask(callGraph, this.document, {}, token),
      };
    return this.everything.graph;
  }
}
