import * as vscode from 'vscode';

const vscodeMlir = 'llvm-vs-code-extensions.vscode-mlir';
const dismissedKey = 'secondServerDismissed';

/** vscode-mlir starts the server that its setting names, or else one found in the workspace. */
async function findOtherServer(config: vscode.WorkspaceConfiguration): Promise<string | undefined> {
  if (!vscode.extensions.getExtension(vscodeMlir) || config.get('enable') === false) return;
  const named = config.get<string>('server_path');
  if (named) return named;
  return (await vscode.workspace.findFiles('**/mlir-lsp-server', null, 1))[0]?.fsPath;
}

/** The gentlest way to stop that server. The first two keep PDLL and TableGen support. */
function remedyFor(config: vscode.WorkspaceConfiguration) {
  const { Global, Workspace, WorkspaceFolder } = vscode.ConfigurationTarget;
  // Not every release of vscode-mlir has this setting.
  if (config.has('enable'))
    return { title: 'Turn Off mlir.enable', run: () => config.update('enable', false, Global) };
  if (config.get('server_path')) {
    const run = async () => {
      const values = config.inspect('server_path');
      if (values?.globalValue) await config.update('server_path', undefined, Global);
      if (values?.workspaceValue) await config.update('server_path', undefined, Workspace);
      if (values?.workspaceFolderValue)
        await config.update('server_path', undefined, WorkspaceFolder);
    };
    return { title: 'Clear mlir.server_path', run };
  }
  return {
    title: 'Open vscode-mlir to Disable It',
    run: () => vscode.commands.executeCommand('extension.open', vscodeMlir),
  };
}

/** Two servers on one file double every diagnostic, hover and completion. */
export async function warnOfSecondServer(state: vscode.Memento): Promise<void> {
  const config = vscode.workspace.getConfiguration(
    'mlir',
    vscode.window.activeTextEditor?.document,
  );
  const other = state.get(dismissedKey) ? undefined : await findOtherServer(config);
  if (other === undefined) return;
  const choice = await vscode.window.showWarningMessage(
    'vscode-mlir starts a second server on MLIR files, so errors and hovers would appear twice.',
    remedyFor(config),
    { title: 'Keep Both', run: () => state.update(dismissedKey, true) },
  );
  await choice?.run();
}
