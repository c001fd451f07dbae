import * as path from 'node:path';
import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Feature } from './Feature';
import { asRange, wirePosition } from './ranges';
import { shortened } from './text';

/** Of the read-only MLIR text of a file of bytecode or LLVM IR. */
export const importScheme = 'irlens-import';

/** The documents that the server is given. IR that we print, and old revisions, are not. */
export const sourceSelector = ['file', 'untitled', 'mlir.bytecode-mlir', importScheme].map(
  (scheme) => ({
    language: 'mlir',
    scheme,
  }),
);

export function isSource(document: vscode.TextDocument): boolean {
  return vscode.languages.match(sourceSelector, document) > 0;
}

export interface Place {
  document: vscode.TextDocument;
  position: lsp.Position;
}

/** The user's MLIR files, and the cursor in them, which stays put while a view has the focus. */
export class Sources extends Feature {
  private editor?: vscode.TextEditor;
  private readonly moved = this.own(new vscode.EventEmitter<void>());
  private readonly edited = this.own(new vscode.EventEmitter<vscode.TextDocumentChangeEvent>());
  readonly onDidMove = this.moved.event;
  readonly onDidEdit = this.edited.event;

  constructor() {
    super();
    // After a reload, the focus may be in a view.
    for (const editor of vscode.window.visibleTextEditors) this.adopt(editor);
    this.adopt(vscode.window.activeTextEditor);
    this.command('reveal', async (uri: string, range: lsp.Range, preserveFocus: boolean) =>
      this.reveal(await openDocument(uri), range, preserveFocus),
    );
    this.on(vscode.window.onDidChangeActiveTextEditor, (editor) => this.adopt(editor));
    this.on(vscode.window.onDidChangeTextEditorSelection, (event) => this.adopt(event.textEditor));
    // A change of language closes and opens the document.
    this.on(vscode.workspace.onDidOpenTextDocument, (document) => {
      const editor = vscode.window.activeTextEditor;
      if (editor?.document === document) this.adopt(editor);
    });
    this.on(vscode.workspace.onDidCloseTextDocument, (document) => {
      if (document !== this.editor?.document) return;
      this.editor = undefined;
      this.moved.fire();
    });
    this.on(vscode.workspace.onDidChangeTextDocument, (edit) => {
      if (edit.contentChanges.length > 0 && isSource(edit.document)) this.edited.fire(edit);
    });
  }

  get cursor(): Place | undefined {
    const { editor } = this;
    return editor && { document: editor.document, position: wirePosition(editor.selection.active) };
  }

  /**
   * Where a command applies: at the place that a code lens passed, in the file whose menu was used,
   * or else at the cursor.
   */
  async target(given?: unknown, position?: lsp.Position): Promise<Place> {
    const start = { line: 0, character: 0 };
    if (typeof given === 'string') {
      const document = await openDocument(given);
      return { document, position: position ?? start };
    }
    if (given instanceof vscode.Uri && given.toString() !== this.editor?.document.uri.toString()) {
      const document = await vscode.workspace.openTextDocument(given);
      if (isSource(document)) return { document, position: start };
    }
    if (!this.cursor) throw new Error('Open an MLIR file first.');
    return this.cursor;
  }

  /** Shows a file in the editor group that it is in already. */
  async show(document: vscode.TextDocument, options: vscode.TextDocumentShowOptions = {}) {
    const viewColumn = columnOf(document) ?? this.editor?.viewColumn;
    return vscode.window.showTextDocument(document, { viewColumn, ...options });
  }

  /** Moves the cursor to an op. */
  async reveal(document: vscode.TextDocument, { start }: lsp.Range, preserveFocus = false) {
    await this.show(document, { selection: asRange({ start, end: start }), preserveFocus });
  }

  private adopt(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isSource(editor.document)) return;
    this.editor = editor;
    this.moved.fire();
  }
}

export function revealCommand(
  uri: vscode.Uri,
  range: lsp.Range,
  preserveFocus = false,
): vscode.Command {
  const title = `Go to line ${range.start.line + 1}`;
  return { title, command: 'irlens.reveal', arguments: [uri.toString(), range, preserveFocus] };
}

export async function openDocument(uri: string): Promise<vscode.TextDocument> {
  const parsed = vscode.Uri.parse(uri);
  return vscode.workspace.openTextDocument(parsed).then(undefined, () => {
    throw new Error(`${fileLabel(parsed)} cannot be opened.`);
  });
}

/** With its folder even if no namesake is open, since a title outlasts the opening of one. */
export function fileLabel(uri: vscode.Uri): string {
  const file = uri.scheme === importScheme ? uri.with({ scheme: 'file' }) : uri;
  const { dir, base } = path.posix.parse(vscode.workspace.asRelativePath(file));
  return path.posix.join(shortened(dir, 24), base);
}

export function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(
      ({ input }) =>
        input instanceof vscode.TabInputText && input.uri.toString() === uri.toString(),
    );
}

/** Where it is in sight, or else where it has a tab. */
export function columnOf({ uri }: vscode.TextDocument): vscode.ViewColumn | undefined {
  const tabs = tabsOf(uri);
  const inSight = tabs.filter(({ isActive }) => isActive);
  return (inSight.find(({ group }) => group.isActive) ?? inSight[0] ?? tabs[0])?.group.viewColumn;
}

/** Unlike `ViewColumn.Beside`, it is the same group whichever editor has the focus. */
export function columnBeside(document: vscode.TextDocument): vscode.ViewColumn {
  const column = columnOf(document);
  // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- columns are ordinals
  return column === undefined ? vscode.ViewColumn.Beside : column + 1;
}
