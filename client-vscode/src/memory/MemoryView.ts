import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { Feature } from '../common/Feature';
import { subjectAt } from '../common/outline';
import { columnBeside, type Sources } from '../common/Sources';
import type { Subject } from '../common/Subject';
import type { Server } from '../server/Server';
import { MemoryPanel } from './MemoryPanel';

const viewType = 'irlens.memory';

/** The command that draws a function's memory, and the one panel that it draws in. */
export class MemoryView extends Feature {
  private open?: MemoryPanel;

  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
    private readonly extensionUri: vscode.Uri,
  ) {
    super();
    this.command('showMemory', async (uri?: unknown, position?: lsp.Position) => {
      const place = await sources.target(uri, position);
      const subject = await subjectAt(server, place);
      const open =
        this.open ??
        this.adopt(
          vscode.window.createWebviewPanel(viewType, 'Memory', columnBeside(place.document)),
        );
      open.show(subject);
      open.panel.reveal();
    });
    this.own(
      vscode.window.registerWebviewPanelSerializer(viewType, {
        deserializeWebviewPanel: (panel, subject?: Subject) => {
          if (subject && !this.open) this.adopt(panel).show(subject);
          else panel.dispose();
          return Promise.resolve();
        },
      }),
    );
  }

  private adopt(panel: vscode.WebviewPanel): MemoryPanel {
    const dist = vscode.Uri.joinPath(this.extensionUri, 'dist');
    const open = new MemoryPanel(this.server, this.sources, panel, dist);
    panel.onDidDispose(() => {
      open.dispose();
      this.open = undefined;
    });
    return (this.open = open);
  }
}
