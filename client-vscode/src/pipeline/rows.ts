import * as vscode from 'vscode';
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageclient';
import { counted } from '../common/text';
import { icon, type Row } from '../common/Tree';
import type { PipelineResult, PipelineStep } from '../protocol';

const failures: Partial<Record<PipelineStep['status'], string>> = {
  failed: 'failed',
  crashed: 'crashed',
  deadline: 'ran out of time',
  memory: 'ran out of memory',
};

export function hasFailed({ status }: PipelineStep): boolean {
  return status in failures;
}

export function errorOf(
  step: PipelineStep,
  { diagnostics }: PipelineResult,
): Diagnostic | undefined {
  if (step.error !== undefined) return diagnostics[step.error];
  return diagnostics.find(
    ({ code, severity }) => code === step.pass && severity === DiagnosticSeverity.Error,
  );
}

export interface StepRow extends Row {
  index: number;
}

function stepRow(step: PipelineStep, index: number, result: PipelineResult): StepRow {
  const row = {
    index,
    contextValue: step.status === 'ran' ? 'stepThatRan' : undefined,
    id: `${index} ${step.pass}`,
    label: `${index + 1}. ${step.pass}`,
    tooltip: `${step.pass} on ${step.anchor}`,
    command:
      step.changed || hasFailed(step)
        ? { title: 'Show Changes', command: 'irlens.showStep', arguments: [index] }
        : undefined,
  };
  const failure = failures[step.status];
  if (failure) {
    const { message, severity = DiagnosticSeverity.Error } = errorOf(step, result) ?? {};
    const isAnnounced = severity !== DiagnosticSeverity.Error;
    const verdict = isAnnounced ? `${failure}, as the test expects` : failure;
    const description = typeof message === 'string' ? `${verdict} · ${message}` : verdict;
    const iconPath = isAnnounced ? icon('info', 'charts.blue') : icon('error', 'charts.red');
    return { ...row, description, tooltip: description, iconPath };
  }
  if (!step.changed) return { ...row, iconPath: icon('dash', 'descriptionForeground') };
  const description = [
    'changed',
    ...(step.opCount === undefined ? [] : [counted(step.opCount, 'op')]),
    ...(step.seconds === undefined ? [] : [`${(step.seconds * 1000).toFixed(1)} ms`]),
  ].join(' · ');
  return { ...row, description, iconPath: icon('diff', 'charts.blue') };
}

/** One closed row for all of `rows`, if there are any. */
export function folded(rows: Row[], what: string): Row[] {
  const label = `${counted(rows.length, 'pass', 'passes')} ${what}`;
  const collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
  return rows.length > 0 ? [{ id: what, label, collapsibleState, children: () => rows }] : [];
}

/** The passes that did something, and then the others, folded away. */
export function stepRows(result: PipelineResult): Row[] {
  const notable: Row[] = [];
  const idle: Row[] = [];
  const skipped: Row[] = [];
  result.steps.forEach((step, index) => {
    const quiet = step.status === 'ran' ? idle : skipped;
    (step.changed || hasFailed(step) ? notable : quiet).push(stepRow(step, index, result));
  });
  return [...notable, ...folded(idle, 'changed nothing'), ...folded(skipped, 'did not run')];
}
