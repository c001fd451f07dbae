import * as vscode from 'vscode';
import { messageOf, plain } from './text';

/** A part of the extension, with the registrations that end when it does. */
export class Feature implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];

  dispose(): void {
    for (const item of this.owned.splice(0)) item.dispose();
  }

  protected own<T extends vscode.Disposable>(item: T): T {
    this.owned.push(item);
    return item;
  }

  protected on<T>(event: vscode.Event<T>, listener: (value: T) => void): void {
    this.own(event(listener));
  }

  /** Registers `irlens.<name>`. What `run` throws is shown to the user. */
  protected command(name: string, run: (...args: never[]) => unknown): void {
    this.own(
      vscode.commands.registerCommand(`irlens.${name}`, async (...args: never[]) => {
        try {
          await run(...args);
        } catch (error) {
          if (!(error instanceof vscode.CancellationError))
            void vscode.window.showWarningMessage(plain(messageOf(error)));
        }
      }),
    );
  }
}
