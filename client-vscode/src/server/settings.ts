import * as os from 'node:os';
import * as path from 'node:path';
import * as vscode from 'vscode';

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('irlens');
}

/** The settings that the server reads. Those that name a program or a file are not among them. */
export function serverSettings(): { irlens: Record<string, unknown> } {
  const sections = ['inliner', 'bufferization', 'hints', 'lenses'];
  return { irlens: Object.fromEntries(sections.map((name) => [name, settings().get(name)])) };
}

/** A reason not to start that the user can put right, with the command that helps. */
export class SetupError extends Error {
  constructor(
    message: string,
    readonly remedy: vscode.Command,
  ) {
    super(message);
  }
}

/** In a remote window, the User tab hides the settings that belong to a machine. */
export function openSettings(name = ''): vscode.Command {
  const isInWorkspace = name && settings().inspect(name)?.workspaceValue !== undefined;
  const tab = isInWorkspace ? 'Workspace' : vscode.env.remoteName ? 'Remote' : '';
  return {
    title: 'Open Setting',
    command: `workbench.action.open${tab}Settings`,
    arguments: [{ query: `irlens.${name}` }],
  };
}

export function badSetting(name: string, message: string): SetupError {
  return new SetupError(message, openSettings(name));
}

/** The folder of a virtual workspace has no path on this machine. */
export function trustedFolder(): string | undefined {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  return vscode.workspace.isTrusted && folder?.scheme === 'file' ? folder.fsPath : undefined;
}

/**
 * Makes the path in the setting `name` absolute. A relative one would let an untrusted workspace
 * supply the file, even when it comes from the user's own settings.
 */
export function resolvePath(name: string, value: string): string {
  const file = value.replace(/^~(?=\/)/, () => os.homedir()).replace(/^\$\{workspaceFolder\}/, '.');
  if (path.isAbsolute(file)) return file;
  const folder = trustedFolder();
  if (folder !== undefined) return path.join(folder, file);
  throw badSetting(
    name,
    `irlens.${name} is a relative path, which needs a trusted workspace folder.`,
  );
}
