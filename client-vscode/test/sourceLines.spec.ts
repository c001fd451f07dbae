import { expect } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { type Editor, test } from './Editor';

const source = `namespace geo {
int area(int side) { return side * side; }
int log(int);
}
int total(int side) {
  int sum = geo::area(side);

  return geo::log(sum);
}
`;

function compile(editor: Editor, name: string, text: string): void {
  editor.host.write(`${name}.cpp`, text);
  const flags = ['-g', '-O1', '-Xclang', '-disable-llvm-passes', '-S', '-emit-llvm'];
  execFileSync('clang-22', [...flags, `${name}.cpp`], { cwd: editor.host.workspace });
}

/** The text of the lines that are marked across their whole width. */
function markedLines(editor: Editor, group: number): Promise<string> {
  return editor.group(group).evaluate((root) => {
    const tops = [...root.querySelectorAll('.view-overlays [class*="TextEditorDecorationType"]')]
      .filter((mark) => getComputedStyle(mark).outlineStyle === 'dotted')
      .map((mark) => mark.parentElement?.style.top);
    return [...root.querySelectorAll<HTMLElement>('.view-line')]
      .filter((line) => tops.includes(line.style.top))
      .map((line) => line.textContent.replace(/\s/g, ' '))
      .join('\n');
  });
}

test('a source line leads to its ops and verdicts, and the editors mark each other', async ({
  editor,
}) => {
  compile(editor, 'shapes', source);
  await editor.open(source, 'shapes.cpp');
  await editor.goTo(8);
  await editor.run('irlens: Show Ops from This Line');
  await expect(editor.page.locator('.quick-input-title:visible')).toContainText(
    'ops from shapes.cpp:8 in shapes.ll',
  );
  await expect(editor.choice('llvm.call')).toContainText("'geo::log' has no body");
  await expect(editor.choice('llvm.call')).toContainText('llvm.call geo::log(');
  await expect.poll(() => markedLines(editor, 1)).toContain('llvm.call @_ZN3geo3logEi');

  await editor.choice('llvm.call').click();
  await expect(editor.page.locator('.editor-group-container.active .tab.active')).toContainText(
    'shapes.ll (as MLIR)',
  );
  await expect.poll(() => markedLines(editor, 0)).toContain('return geo::log(sum);');
  await editor.line('llvm.call @_ZN3geo4areaEi', 1).getByText('llvm.call').click();
  await expect.poll(() => markedLines(editor, 0)).toBe('  int sum = geo::area(side);');

  await editor.showHover();
  await expect(editor.hover).toContainText(/^\s*Inlining:/);
  await editor.page.keyboard.press('Escape');

  await editor.run('irlens: Show Inline History');
  await expect(editor.rows('Inline History')).toContainText([/^total/, /^geo::area/, /^geo::log/]);
  await editor.run('irlens: Show Call Graph');
  await expect(editor.graph.locator('.node', { hasText: 'geo::area' })).toBeVisible();
});

test('a line with no ops says so, and the list follows a new compilation', async ({ editor }) => {
  compile(editor, 'again', source);
  await editor.open(source, 'again.cpp');
  await editor.goTo(7, 1);
  await editor.run('irlens: Show Ops from This Line');
  await expect(editor.notification(/again.ll: No op comes from line 7/)).toBeVisible();

  const changed = source.replace('\n\n', '\n  sum /= 3;\n');
  compile(editor, 'again', changed);
  await expect(editor.line('sum /= 3')).toBeVisible();
  // Reloading the file can move the cursor.
  await editor.line('sum /= 3').getByText('sum').click();
  await expect.poll(() => markedLines(editor, 1)).toContain('llvm.sdiv');

  await editor.insertAbove(1, '// moved');
  await expect.poll(() => markedLines(editor, 1)).toBe('');
  await editor.goTo(7);
  await editor.run('irlens: Show Ops from This Line');
  await expect(editor.choice('again.cpp is newer than again.ll')).toBeVisible();

  // The IR has never had the focus.
  await editor.page.keyboard.press('Escape');
  await editor.run('irlens: Show Inline History');
  await expect(editor.rows('Inline History')).toContainText([/^total/]);
});
