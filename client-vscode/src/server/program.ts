import * as fs from 'node:fs/promises';
import * as os from 'node:os';
import * as path from 'node:path';
import which from 'which';
import { trustedFolder } from './settings';

/** The program of the checkout that this extension was built in. build.mjs fills it in. */
declare const BUILT_BESIDE: string;

/** On another machine, anyone might own that path. */
async function ownBuild(): Promise<string[]> {
  const file = await fs.stat(BUILT_BESIDE).catch(() => undefined);
  return file && file.uid === process.getuid?.() ? [BUILT_BESIDE] : [];
}

/** An editor that was started from a menu often lacks the PATH of a shell, so more is searched. */
export async function findProgram(extensionPath: string): Promise<string | undefined> {
  const workspace = trustedFolder();
  const under = (...prefixes: string[]) =>
    prefixes.map((prefix) => path.join(prefix, 'bin/irlens'));
  const candidates = [
    'irlens',
    ...under(extensionPath, path.join(os.homedir(), '.local'), os.homedir(), '/usr/local', '/usr'),
    ...(workspace === undefined ? [] : under(path.join(workspace, 'build'))),
    ...(await ownBuild()),
  ];
  for (const candidate of candidates) {
    const found = await which(candidate, { nothrow: true });
    if (found !== null) return found;
  }
  return undefined;
}
