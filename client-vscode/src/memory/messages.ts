/** What the memory view's panel and its page say to each other. */
import type { Position } from 'vscode-languageclient';
import type { SymbolPath } from '../common/SymbolPath';
import type { FunctionBuffers } from '../protocol';

/** The function that a panel shows. VS Code keeps it through a reload. */
export interface Subject {
  uri: string;
  path: SymbolPath;
}

export type ToPage =
  | { type: 'subject'; subject: Subject; title: string }
  | { type: 'usage'; usage?: FunctionBuffers }
  /** Why the picture is not of today's text; missing if it is. */
  | { type: 'stale'; why?: string }
  /** From 1; missing if the cursor is in another file. */
  | { type: 'cursor'; line?: number };

export type FromPage = { type: 'ready' } | { type: 'open'; position: Position };
