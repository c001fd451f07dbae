/**
 * Keeps the user's names as text in notifications, view messages and pick lists, where VS Code
 * would turn `[a](command:b)` into a link and `$(a)` into an icon.
 */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, '$1\u200b(');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}

/** As the server words it: `12 bytes`, `32 KiB` or `1.5 MiB`. */
export function byteCount(bytes: number): string {
  if (bytes < 1024) return `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
  let power = 1;
  while (bytes / 1024 ** power >= 1023.95) power++;
  return `${Math.round((bytes / 1024 ** power) * 10) / 10} ${'KMGTPE'.charAt(power - 1)}iB`;
}

/** What to call a function: its demangled name, or else its symbol. */
export function nameOf(symbol: string, displayName?: string): string {
  return displayName ?? `@${symbol}`;
}

/** Cuts the middle out, and keeps more of the end, where qualified names differ most. */
export function shortened(name: string, limit: number): string {
  const letters = Array.from(name);
  if (letters.length <= limit) return name;
  const tail = Math.floor(limit * 0.6);
  return `${letters.slice(0, limit - tail - 1).join('')}…${letters.slice(-tail).join('')}`;
}

/** As comment lines of MLIR. */
export function commented(text: string): string {
  return `${text.replace(/^/gm, '// ')}\n`;
}

function sharedStart(a: string[], b: string[]): number {
  const differs = a.findIndex((letter, index) => letter !== b[index]);
  return differs < 0 ? a.length : differs;
}

/**
 * A short label for each name, no two alike. Names that would be cut to the same label keep the part
 * where they differ. Equal ones, as in the chunks of a test, get numbers.
 */
export function distinctLabels(names: string[], limit: number): string[] {
  const groupsOf = (labels: string[]) => {
    const groups = new Map<string, number[]>();
    labels.forEach((label, index) => groups.get(label)?.push(index) ?? groups.set(label, [index]));
    return [...groups].filter(([, members]) => members.length > 1);
  };
  const labels = names.map((name) => shortened(name, limit));
  for (const [, members] of groupsOf(labels)) {
    const spelt = members.map((index) => Array.from(names[index] ?? ''));
    const [first = []] = spelt;
    const shared = Math.min(...spelt.map((letters) => sharedStart(letters, first)));
    if (spelt.every(({ length }) => length === shared)) continue;
    const from = Math.max(0, shared - Math.floor(limit / 6));
    members.forEach((index, at) => {
      labels[index] = shortened(
        (from > 0 ? '…' : '') + (spelt[at] ?? []).slice(from).join(''),
        limit,
      );
    });
  }
  for (const [label, members] of groupsOf(labels))
    members.forEach((index, at) => (labels[index] = `${label} #${at + 1}`));
  return labels;
}
