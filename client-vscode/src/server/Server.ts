import { randomUUID } from 'node:crypto';
import { unwatchFile, watchFile } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';
import { Feature } from '../common/Feature';
import { isSource } from '../common/Sources';
import { messageOf, plain } from '../common/text';
import { convertFromBytecode, type DocumentParams } from '../protocol';
import { Connection, type Transport } from './Connection';
import { Daemon, Unreachable } from './Daemon';
import { localServer } from './local';
import { warnOfSecondServer } from './secondServer';
import { badSetting, serverSettings, SetupError } from './settings';
import { StatusItem } from './StatusItem';

/** A program that ends sooner than this would only end again, so the user is told instead. */
const shortestHealthyRunMs = 10_000;
/** A program may have large plugins to load. A daemon has done that already. */
const startLimitsMs = { program: 60_000, daemon: 5000 };
const retryMs = 1500;

const restartCommand = { title: 'Restart', command: 'irlens.restart' };
const showLogCommand = { title: 'Show Log', command: 'irlens.showLog' };

/** The one language server of this window: starts it, keeps it going and asks it. */
export class Server extends Feature {
  readonly log = this.own(vscode.window.createOutputChannel('irlens', { log: true }));
  readonly logError = (message: string) => this.log.error(message);
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  /** Its answers may differ now: it has started, has gone, or has new settings. */
  readonly onDidChange = this.changed.event;
  /** Grows with each of those. */
  private generation = 0;
  /** A file that is opened again counts its versions anew. */
  private readonly identities = new WeakMap<vscode.TextDocument, string>();
  private readonly status = this.own(
    new StatusItem((token) => {
      void this.client?.sendNotification(lsp.WorkDoneProgressCancelNotification.type, { token });
    }),
  );
  /** Any log file activates the extension, but only MLIR is a reason to start a server. */
  private isNeeded = false;
  private client?: lsp.LanguageClient;
  /** Ends `running`, which keeps a server going under one set of settings. */
  private stopping = new AbortController();
  private running = Promise.resolve();
  /** Requests wait for this: the first success or failure after a restart. */
  private settled = Promise.resolve();
  private settle?: () => void;

  constructor(private readonly context: vscode.ExtensionContext) {
    super();
    this.command('restart', () => this.restart());
    this.command('showLog', () => this.log.show());
    this.command('setToken', async () => {
      const daemon = Daemon.configured(context.secrets);
      if (!daemon) offer(badSetting('daemon.address', 'Set irlens.daemon.address first.'));
      else if (await daemon.askForToken()) this.restart();
    });
    this.on(vscode.workspace.onDidGrantWorkspaceTrust, () => this.restart());
    // The server reads the .td files of the folders that it was started with.
    this.on(vscode.workspace.onDidChangeWorkspaceFolders, () => this.restart());
    this.on(vscode.workspace.onDidChangeConfiguration, (event) => {
      const affects = (section: string) => event.affectsConfiguration(section);
      if (affects('mlir.server_path')) void warnOfSecondServer(context.workspaceState);
      if (affects('irlens.server') || affects('irlens.daemon')) this.restart();
      else if (affects('irlens')) this.sendSettings().catch(this.logError);
    });
    this.on(vscode.workspace.onDidOpenTextDocument, (document) => {
      if (isSource(document)) this.require();
    });
    if (vscode.workspace.textDocuments.some(isSource)) this.require();
  }

  /** Throws `CancellationError` if the answer is of no use any more. */
  async ask<Params extends DocumentParams, Result>(
    method: lsp.RequestType<Params, Result, void>,
    document: vscode.TextDocument,
    params: Omit<Params, 'textDocument'>,
    token = new vscode.CancellationTokenSource().token,
  ): Promise<Result> {
    const { version } = document;
    const client = await this.connected();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const outdated = () => token.isCancellationRequested || document.version !== version;
    const result = await client
      .sendRequest<Result>(method.method, { ...params, textDocument }, token)
      .catch((error: unknown) => {
        throw outdated() ? new vscode.CancellationError() : error;
      });
    if (outdated()) throw new vscode.CancellationError();
    return result;
  }

  /** Answers about a document hold for as long as this stays the same. */
  revisionOf(document: vscode.TextDocument): string {
    const identity = this.identities.get(document) ?? randomUUID();
    this.identities.set(document, identity);
    return `${identity} ${document.version} ${this.generation}`;
  }

  /** The MLIR text of a file of bytecode or LLVM IR. */
  async convert(file: vscode.Uri): Promise<string> {
    const client = await this.connected();
    const uri = client.code2ProtocolConverter.asUri(file);
    return (await client.sendRequest(convertFromBytecode, { uri })).output;
  }

