import * as vscode from 'vscode';

/** One answer that several views need. A question with another key cancels the one before. */
export class Latest<T> implements vscode.Disposable {
  private kept?: { key: string; answer: Promise<T>; asking: vscode.CancellationTokenSource };

  get(key: unknown, ask: (token: vscode.CancellationToken) => Promise<T>): Promise<T> {
    if (this.kept?.key === JSON.stringify(key)) return this.kept.answer;
    this.dispose();
    const asking = new vscode.CancellationTokenSource();
    const kept = (this.kept = { key: JSON.stringify(key), answer: ask(asking.token), asking });
    kept.answer.catch(() => {
      if (this.kept === kept) this.kept = undefined;
    });
    return kept.answer;
  }

  dispose(): void {
    this.kept?.asking.cancel();
    this.kept = undefined;
  }
}
