import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Feature } from '../common/Feature';
import { columnBeside, type Sources } from '../common/Sources';
import type { Server } from '../server/Server';
import { GraphPanel } from './GraphPanel';

/** The command that opens the call graph, and the one panel that it shows it in. */
export class CallGraphView extends Feature {
  private open?: GraphPanel;

  constructor(server: Server, sources: Sources, extensionUri: vscode.Uri) {
    super();
    this.command('showCallGraph', async (uri?: unknown, position?: lsp.Position) => {
      const place = await sources.target(uri, position);
      if (!this.open) {
        const dist = vscode.Uri.joinPath(extensionUri, 'dist');
        const panel = vscode.window.createWebviewPanel(
          'irlens.callGraph',
          'Call Graph',
          columnBeside(place.document),
          { enableScripts: true, localResourceRoots: [dist], retainContextWhenHidden: true },
        );
        this.open = new GraphPanel(server, sources, panel, dist);
        panel.onDidDispose(() => {
          this.open?.dispose();
          this.open = undefined;
        });
      }
      this.open.show(place);
    });
  }
}
