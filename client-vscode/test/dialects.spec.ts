import { expect } from '@playwright/test';
import { test } from './Editor';

test("a Triton file gets advice, and documentation from the workspace's .td files", async ({
  editor,
}) => {
  editor.host.write(
    'Toy.td',
    `include "mlir/IR/OpBase.td"
def Toy : Dialect { let name = "toy"; }
def Spin : Op<Toy, "spin"> { let summary = "Spins the top"; }
`,
  );
  await editor.open('func.func @f() {\n  toy.spin\n  return\n}\n', 'kernel.ttgir');
  const hover = editor.hover;
  await expect(async () => {
    await editor.page.keyboard.press('Escape');
    await editor.goTo(2, 5);
    await editor.showHover();
    await expect(hover).toContainText('Spins the top', { timeout: 3000 });
    await expect(hover).toContainText('irlens.server.optTool', { timeout: 3000 });
  }).toPass({ timeout: 60_000 });
  await editor.page.keyboard.press('Escape');
});
