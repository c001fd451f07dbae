import * as vscode from 'vscode';
import { PrintedIr } from './common/PrintedIr';
import { Sources } from './common/Sources';
import { Fading } from './Fading';
import { FixAll } from './FixAll';
import { CallGraphView } from './graph/CallGraphView';
import { AfterInlining } from './inlining/AfterInlining';
import { InlineHistory } from './inlining/InlineHistory';
import { LitTests } from './lit/LitTests';
import { MemoryView } from './memory/MemoryView';
import { NextAccess } from './NextAccess';
import { adoptLogs, Logs } from './pipeline/Logs';
import { Pipeline } from './pipeline/Pipeline';
import { warnOfSecondServer } from './server/secondServer';
import { Server } from './server/Server';
import { ImportedIr } from './sourceLines/ImportedIr';
import { LineHighlights } from './sourceLines/LineHighlights';
import { OpsFromLine } from './sourceLines/OpsFromLine';

let server: Server | undefined;

/** Whether a tab of ours has come back after a reload. */
function hasViews(): boolean {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .some(({ input }) => {
      if (input instanceof vscode.TabInputWebview) return input.viewType.includes('irlens.');
      const uri =
        input instanceof vscode.TabInputTextDiff
          ? input.modified
          : input instanceof vscode.TabInputText && input.uri;
      return uri && uri.scheme.startsWith('irlens');
    });
}

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(adoptLogs());
  const isOpen = (language: string) =>
    vscode.workspace.textDocuments.some(({ languageId, uri }) => {
      return languageId === language && uri.scheme !== 'output';
    });
  if (isOpen('mlir') || !isOpen('log') || hasViews()) {
    start(context);
    return;
  }
  // Any log file activates the extension, but only MLIR is a reason to start a server.
  const waiting = vscode.workspace.onDidOpenTextDocument(({ languageId }) => {
    if (languageId !== 'mlir') return;
    waiting.dispose();
    start(context);
  });
  context.subscriptions.push(waiting);
}

function start(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const sources = new Sources();
  const printed = new PrintedIr(server, sources);
  const afterInlining = new AfterInlining(server, sources, printed);
  const checkForSecondServer = () => void warnOfSecondServer(context.workspaceState);
  context.subscriptions.push(
    server,
    sources,
    printed,
    new Fading(server, sources),
    new NextAccess(server, sources),
    new ImportedIr(server),
    new OpsFromLine(server),
    new LineHighlights(server),
    new CallGraphView(server, sources, context.extensionUri),
    new MemoryView(server, sources, context.extensionUri),
    afterInlining,
    new InlineHistory(server, sources, afterInlining),
    new FixAll(server, sources),
    new Logs(server, sources, printed),
    new Pipeline(server, sources, printed, context.workspaceState),
    new LitTests(server, sources),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('mlir.server_path')) checkForSecondServer();
    }),
  );
  checkForSecondServer();
  void vscode.commands.executeCommand('setContext', 'irlens.active', true);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
