import { unwatchFile, watchFile } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';
import { Feature } from '../common/Feature';
import { sourceSelector } from '../common/Sources';
import { messageOf, plain } from '../common/text';
import { convertFromBytecode, type DocumentParams } from '../protocol';
import { Daemon, setTokenCommand } from './Daemon';
import { localServer } from './local';
import { badSetting, serverSettings, SetupError } from './settings';
import { StatusItem } from './StatusItem';

/** A server that ends sooner than this would only end again, so the user is told instead. */
const shortestHealthyRunMs = 10_000;

/** The semantic tokens of a whole file are asked for at every edit, and take a CSE of all of it. */
const mostLinesColouredWhole = 2000;

const restartCommand = { title: 'Restart', command: 'irlens.restart' };
const showLogCommand = { title: 'Show Log', command: 'irlens.showLog' };

/** Leaves the telling to `Server`, which gives one message with the cause and a remedy. */
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The one language server of this window: starts it, keeps it going and asks it. */
export class Server extends Feature {
  readonly log = this.own(vscode.window.createOutputChannel('irlens', { log: true }));
  readonly logError = (message: string) => this.log.error(message);
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  /** Its answers may differ now: it has started, or has new settings. */
  readonly onDidChange = this.changed.event;
  private readonly status = this.own(
    new StatusItem((token) => {
      void this.client?.sendNotification(lsp.WorkDoneProgressCancelNotification.type, { token });
    }),
  );
  private client?: lsp.LanguageClient;
  private program?: string;
  /** The end of the server's log, which says why if it exits. */
  private lastLines: string[] = [];
  /** Starts and stops queue up here. */
  private settled = Promise.resolve();

  constructor(private readonly secrets: vscode.SecretStorage) {
    super();
    this.command('restart', () => this.restart());
    this.command('showLog', () => this.log.show());
    this.command('setToken', async () => {
      const daemon = Daemon.configured(secrets);
      if (!daemon) offer(badSetting('daemon.address', 'Set irlens.daemon.address first.'));
      else if (await daemon.askForToken()) await this.restart();
    });
    this.on(vscode.workspace.onDidGrantWorkspaceTrust, () => void this.restart());
    // The server reads the .td files of the folders that it was started with.
    this.on(vscode.workspace.onDidChangeWorkspaceFolders, () => void this.restart());
    this.on(vscode.workspace.onDidChangeConfiguration, (event) => {
      const affects = (section: string) => event.affectsConfiguration(section);
      if (affects('irlens.server') || affects('irlens.daemon')) void this.restart();
      else if (affects('irlens')) this.sendSettings().catch(this.logError);
    });
    void this.restart();
  }

  /** Throws `CancellationError` if the answer is of no use any more. */
  async ask<Params extends DocumentParams, Result>(
    method: lsp.RequestType<Params, Result, void>,
    document: vscode.TextDocument,
    params: Omit<Params, 'textDocument'>,
    token = new vscode.CancellationTokenSource().token,
  ): Promise<Result> {
    const client = await this.running();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const { version } = document;
    const outdated = () => token.isCancellationRequested || document.version !== version;
    const result = await client
      .sendRequest<Result>(method.method, { ...params, textDocument }, token)
      .catch((error: unknown) => {
        throw outdated() ? new vscode.CancellationError() : error;
      });
    if (outdated()) throw new vscode.CancellationError();
    return result;
  }

  /** The MLIR text of a file of bytecode or LLVM IR. */
  async convert(file: vscode.Uri): Promise<string> {
    const client = await this.running();
    const uri = client.code2ProtocolConverter.asUri(file);
    return (await client.sendRequest(convertFromBytecode, { uri })).output;
  }

  asDiagnostics(diagnostics: lsp.Diagnostic[]): vscode.Diagnostic[] {
    const converter = this.client?.protocol2CodeConverter;
    return converter ? diagnostics.map((found) => converter.asDiagnostic(found)) : [];
  }

  /** For `deactivate`, which can wait for it. */
  async stop(): Promise<void> {
    if (this.program) unwatchFile(this.program);
    const { client } = this;
    this.client = this.program = undefined;
    // It rejects if the server has gone already, or had to be killed.
    await client?.dispose().catch((error: unknown) => this.log.debug(messageOf(error)));
  }

