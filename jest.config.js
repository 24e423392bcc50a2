const transform = { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] };

module.exports = {
  testTimeout: 120_000,
  projects: [{ displayName: 'unit', testMatch: ['<rootDir>/test/unit/**/*.test.ts'], transform }],
};
