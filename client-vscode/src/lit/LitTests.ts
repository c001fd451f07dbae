import * as fs from 'node:fs/promises';
import * as vscode from 'vscode';
import { Feature } from '../common/Feature';
import { asRange } from '../common/ranges';
import { Refresher } from '../common/Refresher';
import type { Sources } from '../common/Sources';
import { messageOf } from '../common/text';
import * as protocol from '../protocol';
import type { Server } from '../server/Server';

const mostFiles = 5000;
/** The server looks this far for a RUN line too. */
const headBytes = 16 * 1024;

/** Lit tests in the Testing view, one for each chunk. A test that has run follows edits. */
export class LitTests extends Feature {
  private readonly controller = this.own(vscode.tests.createTestController('irlens', 'Lit tests'));
  private readonly reports = this.own(vscode.languages.createDiagnosticCollection('irlens tests'));
  private readonly refreshers = new Map<vscode.TextDocument, Refresher>();
  private readonly followed = new Set<vscode.TextDocument>();

  constructor(
    private readonly server: Server,
    sources: Sources,
  ) {
    super();
    this.controller.resolveHandler = async (file) => {
      if (file?.uri) await this.list(await vscode.workspace.openTextDocument(file.uri));
      else await this.discover();
    };
    this.controller.refreshHandler = () => this.discover();
    this.controller.createRunProfile('Run', vscode.TestRunProfileKind.Run, (request, token) =>
      this.runRequest(request, token),
    );
    this.command('runTest', async (uri?: string) => {
      const { document } = await sources.target(uri);
      const file = await this.list(document);
      if (!file) throw new Error('This file has no RUN line.');
      await this.runRequest(new vscode.TestRunRequest([file]));
    });
    this.on(sources.onDidEdit, ({ document }) => this.refresh(document));
    this.on(vscode.workspace.onDidOpenTextDocument, (document) => this.refresh(document));
    this.on(vscode.workspace.onDidCloseTextDocument, (document) => this.forget(document));
    this.on(server.onDidChange, () => this.refreshAll());
    this.own({ dispose: () => this.refreshers.forEach((refresher) => refresher.dispose()) });
    this.refreshAll();
  }

  private refreshAll(): void {
    for (const document of vscode.workspace.textDocuments) this.refresh(document);
  }

  private refresh(document: vscode.TextDocument): void {
    if (document.languageId !== 'mlir' || !['file', 'untitled'].includes(document.uri.scheme))
      return;
    const work = async (token: vscode.CancellationToken) => {
      const file = await this.list(document, token);
      if (!file || !this.followed.has(document)) return;
      const result = await this.test(document, token);
      const run = this.controller.createTestRun(
        new vscode.TestRunRequest([file]),
        undefined,
        false,
      );
      this.report(run, file, result);
      run.end();
    };
    const refresher =
      this.refreshers.get(document) ?? new Refresher(400, work, this.server.logError);
    this.refreshers.set(document, refresher);
    this.reports.delete(document.uri);
    // Until it has run again, a tick is not about this text.
    const file = this.controller.items.get(document.uri.toString());
    if (file && this.followed.has(document)) this.controller.invalidateTestResults(file);
    refresher.schedule();
  }

  private forget(document: vscode.TextDocument): void {
    this.refreshers.get(document)?.dispose();
    this.refreshers.delete(document);
    this.followed.delete(document);
    this.reports.delete(document.uri);
    if (document.isUntitled) this.controller.items.delete(document.uri.toString());
  }

  private async discover(): Promise<void> {
    const found = new Set<string>();
    for (const uri of await vscode.workspace.findFiles('**/*.mlir', undefined, mostFiles)) {
      const file = await fs.open(uri.fsPath).catch(() => undefined);
      if (!file) continue;
      const { buffer } = await file.read(Buffer.alloc(headBytes)).finally(() => file.close());
      if (buffer.includes('RUN:')) found.add(this.fileItem(uri).id);
    }
    for (const { uri } of vscode.workspace.textDocuments) found.add(uri.toString());
    for (const [id] of [...this.controller.items])
      if (!found.has(id)) this.controller.items.delete(id);
  }

