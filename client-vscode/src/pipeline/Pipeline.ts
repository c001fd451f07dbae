import * as path from 'node:path';
import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient';
import { Anchor } from '../common/Anchor';
import { Feature } from '../common/Feature';
import { requireFunctionAt } from '../common/functionAt';
import type { PrintedIr } from '../common/PrintedIr';
import { Refresher } from '../common/Refresher';
import { columnBeside, type Sources } from '../common/Sources';
import { nameOf, plain, shortened } from '../common/text';
import { icon, type Row, Tree } from '../common/Tree';
import * as protocol from '../protocol';
import type { Server } from '../server/Server';
import { failureRows, loweringRows, makeReproducer } from './explanations';
import { logRows } from './logRows';
import { isLog } from './Logs';
import { stepRows } from './rows';

interface Run {
  document: vscode.TextDocument;
  pipeline: string;
  /** Set if the run is limited to one function. */
  only?: { name: string; label: string; anchor: Anchor };
}

function paramsOf(pipeline: string, anchor?: Anchor) {
  const start = anchor?.position;
  return { pipeline, range: start && { start, end: { ...start, character: start.character + 1 } } };
}

/** The passes of one pipeline on one file, rerun as the file changes, or those of a log. */
export class Pipeline extends Feature {
  private readonly tree = this.own(new Tree('irlens.pipeline'));
  private readonly reports = this.own(vscode.languages.createDiagnosticCollection('irlens passes'));
  private readonly refresher: Refresher;
  private run?: Run;
  /** Shown while there is no `run`. */
  private log?: vscode.TextDocument;
  /** The document that the cursor was last in. */
  private visited?: vscode.TextDocument;
  private readonly revealed = new WeakSet<vscode.TextDocument>();

  constructor(
    private readonly server: Server,
    private readonly sources: Sources,
    private readonly printed: PrintedIr,
    private readonly state: vscode.Memento,
  ) {
    super();
    this.refresher = this.own(
      new Refresher(
        250,
        (token) => this.load(token),
        (message) => this.show([], message),
      ),
    );
    this.on(server.onDidChange, () => this.invalidate());
    this.on(this.tree.view.onDidChangeVisibility, ({ visible }) => {
      if (visible) this.refresher.schedule(0);
    });
    this.on(sources.onDidEdit, (edit) => {
      this.run?.only?.anchor.follow(edit);
      if (edit.document === (this.run?.document ?? this.log)) this.invalidate();
    });
    this.on(vscode.workspace.onDidCloseTextDocument, (document) => {
      if (document === (this.run?.document ?? this.log)) void this.setRun(undefined);
    });
    this.on(sources.onDidMove, () => void this.followLog());
    void this.followLog();
    this.command('runPipeline', async (lens?: Partial<protocol.RunPipelineArgument>) => {
      const { document } = await sources.target(lens?.uri);
      await this.start({ document }, lens?.pipeline);
    });
    this.command('runPipelineOnFunction', async () => {
      const place = await sources.target();
      const { document } = place;
      const { name, displayName, range } = await requireFunctionAt(server, place);
      await this.start({
        document,
        only: { name, label: nameOf(name, displayName), anchor: new Anchor(document, range.start) },
      });
    });
    this.command('editPipeline', () => this.run && this.start(this.run));
    this.command('closePipeline', () => this.setRun(undefined));
    this.command('showStep', (step: number, pass: string) => this.showStep(step, pass));
    this.command('makeReproducer', () => this.run && makeReproducer(this.server, this.run));
    this.command('traceOp', () => this.traceOp());
  }

  private async start(scope: Omit<Run, 'pipeline'>, given?: string): Promise<void> {
    const pipeline =
      given ??
      (await vscode.window.showInputBox({
        title: 'Run Pipeline',
        prompt: 'Passes such as canonicalize,cse, flags such as --cse, or a whole --pass-pipeline.',
        value: this.state.get('pipeline', 'canonicalize,cse'),
      }));
    if (!pipeline) return;
    await this.setRun({ ...scope, pipeline });
    await this.tree.focus();
    await this.state.update('pipeline', pipeline);
  }

  /** Going to a log shows it. The first time, that opens the view too. */
  private async followLog(): Promise<void> {
    const document = this.sources.cursor?.document;
    const isNew = document !== this.visited;
    this.visited = document;
    if (!document || !isNew || document === this.log || !isLog(document)) return;
    await this.setRun(undefined, document);
    if (this.revealed.has(document)) return;
    this.revealed.add(document);
    await vscode.commands.executeCommand('setContext', 'irlens.active', true);
    await vscode.commands.executeCommand('irlens.pipeline.focus', { preserveFocus: true });
  }

