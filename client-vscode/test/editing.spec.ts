import { expect } from '@playwright/test';
import { lineOf, sample, test } from './Editor';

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
  await editor.showHover();
  await expect(editor.hover).toContainText(/@print.*no body/);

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

test('completion keeps what was typed whole', async ({ editor }) => {
  const { keyboard } = editor.page;
  const suggestion = editor.page.locator('.suggest-widget.visible .monaco-list-row.focused');
  editor.host.configure({ 'editor.quickSuggestions': { other: 'on' } });
  await editor.open('func.func private @"a b"()\nfunc.func @f(%v: i4) {\n  return\n}\n');
  await editor.insertAbove(3, 'func.call ');
  await keyboard.type('@"');
  await keyboard.press('Control+Space');
  await expect(suggestion).toContainText('@"a b"');
  await keyboard.press('Tab');
  await keyboard.insertText('() : () -> ()');
  await expect(editor.line('func.call')).toContainText(/call\s@"a\sb"\(\)/);

  await editor.insertAbove(4, '%w = arith.addi %v, %v : ');
  await keyboard.type('i');
  await expect(suggestion).toContainText('i1');
  await keyboard.type('4');
  await expect(suggestion).toContainText('i4');
  await keyboard.press('Enter');
  await keyboard.insertText('// next');
  await expect(editor.line('next')).not.toContainText('%w');
  await expect(editor.line('%w =')).toContainText(/:\si4(?!\d)/);
});

test('Ctrl+click on a hint goes to an op that has no name', async ({ editor }) => {
  await editor.open(`func.func @f(%v: i32) -> i32 {
  %cell = memref.alloca() : memref<i32>
  memref.store %v, %cell[] : memref<i32>
  memref.store %v, %cell[] : memref<i32>
  %read = memref.load %cell[] : memref<i32>
  return %read : i32
}
`);
  await expect(async () => {
    await editor
      .line('dead store')
      .getByText(/dead\sstore/)
      .click({ modifiers: ['Control'], timeout: 5000 });
    await expect(editor.page.locator('[id="status.editor.selection"]')).toContainText('Ln 4,', {
      timeout: 2000,
    });
  }).toPass({ timeout: 60_000 });
});

test('the quick fix menu has one fix, and all of the function or the file', async ({ editor }) => {
  const chain = '  %one = arith.constant 1 : i32\n  %two = arith.xori %one, %one : i32\n';
  await editor.open(sample.replace('  func.call @pong', `${chain}$&`));
  await expect(editor.line('%again =')).toContainText(/i32\s*\S.*%sum/);
  await editor.goTo(lineOf('%again ='));
  await editor.page.keyboard.press('Control+.');
  await expect(editor.page.locator('.action-widget .focused')).toContainText('Merge duplicate');
  await editor.page.keyboard.press('Enter');
  await expect(editor.line('arith.subi %r, %sum')).toBeVisible();
  await expect(editor.line('%again')).toHaveCount(0);

  await editor.page.keyboard.press('Control+Z');
  await editor.goTo(lineOf('%again ='));
  await editor.page.keyboard.press('Control+.');
  await expect(editor.page.locator('.action-widget').first()).toContainText(
    'Apply all safe fixes in @main',
  );
  await editor.page.keyboard.press('ArrowDown');
  await editor.page.keyboard.press('ArrowDown');
  await expect(editor.page.locator('.action-widget .focused')).toContainText('in the file');
  await editor.page.keyboard.press('Enter');
  await expect(editor.notification('Fixed 3 ops.')).toBeVisible();
  const fixable = editor.line(/%again\s=|%one/);
  await expect(fixable).toHaveCount(0);
  await editor.page.keyboard.press('Control+Z');
  await expect(fixable).toHaveCount(3);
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
  await editor.showHover();
  await expect(editor.hover).toContainText(why);
  await editor.page.keyboard.press('Escape');
  await editor.run('irlens: Show Inline History');
  await expect(editor.message(why)).toBeVisible();
  await editor.goTo(2);
  await editor.run('irlens: Show Call Graph');
  const remark = editor.graph.locator('#remark');
  await expect(remark).toContainText(why);
  expect(await remark.evaluate((text) => text.scrollWidth - text.clientWidth)).toBe(0);
});