  private fileItem(uri: vscode.Uri): vscode.TestItem {
    const known = this.controller.items.get(uri.toString());
    if (known) return known;
    const file = this.controller.createTestItem(
      uri.toString(),
      vscode.workspace.asRelativePath(uri),
      uri,
    );
    file.canResolveChildren = true;
    this.controller.items.add(file);
    return file;
  }

  /** Gives the file's item, with its chunks, or nothing if it is no test. */
  private async list(document: vscode.TextDocument, token?: vscode.CancellationToken) {
    const { uri } = document;
    const chunks = await this.server.ask(protocol.listTests, document, {}, token);
    if (chunks.length === 0) {
      this.controller.items.delete(uri.toString());
      return undefined;
    }
    const file = this.fileItem(uri);
    file.children.replace(
      chunks.map(({ name, range }, index) => {
        const item =
          file.children.get(`${index}`) ?? this.controller.createTestItem(`${index}`, name, uri);
        return Object.assign(item, { label: name, range: asRange(range) });
      }),
    );
    return file;
  }

  private async test(document: vscode.TextDocument, token?: vscode.CancellationToken) {
    this.followed.add(document);
    const result = await this.server.ask(protocol.runTests, document, {}, token);
    // The editor shows the errors of the parser and the verifier, and some stale expectations.
    const shown = vscode.languages
      .getDiagnostics(document.uri)
      .filter(({ source }) => source === 'irlens');
    const isNew = ({ range, code, message }: vscode.Diagnostic) =>
      !shown.some(
        (other) =>
          other.range.start.line === range.start.line &&
          (other.code === code || message.endsWith(other.message)),
      );
    const found = this.server.asDiagnostics(result.diagnostics).filter(isNew);
    this.reports.set(
      document.uri,
      found.map((each) => Object.assign(each, { source: 'irlens test' })),
    );
    return result;
  }

  private async runRequest(
    request: vscode.TestRunRequest,
    token?: vscode.CancellationToken,
  ): Promise<void> {
    if (!request.include) await this.discover();
    const asked = request.include ?? [...this.controller.items].map(([, file]) => file);
    const run = this.controller.createTestRun(request);
    // lit runs a file as a whole, so one chunk brings the others along.
    for (const file of new Set(asked.map((item) => item.parent ?? item))) {
      if (token?.isCancellationRequested || !file.uri || request.exclude?.includes(file)) continue;
      try {
        const document = await vscode.workspace.openTextDocument(file.uri);
        await this.list(document, token);
        this.report(run, file, await this.test(document, token));
      } catch (error) {
        if (!(error instanceof vscode.CancellationError))
          run.errored(file, new vscode.TestMessage(messageOf(error)));
      }
    }
    run.end();
  }

  private report(run: vscode.TestRun, file: vscode.TestItem, result: protocol.TestResult): void {
    result.chunks.forEach(({ status, range }, index) => {
      const item = file.children.get(`${index}`);
      if (!item?.uri) return;
      const { uri } = item;
      const messages = this.server
        .asDiagnostics(result.diagnostics)
        .filter((found) => asRange(range).contains(found.range.start))
        .map((found) =>
          Object.assign(new vscode.TestMessage(found.message), {
            location: new vscode.Location(uri, found.range),
          }),
        );
      const reason = result.reason ?? 'an error elsewhere kept it from being checked';
      item.description = status === 'notRun' ? `not run: ${reason}` : undefined;
      if (status === 'passed') run.passed(item);
      else if (status === 'failed') run.failed(item, messages);
      else run.skipped(item);
    });
    file.description = result.reason && `not run: ${result.reason}`;
  }
}
