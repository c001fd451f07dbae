import * as vscode from 'vscode';
import { messageOf } from './text';

/** Keeps a view current: a burst of changes runs `work` once, and cancels the run before. */
export class Refresher implements vscode.Disposable {
  private timer?: NodeJS.Timeout;
  private running?: vscode.CancellationTokenSource;

  constructor(
    private readonly delayMs: number,
    private readonly work: (token: vscode.CancellationToken) => Promise<void>,
    private readonly onFailure: (message: string) => void,
  ) {}

  schedule(delayMs = this.delayMs): void {
    this.cancel();
    const { token } = (this.running = new vscode.CancellationTokenSource());
    this.timer = setTimeout(() => {
      this.work(token).catch((error: unknown) => {
        if (!token.isCancellationRequested && !(error instanceof vscode.CancellationError))
          this.onFailure(messageOf(error));
      });
    }, delayMs);
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.running?.cancel();
  }

  dispose(): void {
    this.cancel();
  }
}
