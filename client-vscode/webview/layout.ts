import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from '@dagrejs/dagre';
import type { Scene, SceneEdge, SceneNode } from '../src/graph/messages';
import { loopOn, Router } from './Router';

export interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are the centre. */
export interface Box extends Point {
  width: number;
  height: number;
}

/** The way from callers to callees. */
export type Flow = 'right' | 'down';

export interface Layout {
  flow: Flow;
  bounds: Box;
  nodes: Map<string, Box>;
  /** SVG paths. */
  edges: Map<string, string>;
  clusters: (Box & { hidden: number })[];
}

const nodeHeight = 26;
const nodePadding = 12;
const clusterPadding = 10;

export function labelOf({ label, recursive }: SceneNode): string {
  return label + (recursive ? ' ↻' : '');
}

/** Scenes of one shape have one layout, whatever their verdicts. */
export function shapeOf({ nodes, edges, clusters }: Scene): string {
  return JSON.stringify([nodes.map((n) => [n.key, labelOf(n)]), edges.map((e) => e.key), clusters]);
}

/** Tighter than the room that dagre reserves for a cluster. */
function around(boxes: Box[]): Box {
  const extent = (axis: 'x' | 'y', size: 'width' | 'height') => {
    const low = Math.min(...boxes.map((box) => box[axis] - box[size] / 2));
    const high = Math.max(...boxes.map((box) => box[axis] + box[size] / 2));
    return [(low + high) / 2, high - low + 2 * clusterPadding] as const;
  };
  const [[x, width], [y, height]] = [extent('x', 'width'), extent('y', 'height')];
  return { x, y, width, height };
}

function transposed({ x, y, width, height }: Box): Box {
  return { x: y, y: x, width: height, height: width };
}

/** A graph that flows down is laid out to the right, and mirrored on its diagonal. */
export function layOut(scene: Scene, widthOf: (text: string) => number, flow: Flow): Layout {
  const turn = (box: Box) => (flow === 'down' ? transposed(box) : box);
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ compound: true, multigraph: true });
  graph.setGraph({
    rankdir: 'LR',
    nodesep: 14,
    edgesep: 8,
    ranksep: flow === 'down' ? 36 : 56,
    marginx: 24,
    marginy: 24,
  });
  for (const node of scene.nodes)
    graph.setNode(node.key, {
      ...turn({ x: 0, y: 0, width: widthOf(labelOf(node)) + 2 * nodePadding, height: nodeHeight }),
    });
  scene.clusters.forEach(({ members }, index) => {
    graph.setNode(`cluster ${index}`, { width: 0, height: 0 });
    for (const member of members) graph.setParent(member, `cluster ${index}`);
  });
  for (const { from, to, key } of scene.edges) graph.setEdge(from, to, {}, key);
  if (scene.nodes.length > 0) layout(graph);

  const placeOf = (key: string): Box => ({ x: 0, y: 0, ...graph.node(key) });
  const boxOf = (key: string) => turn(placeOf(key));
  const router = new Router(
    scene.nodes.map(({ key }) => placeOf(key)),
    flow,
  );
  const routeOf = ({ from, to, key }: SceneEdge) =>
    from === to
      ? loopOn(boxOf(from), flow)
      : router.route(placeOf(from), placeOf(to), graph.edge(from, to, key).points ?? []);
  const { width = 0, height = 0 } = graph.graph();
  return {
    flow,
    bounds: turn({ x: width / 2, y: height / 2, width, height }),
    nodes: new Map(scene.nodes.map(({ key }) => [key, boxOf(key)])),
    edges: new Map(scene.edges.map((edge) => [edge.key, routeOf(edge)])),
    clusters: scene.clusters.map(({ members, hidden }) => ({
      ...around(members.map(boxOf)),
      hidden,
    })),
  };
}
