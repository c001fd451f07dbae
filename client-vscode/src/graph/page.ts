import type * as vscode from 'vscode';
import { webviewPage } from '../common/webviewPage';

const body = `
    <header>
      <input id="search" placeholder="Find a function (/)" aria-label="Find a function"
        role="combobox" aria-controls="matches" aria-expanded="false" spellcheck="false">
      <ul id="matches" role="listbox" hidden></ul>
      <span id="status" role="status"></span>
      <button id="whole" title="Show the whole graph (W)" hidden>Whole graph</button>
      <button id="zoom-out" title="Zoom out (-)" aria-label="Zoom out">−</button>
      <button id="zoom-in" title="Zoom in (+)" aria-label="Zoom in">+</button>
      <button id="fit" title="Fit the whole picture (0)">Fit</button>
    </header>
    <p id="remark" role="status"></p>
    <svg id="graph" role="application" aria-label="Call graph">
      <defs></defs>
      <g id="world"><g id="clusters"></g><g id="edges"></g><g id="nodes"></g></g>
    </svg>
    <section id="details" aria-labelledby="subject">
      <h2 id="subject"></h2> <span id="note"></span>
      <ul id="calls"></ul>
    </section>
    <footer id="legend"></footer>`;

export function page(webview: vscode.Webview, dist: vscode.Uri): string {
  return webviewPage(webview, dist, 'graph', body);
}
