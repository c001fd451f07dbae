import { test as base, expect, type Locator, type Page } from '@playwright/test';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { Host } from './Host';

export const sample = fs.readFileSync(path.join(__dirname, 'sample.mlir'), 'utf8');

/** The line of `sample`, counted from 1, that has `text` on it. */
export function lineOf(text: string): number {
  const index = sample.split('\n').findIndex((line) => line.includes(text));
  expect(index, `"${text}" is in the sample`).toBeGreaterThanOrEqual(0);
  return index + 1;
}

/** VS Code, as a user drives it. */
export class Editor {
  private files = 0;

  constructor(
    readonly page: Page,
    readonly host: Host,
  ) {}

  get status(): Locator {
    return this.page.locator('[id="irlens.irlens.irlens"]');
  }

  /** That of an op, and not the tooltip of a button that the mouse rests on. */
  get hover(): Locator {
    return this.page.locator('.monaco-hover:not(.workbench-hover):visible');
  }

  get graph() {
    return this.page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame');
  }

  /** An editor group, counted from the left. */
  group(index = 0): Locator {
    return this.page.locator('.editor-group-container').nth(index);
  }

  line(text: string | RegExp, group = 0): Locator {
    return this.group(group).locator('.view-line', { hasText: text });
  }

  rows(view: string): Locator {
    return this.page.getByRole('tree', { name: view }).getByRole('treeitem');
  }

  /** A line on one side of the diff in sight. */
  diff(side: 'before' | 'after', text: string): Locator {
    const editor = side === 'before' ? '.original' : '.modified .view-lines:not(.line-delete)';
    return this.page.locator(`.monaco-diff-editor .editor${editor} .view-line`, { hasText: text });
  }

  /** What a tree view says above its rows. */
  message(text: string | RegExp): Locator {
    return this.page.locator('.tree-explorer-viewlet-tree-view .message', { hasText: text });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator('.notification-list-item', { hasText: text });
  }

  choice(text: string | RegExp): Locator {
    return this.page.locator('.quick-input-list .monaco-list-row:visible', { hasText: text });
  }

  async answer(title: string, text: string): Promise<void> {
    await expect(this.page.locator('.quick-input-title:visible')).toContainText(title);
    await this.page.locator('.quick-input-box input:visible').fill(text);
    await this.page.keyboard.press('Enter');
  }

  async run(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  /** Makes a new file, and opens it as the only editor. */
  async open(text = sample, name = `file${++this.files}.mlir`): Promise<void> {
    const label = path.basename(name);
    await this.pick(this.host.write(name, text), label);
    await expect(this.page.locator('.tab.active', { hasText: label }).first()).toBeVisible();
  }

  async goTo(line: number, column = 5): Promise<void> {
    await this.group().locator('.tab.active').click();
    await this.pick(`:${line}:${column}`, `line ${line} `);
    await this.expectCursorOn(line);
  }

  async expectCursorOn(line: number): Promise<void> {
    await expect(this.page.locator('[id="status.editor.selection"]')).toContainText(`Ln ${line},`);
  }

  async expectState(state: string): Promise<void> {
    await expect(this.status).toHaveAttribute('aria-label', new RegExp(`irlens: ${state}`));
  }

  /** Asks, in `sample`, for something that only a working server can give. */
  async expectAnswers(): Promise<void> {
    await this.expectState('ready');
    const name = `%asked${++this.files}`;
    await this.insertAbove(lineOf('%all ='), `${name} = func.call @leaf(%a) : (i32) -> i32`);
    await expect(this.line(name)).toContainText('inlined');
  }

  /** With the mouse out of the way: a hover that moves from under it closes. */
  async showHover(): Promise<void> {
    await this.page.mouse.move(20, 600);
    await this.page.keyboard.press('Control+K');
    await this.page.keyboard.press('Control+I');
  }

  async reload(): Promise<void> {
    const loaded = this.page.waitForEvent('load');
    await this.run('Developer: Reload Window');
    await loaded;
  }

  async insertAbove(line: number, text: string): Promise<void> {
    await this.goTo(line, 1);
    await this.page.keyboard.press('Control+Shift+Enter');
    await this.page.keyboard.insertText(text);
  }

  /** Leaves no editor, panel or message for the next test. */
  async reset(): Promise<void> {
    this.host.configure({});
    await this.page.keyboard.press('Escape');
    if (await this.notification('').count())
      await this.run('Notifications: Clear All Notifications');
    if (await this.page.locator('.tab.dirty').count()) await this.run('File: Save All Files');
    await expect(this.page.locator('.tab.dirty')).toHaveCount(0);
    await this.run('View: Close All Editor Groups');
    if (await this.page.locator('.part.panel').isVisible())
      await this.page.keyboard.press('Control+J');
    if (await this.page.locator('.part.sidebar').isVisible())
      await this.page.keyboard.press('Control+B');
    await expect(this.page.locator('.tab')).toHaveCount(0);
  }

  /** Tries again if a view that was still opening took the focus, which closes the list. */
  private async pick(query: string, label: string): Promise<void> {
    await expect(async () => {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill(query, { timeout: 5000 });
      await this.choice(label).first().click({ timeout: 5000 });
    }).toPass({ timeout: 90_000 });
  }
}

export const test = base.extend<{ editor: Editor }, { sharedEditor: Editor }>({
  sharedEditor: [
    async ({ browser }, use, { project }) => {
      const host = new Host();
      try {
        const url = await host.start();
        const page = await browser.newPage({ viewport: project.use.viewport });
        await page.goto(`${url}?folder=${host.workspace}`, { timeout: 120_000 });
        await page.locator('.explorer-folders-view').waitFor({ timeout: 120_000 });
        await page.keyboard.press('Control+B');
        await use(new Editor(page, host));
        await page.close();
      } finally {
        await host.stop();
      }
    },
    { scope: 'worker', timeout: 300_000 },
  ],
  editor: async ({ sharedEditor }, use, info) => {
    await use(sharedEditor);
    if (info.status === info.expectedStatus) await sharedEditor.reset();
    else await sharedEditor.page.screenshot({ path: info.outputPath('failure.png') });
  },
});
