import * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import { Latest } from '../common/Latest';
import type { PrintedIr, Printout } from '../common/PrintedIr';
import { openDocument, type Sources } from '../common/Sources';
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

interface Side extends Omit<protocol.LogStepArgument, 'log'> {
  uri: string;
  /** Tells whether the number still stands for the same step. */
  pass: string;
  on?: string;
  side: 'before' | 'after';
}

/** Shows the diffs of a log's steps. */
export class Logs extends Feature {
  private readonly steps = this.own(new Latest<protocol.LogStepSides>());
  private readonly create;

  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
    private readonly printed: PrintedIr,
  ) {
    super();
    this.create = printed.register<Side>('log', (side) => this.print(side));
    this.command('showLogStep', (argument: protocol.LogStepArgument) => this.showStep(argument));
  }

  private async ask(argument: protocol.LogStepArgument): Promise<protocol.LogStepSides> {
    const document = await openDocument(argument.log.uri);
    return this.steps.get(
      [this.server.revisionOf(document), argument.step, argument.function],
      (token) => this.server.ask(protocol.logStep, document, { ...argument, sides: true }, token),
    );
  }

  private async print({ uri, step, function: only, pass, on, side }: Side): Promise<Printout> {
    const answer = await this.ask({ log: { uri }, step, function: only });
    if (answer.step.pass !== pass || answer.step.on !== on)
      throw new Error(`The log has changed, and its step ${step} is another run of a pass now.`);
    const { text, lines } = answer[side];
    return { text, origins: lines.map((from, line) => ({ line, range: lineRange(from) })) };
  }

  private async showStep(argument: protocol.LogStepArgument): Promise<void> {
    const source = await openDocument(argument.log.uri);
    const { number, pass, on, line, changed } = (await this.ask(argument)).step;
    await this.sources.reveal(source, lineRange(line), true);
    if (!changed) return;
    const recipe = {
      uri: source.uri.toString(),
      step: number,
      function: argument.function,
      pass,
      on,
    };
    const create = (side: Side['side']) => this.create(`${side} ${pass}`, { ...recipe, side });
    await this.printed.showDiff(
      `${number}. ${pass}`,
      await create('before'),
      await create('after'),
    );
  }
}
