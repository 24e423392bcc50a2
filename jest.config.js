const common = {
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
};

// test/postgres holds the slow proofs, which only `npm run test:postgres` runs.
const endToEndFolders = process.env.NEVERLOST_TEST_STORE === 'postgres' ? ['e2e', 'postgres'] : ['e2e'];

module.exports = {
  testTimeout: 120_000,
  // End-to-end tests mostly wait, so even two cores run two files at once.
  maxWorkers: Math.max(2, Math.min(4, require('node:os').availableParallelism() / 2) | 0),
  projects: [
    {
      ...common,
      displayName: 'unit',
      // Reading a global is slow in jest's sandbox, and the model test reads these millions of times.
      sandboxInjectedGlobals: ['Infinity', 'Math', 'Object', 'JSON', 'Number', 'Map', 'Set'],
      testMatch: ['<rootDir>/test/unit/**/*.test.ts'],
    },
    {
      ...common,
      displayName: 'e2e',
      testMatch: endToEndFolders.map((folder) => `<rootDir>/test/${folder}/**/*.test.ts`),
      globalSetup: '<rootDir>/test/support/global-setup.ts',
      globalTeardown: '<rootDir>/test/support/global-teardown.js',
      testEnvironment: '<rootDir>/test/support/environment.js',
      setupFilesAfterEnv: ['<rootDir>/test/support/after-env.ts'],
    },
  ],
};
