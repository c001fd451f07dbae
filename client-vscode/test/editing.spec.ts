import { expect } from '@playwright/test';
import { lineOf, test } from './Editor';

test('an opened file is coloured, with hints, lenses, hover and faded ops', async ({ editor }) => {
  await editor.open();
  await expect(editor.status).toHaveAttribute('aria-label', /irlens: ready/);
  const hinted = editor.line('func.call @mid');
  await expect(hinted).toContainText(/i32\s*inlined/);
  await expect(
    editor.page.locator('.codelens-decoration', { hasText: 'caller' }).first(),
  ).toBeVisible();

  const token = (line: string, text: string) => editor.line(line).getByText(text).first();
  await expect(token('%again =', 'arith.addi')).toHaveCSS('opacity', '0.55');
  await expect(token('%sum =', 'arith.addi')).toHaveCSS('opacity', '1');
  const colours = await Promise.all(
    ['%sum', 'arith.addi', 'i32'].map((text) =>
      token('%sum =', text).evaluate((span) => getComputedStyle(span).color),
    ),
  );
  expect(new Set(colours).size).toBe(3);

  await editor.goTo(lineOf('func.call @print(%square)'));
  await editor.run('Show or Focus Hover');
  await expect(editor.page.locator('.monaco-hover:visible')).toContainText(/@print.*no body/);

  editor.host.configure({ 'irlens.hints.inlining': false });
  await expect(hinted).not.toContainText('inlined');
});

test('an error appears and goes as the text changes', async ({ editor }) => {
  await editor.open();
  await editor.insertAbove(lineOf('%all ='), '%bad = arith.addi %a, %nope : i32');
  await editor.page.keyboard.press('Control+Shift+M');
  const problems = editor.page.locator('.markers-panel .marker-message-details-container');
  await expect(problems).toContainText(['undeclared SSA value']);
  await editor.goTo(lineOf('%all ='));
  await editor.page.keyboard.press('Control+Shift+K');
  await expect(problems).toHaveCount(0);
});

test('a quick fix merges a duplicate', async ({ editor }) => {
  await editor.open();
  await expect(editor.line('%again =')).toContainText(/i32\s*\S.*%sum/);
  await editor.goTo(lineOf('%again ='));
  await editor.page.keyboard.press('Control+.');
  await expect(editor.page.locator('.action-widget .focused')).toContainText('Merge duplicate');
  await editor.page.keyboard.press('Enter');
  await expect(editor.line('arith.subi %r, %sum')).toBeVisible();
  await expect(editor.line('%again')).toHaveCount(0);
});

test('the next accesses of a store are highlighted and stepped to', async ({ editor }) => {
  await editor.open();
  await editor.goTo(lineOf('memref.store'));
  // VS Code draws a decoration's text with a style, not in the document.
  const labelled = () =>
    editor
      .group()
      .locator('.view-line')
      .evaluateAll((lines) =>
        lines
          .filter((line) =>
            [...line.querySelectorAll('span')].some((span) =>
              getComputedStyle(span, '::after').content.includes('next read of %cell'),
            ),
          )
          .map((line) => /%\w+/.exec(line.textContent)?.[0])
          .sort(),
      );
  await expect.poll(labelled).toEqual(['%early', '%late']);
  await editor.page.keyboard.press('Control+Alt+N');
  await editor.choice('%early').click();
  await editor.expectCursorOn(lineOf('%early ='));
  await expect.poll(labelled).toEqual(['%late']);
  await editor.run('irlens: Go to Next Access');
  await editor.expectCursorOn(lineOf('%late ='));
  await editor.run('irlens: Go to Next Access');
  await expect(editor.notification('Nothing touches %cell again.')).toBeVisible();
  await editor.run('Notifications: Clear All Notifications');
});

test('every view says why a function was not analysed', async ({ editor }) => {
  await editor.open(`func.func @f(%cell: memref<i32>, %v: i32) {
  memref.store %v, %cell[] : memref<i32>
  acme.launch %v : i32
  return
}
`);
  const why = "@f was not analysed: dialect 'acme' is not loaded.";
  await editor.goTo(2);
  await editor.run('irlens: Go to Next Access');
  await expect(editor.notification(why)).toBeVisible();
  await editor.run('Notifications: Clear All Notifications');
  await editor.goTo(2);
  await editor.run('Show or Focus Hover');
  await expect(editor.page.locator('.monaco-hover:visible')).toContainText(why);
  await editor.page.keyboard.press('Escape');
  await editor.run('irlens: Show Inline History');
  await expect(
    editor.page.locator('.tree-explorer-viewlet-tree-view .message', { hasText: why }),
  ).toBeVisible();
  await editor.goTo(2);
  await editor.run('irlens: Show Call Graph');
  await expect(editor.graph.locator('#status')).toContainText(why);
});
