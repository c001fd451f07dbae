/** What the extension and the call graph's webview say to each other. Every string is plain text. */

import type { Subject } from '../common/Subject';

export type Verdict = 'inlined' | 'kept' | 'mixed' | 'removed' | 'undecided';

export interface SceneNode {
  /** The same across edits. */
  key: string;
  name: string;
  /** Short, and unlike any other in the scene. */
  label: string;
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
  /** The first of the ops that make it, and how many there are. */
  calls: { line: number; description: string }[];
  total: number;
}

/** What a panel shows. VS Code keeps it through a reload. */
export interface GraphState {
  uri: string;
  /** Empty for the whole graph. */
  centres: { subject: Subject; maxNodes: number }[];
}

export interface Scene {
  nodes: SceneNode[];
  edges: SceneEdge[];
  /** Each SCC that has several members: those shown, and how many are not. */
  clusters: { members: string[]; hidden: number }[];
}

export type ToWebview =
  /** `fresh`: it is about something else than the last scene, so the camera starts over. */
  | { type: 'scene'; scene: Scene; fresh: boolean; state: GraphState }
  | { type: 'cursor'; key?: string }
  /** `remark`: what is missing, and why. `stale`: the scene is not of today's text. */
  | { type: 'status'; text: string; remark: string; stale?: boolean }
  | { type: 'matches'; query: string; names: string[]; total: number };

export type FromWebview =
  | { type: 'ready' }
  | { type: 'whole' }
  /** `call` picks one of an edge's ops. */
  | { type: 'open' | 'expand' | 'centre'; key: string; call?: number }
  | { type: 'search'; query: string }
  | { type: 'pick'; index: number };