  private async setRun(run: Run | undefined, log?: vscode.TextDocument): Promise<void> {
    this.run = run;
    this.log = log;
    this.show([]);
    this.refresher.schedule(0);
    await vscode.commands.executeCommand(
      'setContext',
      'irlens.hasPipeline',
      (run ?? log) !== undefined,
    );
  }

  private invalidate(): void {
    this.reports.clear();
    if (this.tree.view.visible) this.refresher.schedule();
    else this.refresher.cancel();
  }

  private async load(token: vscode.CancellationToken): Promise<void> {
    if (this.log) return this.loadLog(this.log, token);
    if (!this.run) return;
    const { document, pipeline, only } = this.run;
    const params = paramsOf(pipeline, only?.anchor);
    // Statistics make every function run anew, which a large file cannot afford on each edit.
    const statistics = only !== undefined || document.lineCount <= 5000;
    const result = await this.tree.whileBusy(
      this.server.ask(protocol.runPipeline, document, { ...params, statistics }, token),
    );
    if (result.log) this.server.log.info(result.log);
    // The other diagnostics are errors in the text, which the editor shows already.
    const fromPass = ({ code }: lsp.Diagnostic) => result.steps.some(({ pass }) => pass === code);
    const broken = result.diagnostics.some(
      (found) => !fromPass(found) && found.severity === lsp.DiagnosticSeverity.Error,
    );
    const rows = [...stepRows(result), ...failureRows(result)];
    this.show(rows, broken ? 'Passes do not run on text that has errors.' : '');
    this.reports.set(document.uri, this.server.asDiagnostics(result.diagnostics.filter(fromPass)));
    const left = broken ? [] : await loweringRows(this.server, document, params, result, token);
    if (left.length > 0) this.tree.show([headingRow(this.run), ...left, ...rows]);
  }

  private async loadLog(log: vscode.TextDocument, token: vscode.CancellationToken): Promise<void> {
    const uri = log.uri.toString();
    const { steps } = await this.tree.whileBusy(
      this.server.ask(protocol.log, log, { log: { uri } }, token),
    );
    const heading = {
      id: 'log',
      label: path.posix.basename(log.uri.path),
      iconPath: icon('output'),
    };
    this.tree.show([heading, ...logRows(steps, uri)]);
  }

  private show(steps: Row[], message?: string): void {
    this.reports.clear();
    this.tree.show(this.run ? [headingRow(this.run), ...steps] : [], message);
  }

  private async showStep(step: number, pass: string): Promise<void> {
    if (!this.run) return;
    const { document: source, pipeline, only } = this.run;
    const side = (name: 'before' | 'after') => {
      const anchor = only && new Anchor(source, only.anchor.position);
      const print = async (token: vscode.CancellationToken) => {
        const params = { ...paramsOf(pipeline, anchor), step };
        return (await this.server.ask(protocol.pipelineStep, source, params, token))[name];
      };
      const identity = `${pipeline} ${step} ${only?.name ?? ''}`;
      return this.printed.create(`${name} ${pass}`, identity, { source, anchor, print });
    };
    const [before, after] = await Promise.all([side('before'), side('after')]);
    await vscode.commands.executeCommand('vscode.diff', before, after, `${step + 1}. ${pass}`, {
      viewColumn: columnBeside(source),
      preserveFocus: true,
    });
  }

  private async traceOp(): Promise<void> {
    const { document, position } = await this.sources.target();
    if (this.run?.document !== document) throw new Error('Run a pipeline on this file first.');
    const { pipeline } = this.run;
    const trace = await this.server.ask(protocol.traceOp, document, { position, pipeline });
    if (trace.events.length === 0) {
      const passes = trace.complete ? 'No pass' : 'No pass before the one that failed';
      void vscode.window.showInformationMessage(plain(`${passes} touches this ${trace.name}.`));
      return;
    }
    const choices = trace.events.map((event) => ({
      ...event,
      label: `${event.step + 1}. ${event.pass}`,
      description: plain(event.fate + (event.ops.length > 0 ? `: ${event.ops.join(', ')}` : '')),
      detail: event.into && `into the op on line ${event.into.start.line + 1}`,
    }));
    const choice = await vscode.window.showQuickPick(choices, { title: plain(trace.name) });
    if (choice) await this.showStep(choice.step, choice.pass);
  }
}

function headingRow({ document, pipeline, only }: Run): Row {
  return {
    id: 'pipeline',
    label: shortened(pipeline, 60),
    description: `on ${only ? only.label : path.posix.basename(document.uri.path)}`,
    tooltip: `${pipeline}\nClick to edit.`,
    iconPath: icon('edit'),
    command: { title: 'Edit Pipeline', command: 'irlens.editPipeline' },
  };
}
