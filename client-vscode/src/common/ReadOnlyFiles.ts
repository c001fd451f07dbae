import * as vscode from 'vscode';
import { Feature } from './Feature';

/** Serves generated MLIR as files. Unlike those of a content provider, their tabs outlast a reload. */
export class ReadOnlyFiles extends Feature {
  private readonly changed = this.own(new vscode.EventEmitter<vscode.FileChangeEvent[]>());
  /** VS Code reads a file again only if its time has moved. */
  private time = Date.now();

  constructor(scheme: string, read: (uri: vscode.Uri) => Promise<string>) {
    super();
    const refuse = () => {
      throw vscode.FileSystemError.NoPermissions();
    };
    const provider: vscode.FileSystemProvider = {
      onDidChangeFile: this.changed.event,
      watch: () => vscode.Disposable.from(),
      stat: (uri) => {
        // Other extensions look for their own files beside an open one.
        if (!uri.path.endsWith('.mlir')) throw vscode.FileSystemError.FileNotFound(uri);
        return { type: vscode.FileType.File, ctime: 0, mtime: this.time, size: 0 };
      },
      readFile: async (uri) => Buffer.from(await read(uri)),
      readDirectory: () => [],
      createDirectory: refuse,
      writeFile: refuse,
      delete: refuse,
      rename: refuse,
    };
    const options = { isCaseSensitive: true, isReadonly: true };
    this.own(vscode.workspace.registerFileSystemProvider(scheme, provider, options));
  }

  refresh(uri: vscode.Uri): void {
    this.time = Math.max(this.time + 1, Date.now());
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }
}
