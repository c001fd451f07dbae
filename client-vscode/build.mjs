import { build } from 'esbuild';
import * as path from 'node:path';

const common = { bundle: true, minify: true, outdir: 'dist', logLevel: 'warning' };

await Promise.all([
  build({
    ...common,
    entryPoints: ['src/extension.ts'],
    platform: 'node',
    external: ['vscode'],
    define: { BUILT_BESIDE: JSON.stringify(path.resolve('../build/bin/irlens')) },
  }),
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
