import * as vscode from 'vscode';

/** A page that may load only `name`.css and `name`.js. `body` must hold none of the user's text. */
export function webviewPage(
  webview: vscode.Webview,
  dist: vscode.Uri,
  name: string,
  body: string,
): string {
  const url = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${url(`${name}.css`)}">
  </head>
  <body>${body}
    <script src="${url(`${name}.js`)}"></script>
  </body>
</html>`;
}
