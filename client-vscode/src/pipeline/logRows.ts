import * as vscode from 'vscode';
import { counted, nameOf, shortened } from '../common/text';
import { icon, type Row } from '../common/Tree';
import type { DisplayNames, LogStep, LogStepArgument } from '../protocol';
import { folded } from './rows';

/** A log may have a step for each function and pass, which is too many for one list. */
const rowsPerGroup = 500;

function labelOf(symbol: string, names: DisplayNames): string {
  return shortened(nameOf(symbol, names.get(symbol)), 40);
}

function describeChanges({ functions, ops }: LogStep, names: DisplayNames): string {
  const counts = Object.entries(ops)
    .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a))
    .map(([name, count]) => `${count > 0 ? '+' : ''}${count} ${name}`);
  const [only] = functions;
  const where =
    functions.length > 1
      ? counted(functions.length, 'function')
      : only === undefined
        ? 'the module'
        : labelOf(only, names);
  return counts.length > 0 ? `${where} · ${counts.join(', ')}` : where;
}

function stepRow(step: LogStep, uri: string, names: DisplayNames): Row {
  const argument: LogStepArgument = { log: { uri }, step: step.number };
  const row = {
    id: `${step.number}`,
    label: `${step.number}. ${step.pass}`,
    command: { title: 'Show Changes', command: 'irlens.showLogStep', arguments: [argument] },
  };
  if (step.failed) {
    const description = ['failed', ...(step.errors ?? []).map(({ message }) => message)].join(
      ' · ',
    );
    return { ...row, description, tooltip: description, iconPath: icon('error', 'charts.red') };
  }
  if (!step.changed) {
    const description = step.on && labelOf(step.on, names);
    return { ...row, description, iconPath: icon('dash', 'descriptionForeground') };
  }
  const description = describeChanges(step, names);
  return { ...row, description, tooltip: description, iconPath: icon('diff', 'charts.blue') };
}

function grouped(rows: Row[]): Row[] {
  if (rows.length <= rowsPerGroup) return rows;
  return Array.from({ length: Math.ceil(rows.length / rowsPerGroup) }, (_, index) => {
    const group = rows.slice(index * rowsPerGroup, (index + 1) * rowsPerGroup);
    return {
      label: `Steps ${group[0]?.id ?? ''} to ${group.at(-1)?.id ?? ''}`,
      collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
      children: () => group,
    };
  });
}

/** The steps that failed, those that changed something, and then the others, folded away. */
export function logRows(steps: LogStep[], uri: string, names: DisplayNames): Row[] {
  const rows = (wanted: (step: LogStep) => boolean) =>
    steps.filter(wanted).map((step) => stepRow(step, uri, names));
  const outer = (changed: boolean | null) =>
    rows((step) => !step.failed && step.within === undefined && step.changed === changed);
  return [
    ...rows(({ failed }) => failed),
    ...grouped(outer(true)),
    ...folded(outer(false), 'changed nothing'),
    ...folded(outer(null), 'not shown both before and after'),
    ...folded(
      rows((step) => !step.failed && step.within !== undefined),
      'inside another pass',
    ),
  ];
}
