import type * as vscode from 'vscode';
import type { Place } from './Sources';
import { callGraph, type CallGraphNode } from '../protocol';
import type { Server } from '../server/Server';

export const outsideFunction = 'Put the cursor in a function.';

function graphAt(server: Server, { document, position }: Place, token?: vscode.CancellationToken) {
  return server.ask(callGraph, document, { position, depth: 0 }, token);
}

export async function functionAt(
  server: Server,
  place: Place,
  token?: vscode.CancellationToken,
): Promise<CallGraphNode | undefined> {
  const { nodes, focus } = await graphAt(server, place, token);
  return focus === undefined ? undefined : nodes[focus];
}

/** Throws why there is none, which for a function of another dialect is not that it is missing. */
export async function requireFunctionAt(
  server: Server,
  place: Place,
  token?: vscode.CancellationToken,
): Promise<CallGraphNode> {
  const { nodes, focus, undecided } = await graphAt(server, place, token);
  const found = focus === undefined ? undefined : nodes[focus];
  if (!found) throw new Error(undecided[0]?.message ?? outsideFunction);
  return found;
}
