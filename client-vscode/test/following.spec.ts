/** Views stay with their function, or say that they cannot. */
import { expect } from '@playwright/test';
import { test } from './Editor';

const functionWith = (name: string, op: string) => `func.func @${name}(%a: i32) -> i32 {
  %x = arith.${op} %a, %a : i32
  %y = arith.${op} %a, %a : i32
  %z = arith.subi %x, %y : i32
  return %z : i32
}
`;
const [main, other] = [functionWith('main', 'muli'), functionWith('other', 'shli')];

test('views follow the symbol through a new file, an error and a reload', async ({ editor }) => {
  const { page } = editor;
  const inlined = (op: string) => editor.line(op, 1).first();
  const regenerate = (text: string) => editor.host.write('model.mlir', text);
  const observable = (text: string) => text.replace('subi', 'divui');
  await editor.open(observable(main) + other, 'model.mlir');
  await editor.goTo(2);
  await editor.run('irlens: Run Pipeline on Function');
  await editor.answer('Run Pipeline', 'cse');
  const rows = editor.rows('Pipeline');
  await expect(rows).toContainText([/on @main in model\.mlir/, /cse\s*changed/]);
  await editor.goTo(2);
  await editor.run('irlens: Show After Inlining');
  await expect(editor.group(1).locator('.tab')).toContainText('@main after inlining · model.mlir');
  await expect(inlined('arith.muli')).toBeVisible();

  regenerate(other);
  await expect(inlined('Out of date')).toContainText(/@main\sis\sno\slonger\sin\smodel/);
  await expect(inlined('arith.muli').getByText('arith.muli')).toHaveCSS('opacity', '0.45');
  await expect(editor.message('@main is no longer in model.mlir')).toBeVisible();
  regenerate(`module {\n${other}${observable(main).replaceAll('muli', 'remui')}}\n`);
  await expect(inlined('arith.remui')).toBeVisible();
  await expect(inlined('Out of date')).toHaveCount(0);

  await page.keyboard.press('Control+K');
  await page.keyboard.press('Enter');
  await rows.filter({ hasText: '1. cse' }).click();
  await expect(editor.group(1).locator('.tab.active')).toContainText('cse on @main · model.mlir');
  await expect(editor.diff('before', 'arith.remui')).toHaveCount(2);
  regenerate(other + main.replace('%x, %y', '%x, %nothing'));
  await expect(editor.diff('before', 'Out of date')).toContainText(/line\s10\shas\san\serror/);
  await expect(editor.diff('before', 'arith.remui')).toHaveCount(2);
  regenerate(other + observable(main));
  await expect(editor.diff('before', 'arith.muli')).toHaveCount(2);

  await page.keyboard.press('Control+2');
  await editor.run('View: Keep Editor');
  await editor.goTo(8);
  await editor.run('irlens: Show Call Graph');
  await expect(editor.graph.locator('.node')).toHaveCount(2);
  await editor.goTo(8);
  await editor.run('irlens: Show Memory');
  await expect(editor.group(1).locator('.tab')).toHaveCount(4);
  await expect(editor.graph.locator('#summary')).toContainText('allocates nothing');

  await editor.reload();
  await expect(editor.graph.locator('#title')).toHaveText('@main in model.mlir');
  await expect(editor.graph.locator('#summary')).toContainText('allocates nothing');
  await expect(rows).toContainText([/on @main in model\.mlir/, /cse\s*changed/]);
  const select = (title: string) => editor.group(1).locator('.tab', { hasText: title }).click();
  await select('Call Graph: model.mlir');
  await expect(editor.graph.locator('.node')).toHaveCount(2);
  await select('after inlining');
  await expect(inlined('arith.muli')).toBeVisible();
  await select('cse on @main');
  await expect(editor.diff('after', 'arith.muli')).toHaveCount(1);
});

test('a view outlasts the cutting of its function, once that is undone', async ({ editor }) => {
  const { keyboard } = editor.page;
  await editor.open(main.replace('subi', 'divui') + other);
  await editor.run('irlens: Show After Inlining');
  await expect(editor.line('arith.divui', 1)).toBeVisible();
  await editor.goTo(1, 1);
  for (let line = 0; line < 6; line++) await keyboard.press('Shift+ArrowDown');
  await keyboard.press('Delete');
  await expect(editor.line('Out of date', 1)).toContainText(/@main\sis\sno\slonger/);
  await keyboard.press('Control+Z');
  await expect(editor.line('Out of date', 1)).toHaveCount(0);
  await expect(editor.line('arith.divui', 1)).toBeVisible();
});

test('views of two files with a @main name their file', async ({ editor }) => {
  for (const name of ['first.mlir', 'second.mlir']) {
    await editor.page.keyboard.press('Control+1');
    await editor.open(main, name);
    await editor.run('irlens: Show Inline History');
    await expect(editor.rows('Inline History')).toContainText([`@mainin ${name}`]);
    await editor.run('irlens: Show After Inlining');
    await expect(editor.group(1).locator('.tab.active')).toContainText(`inlining · ${name}`);
  }
});

test('views of two files of one name give their folders', async ({ editor }) => {
  const tabs = editor.group(1).locator('.tab');
  const inlined = '@main after inlining · debug\u2215out.mlir';
  await editor.open(main, 'debug/out.mlir');
  await editor.run('irlens: Show After Inlining');
  await expect(tabs).toContainText([inlined]);
  await editor.goTo(2);
  await editor.open(main + other, 'release/out.mlir');
  await expect(editor.line('@other')).toBeVisible();
  await editor.run('irlens: Show Memory');
  await expect(tabs).toContainText([inlined, 'Memory: @main · release/out.mlir']);
});
