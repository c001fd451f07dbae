import * as vscode from 'vscode';
import type { HandleWorkDoneProgressSignature, ProgressToken } from 'vscode-languageclient';
import { Feature } from '../common/Feature';
import { plain } from '../common/text';
import { openSettings } from './settings';

export type Phase = 'starting' | 'ready' | 'not answering' | 'reconnecting' | 'stopped';

const looks: Record<Phase, { icon: string; background?: string }> = {
  starting: { icon: 'sync~spin' },
  ready: { icon: 'check' },
  'not answering': { icon: 'warning', background: 'statusBarItem.warningBackground' },
  reconnecting: { icon: 'debug-disconnect', background: 'statusBarItem.warningBackground' },
  stopped: { icon: 'error', background: 'statusBarItem.errorBackground' },
};

/** The server's state and progress in the status bar, from its first start. */
export class StatusItem extends Feature {
  private readonly item = this.own(
    vscode.window.createStatusBarItem('irlens', vscode.StatusBarAlignment.Left),
  );
  private phase: Phase = 'starting';
  private readonly jobs = new Map<ProgressToken, { title: string; percentage?: number }>();

  constructor(private readonly cancelJob: (token: ProgressToken) => void) {
    super();
    this.item.name = 'irlens';
    this.item.command = 'irlens.showMenu';
    this.command('showMenu', () => this.showMenu());
  }

  set(phase: Phase, detail: string): void {
    this.phase = phase;
    this.item.tooltip = detail;
    this.jobs.clear();
    this.render();
  }

  readonly onProgress: HandleWorkDoneProgressSignature = (token, progress) => {
    const title = progress.kind === 'begin' ? progress.title : this.jobs.get(token)?.title;
    if (progress.kind === 'end' || title === undefined) this.jobs.delete(token);
    else this.jobs.set(token, { title, percentage: progress.percentage });
    this.render();
  };

  private render(): void {
    const [job] = this.jobs.values();
    const percentage = job?.percentage === undefined ? '' : ` ${job.percentage}%`;
    const state = job ? plain(job.title) + percentage : this.phase;
    const { icon, background } = looks[job ? 'starting' : this.phase];
    this.item.text = `$(${icon}) irlens${state === 'ready' ? '' : `: ${state}`}`;
    this.item.accessibilityInformation = { label: `irlens: ${state}` };
    this.item.backgroundColor =
      background === undefined ? undefined : new vscode.ThemeColor(background);
    this.item.show();
  }

  private async showMenu(): Promise<void> {
    const execute = (command: string, ...args: unknown[]) =>
      void vscode.commands.executeCommand(command, ...args);
    const settings = openSettings();
    const choice = await vscode.window.showQuickPick([
      ...[...this.jobs].map(([token, { title }]) => ({
        label: `Cancel: ${plain(title)}`,
        run: () => this.cancelJob(token),
      })),
      { label: 'Restart Server', run: () => execute('irlens.restart') },
      { label: 'Show Log', run: () => execute('irlens.showLog') },
      { label: 'Open Settings', run: () => execute(settings.command, settings.arguments?.[0]) },
    ]);
    choice?.run();
  }
}
