import { expect } from '@playwright/test';
import { test } from './Editor';

const dump = (pass: string, body: string) =>
  `// -----// IR Dump After Pass (${pass}) //----- //\n` +
  `toy.func @f(%arg0: i32) {\n${body}  toy.return\n}\n\n`;
const twice = '  %0 = toy.negate %arg0 : i32\n  %1 = toy.negate %arg0 : i32\n  toy.print %1\n';
const once = '  %0 = toy.negate %arg0 : i32\n  toy.print %0\n';
const log = dump('first', twice) + dump('idle', twice) + dump('merge', once);

test('a log opens in the Pipeline view, and a lens leads to the next change', async ({
  editor,
}) => {
  await editor.open(log, 'build.log');
  await editor.expectState('ready');
  const rows = editor.rows('Pipeline');
  await expect(rows).toContainText([
    /build\.log/,
    /3\. merge\s*@f · -1 toy\.negate/,
    '1 pass changed nothing',
  ]);

  await editor.page.locator('.codelens-decoration a', { hasText: 'next change' }).first().click();
  await expect(editor.diff('before', 'toy.negate')).toHaveCount(2);
  await expect(editor.diff('after', 'toy.negate')).toHaveCount(1);
});
