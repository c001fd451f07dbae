import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { locate, subjectAt } from '../common/outline';
import { counted } from '../common/text';
import { type CallGraph, callGraph, type CallGraphNode } from '../protocol';
import type { Server } from '../server/Server';
import type { GraphState } from './messages';
import { Picture, qualifiedName } from './Picture';

/** A file within both limits is drawn whole. The first spares a large one the question. */
const mostLinesDrawnWhole = 5000;
const mostNodesDrawnWhole = 40;
/** Past this, the layout takes many seconds. */
const mostDrawnOnRequest = { nodes: 300, edges: 600 };
const nodesPerExpansion = 24;

/** Which part of one document's call graph is shown: all of it, or what the user has opened up. */
export class Explorer {
  private everything?: { revision: string; graph: CallGraph };

  constructor(
    private readonly server: Server,
    readonly document: vscode.TextDocument,
    private centres: GraphState['centres'] = [],
  ) {}

  get state(): GraphState {
    return { uri: this.document.uri.toString(), centres: this.centres };
  }

  get isWhole(): boolean {
    return this.centres.length === 0;
  }

  async centreOn(start: lsp.Position, token: vscode.CancellationToken): Promise<void> {
    this.centres = [{ subject: await this.subjectAt(start, token), maxNodes: nodesPerExpansion }];
  }

  /** Adds the neighbours of the function that starts here, or more of them. */
  async expand(start: lsp.Position, token: vscode.CancellationToken): Promise<void> {
    const subject = await this.subjectAt(start, token);
    const known = this.centres.find(
      (centre) => JSON.stringify(centre.subject) === JSON.stringify(subject),
    );
    if (known) known.maxNodes += nodesPerExpansion;
    else this.centres.push({ subject, maxNodes: nodesPerExpansion });
  }

  /** Gives the reason if it cannot. */
  async showWhole(token: vscode.CancellationToken): Promise<string | undefined> {
    const graph = await this.wholeGraph(token);
    if (!isDrawable(graph))
      return `The whole graph is too large to draw: ${counted(graph.nodes.length, 'function')}, ${counted(graph.edges.length, 'edge')}.`;
    this.centres = [];
    return undefined;
  }

  async fitsWhole(token: vscode.CancellationToken): Promise<boolean> {
    if (this.document.lineCount > mostLinesDrawnWhole) return false;
    return (await this.wholeGraph(token)).nodes.length <= mostNodesDrawnWhole;
  }

  /** Gives a large file that has no centre yet the first function that calls another. */
  async keepSmall(token: vscode.CancellationToken): Promise<void> {
    if (!this.isWhole) return;
    const graph = await this.wholeGraph(token);
    const first = graph.nodes[graph.edges[0]?.from ?? 0];
    if (first && !isDrawable(graph)) await this.centreOn(first.range.start, token);
  }

  /** A centre that is gone is left out until it comes back. Throws if all are. */
  async picture(verdicts: boolean, token: vscode.CancellationToken): Promise<Picture> {
    const { server, document } = this;
    if (this.isWhole) {
      const graph = verdicts
        ? server.ask(callGraph, document, { verdicts }, token)
        : this.wholeGraph(token);
      return new Picture([await graph]);
    }
    const scopes = [];
    let failure: unknown;
    for (const { subject, maxNodes } of this.centres) {
      try {
        const { range } = await locate(server, subject, token);
        scopes.push({ position: range.start, maxNodes, wholeScc: true, verdicts });
      } catch (error) {
        if (error instanceof vscode.CancellationError) throw error;
        failure ??= error;
      }
    }
    if (scopes.length === 0) throw failure;
    return new Picture(
      await Promise.all(scopes.map((scope) => server.ask(callGraph, document, scope, token))),
    );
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

  private subjectAt(position: lsp.Position, token: vscode.CancellationToken) {
    return subjectAt(this.server, { document: this.document, position }, token);
  }

  private async wholeGraph(token: vscode.CancellationToken): Promise<CallGraph> {
    const revision = this.server.revisionOf(this.document);
    if (this.everything?.revision !== revision)
      this.everything = {
        revision,
        graph: await this.server.ask(callGraph, this.document, {}, token),
      };
    return this.everything.graph;
  }
}

function isDrawable({ nodes, edges }: CallGraph): boolean {
  return nodes.length <= mostDrawnOnRequest.nodes && edges.length <= mostDrawnOnRequest.edges;
}
