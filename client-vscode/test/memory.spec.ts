import { expect } from '@playwright/test';
import { type Editor, test } from './Editor';

const other = `func.func @other() {
  %tiny = memref.alloca() : memref<4xi8>
  return
}
`;

const main = `func.func @main(%v: f32, %i: index) {
  %big = memref.alloc() : memref<8192xf32>
  memref.store %v, %big[%i] : memref<8192xf32>
  %small = memref.alloc() : memref<256xf32>
  memref.store %v, %small[%i] : memref<256xf32>
  memref.dealloc %big : memref<8192xf32>
  %late = memref.alloc() : memref<512xf32>
  memref.dealloc %late : memref<512xf32>
  memref.dealloc %small : memref<256xf32>
  return
}
`;

async function show(editor: Editor, name: string) {
  await editor.open(main + other, name);
  await editor.goTo(3);
  await editor.run('irlens: Show Memory');
  await expect(editor.graph.locator('#summary')).toContainText('Peak 33 KiB on line 4');
  return editor.graph;
}

test('the memory view marks the peak, and is linked to the text both ways', async ({ editor }) => {
  const view = await show(editor, 'linked.mlir');
  const { keyboard } = editor.page;
  const rows = view.getByRole('option');
  await expect(editor.group(1).locator('.tab')).toContainText('Memory: @main · linked.mlir');
  await expect(rows.locator('code')).toHaveText(['%big', '%small', '%late']);
  await expect(view.getByRole('option', { name: 'live at the peak' })).toHaveCount(2);

  await editor.goTo(7);
  await expect(view.locator('#reading')).toHaveText('Line 7: 3 KiB');
  await expect(view.getByRole('option', { selected: true })).toContainText('%late');

  // The status bar has no cursor while the view has the focus, so the view's own reading tells.
  await rows.first().click();
  await expect(view.locator('#reading')).toHaveText('Line 2: 32 KiB');
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await expect(view.locator('#reading')).toHaveText('Line 4: 33 KiB');
  await keyboard.press('Shift+Tab');
  await keyboard.press('ArrowRight');
  await expect(view.locator('#reading')).toContainText('Line 5:');
  await view.locator('#details button').last().press('Enter');
  await expect(view.locator('#reading')).toContainText('Line 9:');
  await editor.group().locator('.tab.active').click();
  await editor.expectCursorOn(9);
});

test('the memory view stays with its function, and says when it is stale', async ({ editor }) => {
  const view = await show(editor, 'followed.mlir');
  const regenerate = (text: string) => editor.host.write('followed.mlir', text);
  regenerate(other + main.replaceAll('8192', '16384'));
  await expect(view.locator('#summary')).toContainText('Peak 65 KiB on line 8');
  await expect(view.locator('#stale')).toBeEmpty();

  regenerate(other);
  await expect(view.locator('#stale')).toHaveText(/^Out of date.*no longer in followed/);
  regenerate(main.replace('%v, %big', '%v, %nothing'));
  await expect(view.locator('#stale')).toHaveText(/^Out of date.*line 3 has an error/);
  regenerate(other + main);
  await expect(view.locator('#summary')).toContainText('Peak 33 KiB on line 8');
  await editor.insertAbove(6, '// typed');
  await expect(view.locator('#summary')).toContainText('Peak 33 KiB on line 9');
});

test('the settings of bufferization reach its hints', async ({ editor }) => {
  await editor.open(`func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %u = tensor.insert %v into %t[%i] : tensor<8xf32>
  return %u : tensor<8xf32>
}
`);
  editor.host.configure({
    'irlens.hints.bufferization': true,
    'irlens.bufferization.functionBoundaries': false,
  });
  await expect(editor.line('tensor.insert')).toContainText(/copies\s%t\s\(32\sbytes\)/);
});
