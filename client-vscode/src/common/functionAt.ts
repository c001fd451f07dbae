import type * as vscode from 'vscode';
import type { Place } from './Sources';
import { callGraph, type CallGraphNode } from '../protocol';
import type { Server } from '../server/Server';

export const outsideFunction = 'Put the cursor in a function.';

export async function functionAt(
  server: Server,
  { document, position }: Place,
  token?: vscode.CancellationToken,
): Promise<CallGraphNode | undefined> {
  const { nodes, focus } = await server.ask(callGraph, document, { position, depth: 0 }, token);
  return focus === undefined ? undefined : nodes[focus];
}

export async function requireFunctionAt(server: Server, place: Place): Promise<CallGraphNode> {
  const found = await functionAt(server, place);
  if (!found) throw new Error(outsideFunction);
  return found;
}
