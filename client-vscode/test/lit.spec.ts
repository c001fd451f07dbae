import { expect } from '@playwright/test';
import { test } from './Editor';

const lit = `// RUN: mlir-opt %s --split-input-file --symbol-dce | FileCheck %s
// CHECK-LABEL: func @first
func.func @first() { return }
// -----
// CHECK-LABEL: func @second
// CHECK: arith.muli
func.func @second(%a: i32) -> i32 {
  return %a : i32
}
`;

test('a lit test has a result for each chunk, which follows edits', async ({ editor }) => {
  await editor.open(lit, 'chunks.mlir');
  await editor.page.locator('.codelens-decoration a', { hasText: 'Run the test' }).click();
  const failure = editor.group().locator('.squiggly-error');
  await expect(failure).toHaveCount(1);

  await editor.run('Testing: Focus on Test Explorer View');
  const row = (name: RegExp) =>
    editor.page.locator('.test-explorer').getByRole('treeitem', { name });
  await row(/chunks\.mlir/).click();
  await editor.page.keyboard.press('ArrowRight');
  await expect(row(/@first.*Passed/)).toBeVisible();
  await expect(row(/@second.*Failed/)).toBeVisible();

  await editor.line('return %a').click();
  await editor.insertAbove(8, '%b = arith.muli %a, %a : i32');
  await expect(row(/@second.*Passed/)).toBeVisible();
  await expect(failure).toHaveCount(0);
});
