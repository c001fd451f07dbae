import * as vscode from 'vscode';
import { Feature } from './Feature';
import { plain } from './text';

export interface Row extends Pick<vscode.TreeItem, keyof vscode.TreeItem> {
  /** Made when the row is opened, as a history can have thousands. */
  children?: () => Row[] | Promise<Row[]>;
}

export function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour === undefined ? colour : new vscode.ThemeColor(colour));
}

/** A tree view that shows whatever rows it was last given. */
export class Tree extends Feature {
  readonly view: vscode.TreeView<Row>;
  private rows: Row[] = [];
  private readonly changed = this.own(new vscode.EventEmitter<undefined>());

  constructor(private readonly id: string) {
    super();
    const treeDataProvider: vscode.TreeDataProvider<Row> = {
      onDidChangeTreeData: this.changed.event,
      getTreeItem: (row) => Object.assign(new vscode.TreeItem(''), row),
      getChildren: (row) => (row ? row.children?.() : this.rows),
    };
    this.view = this.own(vscode.window.createTreeView(id, { treeDataProvider }));
  }

  show(rows: Row[], message = ''): void {
    this.rows = rows;
    this.view.message = plain(message);
    this.changed.fire(undefined);
  }

  async focus(): Promise<void> {
    await vscode.commands.executeCommand(`${this.id}.focus`);
  }

  /** Shows the view's progress bar until `job` is done. */
  async whileBusy<T>(job: Promise<T>): Promise<T> {
    return vscode.window.withProgress({ location: { viewId: this.id } }, () => job);
  }
}
