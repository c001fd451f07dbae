import type * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { asPosition, wirePosition } from './ranges';

/** A place in a document that stays with its text through edits. */
export class Anchor {
  private offset: number;

  constructor(
    readonly document: vscode.TextDocument,
    position: lsp.Position,
  ) {
    this.offset = document.offsetAt(asPosition(position));
  }

  get position(): lsp.Position {
    return wirePosition(this.document.positionAt(this.offset));
  }

  follow(edit: vscode.TextDocumentChangeEvent): void {
    if (edit.document !== this.document) return;
    for (const { rangeOffset, rangeLength, text } of edit.contentChanges) {
      if (rangeOffset + rangeLength <= this.offset) this.offset += text.length - rangeLength;
      else this.offset = Math.min(this.offset, rangeOffset + text.length);
    }
  }
}
