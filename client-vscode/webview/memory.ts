/** The memory view's page: live bytes over a function's lines, and below that a row per buffer. */
import type { Position, Range } from 'vscode-languageclient';
import { byteCount, counted } from '../src/common/text';
import type { FromPage, ToPage } from '../src/memory/messages';
import type { FunctionBuffers, Lifetime } from '../src/protocol';
import { api, element } from './host';

const mostRows = 500;
const mostTicks = 6;

const picture = element('picture', HTMLElement);
const chart = element('chart', HTMLDivElement);
const list = element('buffers', HTMLDivElement);
const details = element('details', HTMLParagraphElement);

let usage: FunctionBuffers | undefined;
let rows: { buffer: Lifetime; row: HTMLElement }[] = [];
let selected: Lifetime | undefined;
let cursorLine: number | undefined;
/** The function's lines, from 1. */
let first = 1;
let last = 1;

function tell(message: FromPage): void {
  api.postMessage(message);
}

function open(position: Position): void {
  tell({ type: 'open', position });
}

function make(tag: string, className: string, ...content: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

const lineOf = (range: Range) => range.start.line + 1;

function link(range: Range): HTMLElement {
  const button = make('button', '', `line ${lineOf(range)}`);
  button.onclick = () => open(range.start);
  return button;
}

/** Where a line starts along the track. */
const across = (line: number) => `${((line - first) / (last + 1 - first)) * 100}%`;

function bar(className: string, from: number, to: number): HTMLElement {
  const made = make('i', `bar ${className}`);
  made.style.left = across(from);
  made.style.width = across(first + to + 1 - from);
  return made;
}

function drawSummary(shown: FunctionBuffers): void {
  const parts: (Node | string)[] = [];
  const known = byteCount(shown.knownBytes);
  if (shown.peakAt) {
    const peak = shown.peakBytes === undefined ? `Peak ${known} of known size` : `Peak ${known}`;
    parts.push(make('b', '', peak), ' on ', link(shown.peakAt));
    if (shown.calleeBytes > 0) parts.push(`, ${byteCount(shown.calleeBytes)} of it in the callee`);
    parts.push('. ');
  } else if (shown.buffers.length === 0) parts.push('It allocates nothing. ');
  const spaces = shown.spaces.map(({ space, knownBytes }) => `${space} ${byteCount(knownBytes)}`);
  if (spaces.length > 1) parts.push(`By space: ${spaces.join(', ')}. `);
  const [unknown, ...more] = shown.unknown;
  if (unknown) {
    const others = more.length > 0 ? `, and ${more.length} more` : '';
    parts.push(`Not known: ${unknown.message}${others}. `);
  }
  if (shown.notCounted.length > 0) parts.push(`Not counted: ${shown.notCounted.join(', ')}. `);
  if (shown.buffers.length > mostRows)
    parts.push(`The ${mostRows} largest of ${counted(shown.buffers.length, 'buffer')} are listed.`);
  element('summary', HTMLParagraphElement).replaceChildren(...parts);
}

function drawChart({ live, knownBytes, peakAt }: FunctionBuffers): void {
  const lines = last + 1 - first;
  const height = (bytes: number) => 100 - (bytes / Math.max(knownBytes, 1)) * 96;
  const steps = live.map(({ line, bytes }) => `H${line - first}V${height(bytes)}`).join('');
  element('plot', SVGSVGElement).setAttribute('viewBox', `0 0 ${lines} 100`);
  element('area', SVGPathElement).setAttribute('d', `M0 100${steps}H${lines}V100Z`);
  element('scale', HTMLDivElement).replaceChildren(
    make('span', '', byteCount(knownBytes)),
    make('span', '', '0'),
  );
  const peak = element('peak', HTMLSpanElement);
  peak.hidden = !peakAt;
  if (peakAt) peak.style.left = across(lineOf(peakAt) + 0.5);
  chart.ariaValueMin = String(first);
  chart.ariaValueMax = String(last);

  const ticks: HTMLElement[] = [];
  for (let line = first; line <= last; line += Math.ceil(lines / mostTicks)) {
    const tick = make('span', 'tick', String(line));
    tick.style.left = across(line + 0.5);
    ticks.push(tick);
  }
  element('axis', HTMLDivElement).replaceChildren(...ticks);
}

function sizeOf({ size, copies }: Lifetime): string {
  return copies === 1 ? size : `${size} × ${copies ?? '?'}`;
}

function rowOf(buffer: Lifetime): HTMLElement {
  const { name, firstLine, lastLine, lastUse, liveAtPeak } = buffer;
  // In a loop, the last use can come round again.
  const used = lastUse && buffer.endsBy === 'freed' ? lastUse.end.line + 1 : lastLine;
  const isIdle = buffer.freedLate && used >= firstLine && used < lastLine;
  const tone = liveAtPeak ? 'atPeak' : '';
  const track = make('div', 'track', bar(tone, firstLine, isIdle ? used : lastLine));
  if (isIdle) track.append(bar(`idle ${tone}`, used + 1, lastLine));
  const label = make('div', 'label', make('code', '', name), make('span', '', sizeOf(buffer)));
  const row = make('div', 'row', label, track);
  row.role = 'option';
  row.tabIndex = -1;
  row.title = row.ariaLabel =
    `${name}, ${sizeOf(buffer)}, lines ${firstLine} to ${lastLine}` +
    (liveAtPeak ? ', live at the peak' : '');
  row.onfocus = () => select(buffer);
  row.onclick = () => open(buffer.range.start);
  return row;
}

const endings = {
  freed: 'freed on ',
  lastUse: 'dead after ',
  scope: 'given back on ',
  returned: 'returned on ',
  outlives: 'still counted on ',
};

function select(buffer: Lifetime | undefined): void {
  selected = buffer;
  for (const each of rows) {
    each.row.ariaSelected = String(each.buffer === buffer);
    each.row.tabIndex = each.buffer === (buffer ?? rows[0]?.buffer) ? 0 : -1;
  }
  details.replaceChildren();
  if (!buffer) return;
  const { name, space, range, lastUse, end, endsBy, inLoop, freedLate } = buffer;
  details.append(make('code', '', name), `: ${sizeOf(buffer)} (${space}), from `, link(range));
  if (inLoop) details.append(' in a loop');
  if (lastUse && endsBy !== 'lastUse') details.append(', last used on ', link(lastUse));
  // A scope ends where its op does.
  const ending = endsBy === 'scope' ? { start: end.end, end: end.end } : end;
  details.append(`, ${freedLate ? 'and only ' : ''}${endings[endsBy]}`, link(ending), '.');
}

function draw(next: FunctionBuffers | undefined): void {
  usage = next;
  picture.hidden = !usage;
  if (!usage) {
    select(undefined);
    return;
  }
  first = lineOf(usage.range);
  last = usage.range.end.line + 1;
  picture.classList.toggle('empty', usage.buffers.length === 0 && usage.knownBytes === 0);
  drawSummary(usage);
  drawChart(usage);
  const weight = ({ bytes, copies }: Lifetime) => (bytes ?? 2 ** 53) * (copies ?? 1);
  const largest = new Set(
    usage.buffers.toSorted((a, b) => weight(b) - weight(a)).slice(0, mostRows),
  );
  const hadFocus = document.hasFocus() && list.contains(document.activeElement);
  rows = usage.buffers
    .filter((buffer) => largest.has(buffer))
    .map((buffer) => ({ buffer, row: rowOf(buffer) }));
  list.replaceChildren(...rows.map(({ row }) => row));
  const same = rows.find(({ buffer }) => buffer.name === selected?.name);
  select(same?.buffer);
  if (hadFocus) same?.row.focus();
  drawCursor();
}

function drawCursor(): void {
  const line = cursorLine ?? 0;
  const isInside = first <= line && line <= last;
  const rule = element('cursor', HTMLSpanElement);
  rule.hidden = !isInside;
  rule.style.left = across(line + 0.5);
  const bytes = usage?.live.findLast((level) => level.line <= line)?.bytes ?? 0;
  const reading = isInside ? `Line ${line}: ${byteCount(bytes)}` : 'Line';
  element('reading', HTMLDivElement).textContent = chart.ariaValueText = reading;
  chart.ariaValueNow = String(isInside ? line : first);
  for (const { buffer, row } of rows)
    row.classList.toggle('live', buffer.firstLine <= line && line <= buffer.lastLine);
  const here = rows.filter(({ buffer }) => lineOf(buffer.range) === line);
  if (!here[0] || here.some(({ buffer }) => buffer === selected)) return;
  select(here[0].buffer);
  here[0].row.scrollIntoView({ block: 'nearest' });
}

function openLine(line: number): void {
  open({ line: Math.min(Math.max(line, first), last) - 1, character: 0 });
}

/** Keeps the key from VS Code, and from scrolling the page. */
function onKeys(target: HTMLElement, actions: Record<string, (() => void) | undefined>): void {
  target.addEventListener('keydown', (event) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
}

const focusRow = (index: number) => rows[index]?.row.focus();
const selectedIndex = () => rows.findIndex(({ buffer }) => buffer === selected);

onKeys(list, {
  ArrowDown: () => focusRow(selectedIndex() + 1),
  ArrowUp: () => focusRow(selectedIndex() - 1),
  Home: () => focusRow(0),
  End: () => focusRow(rows.length - 1),
  Enter: () => selected && open(selected.range.start),
});
onKeys(chart, {
  ArrowRight: () => openLine((cursorLine ?? 0) + 1),
  ArrowLeft: () => openLine((cursorLine ?? 0) - 1),
  Home: () => openLine(first),
  End: () => openLine(last),
});
chart.onclick = ({ clientX }) => {
  const { left, width } = chart.getBoundingClientRect();
  openLine(first + Math.floor(((clientX - left) / width) * (last + 1 - first)));
};

window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
  if (data.type === 'subject') {
    api.setState(data.subject);
    element('title', HTMLHeadingElement).textContent = data.title;
  } else if (data.type === 'usage') {
    draw(data.usage);
  } else if (data.type === 'stale') {
    const isStale = data.why !== undefined;
    document.body.classList.toggle('stale', isStale);
    element('stale', HTMLParagraphElement).textContent =
      isStale && usage ? `Out of date. ${data.why}` : (data.why ?? '');
  } else {
    cursorLine = data.line;
    // The lines of a stale picture are not those of the text.
    if (!document.body.classList.contains('stale')) drawCursor();
  }
});
tell({ type: 'ready' });
