/** What the extension and the call graph's webview say to each other. Every string is plain text. */

export type Verdict = 'inlined' | 'kept' | 'mixed' | 'removed' | 'undecided';

export interface SceneNode {
  /** The same across edits. */
  key: string;
  name: string;
  declaration: boolean;
  unreachable: boolean;
  broken: boolean;
  /** A sentence, if it was not analysed. */
  whyUndecided?: string;
  recursive: boolean;
  /** It may have callers or callees that are not shown. */
  expandable: boolean;
}

export interface SceneEdge {
  key: string;
  from: string;
  to: string;
  kind: 'call' | 'child' | 'reference';
  /** Missing until the inliner has answered. */
  verdict?: Verdict;
  description: string;
}

export interface Scene {
  nodes: SceneNode[];
  edges: SceneEdge[];
  /** The members of each SCC that has several. */
  clusters: string[][];
}

export type ToWebview =
  /** `fresh`: it is about something else than the last scene, so the camera starts over. */
  | { type: 'scene'; scene: Scene; fresh: boolean }
  | { type: 'cursor'; key?: string }
  | { type: 'status'; text: string }
  | { type: 'matches'; query: string; names: string[]; total: number };

export type FromWebview =
  | { type: 'ready' }
  | { type: 'open' | 'expand' | 'centre'; key: string }
  | { type: 'search'; query: string }
  | { type: 'pick'; index: number };