  asDiagnostics(diagnostics: lsp.Diagnostic[]): vscode.Diagnostic[] {
    const converter = this.client?.protocol2CodeConverter;
    return converter ? diagnostics.map((found) => converter.asDiagnostic(found)) : [];
  }

  /** For `deactivate`, which can wait for it. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private require(): void {
    if (this.isNeeded) return;
    this.isNeeded = true;
    void warnOfSecondServer(this.context.workspaceState);
    this.restart();
  }

  private async connected(): Promise<lsp.LanguageClient> {
    this.require();
    await this.settled;
    if (!this.client) throw new Error('The irlens server is not running.');
    return this.client;
  }

  /** Never waits for the server, so it gets out of one that hangs. */
  private restart(): void {
    if (!this.isNeeded) return;
    const stopped = this.stop();
    const { signal } = (this.stopping = new AbortController());
    if (!this.settle) this.settled = new Promise((resolve) => (this.settle = resolve));
    this.status.set('starting', 'Starting');
    this.running = stopped.then(async () => {
      const daemon = Daemon.configured(this.context.secrets);
      const run = daemon ? this.useDaemon(daemon, signal) : this.runProgram(signal);
      await run.catch((error: unknown) => {
        if (!signal.aborted) this.fail(error);
      });
    });
  }

  private async runProgram(signal: AbortSignal): Promise<void> {
    const program = await localServer(this.context.extensionPath);
    const explain = (cause: string) =>
      new SetupError(`The irlens server did not start: ${cause}`, showLogCommand);
    watchFile(program.command, { persistent: false }, (now, before) => {
      if (now.size === 0 || now.mtimeMs === before.mtimeMs) return;
      void vscode.window
        .showInformationMessage('The irlens program has changed on disk.', restartCommand)
        .then(runChosen);
    });
    signal.addEventListener('abort', () => unwatchFile(program.command));
    while (!signal.aborted) {
      const startedAt = Date.now();
      const lastWords = await this.serve(
        { program },
        `Running ${program.command}`,
        explain,
        signal,
      );
      if (Date.now() - startedAt < shortestHealthyRunMs)
        throw new SetupError(`The irlens server ended. ${lastWords}`, restartCommand);
    }
  }

  /** Keeps trying while the daemon is away. A new session sends it the text of each open file. */
  private async useDaemon(daemon: Daemon, signal: AbortSignal): Promise<void> {
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      let why = `The connection to ${daemon.address} was lost.`;
      try {
        const token = await daemon.token();
        const transport = { socket: await daemon.connect(signal), token };
        const explain = (cause: string) => daemon.explainRefusal(cause);
        await this.serve(transport, `Connected to ${daemon.address}`, explain, signal);
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof Unreachable)) throw error;
        why = error.message;
        if (isFirst) this.fail(error);
      }
      signal.throwIfAborted();
      this.status.set('reconnecting', why);
      await delay(retryMs, undefined, { signal });
    }
  }

  /** Lasts as long as one session does, and gives the end of the server's log. */
  private async serve(
    transport: Transport,
    description: string,
    explain: (cause: string) => SetupError,
    signal: AbortSignal,
  ): Promise<string> {
    signal.throwIfAborted();
    const connection = new Connection(transport, this.log, this.status.onProgress);
    const lastWords = () => connection.lastLines.join(' ');
    try {
      const limitMs = startLimitsMs['program' in transport ? 'program' : 'daemon'];
      await connection.start(limitMs, signal).catch((error: unknown) => {
        throw explain(lastWords() || messageOf(error));
      });
      this.status.set('ready', description);
      this.announce(connection.client);
      await connection.watch((answers) => {
        this.status.set(answers ? 'ready' : 'not answering', description);
      }, signal);
      if (!signal.aborted) this.announce(undefined);
      return lastWords();
    } finally {
      this.client = undefined;
      await connection.close();
    }
  }

  private announce(client: lsp.LanguageClient | undefined): void {
    this.client = client;
    this.settle?.();
    this.settle = undefined;
    this.generation++;
    this.changed.fire();
  }

  private fail(error: unknown): void {
    const message = messageOf(error);
    this.log.error(message);
    this.status.set('stopped', message);
    this.announce(undefined);
    offer(error instanceof SetupError ? error : new SetupError(message, showLogCommand));
  }

  private async sendSettings(): Promise<void> {
    await this.settled;
    await this.client?.sendNotification(lsp.DidChangeConfigurationNotification.type, {
      settings: serverSettings(),
    });
    this.generation++;
    this.changed.fire();
  }
}

function offer({ message, remedy }: SetupError): void {
  void vscode.window.showErrorMessage(plain(message), remedy).then(runChosen);
}

function runChosen(choice?: vscode.Command): void {
  const args: unknown[] = choice?.arguments ?? [];
  if (choice) void vscode.commands.executeCommand(choice.command, ...args);
}
