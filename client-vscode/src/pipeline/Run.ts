import type * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient';
import { Latest } from '../common/Latest';
import { locate } from '../common/outline';
import { openDocument } from '../common/Sources';
import type { Subject } from '../common/Subject';
import * as protocol from '../protocol';
import type { Server } from '../server/Server';

/** Statistics make every function run anew, which a large file cannot afford on each edit. */
const mostLinesWithStatistics = 5000;

/** What to run. It is kept through a reload. */
export interface RunSpec {
  uri: string;
  pipeline: string;
  /** Set if the run is limited to one function. */
  only?: Subject;
  /** Set if the pipeline is written in the file: all such, and which of them it is. */
  written?: { all: string[]; index: number };
}

export interface Outcome {
  document: vscode.TextDocument;
  params: { pipeline: string; range?: lsp.Range };
  result: protocol.PipelineResult;
}

/** Those of the file's RUN lines and reproducers. */
export async function writtenPipelines(
  server: Server,
  document: vscode.TextDocument,
  token?: vscode.CancellationToken,
): Promise<string[]> {
  const lenses = await server.ask(protocol.codeLenses, document, {}, token);
  return lenses
    .filter(({ command }) => command?.command === 'irlens.runPipeline')
    .map(({ command }) => (command?.arguments?.[0] as protocol.RunPipelineArgument).pipeline);
}

export function isFromPass({ steps }: protocol.PipelineResult, { code }: lsp.Diagnostic): boolean {
  return steps.some(({ pass }) => pass === code);
}

/** Says what errors in the text kept the passes from; empty if it has none. */
export function describeErrors(result: protocol.PipelineResult): string {
  const [first, ...others] = result.diagnostics.filter(
    (found) => !isFromPass(result, found) && found.severity === lsp.DiagnosticSeverity.Error,
  );
  if (!first) return '';
  const line = `line ${first.range.start.line + 1}`;
  if (result.steps.every(({ status }) => status === 'skipped'))
    return `No pass ran, since ${line} has an error.`;
  return others.length === 0
    ? `The chunk with the error on ${line} is left out.`
    : `The chunks with errors are left out. The first error is on ${line}.`;
}

/** One pipeline on one file. The list of passes and the diffs share its answers. */
export class Run implements vscode.Disposable {
  private readonly outcomes = new Latest<Outcome>();
  private readonly steps = new Latest<protocol.StepSides>();
  private readonly printouts = new Latest<protocol.StepSides>();

  constructor(
    private readonly server: Server,
    public spec: RunSpec,
  ) {}

  /** For the text as it is now. */
  async outcome(): Promise<Outcome> {
    const document = await openDocument(this.spec.uri);
    return this.outcomes.get(this.server.revisionOf(document), async (token) => {
      await this.followText(document, token);
      const { pipeline, only } = this.spec;
      const start = only && (await locate(this.server, only, token)).range.start;
      const range = start && { start, end: { ...start, character: start.character + 1 } };
      const params = { pipeline, range };
      const statistics = only !== undefined || document.lineCount <= mostLinesWithStatistics;
      const result = await this.server.ask(
        protocol.runPipeline,
        document,
        { ...params, statistics },
        token,
      );
      if (result.log) this.server.log.info(result.log);
      return { document, params, result };
    });
  }

  /** As printed, or else with a line for each op, which differs only if the op does. */
  async sidesOf({ document, params }: Outcome, step: number, isPrinted = false) {
    const asked = { ...params, step, sides: !isPrinted };
    const latest = isPrinted ? this.printouts : this.steps;
    return latest.get([this.server.revisionOf(document), step], (token) =>
      this.server.ask(protocol.pipelineStep, document, asked, token),
    );
  }

  /** Stops the passes that are running. */
  dispose(): void {
    this.outcomes.dispose();
    this.steps.dispose();
    this.printouts.dispose();
  }

  private async followText(document: vscode.TextDocument, token: vscode.CancellationToken) {
    const { written, pipeline: before } = this.spec;
    if (!written) return;
    const all = await writtenPipelines(this.server, document, token);
    const copiesIn = (pipelines: string[]) => pipelines.filter((each) => each === before).length;
    const isEdited = all.length === written.all.length && copiesIn(all) < copiesIn(written.all);
    const index = isEdited || all[written.index] === before ? written.index : all.indexOf(before);
    const pipeline = all[index];
    if (pipeline === undefined) throw new Error('The RUN line is gone, or has no passes.');
    this.spec = { ...this.spec, pipeline, written: { all, index } };
  }
}
