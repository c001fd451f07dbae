import * as path from 'node:path';
import * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import { displayNamesIn } from '../common/outline';
import { asPosition } from '../common/ranges';
import { columnBeside, columnOf } from '../common/Sources';
import { counted, nameOf, plain } from '../common/text';
import { type DisplayNames, explain, type ExplainedOp, type Explanation } from '../protocol';
import type { Server } from '../server/Server';
import { findIr } from './findIr';
import { fileUriOf } from './ImportedIr';

const mostOpsListed = 200;
/** A checkout or a copy writes both files at about the same time, in any order. */
const slackMs = 2000;

const icons = { warning: '$(warning)', remark: '$(lightbulb)', detail: '$(info)' };

interface Choice extends vscode.QuickPickItem {
  op?: ExplainedOp;
}

function fileName(uri: vscode.Uri): string {
  return path.posix.basename(fileUriOf(uri).path);
}

function choiceOf(op: ExplainedOp, names: DisplayNames): Choice {
  const head = (op.text.split(/ [:{]/)[0] ?? '').replace(
    /@([\w$.]+)/g,
    (whole, symbol: string) => names.get(symbol) ?? whole,
  );
  const [first] = op.findings;
  const where = op.function === undefined ? '' : ` in ${nameOf(op.function, op.displayName)}`;
  const verdicts = op.findings.map(({ label }) => label).filter(Boolean);
  return {
    op,
    label: `${first ? icons[first.importance] : '$(blank)'} ${plain(head)}`,
    description: plain([...verdicts, `line ${op.line}${where}`].join(' · ')),
    detail: first && plain(op.findings.map(({ message }) => message).join(' ')),
  };
}

/** What keeps the list from being the whole truth comes first. */
function choicesOf(
  { ops, undecided }: Explanation,
  caveats: string[],
  names: DisplayNames,
): Choice[] {
  const notes = [...caveats, ...undecided.map(({ message }) => message)];
  return [
    ...notes.map((note) => ({ label: `$(warning) ${plain(note)}` })),
    ...ops.map((op) => choiceOf(op, names)),
  ];
}

async function isNewer(source: vscode.TextDocument, ir: vscode.TextDocument): Promise<boolean> {
  if (source.isDirty) return true;
  if (ir.isUntitled) return false;
  const { fs } = vscode.workspace;
  return (await fs.stat(source.uri)).mtime > (await fs.stat(fileUriOf(ir.uri))).mtime + slackMs;
}

/** From a line of C, Fortran or Python to its ops, with their verdicts. */
export class OpsFromLine extends Feature {
  constructor(private readonly server: Server) {
    super();
    this.command('showOpsFromLine', () => this.show());
  }

  private async show(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme !== 'file')
      throw new Error('Put the cursor in a file that was compiled to IR.');
    const { document: source } = editor;
    const line = editor.selection.active.line + 1;
    const { ir, explanation } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Finding ops' },
      async () => {
        const ir = await findIr(this.server, source.uri, line);
        const params = { source: { path: source.uri.fsPath, line }, limit: mostOpsListed };
        return { ir, explanation: await this.server.ask(explain, ir, params) };
      },
    );
    const { version } = ir;
    const viewColumn = columnOf(ir) ?? columnBeside(source);
    const beside = await vscode.window.showTextDocument(ir, { viewColumn, preserveFocus: true });
    const [from, to] = [fileName(source.uri), fileName(ir.uri)];
    const caveats = (await isNewer(source, ir))
      ? [`${from} is newer than ${to}, so its lines may have moved.`]
      : [];
    const { ops, total, whyNone } = explanation;
    if (whyNone) throw new Error([`${to}: ${whyNone.message}`, ...caveats].join(' '));

    const goTo = ({ op }: Choice) => {
      if (!op || ir.version !== version) return;
      const at = asPosition(op.position);
      beside.selection = new vscode.Selection(at, at);
      beside.revealRange(beside.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    };
    // The other commands start from there, even if the list opens on a caveat and is dismissed.
    goTo({ label: '', op: ops[0] });
    const names = await displayNamesIn(this.server, ir);
    const count = (ops.length < total ? `${ops.length} of ` : '') + counted(total, 'op');
    const choice = await vscode.window.showQuickPick(choicesOf(explanation, caveats, names), {
      title: plain(`${count} from ${from}:${line} in ${to}`),
      matchOnDescription: true,
      matchOnDetail: true,
      onDidSelectItem: goTo,
    });
    if (!choice?.op) return;
    if (ir.version !== version) throw new Error(`${to} has changed. Run the command again.`);
    goTo(choice);
    await vscode.window.showTextDocument(ir, { viewColumn });
  }
}
