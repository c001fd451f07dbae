import { curveBumpX, curveBumpY, line } from 'd3-shape';
import type { Box, Flow, Point } from './layout';

/** An edge that runs right to left sits this much lower, clear of the one that it answers. */
const backEdgeDrop = 7;

const curves = {
  right: line<Point>(
    ({ x }) => x,
    ({ y }) => y,
  ).curve(curveBumpX),
  down: line<Point>(
    ({ y }) => y,
    ({ x }) => x,
  ).curve(curveBumpY),
};

/**
 * dagre aims an edge at the centres of its nodes, which takes a fan of them through the other
 * nodes of a column. These cross each column level, at dagre's height, and bend only in the gaps.
 * It works as if calls went to the right, and turns only the finished path.
 */
export class Router {
  private readonly columnWidths = new Map<number, number>();

  constructor(
    nodes: Box[],
    private readonly flow: Flow,
  ) {
    for (const { x, width } of nodes)
      this.columnWidths.set(x, Math.max(width, this.columnWidths.get(x) ?? 0));
  }

  route(from: Box, to: Box, via: Point[]): string {
    const forward = Math.sign(to.x - from.x);
    const drop = forward < 0 ? backEdgeDrop : 0;
    const side = ({ x, y }: Point, sign: number, width = this.columnWidths.get(x) ?? 0) => ({
      x: x + (sign * width) / 2,
      y: y + drop,
    });
    const crossings = via
      .slice(1, -1)
      .filter(({ x }) => this.columnWidths.has(x))
      .flatMap((point) => [side(point, -forward), side(point, forward)]);
    const start = [side(from, forward, from.width), side(from, forward)];
    // The last stretch is never empty, as the arrowhead takes its direction from it.
    const approach = side(to, -forward, (this.columnWidths.get(to.x) ?? 0) + 12);
    return (
      curves[this.flow]([...start, ...crossings, approach, side(to, -forward, to.width)]) ?? ''
    );
  }
}

/** A function that calls itself. */
export function loopOn({ x, y, width, height }: Box, flow: Flow): string {
  if (flow === 'down') return `M${x - width / 2},${y + 9} c-18,0 -18,-18 0,-18`;
  return `M${x + 14},${y + height / 2} c0,18 -28,18 -28,0`;
}
