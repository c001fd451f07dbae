import * as os from 'node:os';
import type { Executable } from 'vscode-languageclient/node';
import which from 'which';
import { findProgram } from './program';
import { badSetting, resolvePath, settings, trustedFolder } from './settings';

const fileFlags = {
  'server.dialectPlugins': '--load-dialect-plugin',
  'server.passPlugins': '--load-pass-plugin',
  'server.irdlFiles': '--irdl-file',
  'server.tdFolders': '--td-dir',
};

function programIn(name: string): string {
  const value = settings().get(name, '');
  return /[/\\]/.test(value) ? resolvePath(name, value) : value;
}

/** The command line of a server of our own. */
export async function localServer(extensionPath: string): Promise<Executable> {
  const program = programIn('server.path') || 'irlens';
  const command = await (program === 'irlens'
    ? findProgram(extensionPath)
    : which(program, { nothrow: true }));
  if (!command) {
    throw badSetting(
      'server.path',
      `Cannot find the program "${program}". Run ./dev build in the irlens sources, then put ` +
        'build/bin on PATH or set irlens.server.path to build/bin/irlens.',
    );
  }
  const args = ['lsp'];
  for (const [name, flag] of Object.entries(fileFlags)) {
    for (const file of settings().get<string[]>(name, [])) args.push(flag, resolvePath(name, file));
  }
  const optTool = programIn('server.optTool');
  if (optTool) args.push('--opt-tool', optTool);
  const python = programIn('server.python');
  if (python) args.push('--python', python);
  return { command, args, options: { cwd: trustedFolder() ?? os.homedir() } };
}
