import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import * as net from 'node:net';
import * as tls from 'node:tls';
import * as vscode from 'vscode';
import type { StreamInfo } from 'vscode-languageclient/node';
import { messageOf, plain } from '../common/text';
import { badSetting, resolvePath, settings, SetupError } from './settings';

const connectTimeoutMs = 10_000;

export const setTokenCommand = { title: 'Set Token', command: 'irlens.setToken' };

/** A running `irlens serve`. The extension connects by itself, so no local program is needed. */
export class Daemon {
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
    const token = await this.secrets.get(this.secretName);
    if (token || this.address.startsWith('unix:')) return token;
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

  async connect(): Promise<StreamInfo> {
    const socket = await this.open();
    try {
      await once(socket, socket instanceof tls.TLSSocket ? 'secureConnect' : 'connect', {
        signal: AbortSignal.timeout(connectTimeoutMs),
      });
    } catch (error) {
      socket.destroy();
      throw badSetting('daemon.address', `Cannot connect to ${this.address}: ${messageOf(error)}`);
    }
    return { reader: socket.setNoDelay(), writer: socket };
  }

  private async open(): Promise<net.Socket> {
    if (this.address.startsWith('unix:')) return net.connect({ path: this.address.slice(5) });
    const url = URL.canParse(this.address) ? new URL(this.address) : undefined;
    if (!url?.port || !['tcp:', 'tls:'].includes(url.protocol)) {
      throw badSetting(
        'daemon.address',
        `"${this.address}" is not unix:PATH, tcp://HOST:PORT or tls://HOST:PORT.`,
      );
    }
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const port = Number(url.port);
    if (url.protocol === 'tcp:') {
      if (isLoopback(host)) return net.connect({ host, port });
      throw badSetting('daemon.address', `Use tls:// for ${host}: tcp:// would expose the token.`);
    }
    const caFile = settings().get<string>('daemon.caFile', '');
    const ca = caFile ? await readFile(resolvePath('daemon.caFile', caFile)) : undefined;
    return tls.connect({ host, port, ca, servername: net.isIP(host) ? undefined : host });
  }
}

function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (net.isIPv4(host) && host.startsWith('127.'));
}
