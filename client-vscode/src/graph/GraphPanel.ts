import * as path from 'node:path';
import type * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import { functionAt } from '../common/functionAt';
import { Refresher } from '../common/Refresher';
import type { Place, Sources } from '../common/Sources';
import { counted } from '../common/text';
import type { CallGraphNode } from '../protocol';
import type { Server } from '../server/Server';
import { Explorer } from './Explorer';
import type { FromWebview, ToWebview } from './messages';
import { page } from './page';
import { type Picture, qualifiedName } from './Picture';

const mostMatchesListed = 12;

/** Keeps the webview's picture in step with the text, the cursor and what the user opens up. */
export class GraphPanel extends Feature {
  private explorer?: Explorer;
  private picture?: Picture;
  /** Where to move to at the next refresh. */
  private destination?: Place;
  /** The next scene is about something else than the last. */
  private fresh = true;
  private query = '';
  private matches: CallGraphNode[] = [];
  /** The latest message of each type, for a webview that loads later. */
  private readonly posted = new Map<ToWebview['type'], ToWebview>();
  private loaded = false;
  private readonly refresher: Refresher;
  private readonly searcher: Refresher;

  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
    private readonly panel: vscode.WebviewPanel,
    dist: vscode.Uri,
  ) {
    super();
    const report = (text: string) => this.post({ type: 'status', text });
    this.refresher = this.own(new Refresher(200, (token) => this.refresh(token), report));
    this.searcher = this.own(new Refresher(60, (token) => this.search(token), report));
    this.own(panel.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message)));
    this.on(server.onDidChange, () => this.refresher.schedule());
    this.on(sources.onDidMove, () => this.followCursor());
    this.on(sources.onDidEdit, (edit) => {
      if (edit.document !== this.explorer?.document) return;
      this.explorer.follow(edit);
      this.picture = undefined;
      this.refresher.schedule();
    });
    let wasVisible = true;
    this.on(panel.onDidChangeViewState, () => {
      if (panel.visible && !wasVisible) this.refresher.schedule(0);
      wasVisible = panel.visible;
    });
    panel.webview.html = page(panel.webview, dist);
  }

  show(place: Place): void {
    this.panel.reveal();
    this.explorer = undefined;
    this.destination = place;
    this.refresher.schedule(0);
  }

  private post(message: ToWebview): void {
    this.posted.set(message.type, message);
    if (this.loaded) void this.panel.webview.postMessage(message);
  }

  private followCursor(): void {
    const { cursor } = this.sources;
    if (!cursor || !this.explorer) return;
    if (cursor.document === this.explorer.document) {
      // While the user types, the picture stays where it is.
      if (!this.picture || this.markCursor() || this.explorer.isWhole) return;
    }
    this.destination = cursor;
    this.refresher.schedule();
  }

  /** False if the cursor is in none of the functions shown. */
  private markCursor(): boolean {
    const { cursor } = this.sources;
    const here = cursor?.document === this.explorer?.document;
    const key = cursor && here ? this.picture?.keyAt(cursor.position) : undefined;
    this.post({ type: 'cursor', key });
    return key !== undefined;
  }

  private async travel(place: Place, token: vscode.CancellationToken): Promise<void> {
    const { document } = place;
    const known = this.explorer?.document === document ? this.explorer : undefined;
    const explorer = known ?? new Explorer(this.server, document);
    if (known || !(await explorer.fitsWhole(token))) {
      const centre = await functionAt(this.server, place, token);
      if (centre) explorer.centreOn(centre.range.start);
      else if (known) return;
    }
    this.explorer = explorer;
    this.fresh = true;
    this.panel.title = `Call Graph: ${path.posix.basename(document.uri.path)}`;
  }

  private async refresh(token: vscode.CancellationToken): Promise<void> {
    if (!this.panel.visible) return;
    if (this.destination) await this.travel(this.destination, token);
    this.destination = undefined;
    const { explorer } = this;
    if (!explorer) return;
    await explorer.keepSmall(token);
    // The shape comes at once. Verdicts take as long as inlining everything below it.
    for (const verdicts of [false, true]) {
      this.picture = await explorer.picture(verdicts, token);
      const { scene, shortfall } = this.picture;
      this.markCursor();
      this.post({ type: 'scene', scene, fresh: this.fresh });
      this.fresh = false;
      const size = counted(scene.nodes.length, 'function') + (explorer.isWhole ? '' : ' shown');
      const summary = shortfall ? `${size}. ${shortfall}` : size;
      this.post({ type: 'status', text: verdicts ? summary : `${size}, inlining…` });
    }
  }

  private async search(token: vscode.CancellationToken): Promise<void> {
    const { query } = this;
    const found = (await this.explorer?.search(query, token)) ?? [];
    this.matches = found.slice(0, mostMatchesListed);
    this.post({
      type: 'matches',
      query,
      names: this.matches.map(qualifiedName),
      total: found.length,
    });
  }

  private receive(message: FromWebview): void {
    const { explorer } = this;
    if (message.type === 'ready') {
      this.loaded = true;
      for (const earlier of this.posted.values()) this.post(earlier);
    } else if (message.type === 'search') {
      this.query = message.query;
      this.searcher.schedule();
    } else if (message.type === 'pick') {
      // The picture follows the cursor there.
      const range = this.matches[message.index]?.range;
      if (explorer && range) void this.sources.reveal(explorer.document, range, true);
    } else {
      const range = this.picture?.rangeOf(message.key);
      if (!explorer || !range) return;
      if (message.type === 'open') {
        void this.sources.reveal(explorer.document, range, true);
        return;
      }
      if (message.type === 'expand') explorer.expand(range.start);
      else this.destination = { document: explorer.document, position: range.start };
      this.refresher.schedule(0);
    }
  }
}
