import { expect } from '@playwright/test';
import { lineOf, test } from './Editor';

test('the inline history follows the cursor, with verdicts and reasons', async ({ editor }) => {
  await editor.open();
  await editor.goTo(lineOf('%all ='));
  await editor.run('irlens: Show Inline History');
  const rows = editor.rows('Inline History');
  await expect(rows).toContainText([
    /@main/,
    /@mid\s*inlined/,
    /@leaf\s*inlined into @mid/,
    /@print\s*kept.*no body/,
  ]);

  await rows.filter({ hasText: /^@print/ }).click();
  await editor.expectCursorOn(lineOf('call @print(%square)'));
  await expect(rows.first()).toContainText('@main');
  await editor.page.getByRole('button', { name: 'Show This Function After Inlining' }).click();
  await expect(editor.group(1).locator('.tab')).toContainText('@main after inlining');

  await editor.goTo(lineOf('call @pong'));
  await expect(rows.first()).toContainText(/@ping.*recursive/);
});

test('a function after inlining follows edits, and its ops lead to their origin', async ({
  editor,
}) => {
  await editor.open();
  await editor.goTo(lineOf('%all ='));
  await editor.run('irlens: Show After Inlining');
  await expect(editor.line('arith.muli', 1)).toContainText('mid → leaf');
  await expect(editor.line('call @mid', 1)).toHaveCount(0);

  await editor.insertAbove(lineOf('%square ='), 'func.call @print(%x) : (i32) -> ()');
  await expect(editor.line('call @print', 1)).toHaveCount(2);

  await editor.line('arith.muli', 1).getByText('arith.muli').click();
  await editor.page.keyboard.press('F12');
  await editor.expectCursorOn(lineOf('%square =') + 1);
  await expect(editor.page.locator('.editor-group-container.active .tab.active')).toHaveText(
    /^file/,
  );
  await expect(editor.page.locator('.tab')).toHaveText([/^file/, /after inlining/]);
});

test('long names keep the innermost callee, and a large file has no empty lens', async ({
  editor,
}) => {
  const [outer, inner] = [
    '_ZN21a_very_long_namespace6Parser9parseTermEi',
    '_ZN21a_very_long_namespace6Parser4peekEi',
  ];
  const calling = (name: string, callee: string) =>
    `func.func @${name}(%x: i32) -> i32 {\n  %r = call @${callee}(%x) : (i32) -> i32\n  return %r : i32\n}\n`;
  await editor.open(`${calling('constructor', outer)}${calling(outer, inner)}
memref.global @g : memref<i32>
func.func @${inner}(%x: i32) -> i32 {
  %g = memref.get_global @g : memref<i32>
  %r = memref.load %g[] : memref<i32>
  return %r : i32
}
${'// Lenses are filled in on request only in a large file.\n'.repeat(700)}`);
  await expect(editor.page.locator('.codelens-decoration', { hasText: '0 callees' })).toHaveText(
    /\|\sno\scalls\sto\sinline$/,
  );
  await editor.run('irlens: Show Inline History');
  await expect(editor.rows('Inline History')).toContainText([
    /^@constructor/,
    /::parseTerm/,
    /::peek/,
  ]);
  await editor.run('irlens: Show After Inlining');
  await expect(editor.line('memref.load', 1)).toContainText(/→.*Parser::peek$/);
});

test('a function after inlining opens below the aliases of its attributes', async ({ editor }) => {
  const maps = Array.from({ length: 80 }, (_, at) => `affine_map<(d0) -> (d0 + ${at})>`);
  await editor.open(`func.func @f() attributes {maps = [${maps.join(', ')}]} {\n  return\n}\n`);
  await editor.run('irlens: Show After Inlining');
  await expect(editor.line('func.func @f', 1)).toBeVisible();
  await editor.expectCursorOn(81);
});
