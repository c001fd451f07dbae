import type * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient';
import type { Server } from '../server/Server';
import { asPosition, asRange } from './ranges';
import type { Place } from './Sources';
import type { SymbolPath } from './SymbolPath';

/** The outline is read from the text alone, so it has a function that has errors too. */
async function outline(
  server: Server,
  document: vscode.TextDocument,
  token?: vscode.CancellationToken,
): Promise<lsp.DocumentSymbol[]> {
  const method = new lsp.RequestType<lsp.DocumentSymbolParams, lsp.DocumentSymbol[], void>(
    lsp.DocumentSymbolRequest.method,
  );
  return server.ask(method, document, {}, token);
}

/** The innermost function around a place. */
export async function functionPathAt(
  server: Server,
  { document, position }: Place,
): Promise<SymbolPath | undefined> {
  const at = asPosition(position);
  const path: SymbolPath = [];
  let found: SymbolPath | undefined;
  for (let level = await outline(server, document); ;) {
    // The indentation before a function counts as part of it.
    const symbol = level.findLast(
      ({ range }) => range.start.line === at.line || asRange(range).contains(at),
    );
    if (!symbol) return found;
    const skip = level.filter(({ name }) => name === symbol.name).indexOf(symbol);
    path.push({ name: symbol.name, skip });
    if (symbol.kind === lsp.SymbolKind.Function) found = [...path];
    level = symbol.children ?? [];
  }
}

export async function symbolAt(
  server: Server,
  document: vscode.TextDocument,
  path: SymbolPath,
  token?: vscode.CancellationToken,
): Promise<lsp.DocumentSymbol | undefined> {
  let level = await outline(server, document, token);
  let symbol: lsp.DocumentSymbol | undefined;
  for (const step of path) {
    symbol = level.filter(({ name }) => name === step.name)[step.skip];
    level = symbol?.children ?? [];
  }
  return symbol;
}
