import * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import { displayNamesIn, locate } from '../common/outline';
import { asPosition, asRange } from '../common/ranges';
import { Refresher } from '../common/Refresher';
import { fileLabel, type Sources } from '../common/Sources';
import { labelOf, type Subject } from '../common/Subject';
import { nameOf } from '../common/text';
import { webviewPage } from '../common/webviewPage';
import { buffers } from '../protocol';
import type { Server } from '../server/Server';
import type { FromPage, ToPage } from './messages';

const body = `
    <header>
      <h1 id="title"></h1>
      <p id="stale" role="status"></p>
    </header>
    <main id="picture" hidden>
      <p id="summary"></p>
      <div class="row">
        <div id="scale"></div>
        <div id="chart" class="track" role="slider" tabindex="0" aria-label="Live memory by line">
          <svg id="plot" preserveAspectRatio="none" aria-hidden="true"><path id="area"/></svg>
          <span id="peak" class="rule"></span>
          <span id="cursor" class="rule"></span>
        </div>
      </div>
      <div class="row"><div id="reading"></div><div id="axis" class="track"></div></div>
      <div id="buffers" role="listbox" aria-label="Buffers"></div>
      <p id="details"></p>
      <footer>
        <span><i class="bar atPeak"></i>live at the peak</span>
        <span><i class="bar"></i>live</span>
        <span><i class="bar idle"></i>after its last use</span>
      </footer>
    </main>`;

/** Keeps the picture of one function in step with its text and the cursor. */
export class MemoryPanel extends Feature {
  private subject?: Subject;
  /** Set while the picture is of this document's present text. */
  private current?: vscode.TextDocument;
  /** The latest message of each type, for a page that loads again. */
  private readonly posted = new Map<ToPage['type'], ToPage>();
  private readonly refresher: Refresher;

  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
    readonly panel: vscode.WebviewPanel,
    dist: vscode.Uri,
  ) {
    super();
    const giveUp = (why: string) => this.markStale(why);
    this.refresher = this.own(new Refresher(200, (token) => this.refresh(token), giveUp));
    const onChange = (document: vscode.TextDocument) => {
      if (document.uri.toString() !== this.subject?.uri) return;
      this.markStale('Updating…');
      this.refresher.schedule();
    };
    this.on(sources.onDidEdit, (edit) => onChange(edit.document));
    // Closing a file drops the edits that were not saved.
    this.on(vscode.workspace.onDidCloseTextDocument, onChange);
    this.on(server.onDidChange, () => this.refresher.schedule());
    this.on(sources.onDidMove, () => this.markCursor());
    this.on(panel.onDidChangeViewState, () => {
      if (!this.current) this.refresher.schedule(0);
    });
    this.own(panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message)));
    panel.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    panel.webview.html = webviewPage(panel.webview, dist, 'memory', body);
  }

  show(subject: Subject): void {
    this.subject = subject;
    const uri = vscode.Uri.parse(subject.uri);
    this.panel.title = `Memory: ${labelOf(subject)} · ${fileLabel(uri)}`;
    const title = `${labelOf(subject, 200)} in ${fileLabel(uri)}`;
    this.post({ type: 'subject', subject, title });
    this.post({ type: 'usage' });
    this.markStale('Updating…');
    this.markCursor();
    this.refresher.schedule(0);
  }

  private post(message: ToPage): void {
    this.posted.set(message.type, message);
    void this.panel.webview.postMessage(message);
  }

  private markStale(why: string): void {
    this.current = undefined;
    this.post({ type: 'stale', why });
  }

  private markCursor(): void {
    const { cursor } = this.sources;
    const isHere = cursor && cursor.document.uri.toString() === this.subject?.uri;
    this.post({ type: 'cursor', line: isHere ? cursor.position.line + 1 : undefined });
  }

  private async refresh(token: vscode.CancellationToken): Promise<void> {
    const { server, subject } = this;
    if (!subject) return;
    if (!this.panel.visible) {
      this.markStale('Updating…');
      return;
    }
    const { document, selectionRange: range } = await locate(server, subject, token);
    const { functions, undecided } = await server.ask(buffers, document, { range }, token);
    const usage = functions.findLast((each) =>
      asRange(each.range).contains(asPosition(range.start)),
    );
    if (!usage) throw new Error(undecided[0]?.message ?? 'The function has no body.');
    const names = await displayNamesIn(server, document, token);
    const notCounted = usage.notCounted.map((symbol) => nameOf(symbol, names.get(symbol)));
    this.current = document;
    this.post({ type: 'usage', usage: { ...usage, notCounted } });
    this.post({ type: 'stale' });
  }

  private receive(message: FromPage): void {
    if (message.type === 'ready') {
      for (const earlier of this.posted.values()) void this.panel.webview.postMessage(earlier);
    } else if (this.current) {
      const { position } = message;
      void this.sources.reveal(this.current, { start: position, end: position }, true);
    }
  }
}
