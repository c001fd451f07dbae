import { select } from 'd3-selection';
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from 'd3-zoom';
import type { Box, Point } from './layout';

/** Names cannot be read below this scale. */
export const smallestReadableScale = 0.7;
const largestFittedScale = 1.25;

/** Pan and zoom. */
export class Camera {
  private readonly zoom = zoom<SVGSVGElement, unknown>().scaleExtent([0.05, 4]).clickDistance(4);
  private readonly surface;
  /** How the picture was last framed, for as long as the user has not moved it. */
  private framing?: () => void;

  constructor(
    private readonly svg: SVGSVGElement,
    world: SVGGElement,
  ) {
    this.zoom.on('zoom', ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) => {
      world.setAttribute('transform', transform.toString());
      this.framing = undefined;
    });
    this.surface = select(svg).call(this.zoom).on('dblclick.zoom', null);
    new ResizeObserver(() => this.framing?.()).observe(svg);
  }

  get isFramed(): boolean {
    return this.framing !== undefined;
  }

  /** The scale at which all of `bounds` is in sight. */
  scaleFor(bounds: Box): number {
    const { clientWidth: width, clientHeight: height } = this.svg;
    return Math.min(width / bounds.width, height / bounds.height, largestFittedScale);
  }

  /** Shows all of `bounds`, unless that is too small to read and there is a `subject` to show. */
  frame(bounds: Box, subject?: Point): void {
    const { clientWidth: width, clientHeight: height } = this.svg;
    const fitted = this.scaleFor(bounds);
    const scale = subject ? Math.max(fitted, smallestReadableScale) : fitted;
    // Keeps the subject as near to the middle as leaves no side empty.
    const centre = (axis: 'x' | 'y', extent: number, room: number) => {
      const slack = Math.max(0, (extent - room / scale) / 2);
      return (
        bounds[axis] + Math.max(-slack, Math.min(slack, (subject ?? bounds)[axis] - bounds[axis]))
      );
    };
    if (width > 0 && height > 0) {
      const view = zoomIdentity.translate(width / 2, height / 2).scale(scale);
      const [x, y] = [centre('x', bounds.width, width), centre('y', bounds.height, height)];
      this.zoom.transform(this.surface, view.translate(-x, -y));
    }
    this.framing = () => this.frame(bounds, subject);
  }

  zoomBy(factor: number): void {
    this.zoom.scaleBy(this.surface, factor);
  }

  /** Keeps a node still on the screen while the layout moves it. */
  hold(from: Point, to: Point): void {
    this.zoom.translateBy(this.surface, from.x - to.x, from.y - to.y);
  }

  bringIntoView({ x, y, width, height }: Box): void {
    const view = zoomTransform(this.svg);
    const [left, top] = view.apply([x - width / 2, y - height / 2]);
    const [right, bottom] = view.apply([x + width / 2, y + height / 2]);
    if (left < 0 || top < 0 || right > this.svg.clientWidth || bottom > this.svg.clientHeight)
      this.zoom.translateTo(this.surface, x, y);
  }
}
