import * as path from 'node:path';
import * as vscode from 'vscode';
import { isSource } from '../common/Sources';
import { plain } from '../common/text';
import { opsOnLine } from '../protocol';
import type { Server } from '../server/Server';
import { documentUriOf } from './ImportedIr';

const irFiles = '*.{mlir,mlirbc,ttir,ttgir,ll,bc}';
const mostFilesSearched = 5000;

/** The MLIR documents of the open tabs, those in sight first. */
function openIr(): vscode.TextDocument[] {
  const inTabs = new Set(
    vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .flatMap(({ input }) => (input instanceof vscode.TabInputText ? input.uri.toString() : [])),
  );
  const all = [
    ...vscode.window.visibleTextEditors.map(({ document }) => document),
    ...vscode.workspace.textDocuments.filter(({ uri }) => inTabs.has(uri.toString())),
  ];
  return [...new Set(all)].filter(isSource);
}

/** The workspace's IR files that are named like `file`, or else those beside it. */
async function filesNear(file: vscode.Uri): Promise<vscode.Uri[]> {
  const { dir, name } = path.posix.parse(file.path);
  const [beside, anywhere] = await Promise.all([
    vscode.workspace.findFiles(new vscode.RelativePattern(file.with({ path: dir }), irFiles)),
    vscode.workspace.findFiles(`**/${irFiles}`, undefined, mostFilesSearched),
  ]);
  const isNamedAlike = (other: vscode.Uri) => path.posix.parse(other.path).name === name;
  const choices = [beside.filter(isNamedAlike), anywhere.filter(isNamedAlike), beside, anywhere];
  return choices.find((files) => files.length > 0) ?? [];
}

/** The IR that was compiled from `file`: an open document that has ops from it, or else a file. */
export async function findIr(
  server: Server,
  file: vscode.Uri,
  line: number,
): Promise<vscode.TextDocument> {
  // One source can have an IR for each of its kernels.
  let fromOtherLines: vscode.TextDocument | undefined;
  for (const document of openIr()) {
    const { source, ops } = await server.ask(opsOnLine, document, {
      source: { path: file.fsPath, line },
    });
    if (ops.length > 0) return document;
    if (source) fromOtherLines ??= document;
  }
  if (fromOtherLines) return fromOtherLines;
  const name = path.posix.basename(file.path);
  const choices = (await filesNear(file))
    .map((uri) => ({ uri, label: plain(vscode.workspace.asRelativePath(uri)) }))
    .sort((a, b) => a.label.localeCompare(b.label));
  if (choices.length === 0)
    throw new Error(`Found no IR of ${name}. Compile it to MLIR or LLVM IR, with debug info.`);
  const choice =
    choices.length === 1
      ? choices[0]
      : await vscode.window.showQuickPick(choices, { title: plain(`The IR of ${name}`) });
  if (!choice) throw new vscode.CancellationError();
  const document = await vscode.workspace.openTextDocument(documentUriOf(choice.uri));
  return isSource(document) ? document : vscode.languages.setTextDocumentLanguage(document, 'mlir');
}
