import * as path from 'node:path';
import * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import { ReadOnlyFiles } from '../common/ReadOnlyFiles';
import { importScheme } from '../common/Sources';
import { commented, messageOf } from '../common/text';
import type { Server } from '../server/Server';

const suffix = ' (as MLIR).mlir';

/** The document to open for a file of IR. */
export function documentUriOf(file: vscode.Uri): vscode.Uri {
  if (!/\.(ll|bc|mlirbc)$/.test(file.path)) return file;
  return file.with({ scheme: importScheme, path: file.path + suffix });
}

export function fileUriOf(document: vscode.Uri): vscode.Uri {
  if (document.scheme !== importScheme) return document;
  return document.with({ scheme: 'file', path: document.path.slice(0, -suffix.length) });
}

/** Shows LLVM IR and bytecode as read-only MLIR, which follows the file as it is compiled again. */
export class ImportedIr extends Feature {
  private readonly files = this.own(new ReadOnlyFiles(importScheme, (uri) => this.convert(uri)));
  private readonly watchers = new Map<string, vscode.Disposable>();

  constructor(private readonly server: Server) {
    super();
    this.on(vscode.workspace.onDidCloseTextDocument, ({ uri }) => {
      this.watchers.get(uri.toString())?.dispose();
      this.watchers.delete(uri.toString());
    });
    this.on(server.onDidChange, () => {
      for (const uri of this.watchers.keys()) this.files.refresh(vscode.Uri.parse(uri));
    });
    this.own({ dispose: () => this.watchers.forEach((watcher) => void watcher.dispose()) });
  }

  /** A failure takes the place of the text, which would otherwise stay as if it were current. */
  private async convert(uri: vscode.Uri): Promise<string> {
    const file = fileUriOf(uri);
    if (!this.watchers.has(uri.toString())) this.watchers.set(uri.toString(), this.watch(uri));
    return this.server.convert(file).catch((error: unknown) => commented(messageOf(error)));
  }

  private watch(uri: vscode.Uri): vscode.Disposable {
    const file = fileUriOf(uri);
    const folder = file.with({ path: path.posix.dirname(file.path) });
    const watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(folder, '*'),
    );
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete])
      event((other) => {
        if (other.path === file.path) this.files.refresh(uri);
      });
    return watcher;
  }
}
