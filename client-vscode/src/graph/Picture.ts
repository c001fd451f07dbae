import type * as lsp from 'vscode-languageclient';
import { asPosition, asRange } from '../common/ranges';
import { counted, distinctLabels } from '../common/text';
import type { CallGraph, CallGraphEdge, CallGraphNode } from '../protocol';
import type { Scene, SceneEdge, SceneNode, Verdict } from './messages';

const mostCallsDescribed = 100;
const longestLabel = 30;

export function qualifiedName({ scope = [], name, displayName }: CallGraphNode): string {
  return [...scope, displayName ?? name].join('::');
}

function verdictOf({ verdicts }: CallGraphEdge): Verdict | undefined {
  const outcomes = new Set(verdicts?.map(({ outcome }) => outcome));
  return outcomes.size > 1 ? 'mixed' : [...outcomes][0];
}

function describe({ kind, ranges, verdicts }: CallGraphEdge): SceneEdge['calls'] {
  const fallback = { call: 'call', child: 'nested', reference: 'address taken' }[kind];
  return ranges.slice(0, mostCallsDescribed).map(({ start }, index) => {
    const { outcome = fallback, reason } = verdicts?.[index] ?? {};
    return { line: start.line + 1, description: outcome + (reason ? ` · ${reason.message}` : '') };
  });
}

/** The union of the server's answers for one version: a whole graph, or some neighbourhoods. */
export class Picture {
  private readonly nodes = new Map<string, SceneNode>();
  private readonly edges = new Map<string, SceneEdge>();
  private readonly clusterOf = new Map<string, Set<string>>();
  /** The full size of each member's SCC. */
  private readonly sccSizes = new Map<string, number>();
  private readonly ranges = new Map<string, lsp.Range[]>();
  private readonly nodeAtStart = new Map<string, SceneNode>();
  /** Why a function has no answer, by where it starts. */
  private readonly gaps = new Map<string, string>();

  constructor(parts: CallGraph[]) {
    for (const part of parts) this.add(part);
    const nodes = [...this.nodes.values()];
    const labels = distinctLabels(
      nodes.map(({ name }) => name),
      longestLabel,
    );
    nodes.forEach((node, index) => (node.label = labels[index] ?? node.label));
  }

  get scene(): Scene {
    const clusters = [...new Set(this.clusterOf.values())].map(([...members]) => ({
      members,
      hidden: (this.sccSizes.get(members[0] ?? '') ?? 0) - members.length,
    }));
    return {
      nodes: [...this.nodes.values()],
      edges: [...this.edges.values()],
      clusters: clusters.filter(({ members, hidden }) => members.length + hidden > 1),
    };
  }

  /** Empty if every function has an answer. */
  get shortfall(): string {
    const [first = ''] = this.gaps.values();
    const others = this.gaps.size - 1;
    return others > 0
      ? `${first} Not analysed either: ${counted(others, 'more function')}.`
      : first;
  }

  /** Of a function, or of one of an edge's ops. */
  rangeOf(key: string, call = 0): lsp.Range | undefined {
    return this.ranges.get(key)?.[call];
  }

  /** The innermost function, of those shown. */
  keyAt(position: lsp.Position): string | undefined {
    return [...this.nodes.keys()].findLast((key) => {
      const range = this.rangeOf(key);
      return range && asRange(range).contains(asPosition(position));
    });
  }

  private add({ nodes, edges, sccs, focus, truncated, undecided }: CallGraph): void {
    for (const { range, message } of undecided) this.gaps.set(JSON.stringify(range.start), message);
    const shown = nodes.map((node) => {
      const added = this.addNode(node);
      if (!node.frontier && !(truncated && node.id === focus)) added.expandable = false;
      return added;
    });
    for (const scc of sccs.filter(({ recursive }) => recursive)) {
      const members = scc.nodes.flatMap((id) => shown[id] ?? []);
      // Two neighbourhoods can each hold a part of one SCC.
      const known = new Set(members.map(({ key }) => this.clusterOf.get(key) ?? [key]));
      const cluster = new Set([...known].flatMap((keys) => [...keys]));
      for (const key of cluster) this.clusterOf.set(key, cluster);
      for (const member of members) {
        member.recursive = true;
        this.sccSizes.set(member.key, members.length + (scc.omitted ?? 0));
      }
    }
    for (const edge of edges) {
      const [from, to] = [shown[edge.from], shown[edge.to]];
      if (!from || !to) continue;
      // Calls among mere neighbours would bury those of the function itself, but cycles matter.
      const aside = nodes[edge.from]?.frontier && nodes[edge.to]?.frontier;
      if (!aside || this.clusterOf.get(from.key)?.has(to.key)) this.addEdge(edge, from.key, to.key);
    }
  }

  private addNode(node: CallGraphNode): SceneNode {
    const start = JSON.stringify(node.range.start);
    const known = this.nodeAtStart.get(start);
    if (known) return known;
    const name = qualifiedName(node);
    const symbol = qualifiedName({ ...node, displayName: undefined });
    // Names repeat across the chunks of a split file.
    let key = `0 ${symbol}`;
    for (let repeat = 1; this.nodes.has(key); repeat++) key = `${repeat} ${symbol}`;
    const added = {
      key,
      name,
      label: name,
      declaration: node.declaration,
      unreachable: !node.reachable,
      broken: node.notParsed === true,
      whyUndecided: this.gaps.get(start),
      recursive: false,
      expandable: true,
    };
    this.nodes.set(key, added);
    this.nodeAtStart.set(start, added);
    this.ranges.set(key, [node.range]);
    return added;
  }

  private addEdge(edge: CallGraphEdge, from: string, to: string): void {
    const { kind, ranges } = edge;
    const key = JSON.stringify([from, to, kind]);
    this.edges.set(key, {
      key,
      from,
      to,
      kind,
      verdict: verdictOf(edge),
      calls: describe(edge),
      total: ranges.length,
    });
    this.ranges.set(key, ranges);
  }
}
