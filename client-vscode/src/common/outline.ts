/** Finds subjects in the outline. That is read from the text, so it has functions with errors too. */
import type * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient';
import { type DisplayNames, documentSymbols } from '../protocol';
import type { Server } from '../server/Server';
import { outsideFunction } from './functionAt';
import { asPosition, asRange } from './ranges';
import { fileLabel, openDocument, type Place } from './Sources';
import { labelOf, type Subject } from './Subject';

interface Entry extends Pick<Subject, 'symbols' | 'displayName'> {
  symbol: lsp.DocumentSymbol;
}

function flatten(level: lsp.DocumentSymbol[], scope: string[]): Entry[] {
  return level.flatMap((symbol) => {
    const children = symbol.children ?? [];
    // Chunks and modules without a name come and go as a file is generated again.
    if (symbol.kind === lsp.SymbolKind.Namespace) return flatten(children, scope);
    // Overloads share a demangled name, but not the symbol that ends their detail.
    const mangled = / @(.*)/.exec(symbol.detail ?? '')?.[1];
    const symbols = [...scope, mangled ?? symbol.name];
    return [
      { symbol, symbols, displayName: mangled && symbol.name },
      ...flatten(children, symbols),
    ];
  });
}

const outlines = new WeakMap<vscode.TextDocument, { version: number; entries: Entry[] }>();

async function outline(
  server: Server,
  document: vscode.TextDocument,
  token?: vscode.CancellationToken,
) {
  const { version } = document;
  const known = outlines.get(document);
  if (known?.version === version) return known.entries;
  const entries = flatten(await server.ask(documentSymbols, document, {}, token), []);
  outlines.set(document, { version, entries });
  return entries;
}

function namesakes(entries: Entry[], symbols: string[]): Entry[] {
  return entries.filter(
    (entry) =>
      entry.symbols.length === symbols.length &&
      entry.symbols.every((name, at) => name === symbols[at]),
  );
}

/** The innermost function around a place. */
export async function subjectAt(
  server: Server,
  { document, position }: Place,
  token?: vscode.CancellationToken,
): Promise<Subject> {
  const at = asPosition(position);
  const entries = await outline(server, document, token);
  const last = (kind: lsp.SymbolKind, test: (range: vscode.Range) => boolean) =>
    entries.findLast(({ symbol }) => symbol.kind === kind && test(asRange(symbol.range)));
  const found =
    last(lsp.SymbolKind.Function, (range) => range.contains(at)) ??
    // The indentation before a function counts as part of it.
    last(lsp.SymbolKind.Function, ({ start }) => start.line === at.line) ??
    // The text alone does not show every op that can be called.
    last(lsp.SymbolKind.Class, (range) => range.contains(at));
  if (!found) throw new Error(outsideFunction);
  const { symbols, displayName } = found;
  const all = namesakes(entries, symbols);
  return {
    uri: document.uri.toString(),
    symbols,
    displayName,
    index: all.indexOf(found),
    count: all.length,
  };
}

/** Throws if it is gone, or cannot be told from a namesake. */
export async function locate(server: Server, subject: Subject, token?: vscode.CancellationToken) {
  const document = await openDocument(subject.uri);
  const all = namesakes(await outline(server, document, token), subject.symbols);
  const found = all.length === subject.count ? all[subject.index] : undefined;
  if (found) return { document, ...found.symbol };
  const [name, file] = [labelOf({ ...subject, count: 1 }), fileLabel(document.uri)];
  throw new Error(
    all.length === 0
      ? `${name} is no longer in ${file}.`
      : `${file} had ${subject.count} of ${name}, and now has ${all.length}. Run the command again.`,
  );
}

export async function displayNamesIn(
  server: Server,
  document: vscode.TextDocument,
  token?: vscode.CancellationToken,
): Promise<DisplayNames> {
  const entries = await outline(server, document, token);
  return new Map(entries.map(({ symbols, displayName }) => [symbols.at(-1) ?? '', displayName]));
}
