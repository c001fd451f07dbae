import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { createInterface } from 'node:readline';

export const irlens = path.resolve(__dirname, '../../build/bin/irlens');

const quietEditor = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.reduceMotion': 'on',
  'workbench.editor.empty.hint': 'hidden',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'editor.stickyScroll.enabled': false,
  'editor.quickSuggestions': { other: 'off' },
  'editor.suggestOnTriggerCharacters': false,
  'editor.cursorBlinking': 'solid',
  'files.autoSave': 'off',
  'files.hotExit': 'off',
  'git.enabled': false,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'security.workspace.trust.startupPrompt': 'never',
  'security.workspace.trust.banner': 'never',
};

/** What irlens looks at in vscode-mlir: its name and its setting. */
const vscodeMlirStandIn = {
  name: 'vscode-mlir',
  publisher: 'llvm-vs-code-extensions',
  version: '0.0.1',
  engines: { vscode: '*' },
  contributes: { configuration: { properties: { 'mlir.server_path': { type: 'string' } } } },
};

/** A code-server with the packaged extension, on an untrusted folder of its own. */
export class Host {
  private readonly root = fs.mkdtempSync(path.join(os.tmpdir(), 'irlens-e2e-'));
  readonly workspace = path.join(this.root, 'workspace');
  readonly settingsFile = path.join(this.root, 'user/Machine/settings.json');
  readonly home = path.join(this.root, 'home');
  /** One of the usual places, which the extension is left to find. */
  readonly installed = path.join(this.home, '.local/bin/irlens');
  private readonly children: ChildProcess[] = [];
  private readonly env = {
    ...process.env,
    HOME: this.home,
    PATH: process.env.PATH?.split(path.delimiter)
      .filter((folder) => !fs.existsSync(path.join(folder, 'irlens')))
      .join(path.delimiter),
    // Without it, extensions get the PATH of a login shell instead.
    VSCODE_CLI: '1',
    XDG_CONFIG_HOME: this.root,
    XDG_DATA_HOME: this.root,
    EXTENSIONS_GALLERY: '{}',
  };

  /** Gives the editor's URL. */
  async start(): Promise<string> {
    fs.accessSync(irlens, fs.constants.X_OK);
    fs.mkdirSync(this.workspace);
    fs.mkdirSync(path.dirname(this.installed), { recursive: true });
    fs.symlinkSync(irlens, this.installed);
    this.write(path.join(this.root, 'user/User/settings.json'), JSON.stringify(quietEditor));
    this.configure({});
    const extensions = path.join(this.root, 'extensions');
    this.write(
      path.join(extensions, 'vscode-mlir/package.json'),
      JSON.stringify(vscodeMlirStandIn),
    );
    const folders = [
      '--user-data-dir',
      path.join(this.root, 'user'),
      '--extensions-dir',
      extensions,
    ];
    const vsix = path.resolve(__dirname, '../irlens.vsix');
    execFileSync('code-server', [...folders, '--install-extension', vsix], { env: this.env });
    const { address } = await this.serve('code-server', [
      ...folders,
      ...['--bind-addr', '127.0.0.1:0', '--auth', 'none'],
      ...['--disable-telemetry', '--disable-update-check', '--disable-proxy'],
    ]);
    return address;
  }

  /** Runs a server until `stop`, and gives the address that it says it is listening on. */
  async serve(program: string, args: string[]): Promise<{ address: string; child: ChildProcess }> {
    const child = spawn(program, args, {
      env: this.env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let errors = '';
    child.stderr.on('data', (chunk: Buffer) => (errors += chunk.toString()));
    await once(child, 'spawn');
    this.children.push(child);
    return new Promise((resolve, reject) => {
      child.once('exit', () => reject(new Error(`${program} ended before it listened: ${errors}`)));
      createInterface(child.stdout).on('line', (line) => {
        const address = /listening on (\w+:\S+)/.exec(line)?.[1];
        if (address) resolve({ address, child });
      });
    });
  }

  /** Replaces the user's settings for this machine, the only ones whose file code-server watches. */
  configure(settings: object): void {
    this.write(this.settingsFile, JSON.stringify(settings));
  }

  /** A relative `file` is in the workspace. Gives its full path. */
  write(file: string, text: string, mode?: number): string {
    const full = path.resolve(this.workspace, file);
    fs.mkdirSync(path.dirname(full), { recursive: true });
    fs.writeFileSync(full, text, { mode });
    return full;
  }

  /** A server that leaves a line in a file each time that it starts. */
  countedServer(name: string) {
    const log = this.write(`${name}.log`, '');
    const script = `#!/bin/sh\necho "$@" >>'${log}'\nexec '${irlens}' "$@"\n`;
    const starts = () => fs.readFileSync(log, 'utf8').split('\n').slice(0, -1);
    return { program: this.write(name, script, 0o755), starts };
  }

  async stop(): Promise<void> {
    for (const child of this.children) {
      if (child.pid === undefined || child.exitCode !== null || child.signalCode) continue;
      process.kill(-child.pid, 'SIGKILL');
      await once(child, 'exit');
    }
    fs.rmSync(this.root, { recursive: true, maxRetries: 5 });
  }
}
