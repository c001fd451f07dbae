import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import * as net from 'node:net';
import * as tls from 'node:tls';
import * as vscode from 'vscode';
import { messageOf, plain } from '../common/text';
import { badSetting, openSettings, resolvePath, settings, SetupError } from './settings';

const connectTimeoutMs = 10_000;

const setTokenCommand = { title: 'Set Token', command: 'irlens.setToken' };

/** The daemon may only be away, so it is worth trying again. */
export class Unreachable extends SetupError {
  constructor(message: string) {
    super(`${message} irlens keeps trying.`, openSettings('daemon.address'));
  }
}

/** A running `irlens serve`. The extension connects by itself, so no local program is needed. */
export class Daemon {
  /** The start of what came over the latest connection. */
  private greeting = '';

  private constructor(
    readonly address: string,
    private readonly secrets: vscode.SecretStorage,
  ) {}

  static configured(secrets: vscode.SecretStorage): Daemon | undefined {
    const address = settings().get('daemon.address', '').trim();
    return address ? new Daemon(address, secrets) : undefined;
  }

  /** Each address has its own token, so a changed setting cannot send one to another host. */
  private get secretName(): string {
    return `token ${this.address}`;
  }

  async token(): Promise<string | undefined> {
    if ('path' in this.endpoint()) return undefined;
    const token = await this.secrets.get(this.secretName);
    if (token) return token;
    throw new SetupError(`The daemon at ${this.address} needs a token.`, setTokenCommand);
  }

  /** False if the user dismissed the box. */
  async askForToken(): Promise<boolean> {
    const token = await vscode.window.showInputBox({
      title: plain(`Token for ${this.address}`),
      prompt: "The contents of the daemon's --token-file. Leave it empty to forget the token.",
      password: true,
      ignoreFocusOut: true,
    });
    if (token === undefined) return false;
    if (token.trim()) await this.secrets.store(this.secretName, token.trim());
    else await this.secrets.delete(this.secretName);
    return true;
  }

  async connect(signal: AbortSignal): Promise<net.Socket> {
    const socket = await this.open();
    try {
      await once(socket, socket instanceof tls.TLSSocket ? 'secureConnect' : 'connect', {
        signal: AbortSignal.any([signal, AbortSignal.timeout(connectTimeoutMs)]),
      });
    } catch (error) {
      socket.destroy();
      throw this.explainFailure(error);
    }
    this.greeting = '';
    socket.once('data', (data: Buffer) => (this.greeting = data.toString('latin1', 0, 8)));
    return socket.setNoDelay();
  }

  /** Advice, for when there is a connection but no session comes of it. */
  explainRefusal(cause: string): SetupError {
    const { address, greeting } = this;
    if (cause.startsWith('unauthorized')) {
      const advice = 'Give it the contents of the file that its --token-file names.';
      return new SetupError(
        `The daemon at ${address} refused the token. ${advice}`,
        setTokenCommand,
      );
    }
    if (greeting.startsWith('HTTP/')) return this.notForEditors();
    const advice = address.startsWith('tcp:') ? ' If it has a certificate, use tls://.' : '';
    return new Unreachable(
      greeting.startsWith('Content-')
        ? `The daemon at ${address} refused: ${cause}.`
        : `The daemon at ${address} does not answer.${advice}`,
    );
  }

  private explainFailure(error: unknown): SetupError {
    const { address } = this;
    const { code = '' } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ECONNREFUSED'].includes(code))
      return new Unreachable(`No daemon is listening at ${address}. Start one with irlens serve.`);
    if (/CERT|SIGNATURE/.test(code)) {
      const advice =
        "Set irlens.daemon.caFile to its certificate, and use the host's name in that.";
      return badSetting('daemon.caFile', `Cannot trust ${address}: ${messageOf(error)}. ${advice}`);
    }
    const advice = address.startsWith('tls:') ? ' If it has no certificate, use tcp://.' : '';
    const cause = code === 'ABORT_ERR' ? 'it does not answer' : code || messageOf(error);
    return new Unreachable(`Cannot connect to ${address}: ${cause}.${advice}`);
  }

  private notForEditors(): SetupError {
    return badSetting(
      'daemon.address',
      `${this.address} is an address for HTTP. Give the daemon another --listen, with unix:PATH or ` +
        'tcp://HOST:PORT, and use the address that it prints for that.',
    );
  }

  private endpoint(): { path: string } | { host: string; port: number; isSecure: boolean } {
    const { address } = this;
    if (address.startsWith('unix:'))
      return { path: resolvePath('daemon.address', address.slice(5)) };
    if (/^https?:/.test(address)) throw this.notForEditors();
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url?.port || !['tcp:', 'tls:'].includes(url.protocol)) {
      throw badSetting(
        'daemon.address',
        `"${address}" is not unix:PATH, tcp://HOST:PORT or tls://HOST:PORT. Use what irlens serve prints.`,
      );
    }
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const isSecure = url.protocol === 'tls:';
    if (isSecure || isLoopback(host)) return { host, port: Number(url.port), isSecure };
    throw badSetting('daemon.address', `Use tls:// for ${host}: tcp:// would expose the token.`);
  }

  private async open(): Promise<net.Socket> {
    const endpoint = this.endpoint();
    if ('path' in endpoint || !endpoint.isSecure) return net.connect(endpoint);
    const { host, port } = endpoint;
    const caFile = settings().get<string>('daemon.caFile', '');
    const unreadable = (error: unknown) => {
      throw badSetting('daemon.caFile', `Cannot read irlens.daemon.caFile: ${messageOf(error)}`);
    };
    const ca = caFile
      ? await readFile(resolvePath('daemon.caFile', caFile)).catch(unreadable)
      : undefined;
    return tls.connect({ host, port, ca, servername: net.isIP(host) ? undefined : host });
  }
}

function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (net.isIPv4(host) && host.startsWith('127.'));
}
