/** Every custom method that the extension uses, with the fields that it reads. See protocol/. */
import {
  type CodeLens,
  type Diagnostic,
  type DocumentSymbol,
  type TextEdit,
  type Position,
  type Range,
  RequestType,
} from 'vscode-languageclient';

export interface DocumentParams {
  textDocument: { uri: string };
}

/** Without `range`, the whole document; with it, the ops that start inside. */
interface QueryParams extends DocumentParams {
  range?: Range;
}

interface PositionParams extends DocumentParams {
  position: Position;
}

export interface Reason {
  code: string;
  message: string;
  range?: Range;
}

/** What every analysis gives: the functions that it has no answer for, each as a reason's range. */
interface Analysed {
  undecided: (Reason & { range: Range })[];
}

function method<Params extends DocumentParams, Result>(name: string) {
  return new RequestType<Params, Result, void>(name);
}

// Standard methods that the views ask themselves

export const documentSymbols = method<DocumentParams, DocumentSymbol[]>(
  'textDocument/documentSymbol',
);

export const codeLenses = method<DocumentParams, CodeLens[]>('textDocument/codeLens');

// Findings

export const findings = method<
  QueryParams & { kinds: ('cse' | 'nextAccess')[]; atLeast: 'remark' },
  { findings: { range: Range; unnecessary: boolean }[] }
>('irlens/findings');

export const fixAll = method<DocumentParams, Analysed & { edits: TextEdit[]; fixed: number }>(
  'irlens/fixAll',
);

// Memory

export interface Lifetime {
  name: string;
  range: Range;
  space: string;
  bytes?: number;
  size: string;
  copies?: number;
  lastUse?: Range;
  end: Range;
  endsBy: 'freed' | 'lastUse' | 'scope' | 'returned' | 'outlives';
  /** From 1, as `lastLine` is. */
  firstLine: number;
  lastLine: number;
  liveAtPeak: boolean;
  inLoop: boolean;
  freedLate: boolean;
}

export interface FunctionBuffers {
  range: Range;
  peakBytes?: number;
  knownBytes: number;
  peakAt?: Range;
  calleeBytes: number;
  spaces: { space: string; knownBytes: number }[];
  unknown: Reason[];
  notCounted: string[];
  buffers: Lifetime[];
  /** Each level holds from its line, counted from 1, up to the next one's. */
  live: { line: number; bytes: number }[];
}

export const buffers = method<QueryParams, Analysed & { functions: FunctionBuffers[] }>(
  'irlens/buffers',
);

// Source lines, which count from 1

export interface SourceLine {
  path: string;
  line: number;
}

type LineParams = DocumentParams & { source?: SourceLine; line?: number };

export const opsOnLine = method<LineParams, { ops: { range: Range }[]; source?: SourceLine }>(
  'irlens/opsOnLine',
);

export interface ExplainedOp {
  line: number;
  position: Position;
  text: string;
  function?: string;
  displayName?: string;
  source?: SourceLine;
  via?: SourceLine[];
  findings: { importance: 'detail' | 'remark' | 'warning'; label: string; message: string }[];
}

export interface Explanation extends Analysed {
  ops: ExplainedOp[];
  total: number;
  whyNone?: Reason;
}

export const explain = method<LineParams & { limit: number }, Explanation>('irlens/explain');

/** The text that the server makes of a file of bytecode or LLVM IR. */
export const convertFromBytecode = new RequestType<{ uri: string }, { output: string }, void>(
  'mlir/convertFromBytecode',
);

// Calls

export type CallOutcome = 'inlined' | 'kept' | 'removed' | 'undecided';

export interface CallVerdict {
  outcome: CallOutcome;
  reason?: Reason;
}

export interface CallGraphNode {
  id: number;
  name: string;
  displayName?: string;
  range: Range;
  declaration: boolean;
  reachable: boolean;
  scope?: string[];
  notParsed?: boolean;
  /** It is there only as a neighbour, so its other edges are left out. */
  frontier?: boolean;
}

export interface CallGraphEdge {
  from: number;
  to: number;
  kind: 'call' | 'child' | 'reference';
  ranges: Range[];
  /** One for each of `ranges`. */
  verdicts?: CallVerdict[];
}

export interface CallGraph extends Analysed {
  nodes: CallGraphNode[];
  edges: CallGraphEdge[];
  sccs: { nodes: number[]; recursive: boolean; omitted?: number }[];
  focus?: number;
  truncated?: boolean;
}

export const callGraph = method<
  DocumentParams & {
    position?: Position;
    depth?: number;
    maxNodes?: number;
    wholeScc?: boolean;
    verdicts?: boolean;
  },
  CallGraph
