import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['**/*.test.ts'],
    exclude: ['node_modules', 'dist', '.node', 'petri-work'],
    setupFiles: ['scripts/testing/setup.ts'],
    maxWorkers: 2,
    // These only end a hang. No test measures time.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
