/** The list below the graph: each call with its verdict and reason, in reach of the keyboard. */
import { select } from 'd3-selection';
import type { Scene, SceneEdge, SceneNode } from '../src/graph/messages';
import { tell } from './host';

const mostRows = 200;

function noteOn(
  { declaration, broken, expandable, whyUndecided = '' }: SceneNode,
  calls: number,
): string {
  if (declaration) return 'It has no body.';
  // Otherwise the calls give the reason.
  if (whyUndecided && (broken || calls === 0)) return whyUndecided;
  if (expandable) return 'It may make calls that are not drawn.';
  return calls === 0 ? 'It calls no function by name.' : '';
}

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
  const callee = picked && byKey.get(picked.to);
  select('#subject').text([from?.name, callee?.name].filter(Boolean).join(' → '));
  select('#note').text(
    total > rows.length
      ? `${rows.length} of ${total} calls are listed.`
      : from && !picked
        ? noteOn(from, total)
        : '',
  );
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