>('irlens/callGraph');

/** The demangled form of each mangled symbol in a result. */
type WireNames = Record<string, string>;

/** A map, since a symbol may be called `constructor`. */
export type DisplayNames = Map<string, string | undefined>;

export interface InlineCall extends CallVerdict {
  range: Range;
  /** Empty for an indirect call. */
  callee: string;
  caller: string;
  round?: number;
  history: string[];
  exposed: InlineCall[];
}

export interface InlineFunction {
  name: string;
  range: Range;
  recursive: boolean;
  sizeBefore: number;
  sizeAfter?: number;
  estimatedSize?: number;
  growth?: string[];
}

export const inlineHistory = method<
  QueryParams & { withUsers?: boolean },
  Analysed & { calls: InlineCall[]; functions: InlineFunction[]; displayNames?: WireNames }
>('irlens/inlineHistory');

export const afterInlining = method<
  PositionParams,
  {
    text: string;
    ops: { line: number; source?: Range; chain: string[] }[];
    displayNames?: WireNames;
  }
>('irlens/afterInlining');

// Next access

export interface NextOp {
  range: Range;
  effect: 'read' | 'write' | 'readWrite' | 'free';
  certain: boolean;
}

export interface Access {
  range: Range;
  value: string;
  next: NextOp[];
  unreachable?: boolean;
  unknown: Reason | null;
}

export const nextAccess = method<QueryParams, Analysed & { accesses: Access[] }>(
  'irlens/nextAccess',
);

// Lit tests

export const listTests = method<DocumentParams, { name: string; range: Range }[]>(
  'irlens/listTests',
);

export interface TestResult {
  /** Why it could not be run. */
  reason?: string;
  chunks: { range: Range; status: 'passed' | 'failed' | 'notRun' }[];
  diagnostics: Diagnostic[];
}

export const runTests = method<DocumentParams, TestResult>('irlens/runTests');

// Pipelines

interface PipelineParams extends QueryParams {
  pipeline: string;
}

export interface PipelineStep {
  pass: string;
  anchor: string;
  changed: boolean;
  status: 'skipped' | 'ran' | 'failed' | 'crashed' | 'deadline' | 'memory';
  /** An index into the result's `diagnostics`. */
  error?: number;
  seconds?: number;
  opCount?: number;
}

export interface PipelineResult {
  steps: PipelineStep[];
  /** `code` is the name of the pass that reported it, if one did. */
  diagnostics: Diagnostic[];
  log: string;
}

export const runPipeline = method<PipelineParams & { statistics?: boolean }, PipelineResult>(
  'irlens/runPipeline',
);

export const explainLowering = method<
  PipelineParams & { step: number },
  {
    left: { name: string; count: number; range?: Range; casts: number; removedBy?: string }[];
    casts: unknown[];
    remedy: string[];
    finishes: boolean;
    completed?: string;
  }
>('irlens/explainLowering');

export const reproducer = method<
  PipelineParams,
  { reproducer?: { text: string; stopped?: string } }
>('irlens/reproducer');

export type StepSides = Record<
  'before' | 'after',
  { text: string; origins: { line: number; range: Range }[] }
>;

export const pipelineStep = method<PipelineParams & { step: number; sides: boolean }, StepSides>(
  'irlens/pipelineStep',
);

export const traceOp = method<
  PositionParams & { pipeline: string },
  {
    name: string;
    events: { step: number; pass: string; fate: string; ops: string[]; into?: Range }[];
    complete: boolean;
  }
>('irlens/traceOp');

/** The argument of the `irlens.runPipeline` command, from the lens of a RUN line. */
export interface RunPipelineArgument {
  uri: string;
  pipeline: string;
}

// Logs

export interface LogStep {
  number: number;
  pass: string;
  line: number;
  on?: string;
  changed: boolean | null;
  failed: boolean;
  functions: string[];
  ops: Record<string, number>;
  within?: number;
  errors?: { message: string }[];
}

/** The argument of the `irlens.showLogStep` command, from a lens on a function in a dump. */
export interface LogStepArgument {
  log: { uri: string };
  step: number;
  function?: string;
}

export const log = method<DocumentParams & { log: { uri: string } }, { steps: LogStep[] }>(
  'irlens/log',
);

export type LogStepSides = { step: LogStep } & Record<
  'before' | 'after',
  { text: string; lines: number[] }
>;

export const logStep = method<DocumentParams & LogStepArgument & { sides: true }, LogStepSides>(
  'irlens/logStep',
);
