import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import type { Server } from '../server/Server';
import type { Anchor } from './Anchor';
import { Feature } from './Feature';
import { asRange, firstLine } from './ranges';
import { Refresher } from './Refresher';
import type { Sources } from './Sources';
import { messageOf } from './text';

const scheme = 'irlens';

export interface Printout {
  text: string;
  /** The op on `line` came from the one at `range` in the source. */
  origins: { line: number; range?: lsp.Range; note?: string }[];
}

export interface Recipe {
  source: vscode.TextDocument;
  /** Kept in step with edits, for `print` to read. */
  anchor?: Anchor;
  print(token: vscode.CancellationToken): Promise<Printout>;
}

interface Entry extends Recipe {
  printout: Printout;
  stale: boolean;
}

/** Read-only documents of IR that the server printed. They follow their source and lead back to it. */
export class PrintedIr extends Feature {
  private readonly entries = new Map<string, Entry>();
  private readonly changed = this.own(new vscode.EventEmitter<vscode.Uri>());
  private readonly originStyle = this.own(
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: new vscode.ThemeColor('editor.findMatchHighlightBackground'),
      outline: '1px dotted',
      outlineColor: new vscode.ThemeColor('contrastActiveBorder'),
    }),
  );
  private readonly refresher: Refresher;

  constructor(server: Server, sources: Sources) {
    super();
    this.refresher = this.own(new Refresher(200, (token) => this.reprint(token), server.logError));
    this.own(
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) =>
          this.entries.get(uri.toString())?.printout.text ??
          '// Run the command again to see this IR.\n',
      }),
    );
    this.own(
      vscode.languages.registerDefinitionProvider(
        { scheme },
        { provideDefinition: (document, { line }) => this.locate(document, line) },
      ),
    );
    this.own(
      vscode.languages.registerInlayHintsProvider(
        { scheme },
        { provideInlayHints: (document, range) => this.notes(document, range) },
      ),
    );
    this.on(vscode.window.onDidChangeTextEditorSelection, (e) => this.markOrigin(e.textEditor));
    this.on(vscode.window.onDidChangeVisibleTextEditors, () => this.refresher.schedule());
    this.on(vscode.workspace.onDidCloseTextDocument, (d) => this.entries.delete(d.uri.toString()));
    this.on(server.onDidChange, () => this.invalidate(() => true));
    this.on(sources.onDidEdit, (edit) => {
      for (const { anchor } of this.entries.values()) anchor?.follow(edit);
      this.invalidate((entry) => entry.source === edit.document);
    });
  }

  /** Prints now, so that a failure is the command's. `identity` tells equal titles apart. */
  async create(title: string, identity: string, recipe: Recipe): Promise<vscode.Uri> {
    const uri = vscode.Uri.from({
      scheme,
      path: `/${title.replace(/[/\\]/g, '_')}.mlir`,
      query: `${recipe.source.uri.toString()} ${identity}`,
    });
    const printout = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Printing IR' },
      (_, token) => recipe.print(token),
    );
    this.entries.set(uri.toString(), { ...recipe, printout, stale: false });
    this.changed.fire(uri);
    return uri;
  }

  private invalidate(affected: (entry: Entry) => boolean): void {
    for (const entry of this.entries.values()) entry.stale ||= affected(entry);
    this.refresher.schedule();
  }

  private async reprint(token: vscode.CancellationToken): Promise<void> {
    const jobs = vscode.window.visibleTextEditors.map(async ({ document }) => {
      const entry = this.entries.get(document.uri.toString());
      if (!entry?.stale) return;
      entry.printout = await entry.print(token).catch((error: unknown) => {
        if (error instanceof vscode.CancellationError) throw error;
        return { text: `${messageOf(error).replace(/^/gm, '// ')}\n`, origins: [] };
      });
      entry.stale = false;
      this.changed.fire(document.uri);
    });
    await Promise.all(jobs);
  }

  private originOf(document: vscode.TextDocument, line: number) {
    const entry = this.entries.get(document.uri.toString());
    const range = entry?.printout.origins.find((origin) => origin.line === line)?.range;
    return entry && range && !entry.stale ? { source: entry.source, range } : undefined;
  }

  private locate(document: vscode.TextDocument, line: number): vscode.Location | undefined {
    const origin = this.originOf(document, line);
    return origin && new vscode.Location(origin.source.uri, asRange(origin.range).start);
  }

  private notes(document: vscode.TextDocument, range: vscode.Range): vscode.InlayHint[] {
    const entry = this.entries.get(document.uri.toString());
    return (entry?.printout.origins ?? []).flatMap(({ line, note }) => {
      if (!note || line < range.start.line || line > range.end.line) return [];
      const hint = new vscode.InlayHint(document.lineAt(line).range.end, note);
      hint.paddingLeft = true;
      return hint;
    });
  }

  private markOrigin(printed: vscode.TextEditor): void {
    const origin = this.originOf(printed.document, printed.selection.active.line);
    for (const editor of vscode.window.visibleTextEditors) {
      const range =
        origin?.source === editor.document ? firstLine(editor.document, origin.range) : undefined;
      editor.setDecorations(this.originStyle, range ? [range] : []);
      if (range) editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }
}
