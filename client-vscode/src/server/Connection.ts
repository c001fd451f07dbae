import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';
import { sourceSelector } from '../common/Sources';
import { messageOf } from '../common/text';
import { middleware } from './middleware';
import { serverSettings } from './settings';

const pingEveryMs = 2000;
/** The server answers a ping on its event loop, however busy its workers are. */
const silentAfterMs = 5000;
const deadAfterMs = 60_000;

/** Leaves the telling to `Server`, which gives one message with the cause and a remedy. */
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** False if the time runs out, or `signal` ends the wait, before `job` is done. */
async function within(job: Promise<unknown>, ms: number, signal: AbortSignal): Promise<boolean> {
  const done = new AbortController();
  const late = delay(ms, false, { signal: AbortSignal.any([signal, done.signal]) });
  return Promise.race([job.then(() => true), late.catch(() => false)]).finally(() => done.abort());
}

export type Transport = { program: lsp.Executable } | { socket: Socket; token?: string };

/** One session with a server, from `initialize` until either side ends it. */
export class Connection {
  readonly client: lsp.LanguageClient;
  /** The end of a local server's log, which says why if it exits. */
  lastLines: string[] = [];
  private readonly closing = new AbortController();

  constructor(
    private readonly transport: Transport,
    private readonly log: vscode.LogOutputChannel,
    onProgress: lsp.HandleWorkDoneProgressSignature,
  ) {
    const relay = (stream: Readable) => {
      createInterface(stream).on('line', (line) => {
        log.appendLine(line);
        this.lastLines = [...this.lastLines.slice(-2), line];
      });
    };
    const [options, token] =
      'program' in transport
        ? [transport.program]
        : [
            () => Promise.resolve({ reader: transport.socket, writer: transport.socket }),
            transport.token,
          ];
    this.client = new QuietClient('irlens', 'irlens', options, {
      documentSelector: sourceSelector,
      initializationOptions: { ...serverSettings(), token, editor: 'vscode' },
      outputChannel: log,
      stdioOptions: { stdout: relay, stderr: relay },
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue }),
        closed: () => {
          this.closing.abort();
          return { action: lsp.CloseAction.DoNotRestart, message: 'The connection closed.' };
        },
      },
      middleware: middleware(onProgress),
    });
  }

  async start(limitMs: number, signal: AbortSignal): Promise<void> {
    const isStarted = await within(this.client.start(), limitMs, signal);
    if (!isStarted) throw new Error(`no answer came in ${limitMs / 1000} seconds`);
  }

  /** Tells whether the server answers, until it is lost or `signal` ends the watch. */
  async watch(onAnswering: (answers: boolean) => void, signal: AbortSignal): Promise<void> {
    const over = AbortSignal.any([signal, this.closing.signal]);
    while (await delay(pingEveryMs, true, { signal: over }).catch(() => false)) {
      // LSP has a server refuse a `$/` request that it does not know, and that is answer enough.
      const ping = this.client.sendRequest('$/ping').catch(() => undefined);
      if (await within(ping, silentAfterMs, over)) continue;
      if (over.aborted) return;
      onAnswering(false);
      if (!(await within(ping, deadAfterMs, over))) return;
      onAnswering(true);
    }
  }

  /** Takes two seconds at most, whatever the server does. */
  async close(): Promise<void> {
    // It rejects if the server has gone already, or had to be killed.
    await this.client.dispose().catch((error: unknown) => this.log.debug(messageOf(error)));
    if ('socket' in this.transport) this.transport.socket.destroy();
  }
}
