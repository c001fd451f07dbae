import { expect } from '@playwright/test';
import { lineOf, test } from './Editor';

test('a RUN lens lists the passes, whose diffs follow edits', async ({ editor }) => {
  await editor.open();
  await editor.page.locator('.codelens-decoration a', { hasText: 'cse' }).click();
  const rows = editor.rows('Pipeline');
  await expect(rows).toContainText([/symbol-dce/, /2\. cse\s*changed/, '2 passes changed nothing']);

  await rows.filter({ hasText: '2. cse' }).click();
  const diff = editor.page.locator('.monaco-diff-editor');
  const before = diff.locator('.editor.original .view-line');
  const after = diff.locator('.editor.modified .view-lines:not(.line-delete) .view-line');
  await expect(before.filter({ hasText: 'arith.addi' })).toHaveCount(2);
  await expect(after.filter({ hasText: 'arith.addi' })).toHaveCount(1);

  await editor.insertAbove(lineOf('%all ='), '%unused = arith.xori %a, %b : i32');
  await expect(before.filter({ hasText: 'arith.xori' })).toHaveCount(1);
  await editor.insertAbove(lineOf('@ping() {') + 1, 'func.func private @unused()');
  await expect(rows).toContainText([/1\. symbol-dce\s*changed/, '1 pass changed nothing']);

  await editor.goTo(lineOf('%all ='));
  await editor.run('irlens: Trace Op Through Pipeline');
  await expect(editor.choice('2. cse')).toContainText('removed');
});

test('a typed pipeline runs on one function, and a wrong one says why', async ({ editor }) => {
  await editor.open();
  await editor.goTo(lineOf('memref.store'));
  await editor.run('irlens: Run Pipeline on Function');
  await editor.answer('Run Pipeline', 'cse,mem2reg');
  const rows = editor.rows('Pipeline');
  await expect(rows).toContainText([/on @memory/, /changed/]);

  await rows.first().click();
  await editor.answer('Run Pipeline', 'no-such-pass');
  await expect(
    editor.page.locator('.part.panel .message', { hasText: 'no-such-pass' }),
  ).toBeVisible();
});

test('an unfinished lowering names what is left, and the passes that it lacks', async ({
  editor,
}) => {
  await editor.open();
  await editor.run('irlens: Run Pipeline…');
  await editor.answer('Run Pipeline', '--convert-arith-to-llvm --convert-func-to-llvm');
  const rows = editor.rows('Pipeline');
  await expect(rows.filter({ hasText: 'Lowering did not finish' })).toBeVisible();
  await expect(rows.filter({ hasText: /memref\.alloca.*removed by/ })).toBeVisible();
});

test('a pass that fails gives a reproducer', async ({ editor }) => {
  await editor.open();
  await editor.run('irlens: Run Pipeline…');
  await editor.answer('Run Pipeline', 'transform-interpreter');
  await editor.rows('Pipeline').filter({ hasText: 'Make a small reproducer' }).click();
  await expect(
    editor.page.locator('.view-line', { hasText: /RUN:.*transform-interpreter/ }),
  ).toBeVisible();
});
