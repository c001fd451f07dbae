import * as vscode from 'vscode';
import { columnBeside, revealCommand } from '../common/Sources';
import { counted, plain } from '../common/text';
import { icon, type Row } from '../common/Tree';
import * as protocol from '../protocol';
import type { Server } from '../server/Server';
import { hasFailed } from './rows';
import type { Outcome } from './Run';

/** What there is to do about a pass that did not succeed. */
export function failureRows({ steps, diagnostics }: protocol.PipelineResult): Row[] {
  const index = steps.findIndex(hasFailed);
  const step = steps[index];
  if (!step) return [];
  const notes = step.error === undefined ? [] : (diagnostics[step.error]?.relatedInformation ?? []);
  const action = (title: string, name: string, command: string, ...args: unknown[]): Row => ({
    label: title,
    iconPath: icon(name),
    command: { title, command, arguments: args },
  });
  return [
    ...notes.map(({ message, location }) => ({
      label: message,
      iconPath: icon('note'),
      command: revealCommand(vscode.Uri.parse(location.uri), location.range),
    })),
    action(`Show the IR that ${step.pass} got`, 'file-code', 'irlens.showStep', index),
    action('Make a small reproducer', 'beaker', 'irlens.makeReproducer'),
  ];
}

/** The ops that a lowering left, and the passes that it lacks. */
export async function loweringRows(
  server: Server,
  { document, params, result: { steps } }: Outcome,
  token: vscode.CancellationToken,
): Promise<Row[]> {
  const converts = steps.some(({ pass }) => pass.includes('-to-'));
  if (!converts || steps.some(({ status }) => status !== 'ran')) return [];
  const asked = { ...params, step: steps.length - 1 };
  const found = await server.ask(protocol.explainLowering, document, asked, token);
  if (found.left.length + found.casts.length === 0) return [];
  const rows: Row[] = found.left.map(({ name, count, range, casts, removedBy }) => ({
    label: `${count} ${name}`,
    description: [
      ...(casts > 0 ? [`holding ${counted(casts, 'cast')}`] : []),
      ...(removedBy ? [`needs ${removedBy}`] : []),
    ].join(' · '),
    command: range && revealCommand(document.uri, range),
  }));
  if (found.remedy.length > 0) {
    const remedy = found.remedy.join(',');
    const title = found.finishes ? 'Add the passes that finish it' : 'Add passes that get further';
    const pipeline = found.completed;
    rows.push({
      label: title,
      description: remedy,
      tooltip: remedy,
      iconPath: icon('add'),
      command: {
        title,
        command: 'irlens.editPipeline',
        arguments: [pipeline],
      },
    });
  }
  return [
    {
      id: 'lowering',
      label: 'Lowering did not finish',
      description: found.casts.length > 0 ? `${counted(found.casts.length, 'cast')} left` : '',
      iconPath: icon('warning', 'charts.yellow'),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
      children: () => rows,
    },
  ];
}

/** Opens the reproducer as a new, unsaved file. */
export async function makeReproducer(
  server: Server,
  { document, params: { pipeline } }: Outcome,
): Promise<void> {
  const { reproducer } = await vscode.window.withProgress(
    {
      location: vscode.ProgressLocation.Notification,
      title: 'Cutting down the reproducer',
      cancellable: true,
    },
    (_, token) => server.ask(protocol.reproducer, document, { pipeline }, token),
  );
  if (!reproducer) throw new Error('Every pass succeeds, so there is no reproducer.');
  const made = await vscode.workspace.openTextDocument({
    language: 'mlir',
    content: reproducer.text,
  });
  await vscode.window.showTextDocument(made, columnBeside(document));
  if (reproducer.stopped)
    void vscode.window.showInformationMessage(
      plain(`The reproducer is cut no further, since ${reproducer.stopped}.`),
    );
}
