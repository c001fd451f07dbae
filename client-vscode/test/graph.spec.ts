import { expect } from '@playwright/test';
import { type Editor, lineOf, test } from './Editor';

function node(editor: Editor, name: string) {
  return editor.graph.locator(`.node[aria-label="${name}"], .node[aria-label^="${name},"]`);
}

test('the call graph shows cycles and verdicts, leads to the source and follows edits', async ({
  editor,
}) => {
  const { graph, page } = editor;
  await editor.open();
  await page.locator('.codelens-decoration a', { hasText: 'caller' }).first().click();
  await expect(graph.locator('.node')).toHaveCount(7);
  await expect(graph.locator('.cluster')).toHaveCount(1);
  await expect(graph.locator('.node.recursive .label')).toHaveText(['ping ↻', 'pong ↻']);
  await expect(
    graph.locator('.edge.inlined', { hasText: `Line ${lineOf('call @mid')}:` }),
  ).toHaveCount(1);
  await expect(
    graph.locator('.edge.kept', { hasText: `Line ${lineOf('call @print(%early)')}:` }),
  ).toHaveCount(1);

  await node(editor, 'main').click();
  await expect(graph.locator('.node.current .label')).toHaveText('main');
  await page.keyboard.press('ArrowRight');
  await expect(node(editor, 'mid')).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(graph.locator('.node.current .label')).toHaveText('mid');

  const box = async () => (await node(editor, 'mid').boundingBox()) ?? { x: NaN, width: NaN };
  const { width } = await box();
  await page.keyboard.press('-');
  await expect.poll(async () => (await box()).width).toBeLessThan(width * 0.9);
  const { x } = await box();
  const canvas = graph.locator('#graph');
  await canvas.dragTo(canvas, {
    sourcePosition: { x: 10, y: 10 },
    targetPosition: { x: 60, y: 10 },
  });
  await expect.poll(async () => (await box()).x - x).toBeCloseTo(50, 0);

  await editor.group().locator('.tab.active').click();
  await editor.expectCursorOn(lineOf('@mid(%x: i32)'));
  await editor.insertAbove(lineOf('@ping() {'), 'func.func private @"<b>&amp;</b>"()');
  await expect(graph.locator('.label', { hasText: '<b>&amp;</b>' })).toBeVisible();
});

test('a graph of 4,000 functions opens around the cursor, and grows from there', async ({
  editor,
}) => {
  const { graph, page } = editor;
  const count = 4000;
  const functions = Array.from({ length: count }, (_, index) => {
    const callees = [2 * index + 1, 2 * index + 2].filter((callee) => callee < count);
    const calls = callees.map((callee) => `func.call @f${callee}() : () -> ()`);
    return `func.func @f${index}() {\n  ${calls.join(' ')}\n  return\n}\n`;
  });
  await editor.open(functions.join(''));
  await editor.goTo(4 * 100 + 2);
  await editor.run('irlens: Show Call Graph');
  const shown = async () => (await graph.locator('.label').allTextContents()).sort();
  await expect.poll(shown).toEqual(['f100', 'f201', 'f202', 'f49']);

  await node(editor, 'f201').locator('.more').click();
  await expect.poll(shown).toEqual(['f100', 'f201', 'f202', 'f403', 'f404', 'f49']);

  await page.keyboard.press('/');
  await page.keyboard.type('f399');
  await expect(graph.getByRole('option')).toHaveCount(11);
  await page.keyboard.press('Enter');
  await expect.poll(shown).toEqual(['f199', 'f399', 'f799', 'f800']);
  await page.keyboard.press('w');
  await expect(graph.locator('#remark')).toContainText('too large to draw: 4,000 functions');
});

test('a cycle is drawn whole, names are told apart, and each call is in reach', async ({
  editor,
}) => {
  const { graph, page } = editor;
  const call = (callee: string) => `  func.call @${callee}() : () -> ()\n`;
  const define = (name: string, ...callees: string[]) =>
    `func.func @${name}() {\n${callees.map(call).join('')}  return\n}\n`;
  const long = (middle: string) =>
    `_ZN22a_rather_long_prefix_x3${middle}26and_a_long_ending_that_is_Ev`;
  const alike = [long('one'), long('two'), '_ZN6Parser9parseTermEv', '_ZN6Parser9parseTermEi'];
  await editor.open(
    define('outside', 'ring0', 'ring0', ...alike) +
      [0, 1, 2, 3, 4].map((at) => define(`ring${at}`, `ring${(at + 1) % 5}`)).join('') +
      [...alike, ...Array.from({ length: 40 }, (_, at) => `spare${at}`)]
        .map((name) => define(name))
        .join(''),
  );
  await editor.goTo(1);
  await editor.run('irlens: Show Call Graph');
  await expect(graph.locator('#clusters text')).toHaveText('+4 in this cycle');
  await expect(graph.locator('.label')).toContainText([
    'outside',
    'ring0',
    'one',
    'two',
    'Parser::parseTerm()',
    'Parser::parseTerm(int)',
  ]);

  await node(editor, 'outside').click();
  await expect(graph.locator('#calls li').first()).toContainText(/^Line 2: ring0 · (inlined|kept)/);
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await editor.group().locator('.tab.active').click();
  await editor.expectCursorOn(3);
  await graph.locator('.edge', { hasText: 'Line 3:' }).dispatchEvent('click');
  await expect(graph.locator('#calls li')).toHaveText([/^Line 2:/, /^Line 3:/]);

  await node(editor, 'ring0').dblclick();
  await expect(graph.locator('.node.recursive')).toHaveCount(5);
  await expect(graph.locator('#clusters text')).toHaveCount(0);
  await page.keyboard.press('/');
  await page.keyboard.type('Parser::parseTerm');
  await expect(graph.getByRole('option')).toHaveText([
    'Parser::parseTerm()',
    'Parser::parseTerm(int)',
  ]);
  await page.keyboard.press('Escape');
  await graph.getByRole('button', { name: 'Whole graph' }).click();
  await expect(graph.locator('.node')).toHaveCount(50);
});
