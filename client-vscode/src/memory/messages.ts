/** What the memory view's panel and its page say to each other. */
import type { Position } from 'vscode-languageclient';
import type { Subject } from '../common/Subject';
import type { FunctionBuffers } from '../protocol';

export type ToPage =
  | { type: 'subject'; subject: Subject; title: string }
  | { type: 'usage'; usage?: FunctionBuffers }
  /** Why the picture is not of today's text; missing if it is. */
  | { type: 'stale'; why?: string }
  /** From 1; missing if the cursor is in another file. */
  | { type: 'cursor'; line?: number };

export type FromPage = { type: 'ready' } | { type: 'open'; position: Position };
