import type { FromWebview } from '../src/graph/messages';

export const api = acquireVsCodeApi();

export function tell(message: FromWebview): void {
  api.postMessage(message);
}

/** An element of the page in src/graph/page.ts. */
export function element<T extends Element>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} #${id}.`);
  return found;
}
