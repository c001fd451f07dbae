import { defineConfig } from '@playwright/test';
import which from 'which';

export default defineConfig({
  outputDir: '../test-results',
  reporter: 'list',
  // All tests share one editor, as starting it takes longer than any of them.
  workers: 1,
  // Tests wait on what they see, so these matter only when something is wrong.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    viewport: { width: 1400, height: 1000 },
    launchOptions: {
      executablePath: which.sync('chromium'),
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    },
  },
});
