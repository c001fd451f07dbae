import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Feature } from '../common/Feature';
import { columnBeside, type Sources } from '../common/Sources';
import type { Server } from '../server/Server';
import { GraphPanel } from './GraphPanel';
import type { GraphState } from './messages';

const viewType = 'irlens.callGraph';

/** The command that opens the call graph, and the one panel that it shows it in. */
export class CallGraphView extends Feature {
  private open?: GraphPanel;

  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
    private readonly extensionUri: vscode.Uri,
  ) {
    super();
    this.command('showCallGraph', async (uri?: unknown, position?: lsp.Position) => {
      const place = await sources.target(uri, position);
      const create = () =>
        vscode.window.createWebviewPanel(viewType, 'Call Graph', columnBeside(place.document), {
          retainContextWhenHidden: true,
        });
      (this.open ?? this.adopt(create())).show(place);
    });
    this.own(
      vscode.window.registerWebviewPanelSerializer(viewType, {
        deserializeWebviewPanel: (panel, state?: GraphState) => {
          if (state && !this.open) this.adopt(panel).restore(state);
          else panel.dispose();
          return Promise.resolve();
        },
      }),
    );
  }

  private adopt(panel: vscode.WebviewPanel): GraphPanel {
    const dist = vscode.Uri.joinPath(this.extensionUri, 'dist');
    const open = new GraphPanel(this.server, this.sources, panel, dist);
    panel.onDidDispose(() => {
      open.dispose();
      this.open = undefined;
    });
    return (this.open = open);
  }
}
