import { expect } from '@playwright/test';
import * as fs from 'node:fs';
import { lineOf, test } from './Editor';
import { irlens } from './Host';

test('a daemon that goes away or hangs is told of, and used again with the unsaved text', async ({
  editor,
}) => {
  const { host } = editor;
  const serve = () => host.serve(irlens, ['serve', '--listen', `unix:${host.home}/socket`]);
  await editor.open();
  host.configure({ 'irlens.daemon.address': 'unix:~/socket' });
  await expect(editor.notification('No daemon is listening')).toContainText('irlens serve');
  const first = await serve();
  await editor.expectState('ready');

  first.child.kill();
  await editor.expectState('reconnecting');
  await editor.insertAbove(lineOf('%all ='), '%fresh = func.call @leaf(%a) : (i32) -> i32');
  const { child } = await serve();
  await expect(editor.line('%fresh')).toContainText('inlined');

  child.kill('SIGSTOP');
  await editor.expectState('not answering');
  await editor.run('irlens: Restart Server');
  await expect(editor.notification('does not answer')).toBeVisible();
  host.configure({});
  await editor.expectAnswers();
});

test('a wrong address or token gets advice', async ({ editor }) => {
  const { host, page } = editor;
  const token = 'a-token-that-is-long-enough-0123456789';
  const flags = ['serve', '--token-file', host.write('token', token, 0o600), '--listen'];
  const { address: http } = await host.serve(irlens, [...flags, 'http://127.0.0.1:0']);
  const { address } = await host.serve(irlens, [...flags, 'tcp://127.0.0.1:0']);
  const click = (message: string, name: string) =>
    editor.notification(message).getByRole('button', { name }).click();
  const connectTo = async (daemon: string) => {
    await editor.run('Notifications: Clear All Notifications');
    // VS Code draws at most three notifications in 800 ms, and a test is quicker than a user.
    await page.waitForTimeout(1000);
    host.configure({ 'irlens.daemon.address': daemon });
  };
  await editor.open();

  await connectTo(http.replace('http:', 'tcp:'));
  await click('needs a token', 'Set Token');
  await editor.answer('Token for', token);
  await expect(editor.notification('is an address for HTTP')).toContainText('--listen');

  await connectTo(address.replace('tcp:', 'tls:'));
  await click('needs a token', 'Set Token');
  await editor.answer('Token for', token);
  await expect(editor.notification('Cannot connect')).toContainText('use tcp://');

  await connectTo(address);
  await click('needs a token', 'Set Token');
  await editor.answer('Token for', 'wrong');
  await expect(editor.notification('refused the token')).toContainText('--token-file');
  await click('refused the token', 'Set Token');
  await editor.answer('Token for', token);
  await editor.expectAnswers();
  await editor.status.hover();
  await expect(page.locator('.workbench-hover')).toContainText(`Connected to ${address}`);

  await connectTo(http);
  await click('is an address for HTTP', 'Open Setting');
  await expect(page.locator('.settings-editor [data-key="irlens.daemon.address"]')).toBeVisible();
  await page.keyboard.press('Escape');
});

test('with no setting and nothing on PATH, the program is found', async ({ editor }) => {
  const expectRunning = async (program: string) => {
    await editor.expectState('ready');
    await editor.page.mouse.move(600, 400);
    await editor.status.hover();
    await expect(editor.page.locator('.workbench-hover')).toContainText(`Running ${program}`, {
      timeout: 3000,
    });
  };
  await editor.open();
  await expect(() => expectRunning(editor.host.installed)).toPass();
  fs.renameSync(editor.host.installed, `${editor.host.installed}.away`);
  try {
    await editor.run('irlens: Restart Server');
    await expect(() => expectRunning('/')).toPass();
    await expect(editor.page.locator('.workbench-hover')).not.toContainText(editor.host.installed);
  } finally {
    fs.renameSync(`${editor.host.installed}.away`, editor.host.installed);
  }
  await editor.run('irlens: Restart Server');
});
