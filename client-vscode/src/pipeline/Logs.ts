import * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import type { PrintedIr } from '../common/PrintedIr';
import { columnBeside, type Sources } from '../common/Sources';
import * as protocol from '../protocol';
import type { Server } from '../server/Server';

/** Whether a banner stands near the start. A build's own output may come first. */
export function isLog(document: vscode.TextDocument): boolean {
  const start = document.getText(new vscode.Range(0, 0, 5000, 0));
  return /\/\/ (-----\/\/|\*\*\*) IR Dump (Before|After) /.test(start);
}

function lineRange(line: number) {
  const start = { line: line - 1, character: 0 };
  return { start, end: start };
}

/** Takes `.log` files with IR dumps for MLIR, once each: the user may change the language back. */
export function adoptLogs(): vscode.Disposable {
  const adopted = new Set<string>();
  const adopt = (document: vscode.TextDocument) => {
    const { uri, languageId } = document;
    if (languageId !== 'log' || uri.scheme !== 'file' || adopted.has(uri.toString())) return;
    if (!isLog(document)) return;
    adopted.add(uri.toString());
    void vscode.languages.setTextDocumentLanguage(document, 'mlir');
  };
  vscode.workspace.textDocuments.forEach(adopt);
  return vscode.workspace.onDidOpenTextDocument(adopt);
}

/** Shows the diffs of a log's steps. */
export class Logs extends Feature {
  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
    private readonly printed: PrintedIr,
  ) {
    super();
    this.command('showLogStep', (argument: protocol.LogStepArgument) => this.showStep(argument));
  }

  private async showStep(argument: protocol.LogStepArgument): Promise<void> {
    const { document: source } = await this.sources.target(argument.log.uri);
    const ask = (token?: vscode.CancellationToken) =>
      this.server.ask(protocol.logStep, source, { ...argument, sides: true }, token);
    const first = await ask();
    const { step } = first;
    await this.sources.reveal(source, lineRange(step.line), true);
    if (!step.changed) return;
    const { version } = source;
    const side = (name: 'before' | 'after') => {
      const print = async (token: vscode.CancellationToken) => {
        const { text, lines } = (source.version === version ? first : await ask(token))[name];
        return { text, origins: lines.map((from, line) => ({ line, range: lineRange(from) })) };
      };
      const identity = `${step.number} ${argument.function ?? ''}`;
      return this.printed.create(`${name} ${step.pass}`, identity, { source, print });
    };
    const [before, after] = await Promise.all([side('before'), side('after')]);
    const title = `${step.number}. ${step.pass}`;
    await vscode.commands.executeCommand('vscode.diff', before, after, title, {
      viewColumn: columnBeside(source),
      preserveFocus: true,
    });
  }
}
