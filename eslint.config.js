const js = require('@eslint/js');
const { defineConfig } = require('eslint/config');
const tseslint = require('typescript-eslint');

const FOLDERS = [
  'activities',
  'api',
  'bench',
  'cli',
  'dashboard',
  'domain',
  'examples',
  'gateway',
  'sdk',
  'temporal-config',
  'tenants',
  'test',
  'workers',
  'workflows',
];
const MESSAGES = 'workflows/messages/.*';

/** What each folder may import from the others: `values` freely, `types` with `import type` only. */
const IMPORTS = {
  domain: { packages: '^(@temporalio/|node:(?!crypto$|util$))' },
  workflows: {
    values: ['domain/(ids|backoff|hand-off)', 'temporal-config/names'],
    types: ['domain/.*', 'activities/.*'],
  },
  activities: { values: ['domain/.*', 'tenants/.*', 'temporal-config/.*', MESSAGES] },
  tenants: { values: ['domain/.*', 'temporal-config/.*', MESSAGES] },
  api: { values: ['domain/.*', 'tenants/.*', 'temporal-config/.*', MESSAGES] },
  gateway: { values: ['domain/.*', 'tenants/.*', 'temporal-config/.*'] },
  workers: { values: ['domain/.*', 'workflows/.*', 'activities/.*', 'temporal-config/.*'] },
  'temporal-config': { values: ['domain/.*'] },
  sdk: { types: ['domain/.*'] },
  dashboard: { values: ['sdk/client.*'] },
};

function importRule(folder, { values = [], types = [], packages }) {
  const others = FOLDERS.filter((name) => name !== folder).join('|');
  const outside = (allowed) => `^(\\.\\./)+(?!\\.\\./)(?!(${allowed.join('|')})$)(${others})(/|$)`;
  const message = `${folder}/ may not import this: see docs/architecture.md.`;
  const patterns = [
    { regex: outside([...values, ...types]), message },
    { regex: outside(values), allowTypeImports: true, message },
    ...(packages ? [{ regex: packages, message }] : []),
  ];
  return {
    files: [`${folder}/**`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
  };
}

module.exports = defineConfig(
  { ignores: ['dist', '.neverlost*', '.cache', '**/.venv'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['**/*.ts', '**/*.tsx'],
    rules: {
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: ['test/**'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': 'off',
      '@typescript-eslint/no-explicit-any': 'off',
    },
  },
  {
    files: ['**/*.js'],
    languageOptions: {
      sourceType: 'commonjs',
      globals: { process: 'readonly', console: 'readonly', __dirname: 'readonly' },
    },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    files: ['domain/**'],
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now' },
        { object: 'Math', property: 'random' },
      ],
    },
  },
  Object.entries(IMPORTS).map(([folder, allowed]) => importRule(folder, allowed)),
);
