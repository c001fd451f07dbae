import { build } from 'esbuild';

const common = { bundle: true, minify: true, outdir: 'dist', logLevel: 'warning' };

await Promise.all([
  build({ ...common, entryPoints: ['src/extension.ts'], platform: 'node', external: ['vscode'] }),
  build({
    ...common,
    entryPoints: [
      'webview/graph.ts',
      'webview/graph.css',
      'webview/memory.ts',
      'webview/memory.css',
    ],
  }),
]);
