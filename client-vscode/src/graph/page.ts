import * as vscode from 'vscode';

/** The webview's page. It holds none of the user's text, and may load only our own two files. */
export function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const url = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${url('graph.css')}">
  </head>
  <body>
    <header>
      <input id="search" placeholder="Find a function (/)" aria-label="Find a function"
        role="combobox" aria-controls="matches" aria-expanded="false" spellcheck="false">
      <ul id="matches" role="listbox" hidden></ul>
      <span id="status" role="status"></span>
      <button id="zoom-out" title="Zoom out (-)" aria-label="Zoom out">−</button>
      <button id="zoom-in" title="Zoom in (+)" aria-label="Zoom in">+</button>
      <button id="fit" title="Fit the whole picture (0)">Fit</button>
    </header>
    <svg id="graph" role="application" aria-label="Call graph">
      <defs></defs>
      <g id="world"><g id="clusters"></g><g id="edges"></g><g id="nodes"></g></g>
    </svg>
    <footer id="legend"></footer>
    <script src="${url('graph.js')}"></script>
  </body>
</html>`;
}
