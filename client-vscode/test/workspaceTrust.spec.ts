import { expect } from '@playwright/test';
import { lineOf, test } from './Editor';

// This file sorts last, as it leaves the workspace trusted and with settings.
test('workspace settings name a program only once the workspace is trusted', async ({ editor }) => {
  const { program, starts } = editor.host.countedServer('workspace-server');
  await editor.open();
  const hinted = editor.line('func.call @mid');
  await expect(hinted).toContainText('inlined');
  const settings = { 'irlens.server.path': program, 'irlens.hints.inlining': false };
  editor.host.write('.vscode/settings.json', JSON.stringify(settings));
  await expect(hinted).not.toContainText('inlined');
  await editor.run('irlens: Restart Server');
  await editor.goTo(lineOf('%all ='));
  await editor.run('irlens: Show After Inlining');
  await expect(editor.line('arith.muli', 1)).toBeVisible();
  expect(starts()).toEqual([]);

  await editor.run('Workspaces: Manage Workspace Trust');
  await editor.page.getByRole('button', { name: 'Trust', exact: true }).click();
  await expect.poll(starts).toContain('lsp');
});
