import { expect } from '@playwright/test';
import { lineOf, sample, test } from './Editor';

test('a RUN lens lists the passes, whose diffs follow edits', async ({ editor }) => {
  await editor.open();
  await editor.page.locator('.codelens-decoration a', { hasText: 'cse' }).click();
  const rows = editor.rows('Pipeline');
  await expect(rows).toContainText([/symbol-dce/, /2\. cse\s*changed/, '2 passes changed nothing']);

  await rows.filter({ hasText: '2. cse' }).click();
  await expect(editor.diff('before', 'arith.addi')).toHaveCount(2);
  await expect(editor.diff('after', 'arith.addi')).toHaveCount(1);

  await editor.insertAbove(lineOf('%all ='), '%unused = arith.xori %a, %b : i32');
  await expect(editor.diff('before', 'arith.xori')).toHaveCount(1);
  await editor.insertAbove(lineOf('@ping() {') + 1, 'func.func private @unused()');
  await expect(rows).toContainText([/1\. symbol-dce\s*changed/, '1 pass changed nothing']);

  await editor.goTo(lineOf('%all ='));
  await editor.run('irlens: Trace Op Through Pipeline');
  await expect(editor.choice('2. cse')).toContainText('removed');

  await editor.page.keyboard.press('Escape');
  await editor.goTo(1, sample.indexOf('--cse') + 1);
  await editor.page.keyboard.insertText('--inline ');
  await expect(rows).toContainText([/symbol-dce.*inline.*cse/, /2\. inline/]);
  await expect(editor.diff('after', 'arith.subi').getByText('arith.subi')).toHaveCSS(
    'opacity',
    '0.45',
  );
  await editor.diff('after', 'arith.subi').hover();
  await editor.page.mouse.wheel(0, 100);
  // The diff is scrolled, so the reason is a decoration, which VS Code draws with a style.
  const labels = () =>
    editor
      .diff('after', '')
      .locator('span')
      .evaluateAll((spans) =>
        spans.map((span) => getComputedStyle(span, '::before').content).join(),
      );
  await expect.poll(labels).toContain('Out of date. The Pipeline view has left this pipeline');
});

test('a diff marks no renumbered value, and its lines lead to their source', async ({ editor }) => {
  const { page } = editor;
  await editor.open(
    `func.func @f(%a: i32) -> i32 {
  %x = arith.addi %a, %a : i32
  %y = arith.addi %a, %a : i32
  %p = arith.muli %x, %a : i32
  %q = arith.xori %p, %a : i32
  %r = arith.subi %q, %y : i32
  return %r : i32
}
`,
  );
  await editor.run('irlens: Run Pipeline…');
  await editor.answer('Run Pipeline', 'cse');
  const row = editor.rows('Pipeline').filter({ hasText: '1. cse' });
  await row.click();
  await expect(editor.diff('before', 'arith.addi')).toHaveCount(2);
  for (const side of ['before', 'after'] as const)
    await expect(editor.diff(side, 'arith.xori')).toHaveText(/%2\s=\sarith\.xori\s%1,/);
  await editor.diff('after', 'arith.xori').getByText('arith.xori').click();
  await page.keyboard.press('F12');
  await editor.expectCursorOn(5);

  await row.hover();
  await row.getByLabel('Show IR After This Pass').click();
  await expect(editor.group(1).locator('.tab.active')).toContainText('after cse');
  await expect(editor.line('module {', 1)).toBeVisible();
  await expect(editor.line('arith.addi', 1)).toHaveCount(1);
});

test('the view stays with a RUN line that moves past another', async ({ editor }) => {
  const { page } = editor;
  await editor.open('// RUN: mlir-opt %s --sccp\n// RUN: mlir-opt %s --cse\nmodule {}\n');
  await page.locator('.codelens-decoration a', { hasText: 'cse' }).click();
  const heading = editor.rows('Pipeline').first();
  await expect(heading).toContainText('cse');
  await editor.goTo(2);
  await page.keyboard.press('Alt+ArrowUp');
  await expect(page.locator('.codelens-decoration').first()).toContainText('cse');
  await editor.insertAbove(3, 'error');
  await expect(editor.message('has an error')).toBeVisible();
  await expect(heading).toContainText('cse');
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
  await expect(editor.message('no-such-pass')).toBeVisible();
});

test('an unfinished lowering names what is left, and the passes that it lacks', async ({
  editor,
}) => {
  await editor.open();
  await editor.run('irlens: Run Pipeline…');
  await editor.answer('Run Pipeline', '--convert-arith-to-llvm --convert-func-to-llvm');
  const rows = editor.rows('Pipeline');
  await expect(rows.filter({ hasText: 'Lowering did not finish' })).toBeVisible();
  await expect(rows.filter({ hasText: /memref\.alloca.*needs \S*-to-llvm/ })).toBeVisible();
});

test('a chunk with an announced error is left out, and the others run', async ({ editor }) => {
  const broken =
    'func.func @f() -> i32 {\n  // expected-error @below {{undeclared}}\n  return %no : i32\n}\n';
  await editor.open(`${sample}// -----\n${broken}`);
  await editor.page.locator('.codelens-decoration a', { hasText: 'cse' }).click();
  await expect(editor.rows('Pipeline')).toContainText([/2\. cse\s*changed/]);
  await expect(editor.message(/The chunk with the error on line \d+ is left out/)).toBeVisible();
});

test('a pass that fails leads to its input, and gives a reproducer', async ({ editor }) => {
  await editor.open();
  await editor.run('irlens: Run Pipeline…');
  await editor.answer('Run Pipeline', 'transform-interpreter');
  await editor
    .rows('Pipeline')
    .filter({ hasText: /^1\..*failed/ })
    .click();
  await expect(editor.group(1).locator('.tab')).toContainText('before transform-interpreter');
  await expect(editor.line('arith.muli', 1)).toBeVisible();
  await editor.rows('Pipeline').filter({ hasText: 'Make a small reproducer' }).click();
  await expect(
    editor.page.locator('.view-line', { hasText: /RUN:.*transform-interpreter/ }),
  ).toBeVisible();
  await editor.run('View: Revert and Close Editor');
});
