import type * as vscode from 'vscode';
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
import { Server } from './server/Server';
import { ImportedIr } from './sourceLines/ImportedIr';
import { LineHighlights } from './sourceLines/LineHighlights';
import { OpsFromLine } from './sourceLines/OpsFromLine';

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const sources = new Sources();
  const printed = new PrintedIr(server, sources);
  const afterInlining = new AfterInlining(server, sources, printed);
  context.subscriptions.push(
    adoptLogs(),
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
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
