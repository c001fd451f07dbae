import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient';
import { wireRange } from '../common/ranges';
import { revealCommand } from '../common/Sources';

/** The semantic tokens of a whole file are asked for at every edit, and take a CSE of all of it. */
const mostLinesColouredWhole = 2000;

const allFixesKind = vscode.CodeActionKind.Source.append('irlens');

/** VS Code takes a hint's location for a name to look up, and most ops do not start with one. */
function leadToTargets(hints: vscode.InlayHint[]): void {
  for (const part of hints.flatMap(({ label }) => (typeof label === 'string' ? [] : label))) {
    if (!part.location) continue;
    part.command = revealCommand(part.location.uri, wireRange(part.location.range));
    part.location = undefined;
  }
}

/** Ctrl+. leaves out source actions. Where the function has fixes, the file is offered too. */
function offerAllFixes(actions: (vscode.Command | vscode.CodeAction)[], uri: vscode.Uri): void {
  const inFunction = actions.filter(
    (action): action is vscode.CodeAction =>
      'kind' in action && action.kind?.value === allFixesKind.value,
  );
  for (const action of inFunction) action.kind = vscode.CodeActionKind.QuickFix;
  if (inFunction.length === 0) return;
  const title = 'Apply all safe fixes in the file';
  const inFile = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  inFile.command = { title, command: 'irlens.fixAll', arguments: [uri.toString()] };
  actions.push(inFile);
}

/** Fits the server's standard answers to what VS Code does with them. */
export function middleware(onProgress: lsp.HandleWorkDoneProgressSignature): lsp.Middleware {
  return {
    // Unlike an empty answer, a cancellation leaves VS Code asking for the range in sight.
    provideDocumentSemanticTokens: (document, token, next) => {
      if (document.lineCount > mostLinesColouredWhole) throw new vscode.CancellationError();
      return next(document, token);
    },
    provideInlayHints: async (document, range, token, next) => {
      const hints = await next(document, range, token);
      if (hints) leadToTargets(hints);
      return hints;
    },
    provideCodeActions: async (document, range, context, token, next) => {
      const actions = await next(document, range, context, token);
      if (actions && !context.only) offerAllFixes(actions, document.uri);
      return actions;
    },
    handleWorkDoneProgress: (job, progress, next) => {
      onProgress(job, progress);
      // The library forgets the job at its end, and would show it a second time otherwise.
      if (progress.kind === 'end') next(job, progress);
    },
  };
}
