import { select } from 'd3-selection';
import type { SceneEdge, SceneNode } from '../src/graph/messages';

/** Each way of drawing an edge, by its CSS class, with what it means. */
export const edgeStyles = {
  inlined: 'inlined',
  kept: 'kept',
  mixed: 'differs by call',
  removed: 'removed',
  undecided: 'undecided',
  call: 'call',
  reference: 'address taken',
  child: 'nested',
};

const nodeTraits = {
  recursive: 'recursive',
  declaration: 'declaration',
  unreachable: 'unreachable',
  broken: 'not parsed',
};

export function styleOf({ verdict, kind }: SceneEdge): keyof typeof edgeStyles {
  return verdict ?? kind;
}

export function traitsOf(node: SceneNode): { name: string; meaning: string }[] {
  return Object.entries(nodeTraits)
    .filter(([name]) => node[name as keyof typeof nodeTraits])
    .map(([name, meaning]) => ({ name, meaning }));
}

/** Explains only what the picture has in it. */
export function drawLegend(nodes: SceneNode[], edges: SceneEdge[]): void {
  const legend = select('#legend').text('');
  const entry = (meaning: string) => {
    const item = legend.append('span');
    const sample = item.append('svg').attr('width', 22).attr('height', 12);
    item.append('span').text(meaning);
    return sample.append('g');
  };
  const used = new Set<string>([
    ...edges.map(styleOf),
    ...nodes.flatMap(traitsOf).map((t) => t.name),
  ]);
  for (const [name, meaning] of Object.entries(edgeStyles).filter(([name]) => used.has(name)))
    entry(meaning)
      .attr('class', `sample ${name}`)
      .append('path')
      .attr('class', 'line')
      .attr('d', 'M0,6H22');
  for (const [name, meaning] of Object.entries(nodeTraits).filter(([name]) => used.has(name)))
    entry(meaning)
      .attr('class', `sample ${name}`)
      .append('path')
      .attr('class', 'shape')
      .attr('d', 'M1,1H21V11H1Z');
}