  private async running(): Promise<lsp.LanguageClient> {
    await this.settled;
    if (!this.client) throw new Error('The irlens server is not running.');
    return this.client;
  }

  private restart(): Promise<void> {
    return (this.settled = this.settled.then(async () => {
      await this.stop();
      await this.start().catch((error: unknown) => this.fail(error));
    }));
  }

  private async start(): Promise<void> {
    this.status.set('starting', 'Starting');
    this.lastLines = [];
    const daemon = Daemon.configured(this.secrets);
    const token = await daemon?.token();
    let options: lsp.ServerOptions;
    if (daemon) {
      const streams = await daemon.connect();
      options = () => Promise.resolve(streams);
    } else {
      options = await localServer();
      this.watch(options.command);
    }
    const client = this.createClient(options, token);
    await client.start().catch((error: unknown) => {
      const cause = this.lastLines.join(' ') || messageOf(error);
      throw daemon
        ? new SetupError(`The daemon at ${daemon.address} refused: ${cause}`, setTokenCommand)
        : new SetupError(`The irlens server did not start: ${cause}`, showLogCommand);
    });
    this.client = client;
    this.status.set('ready', daemon ? `Connected to ${daemon.address}` : `Running ${this.program}`);
    this.changed.fire();
  }

  private createClient(options: lsp.ServerOptions, token?: string): lsp.LanguageClient {
    const startedAt = Date.now();
    const relay = (stream: Readable) => {
      createInterface(stream).on('line', (line) => {
        this.log.appendLine(line);
        this.lastLines = [...this.lastLines.slice(-2), line];
      });
    };
    const client: lsp.LanguageClient = new QuietClient('irlens', 'irlens', options, {
      documentSelector: sourceSelector,
      initializationOptions: { ...serverSettings(), token, editor: 'vscode' },
      outputChannel: this.log,
      stdioOptions: { stdout: relay, stderr: relay },
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue }),
        closed: () => {
          if (client === this.client) this.onLost(Date.now() - startedAt);
          return { action: lsp.CloseAction.DoNotRestart, message: 'The connection closed.' };
        },
      },
      middleware: {
        // Unlike an empty answer, a cancellation leaves VS Code asking for the range in sight.
        provideDocumentSemanticTokens: (document, cancellation, next) => {
          if (document.lineCount > mostLinesColouredWhole) throw new vscode.CancellationError();
          return next(document, cancellation);
        },
        handleWorkDoneProgress: (job, progress, next) => {
          this.status.onProgress(job, progress);
          // The library forgets the job at its end, and would show it a second time otherwise.
          if (progress.kind === 'end') next(job, progress);
        },
      },
    });
    return client;
  }

  private onLost(afterMs: number): void {
    this.client = undefined;
    if (afterMs >= shortestHealthyRunMs) void this.restart();
    else
      this.fail(
        new SetupError(`The irlens server ended. ${this.lastLines.join(' ')}`, restartCommand),
      );
  }

  private fail(error: unknown): void {
    const message = messageOf(error);
    this.log.error(message);
    this.status.set('stopped', message);
    offer(error instanceof SetupError ? error : new SetupError(message, showLogCommand));
  }

  private async sendSettings(): Promise<void> {
    await this.settled;
    await this.client?.sendNotification(lsp.DidChangeConfigurationNotification.type, {
      settings: serverSettings(),
    });
    this.changed.fire();
  }

  private watch(program: string): void {
    this.program = program;
    watchFile(program, { persistent: false }, (now, before) => {
      if (now.size === 0 || now.mtimeMs === before.mtimeMs) return;
      void vscode.window
        .showInformationMessage('The irlens program has changed on disk.', restartCommand)
        .then(runChosen);
    });
  }
}

function offer({ message, remedy }: SetupError): void {
  void vscode.window.showErrorMessage(plain(message), remedy).then(runChosen);
}

function runChosen(choice?: vscode.Command): void {
  const args: unknown[] = choice?.arguments ?? [];
  if (choice) void vscode.commands.executeCommand(choice.command, ...args);
}
