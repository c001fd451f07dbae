import { nameOf, shortened } from './text';

/** The function that a view is about. It is the same after any edit, and can be kept through a reload. */
export interface Subject {
  uri: string;
  /** The names of the symbol tables around it, and then its own. */
  symbols: string[];
  displayName?: string;
  /** Its place among the functions that have those names, as in the chunks of a test. */
  index: number;
  count: number;
}

export function labelOf({ symbols, displayName, index, count }: Subject, limit = 40): string {
  const name = nameOf(symbols.join('::@'), displayName);
  return shortened(name, limit) + (count > 1 ? ` (${index + 1} of ${count})` : '');
}
