/** The call graph's webview: it draws the scenes that it is sent, and reports what the user does. */
import { select } from 'd3-selection';
import type { Scene, SceneEdge, SceneNode, ToWebview } from '../src/graph/messages';
import { Camera, smallestReadableScale } from './Camera';
import { listCalls } from './details';
import { defineArrowheads, draw, edgeShapes, emphasise, nodeShapes } from './draw';
import { api, element, tell } from './host';
import { layOut, type Layout, type Point, shapeOf } from './layout';
import { SearchBox } from './SearchBox';

const zoomStep = 1.3;
const mostNodesTriedBothWays = 60;
const directions: Partial<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

class GraphPage {
  private readonly svg = element('graph', SVGSVGElement);
  private readonly camera = new Camera(this.svg, element('world', SVGGElement));
  private readonly search = new SearchBox(
    (query) => this.markMatches(query),
    () => this.focus(this.tabStop),
  );
  private readonly ruler = new OffscreenCanvas(1, 1).getContext('2d');
  private scene: Scene = { nodes: [], edges: [], clusters: [] };
  private layout = layOut(this.scene, () => 0, 'right');
  /** The function that the editor's cursor is in. */
  private current?: string;
  /** The node that the user last acted on, which keys apply to and a new layout holds still. */
  private active?: string;
  /** The edge that was clicked. Its calls are listed in place of those of a function. */
  private picked?: SceneEdge;

  constructor() {
    defineArrowheads();
    select('#zoom-in').on('click', () => this.camera.zoomBy(zoomStep));
    select('#zoom-out').on('click', () => this.camera.zoomBy(1 / zoomStep));
    select('#whole').on('click', () => tell({ type: 'whole' }));
    select('#fit').on('click', () => this.camera.frame(this.layout.bounds));
    document.addEventListener('keydown', (event) => {
      const modified = event.ctrlKey || event.metaKey || event.altKey;
      if (modified || event.target instanceof HTMLInputElement) return;
      if (this.onKey(event.key, event.target instanceof SVGElement)) event.preventDefault();
    });
  }

  receive(message: ToWebview): void {
    switch (message.type) {
      case 'scene':
        api.setState(message.state);
        element('whole', HTMLButtonElement).hidden = message.state.centres.length === 0;
        this.show(message.scene, message.fresh);
        break;
      case 'cursor':
        this.moveCursor(message.key);
        break;
      case 'status':
        select('#status').text(message.text);
        select('#remark').text(message.remark);
        document.body.classList.toggle('stale', message.stale === true);
        break;
      case 'matches':
        this.search.showMatches(message.query, message.names, message.total);
    }
  }

  private boxOf(key: string | undefined) {
    return key === undefined ? undefined : this.layout.nodes.get(key);
  }

  private get tabStop(): string | undefined {
    return [this.active, this.current].find((key) => this.boxOf(key)) ?? this.scene.nodes[0]?.key;
  }

  private show(scene: Scene, fresh: boolean): void {
    // Until the inliner answers again, an edge keeps its colour rather than blink at every key.
    const earlier = new Map(this.scene.edges.map(({ key, verdict }) => [key, verdict]));
    for (const edge of fresh ? [] : scene.edges) edge.verdict ??= earlier.get(edge.key);
    const reshaped = shapeOf(scene) !== shapeOf(this.scene);
    const restart = fresh || this.scene.nodes.length === 0;
    const hadFocus = document.hasFocus() && document.activeElement instanceof SVGElement;
    if (fresh) this.active = undefined;
    const held = this.tabStop;
    const before = this.boxOf(held);
    this.scene = scene;
    this.picked = scene.edges.find(({ key }) => key === this.picked?.key);
    if (reshaped) this.layout = this.arrange(restart);
    draw(scene, this.layout, {
      pick: (edge) => {
        this.picked = edge;
        this.markNodes();
        tell({ type: 'open', key: edge.key });
      },
      expand: (node) => this.expand(node),
      focused: ({ key }) => this.activate(key),
    });
    this.markNodes();
    const after = this.boxOf(held);
    if (restart || (reshaped && (this.camera.isFramed || !after)))
      this.camera.frame(this.layout.bounds, this.boxOf(this.tabStop));
    else if (reshaped && before && after) this.camera.hold(before, after);
    if (hadFocus && !this.picked) this.focus(this.tabStop);
  }

