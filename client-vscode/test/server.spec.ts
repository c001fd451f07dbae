import { expect } from '@playwright/test';
import * as fs from 'node:fs';
import { test } from './Editor';
import { irlens } from './Host';

function descendantsOf(pid: number): number[] {
  const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return children.map(Number).flatMap((child) => [child, ...descendantsOf(child)]);
}

/** The server ends a worker whose work is cancelled, so some may be gone. */
function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}

test('a missing program is explained, and a setting puts it right', async ({ editor }) => {
  await editor.open();
  editor.host.configure({ 'irlens.server.path': '/nowhere/irlens' });
  await expect(editor.notification('Cannot find the program')).toContainText('./dev build');
  await editor.expectState('stopped');
  await editor.run('Notifications: Clear All Notifications');

  const { program, starts } = editor.host.countedServer('named-server');
  const irdl = editor.host.write('toy.irdl', 'irdl.dialect @toy {}\n');
  editor.host.configure({ 'irlens.server.path': program, 'irlens.server.irdlFiles': [irdl] });
  await expect.poll(starts).toEqual([`lsp --irdl-file ${irdl}`]);
  await editor.status.click();
  await editor.choice('Restart Server').click();
  await expect.poll(starts).toHaveLength(2);
  await editor.expectAnswers();
  await editor.run('irlens: Show Log');
  await expect(editor.page.locator('.part.panel .view-lines')).toContainText('/nowhere/irlens');
});

test('a check that takes long is cancelled from the status bar', async ({ editor }) => {
  const pidFile = editor.host.write('server.pid', '');
  const script = `#!/bin/sh\necho $$ >'${pidFile}'\nexec '${irlens}' "$@"\n`;
  editor.host.configure({ 'irlens.server.path': editor.host.write('pid-server', script, 0o755) });
  await editor.open();
  await expect.poll(() => fs.readFileSync(pidFile, 'utf8')).toContain('\n');
  await editor.expectAnswers();
  // Stopped workers are replaced after 5 s, which moving the cursor could use up.
  await editor.insertAbove(1, '//');
  const workers = descendantsOf(Number(fs.readFileSync(pidFile, 'utf8')));
  try {
    signalAll(workers, 'SIGSTOP');
    await editor.page.keyboard.insertText(' an edit');
    await editor.expectState('.*%');
    // The menu lists the work of the moment, and another request may show its progress first.
    await expect(async () => {
      await editor.page.keyboard.press('Escape');
      await editor.status.click();
      await editor.choice('Cancel: Checking').click({ timeout: 2000 });
    }).toPass({ timeout: 60_000 });
    await editor.page.keyboard.press('Control+Shift+M');
    await expect(editor.page.locator('.markers-panel')).toContainText('check was cancelled');
  } finally {
    signalAll(workers, 'SIGCONT');
  }
});

test("vscode-mlir's server is noticed and turned off", async ({ editor }) => {
  await editor.open();
  editor.host.configure({ 'mlir.server_path': '/usr/bin/mlir-lsp-server' });
  await editor.notification('second server').getByRole('button', { name: 'Clear mlir' }).click();
  await expect
    .poll(() => fs.readFileSync(editor.host.settingsFile, 'utf8'))
    .not.toContain('server_path');
});
