import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import type { Server } from '../server/Server';
import { Feature } from './Feature';
import { OriginLinks } from './OriginLinks';
import { outOfDate, OutOfDateMarks } from './OutOfDateMarks';
import { ReadOnlyFiles } from './ReadOnlyFiles';
import { Refresher } from './Refresher';
import { columnBeside, fileLabel, openDocument, type Sources } from './Sources';
import { commented, messageOf } from './text';

const scheme = 'irlens';

export interface Printout {
  text: string;
  /** The op on `line` came from the one at `range` in the source. */
  origins: { line: number; range?: lsp.Range; note?: string; tooltip?: string }[];
  /** What the text leaves out. */
  caveat?: string;
}

/** All that it takes to print a document. It is kept in the URI, so it outlasts a reload. */
export interface Recipe {
  /** Of the source. */
  uri: string;
}

type Printer<R> = (recipe: R, token: vscode.CancellationToken) => Promise<Printout>;

interface Entry {
  recipe: Recipe & { kind: string };
  printout: Printout;
  /** The source has changed since. */
  isDue: boolean;
  /** Why it could not be printed again. */
  failure?: string;
}

function recipeOf({ query }: vscode.Uri) {
  return JSON.parse(query) as Recipe & { kind: string };
}

function bannerOf({ printout: { caveat }, failure }: Entry): string {
  if (failure !== undefined) return commented(outOfDate(failure));
  return caveat ? commented(caveat) : '';
}

/**
 * Read-only documents of IR that the server printed. They follow their source. One that cannot keeps
 * its last text, dimmed, under the reason.
 */
export class PrintedIr extends Feature {
  private readonly printers = new Map<string, Printer<never>>();
  private readonly entries = new Map<string, Entry>();
  private readonly files = this.own(new ReadOnlyFiles(scheme, (uri) => this.read(uri)));
  private readonly refresher: Refresher;

  constructor(server: Server, sources: Sources) {
    super();
    this.refresher = this.own(new Refresher(200, (token) => this.reprint(token), server.logError));
    this.own(new OriginLinks(scheme, sources, ({ uri }) => this.originsOf(uri)));
    this.own(new OutOfDateMarks(scheme, (uri) => this.entries.get(uri.toString())?.failure));
    this.on(vscode.window.onDidChangeVisibleTextEditors, () => this.refresher.schedule());
    this.on(vscode.workspace.onDidCloseTextDocument, ({ uri }) => {
      this.entries.delete(uri.toString());
      // Closing a file drops the edits that were not saved.
      this.invalidate(uri.toString());
    });
    this.on(server.onDidChange, () => this.invalidate());
    this.on(sources.onDidEdit, ({ document }) => this.invalidate(document.uri.toString()));
  }

  /** Gives a function that makes documents of this kind. It prints at once, so that a failure is the command's. */
  register<R extends Recipe>(kind: string, print: Printer<R>) {
    this.printers.set(kind, print);
    return async (title: string, recipe: R): Promise<vscode.Uri> => {
      const file = fileLabel(vscode.Uri.parse(recipe.uri)).replace(/\.mlir$/, '');
      // A tab shows only what follows the last true slash, and the ending gives the language.
      const name = `${title} · ${file}.mlir`.replace(/[/\\]/g, '\u2215');
      const query = JSON.stringify({ kind, ...recipe });
      const uri = vscode.Uri.from({ scheme, path: `/${name}`, query });
      const printout = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: 'Printing IR' },
        (_, token) => print(recipe, token),
      );
      this.entries.set(uri.toString(), { recipe: recipeOf(uri), printout, isDue: false });
      this.files.refresh(uri);
      return uri;
    };
  }

  async showDiff(title: string, before: vscode.Uri, after: vscode.Uri): Promise<void> {
    const source = await openDocument(recipeOf(before).uri);
    const options = { viewColumn: columnBeside(source), preserveFocus: true };
    const label = `${title} · ${fileLabel(source.uri)}`;
    await vscode.commands.executeCommand('vscode.diff', before, after, label, options);
  }

  /** Prints the documents of one source again, or all, once they are in sight. */
  invalidate(source?: string): void {
    const affected = [...this.entries.values()].filter(
      ({ recipe }) => (source ?? recipe.uri) === recipe.uri,
    );
    for (const entry of affected) entry.isDue = true;
    if (affected.length > 0) this.refresher.schedule();
  }

  private read(uri: vscode.Uri): Promise<string> {
    let entry = this.entries.get(uri.toString());
    // A tab has come back, as after a reload.
    if (!entry) {
      entry = {
        recipe: recipeOf(uri),
        printout: { text: '', origins: [], caveat: 'Printing…' },
        isDue: true,
      };
      this.entries.set(uri.toString(), entry);
      this.refresher.schedule();
    }
    return Promise.resolve(bannerOf(entry) + entry.printout.text);
  }

  private async reprint(token: vscode.CancellationToken): Promise<void> {
    const jobs = vscode.window.visibleTextEditors.map(async ({ document: { uri } }) => {
      const entry = this.entries.get(uri.toString());
      if (!entry?.isDue) return;
      const { recipe } = entry;
      const print = this.printers.get(recipe.kind);
      if (!print) return;
      const outcome = await print(recipe as never, token).then(
        (printout) => ({ printout, failure: undefined }),
        (error: unknown) => {
          if (error instanceof vscode.CancellationError) throw error;
          return { failure: messageOf(error) };
        },
      );
      if (token.isCancellationRequested) return;
      Object.assign(entry, outcome, { isDue: false });
      this.files.refresh(uri);
    });
    await Promise.all(jobs);
  }

  private originsOf(uri: vscode.Uri) {
    const entry = this.entries.get(uri.toString());
    if (!entry || entry.isDue || entry.failure !== undefined) return undefined;
    return {
      source: vscode.Uri.parse(entry.recipe.uri),
      origins: entry.printout.origins,
      linesAbove: bannerOf(entry).split('\n').length - 1,
    };
  }
}