  /** A long chain of long names fits better downwards. A picture that grows keeps its flow. */
  private arrange(isNew: boolean): Layout {
    const widthOf = (text: string) => this.widthOf(text);
    const first = layOut(this.scene, widthOf, isNew ? 'right' : this.layout.flow);
    const scale = this.camera.scaleFor(first.bounds);
    if (
      !isNew ||
      scale >= smallestReadableScale ||
      this.scene.nodes.length > mostNodesTriedBothWays
    )
      return first;
    const second = layOut(this.scene, widthOf, 'down');
    return this.camera.scaleFor(second.bounds) > scale ? second : first;
  }

  private widthOf(text: string): number {
    if (!this.ruler) return 0;
    const { fontSize, fontFamily } = getComputedStyle(this.svg);
    this.ruler.font = `${fontSize} ${fontFamily}`;
    return this.ruler.measureText(text).width;
  }

  private moveCursor(key: string | undefined): void {
    if (key === this.current) return;
    this.current = key;
    if (key !== this.picked?.from) this.picked = undefined;
    const box = this.boxOf(key);
    if (box) {
      this.active = key;
      this.camera.bringIntoView(box);
      if (!this.picked && document.hasFocus() && document.activeElement instanceof SVGElement)
        this.focus(key);
    }
    this.markNodes();
  }

  private markNodes(): void {
    const { tabStop } = this;
    nodeShapes()
      .classed('current', ({ key }) => key === this.current)
      .attr('tabindex', ({ key }) => (key === tabStop ? 0 : -1));
    edgeShapes().classed('picked', ({ key }) => key === this.picked?.key);
    listCalls(this.scene, tabStop, this.picked);
  }

  private markMatches(query: string): void {
    const wanted = query.replace(/^@/, '').toLowerCase();
    nodeShapes().classed('dimmed', ({ name }) => !name.toLowerCase().includes(wanted));
  }

  private activate(key: string): void {
    this.active = key;
    this.picked = undefined;
    this.markNodes();
  }

  private focus(key: string | undefined): void {
    nodeShapes()
      .filter((node) => node.key === key)
      .node()
      ?.focus({ preventScroll: true });
  }

  private expand({ key, expandable }: SceneNode): void {
    this.activate(key);
    if (expandable) tell({ type: 'expand', key });
  }

  /** Moves the focus to the nearest node that way. Along the flow, a caller or callee comes first. */
  private step(direction: Point): void {
    const key = this.tabStop;
    const origin = this.boxOf(key);
    if (!origin) return;
    const linked = new Set(
      this.scene.edges.filter((e) => e.from === key || e.to === key).flatMap((e) => [e.from, e.to]),
    );
    const [best] = [...this.layout.nodes]
      .map(([key, box]) => {
        const [dx, dy] = [box.x - origin.x, box.y - origin.y];
        const along = dx * direction.x + dy * direction.y;
        const across = Math.abs(dx * direction.y + dy * direction.x);
        return {
          key,
          box,
          along,
          cost: along + 4 * across,
          near: direction[this.layout.flow === 'down' ? 'y' : 'x'] !== 0 && linked.has(key),
        };
      })
      .filter(({ along }) => along > 1)
      .sort((a, b) => Number(b.near) - Number(a.near) || a.cost - b.cost);
    if (!best) return;
    this.focus(best.key);
    emphasise(best.key);
    this.camera.bringIntoView(best.box);
  }

  /** False for a key that means nothing here. */
  private onKey(key: string, onNode: boolean): boolean {
    const node = onNode ? this.scene.nodes.find((n) => n.key === this.active) : undefined;
    const direction = directions[key];
    if (direction && onNode) this.step(direction);
    else if (direction) this.focus(this.tabStop);
    else if (key === '/') this.search.focus();
    else if (key === '+' || key === '=') this.camera.zoomBy(zoomStep);
    else if (key === '-') this.camera.zoomBy(1 / zoomStep);
    else if (key === 'w') tell({ type: 'whole' });
    else if (key === '0') this.camera.frame(this.layout.bounds);
    else if (node && key === 'Enter') tell({ type: 'open', key: node.key });
    else if (node && key === 'c') tell({ type: 'centre', key: node.key });
    else if (node && key === ' ') this.expand(node);
    else return false;
    return true;
  }
}

const page = new GraphPage();
window.addEventListener('message', ({ data }: MessageEvent<ToWebview>) => page.receive(data));
tell({ type: 'ready' });
