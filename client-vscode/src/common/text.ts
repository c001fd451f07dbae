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
