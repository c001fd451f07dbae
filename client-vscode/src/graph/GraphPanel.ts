import * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import { functionAt } from '../common/functionAt';
import { Refresher } from '../common/Refresher';
import { fileLabel, openDocument, type Place, type Sources } from '../common/Sources';
import { counted, messageOf } from '../common/text';
import type { CallGraphNode } from '../protocol';
import type { Server } from '../server/Server';
import { Explorer } from './Explorer';
import type { FromWebview, GraphState, ToWebview } from './messages';
import { page } from './page';
import { type Picture, qualifiedName } from './Picture';

const mostMatchesListed = 12;

/** Keeps the webview's picture in step with the text, the cursor and what the user opens up. */
export class GraphPanel extends Feature {
  private explorer?: Explorer;
  private picture?: Picture;
  /** What to change at the next refresh. It may give a remark to show above the picture. */
  private move?: (token: vscode.CancellationToken) => Promise<unknown>;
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
    const report = (remark: string) => this.post({ type: 'status', text: '', remark, stale: true });
    this.refresher = this.own(new Refresher(200, (token) => this.refresh(token), report));
    this.searcher = this.own(new Refresher(60, (token) => this.search(token), report));
    this.own(panel.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message)));
    this.on(server.onDidChange, () => this.refresher.schedule());
    this.on(sources.onDidMove, () => this.followCursor());
    const onChange = (document: vscode.TextDocument) => {
      if (document !== this.explorer?.document) return;
      this.picture = undefined;
      this.refresher.schedule();
    };
    this.on(sources.onDidEdit, (edit) => onChange(edit.document));
    // Closing a file drops the edits that were not saved.
    this.on(vscode.workspace.onDidCloseTextDocument, onChange);
    let wasVisible = true;
    this.on(panel.onDidChangeViewState, () => {
      if (panel.visible && !wasVisible) this.refresher.schedule(0);
      wasVisible = panel.visible;
    });
    panel.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    panel.webview.html = page(panel.webview, dist);
  }

  show(place: Place): void {
    this.panel.reveal();
    this.explorer = undefined;
    this.plan((token) => this.travel(place, token));
  }

  restore(state: GraphState): void {
    this.plan(() => this.explore(state));
  }

  private plan(move: GraphPanel['move'], delayMs = 0): void {
    this.move = move;
    this.refresher.schedule(delayMs);
  }

  private async explore({ uri, centres }: GraphState): Promise<void> {
    this.explorer = new Explorer(this.server, await openDocument(uri), centres);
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
    this.plan((token) => this.travel(cursor, token), 200);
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
      if (centre) await explorer.centreOn(centre.range.start, token);
      else if (known) return;
    }
    this.explorer = explorer;
    this.fresh = true;
  }

  private async refresh(token: vscode.CancellationToken): Promise<void> {
    if (!this.panel.visible) return;
    const { move } = this;
    const remark = await move?.(token).catch((error: unknown) => {
      if (error instanceof vscode.CancellationError) throw error;
      return messageOf(error);
    });
    // With nothing to show yet, it is tried again when the server is back.
    if (this.move === move && this.explorer) this.move = undefined;
    if (this.explorer?.document.isClosed) await this.explore(this.explorer.state);
    const { explorer } = this;
    if (!explorer) throw new Error(String(remark));
    this.panel.title = `Call Graph: ${fileLabel(explorer.document.uri)}`;
    await explorer.keepSmall(token);
    // The shape comes at once. Verdicts take as long as inlining everything below it.
    for (const verdicts of [false, true]) {
      this.picture = await explorer.picture(verdicts, token);
      const { scene, shortfall } = this.picture;
      this.markCursor();
      this.post({ type: 'scene', scene, fresh: this.fresh, state: explorer.state });
      this.fresh = false;
      const size = counted(scene.nodes.length, 'function') + (explorer.isWhole ? '' : ' shown');
      this.post({
        type: 'status',
        text: verdicts ? size : `${size}, inlining…`,
        remark: typeof remark === 'string' ? remark : shortfall,
      });
    }
  }

  private async search(token: vscode.CancellationToken): Promise<void> {
    const { query } = this;
    const found = (await this.explorer?.search(query, token)) ?? [];
    this.matches = found.slice(0, mostMatchesListed);
    const names = this.matches.map(qualifiedName);
    this.post({
      type: 'matches',
      query,
      names: names.map((name, index) =>
        names.indexOf(name) === names.lastIndexOf(name)
          ? name
          : `${name} (line ${(this.matches[index]?.range.start.line ?? 0) + 1})`,
      ),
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
    } else if (message.type === 'whole') {
      this.fresh = true;
      this.plan(async (token) => explorer?.showWhole(token));
    } else {
      const range = this.picture?.rangeOf(message.key, message.call);
      if (!explorer || !range) return;
      const { document } = explorer;
      if (message.type === 'open') void this.sources.reveal(document, range, true);
      else if (message.type === 'expand') this.plan((token) => explorer.expand(range.start, token));
      else this.plan((token) => this.travel({ document, position: range.start }, token));
    }
  }
}
