/** Turns a scene into SVG. The user's names go in through `text` and attributes, never as markup. */
import { type BaseType, select, type Selection } from 'd3-selection';
import type { Scene, SceneEdge, SceneNode } from '../src/graph/messages';
import { tell } from './host';
import { type Box, labelOf, type Layout, type Point } from './layout';
import { drawLegend, edgeStyles, styleOf, traitsOf } from './legend';

const mostCallsInTooltip = 8;

export const nodeShapes = () => select('#nodes').selectAll<SVGGElement, SceneNode>('.node');
export const edgeShapes = () => select('#edges').selectAll<SVGGElement, SceneEdge>('.edge');

export function defineArrowheads(): void {
  select('defs')
    .selectAll('marker')
    .data(Object.keys(edgeStyles))
    .join('marker')
    .attr('id', (style) => `arrow-${style}`)
    .attr('class', (style) => style)
    .attr('markerUnits', 'userSpaceOnUse')
    .attr('markerWidth', 8)
    .attr('markerHeight', 8)
    .attr('refX', 7)
    .attr('refY', 4)
    .attr('orient', 'auto')
    .append('path')
    .attr('d', 'M0,0.5L8,4L0,7.5Z');
}

function size<E extends BaseType, T>(
  rects: Selection<E, T, BaseType, unknown>,
  boxOf: (datum: T) => Box | undefined,
): void {
  rects.each(function (datum) {
    const { width = 0, height = 0 } = boxOf(datum) ?? {};
    select(this)
      .attr('x', -width / 2)
      .attr('y', -height / 2)
      .attr('width', width)
      .attr('height', height);
  });
}

const translation = (point?: Point) => `translate(${point?.x ?? 0},${point?.y ?? 0})`;

function drawClusters(clusters: Layout['clusters']): void {
  select('#clusters')
    .selectAll('rect')
    .data(clusters)
    .join('rect')
    .attr('class', 'cluster')
    .attr('transform', translation)
    .call(size, (box: Box) => box);
  select('#clusters')
    .selectAll('text')
    .data(clusters.filter(({ hidden }) => hidden > 0))
    .join('text')
    .attr('transform', ({ x, y, height }) => translation({ x, y: y - height / 2 - 3 }))
    .text(({ hidden }) => `+${hidden.toLocaleString('en')} in this cycle`);
}

function drawEdges(edges: SceneEdge[], layout: Layout, actions: Actions): void {
  const shapes = edgeShapes()
    .data(edges, ({ key }) => key)
    .join((entering) => {
      const group = entering.append('g').on('click', (_, edge) => actions.pick(edge));
      group.append('title');
      group.append('path').attr('class', 'target');
      group.append('path').attr('class', 'line');
      return group;
    })
    .attr('class', (edge) => `edge ${styleOf(edge)}`);
  const route = ({ key }: SceneEdge) => layout.edges.get(key) ?? '';
  shapes.select('title').text(({ calls }) =>
    calls
      .slice(0, mostCallsInTooltip)
      .map(({ line, description }) => `Line ${line}: ${description}`)
      .join('\n'),
  );
  shapes.select('.target').attr('d', route);
  shapes
    .select('.line')
    .attr('d', route)
    .attr('marker-end', (edge) => `url(#arrow-${styleOf(edge)})`);
}

export interface Actions {
  pick(edge: SceneEdge): void;
  expand(node: SceneNode): void;
  focused(node: SceneNode): void;
}

function drawNodes(nodes: SceneNode[], layout: Layout, actions: Actions): void {
  const boxOf = ({ key }: SceneNode) => layout.nodes.get(key);
  const summary = (node: SceneNode) =>
    [node.name, ...traitsOf(node).map((t) => t.meaning)].join(', ') +
    (node.whyUndecided ? `. ${node.whyUndecided}` : '');
  const shapes = nodeShapes()
    .data(nodes, ({ key }) => key)
    .join((entering) => {
      const group = entering
        .append('g')
        .attr('role', 'button')
        .on('click', (_, { key }) => tell({ type: 'open', key }))
        .on('dblclick', (_, { key }) => tell({ type: 'centre', key }))
        .on('focus', (_, node) => actions.focused(node))
        .on('pointerenter', (_, { key }) => emphasise(key))
        .on('pointerleave blur', () => emphasise(undefined));
      group.append('title');
      group.append('rect').attr('class', 'shape');
      group.append('text').attr('class', 'label');
      const more = group.append('g').attr('class', 'more');
      more.append('title').text('Show more callers and callees (Space)');
      more.append('circle').attr('r', 6.5);
      more.append('path').attr('d', 'M-3.5,0H3.5M0,-3.5V3.5');
      more.on('click', (event: Event, node) => {
        event.stopPropagation();
        actions.expand(node);
      });
      return group;
    })
    .attr('class', (node) => ['node', ...traitsOf(node).map(({ name }) => name)].join(' '))
    .classed('expandable', ({ expandable }) => expandable)
    .attr('aria-label', summary)
    .attr('transform', (node) => translation(boxOf(node)));
  shapes.select('title').text(summary);
  shapes.select('.label').text(labelOf);
  size(shapes.select('rect'), boxOf);
  shapes
    .select('.more')
    .attr('transform', (node) => translation({ x: (boxOf(node)?.width ?? 0) / 2, y: -10 }));
}

/** Dims the edges that do not touch a node. */
export function emphasise(key: string | undefined): void {
  edgeShapes().classed('dimmed', ({ from, to }) => key !== undefined && from !== key && to !== key);
}

export function draw({ nodes, edges }: Scene, layout: Layout, actions: Actions): void {
  drawClusters(layout.clusters);
  drawEdges(edges, layout, actions);
  drawNodes(nodes, layout, actions);
  drawLegend(nodes, edges);
}
