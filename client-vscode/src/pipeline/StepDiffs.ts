import * as vscode from 'vscode';
import type { PrintedIr, Printout } from '../common/PrintedIr';
import { columnBeside, type Sources } from '../common/Sources';
import { labelOf } from '../common/Subject';
import { shortened } from '../common/text';
import type { PipelineStep } from '../protocol';
import { describeErrors, type Run, type RunSpec } from './Run';
import { errorOf, hasFailed } from './rows';

interface Side extends Omit<RunSpec, 'written'> {
  step: number;
  side: 'before' | 'after';
  /** Shown by itself, as the compiler prints it. */
  isPrinted?: boolean;
}

/** All that the server prints of chunks that did not get as far as a step. */
function isBlank(text: string): boolean {
  return /^(\s|\/\/ -----)*$/.test(text);
}

function titleOf({ spec: { only } }: Run, { pass }: PipelineStep): string {
  return `${pass}${only ? ` on ${labelOf(only, 32)}` : ''}`;
}

/** Shows the IR around a step of the Pipeline view's run. */
export class StepDiffs {
  private readonly create;

  constructor(
    private readonly sources: Sources,
    private readonly printed: PrintedIr,
    private readonly currentRun: () => Run | undefined,
  ) {
    this.create = printed.register<Side>('step', (side) => this.print(side));
  }

  /** A pass that failed leads to its error. If it gave no IR, that which it got takes the place of a diff. */
  async show(run: Run, step: number): Promise<void> {
    const outcome = await run.outcome();
    const { document, result } = outcome;
    const found = result.steps[step];
    if (!found) return;
    const error = hasFailed(found) ? errorOf(found, result) : undefined;
    if (error) await this.sources.reveal(document, error.range, true);
    if (hasFailed(found) && isBlank((await run.sidesOf(outcome, step)).after.text))
      return this.showPrinted(run, step, 'before');
    const title = titleOf(run, found);
    const { uri, pipeline, only } = run.spec;
    const create = (side: Side['side']) =>
      this.create(`${side} ${title}`, { uri, pipeline, only, step, side });
    const before = await create('before');
    await this.printed.showDiff(`${step + 1}. ${title}`, before, await create('after'));
  }

  async showPrinted(run: Run, step: number, side: Side['side']): Promise<void> {
    const { document, result } = await run.outcome();
    const found = result.steps[step];
    if (!found) return;
    const { uri, pipeline, only } = run.spec;
    const recipe = { uri, pipeline, only, step, side, isPrinted: true };
    const printed = await this.create(`${side} ${titleOf(run, found)}`, recipe);
    const options = { viewColumn: columnBeside(document), preserveFocus: true };
    await vscode.window.showTextDocument(printed, options);
  }

  private async print({ uri, pipeline, only, step, side, isPrinted }: Side): Promise<Printout> {
    const run = this.currentRun();
    const isShown = run?.spec.uri === uri && JSON.stringify(run.spec.only) === JSON.stringify(only);
    const outcome = isShown ? await run.outcome() : undefined;
    if (!run || outcome?.params.pipeline !== pipeline)
      throw new Error(`The Pipeline view has left this pipeline: ${shortened(pipeline, 100)}`);
    const { result } = outcome;
    const errors = describeErrors(result);
    const failed = result.steps.slice(0, side === 'after' ? step + 1 : step).find(hasFailed);
    const printout = (await run.sidesOf(outcome, step, isPrinted))[side];
    if (isBlank(printout.text)) throw new Error(failed ? `${failed.pass} fails.` : errors);
    // Both sides get the same caveat, or the diff would show it as a change.
    const lost = result.steps.slice(0, step + 1).find(hasFailed);
    const losses = lost ? `${lost.pass} fails, so its chunk has no IR after that pass.` : '';
    return { ...printout, caveat: [errors, losses].filter(Boolean).join(' ') };
  }
}
