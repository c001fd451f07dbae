import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';

export function asPosition({ line, character }: lsp.Position): vscode.Position {
  return new vscode.Position(line, character);
}

export function asRange({ start, end }: lsp.Range): vscode.Range {
  return new vscode.Range(asPosition(start), asPosition(end));
}

export function wirePosition({ line, character }: vscode.Position): lsp.Position {
  return { line, character };
}

export function wireRange({ start, end }: vscode.Range): lsp.Range {
  return { start: wirePosition(start), end: wirePosition(end) };
}

/** The lines from `first` to `last`, both included. */
export function wireLines(first: number, last = first): lsp.Range {
  return { start: { line: first, character: 0 }, end: { line: last + 1, character: 0 } };
}

/** An op without its regions, near enough. */
export function firstLine(document: vscode.TextDocument, range: lsp.Range): vscode.Range {
  const whole = document.validateRange(asRange(range));
  return whole.isSingleLine ? whole : whole.with({ end: document.lineAt(whole.start).range.end });
}
