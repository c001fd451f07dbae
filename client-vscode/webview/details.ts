/** The list below the graph: each call with its verdict and reason, in reach of the keyboard. */
import { select } from 'd3-selection';
import type { Scene, SceneEdge } from '../src/graph/messages';
import { tell } from './host';

const mostRows = 200;

/** Lists the calls of the edge if there is one, or else those that the function makes. */
export function listCalls({ nodes, edges }: Scene, caller?: string, picked?: SceneEdge): void {
  const byKey = new Map(nodes.map((node) => [node.key, node]));
  const from = byKey.get(picked?.from ?? caller ?? '');
  const listed = picked ? [picked] : edges.filter((edge) => edge.from === caller);
  const rows = listed
    .flatMap(({ key, to, calls }) => calls.map((call, index) => ({ ...call, key, to, index })))
    .sort((a, b) => a.line - b.line)
    .slice(0, mostRows);
  const total = listed.reduce((sum, edge) => sum + edge.total, 0);
  const notes = [
    picked && `→ ${byKey.get(picked.to)?.name ?? ''}`,
    total > rows.length && `(${rows.length} of ${total} calls)`,
    !picked && from?.expandable && '(it may make calls that are not drawn)',
    from?.whyUndecided,
    total === 0 &&
      from &&
      !from.expandable &&
      !from.whyUndecided &&
      (from.declaration ? 'has no body' : 'calls no function by name'),
  ];
  select('#subject').text([from?.name, ...notes].filter(Boolean).join(' '));
  select('#calls')
    .selectAll<HTMLLIElement, (typeof rows)[number]>('li')
    .data(rows, ({ key, index }) => `${index} ${key}`)
    .join((entering) => {
      const item = entering.append('li');
      item.append('button');
      return item;
    })
    .select('button')
    .text(
      ({ line, to, description }) => `Line ${line}: ${byKey.get(to)?.label ?? ''} · ${description}`,
    )
    .on('click', (_, { key, index }) => tell({ type: 'open', key, call: index }));
}
