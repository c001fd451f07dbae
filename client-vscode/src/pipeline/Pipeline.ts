import * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import { displayNamesIn, subjectAt } from '../common/outline';
import type { PrintedIr } from '../common/PrintedIr';
import { Refresher } from '../common/Refresher';
import { fileLabel, type Sources } from '../common/Sources';
import { labelOf } from '../common/Subject';
import { plain, shortened } from '../common/text';
import { icon, type Row, Tree } from '../common/Tree';
import * as protocol from '../protocol';
import type { Server } from '../server/Server';
import { failureRows, loweringRows, makeReproducer } from './explanations';
import { logRows } from './logRows';
import { isLog } from './Logs';
import { type StepRow, stepRows } from './rows';
import { describeErrors, isFromPass, Run, type RunSpec, writtenPipelines } from './Run';
import { StepDiffs } from './StepDiffs';

const runKey = 'run';

/** The passes of one pipeline on one file, rerun as the file changes, or those of a log. */
export class Pipeline extends Feature {
  private readonly tree = this.own(new Tree('irlens.pipeline'));
  private readonly reports = this.own(vscode.languages.createDiagnosticCollection('irlens passes'));
  private readonly refresher: Refresher;
  private readonly diffs: StepDiffs;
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
    this.diffs = new StepDiffs(sources, printed, () => this.run);
    this.own({ dispose: () => this.run?.dispose() });
    this.on(server.onDidChange, () => this.invalidate());
    this.on(this.tree.view.onDidChangeVisibility, ({ visible }) => {
      if (visible) this.refresher.schedule(0);
    });
    this.on(sources.onDidEdit, ({ document }) => {
      if (this.isAbout(document)) this.invalidate();
    });
    this.on(vscode.workspace.onDidCloseTextDocument, (document) => {
      if (this.isAbout(document)) void this.setRun(undefined);
    });
    this.on(sources.onDidMove, () => void this.followLog());
    void this.setRun(state.get<RunSpec>(runKey));
    void this.followLog();
    this.command('runPipeline', async (lens?: Partial<protocol.RunPipelineArgument>) => {
      const { document } = await sources.target(lens?.uri);
      const all = lens?.pipeline ? await writtenPipelines(server, document) : [];
      const index = all.indexOf(lens?.pipeline ?? '');
      const written = index < 0 ? undefined : { all, index };
      await this.start({ uri: document.uri.toString(), written }, lens?.pipeline);
    });
    this.command('runPipelineOnFunction', async () => {
      const only = await subjectAt(server, await sources.target());
      await this.start({ uri: only.uri, only });
    });
    this.command('editPipeline', async (given?: string) => {
      if (this.run) await this.start({ ...this.run.spec, written: undefined }, given);
    });
    this.command('closePipeline', () => this.setRun(undefined));
    this.command('showStep', (step: number) => this.run && this.diffs.show(this.run, step));
    this.command(
      'showIrAfterStep',
      ({ index }: StepRow) => this.run && this.diffs.showPrinted(this.run, index, 'after'),
    );
    this.command(
      'makeReproducer',
      async () => this.run && makeReproducer(server, await this.run.outcome()),
    );
    this.command('traceOp', () => this.traceOp());
  }

  private isAbout(document: vscode.TextDocument): boolean {
    return document === this.log || document.uri.toString() === this.run?.spec.uri;
  }

  private async start(scope: Omit<RunSpec, 'pipeline'>, given?: string): Promise<void> {
    const pipeline =
      given ??
      (await vscode.window.showInputBox({
        title: 'Run Pipeline',
        prompt: 'Passes such as canonicalize,cse, flags such as --cse, or a whole --pass-pipeline.',
        value: this.run?.spec.pipeline ?? this.state.get('pipeline', 'canonicalize,cse'),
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
    await vscode.commands.executeCommand('irlens.pipeline.focus', { preserveFocus: true });
  }

  private async setRun(spec: RunSpec | undefined, log?: vscode.TextDocument): Promise<void> {
    this.run?.dispose();
    this.run = spec && new Run(this.server, spec);
    this.log = log;
    this.show([]);
    this.printed.invalidate();
    this.refresher.schedule(0);
    await vscode.commands.executeCommand(
      'setContext',
      'irlens.hasPipeline',
      (spec ?? log) !== undefined,
    );
    await this.state.update(runKey, spec);
  }

  private invalidate(): void {
    this.reports.clear();
    this.run?.dispose();
    this.refresher.schedule();
  }

  private async load(token: vscode.CancellationToken): Promise<void> {
    const { run, log } = this;
    if (!this.tree.view.visible) return;
    if (log) return this.loadLog(log, token);
    if (!run) return;
    const outcome = await this.tree.whileBusy(run.outcome());
    if (token.isCancellationRequested) return;
    const { document, result } = outcome;
    const errors = describeErrors(result);
    const rows = [...stepRows(result), ...failureRows(result)];
    this.show(rows, errors);
    // The other diagnostics are errors in the text, which the editor shows already.
    const reports = result.diagnostics.filter((found) => isFromPass(result, found));
    this.reports.set(document.uri, this.server.asDiagnostics(reports));
    void this.state.update(runKey, run.spec);
    const left = errors ? [] : await loweringRows(this.server, outcome, token);
    if (left.length > 0) this.tree.show([headingRow(run.spec), ...left, ...rows]);
  }

  private async loadLog(log: vscode.TextDocument, token: vscode.CancellationToken): Promise<void> {
    const uri = log.uri.toString();
    const { steps } = await this.tree.whileBusy(
      this.server.ask(protocol.log, log, { log: { uri } }, token),
    );
    // The outline of a long log takes a while, and only mangled names need it.
    const isMangled = steps.some(({ on = '', functions }) =>
      [on, ...functions].some((name) => /^_[ZQR]/.test(name)),
    );
    const names = isMangled
      ? await displayNamesIn(this.server, log, token)
      : new Map<string, string>();
    const heading = {
      id: 'log',
      label: fileLabel(log.uri),
      iconPath: icon('output'),
    };
    this.tree.show([heading, ...logRows(steps, uri, names)]);
  }

  private show(steps: Row[], message?: string): void {
    this.reports.clear();
    this.tree.show(this.run ? [headingRow(this.run.spec), ...steps] : [], message);
  }

  private async traceOp(): Promise<void> {
    const { document, position } = await this.sources.target();
    const { run } = this;
    if (run?.spec.uri !== document.uri.toString())
      throw new Error('Run a pipeline on this file first.');
    const { pipeline } = (await run.outcome()).params;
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
    if (choice) await this.diffs.show(run, choice.step);
  }
}

function headingRow({ uri, pipeline, only }: RunSpec): Row {
  const file = fileLabel(vscode.Uri.parse(uri));
  return {
    id: 'pipeline',
    label: shortened(pipeline, 60),
    description: only ? `on ${labelOf(only)} in ${file}` : `on ${file}`,
    tooltip: `${pipeline}\nClick to edit.`,
    iconPath: icon('edit'),
    command: { title: 'Edit Pipeline', command: 'irlens.editPipeline' },
  };
}
