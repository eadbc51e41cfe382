import { dirname, join, relative, resolve, sep } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** A folder imports only from itself and from those above it. A subfolder counts as its parent. */
const IMPORT_ORDER = [
  'base/data',
  'base/kubernetes',
  'base/network',
  'model/api',
  'model/facts',
  'model/nvidia',
  'model/health',
  'core/settings',
  'core/mutation',
  'core/bundles',
  'core/operands',
  'core/builtin',
  'core/plan',
  'core/validation',
  'core/healing',
  'core/overrides',
  'core/doctor',
  'core/sources',
  'core/images',
  'core/cleanup',
  'core/reports',
  'io/runtime',
  'io/client',
  'io/cluster',
  'io/files',
  'io/probe',
  'io/registry',
  'app/certificates',
  'app/webhook',
  'app/controller',
  'app/cli',
];
const PURE = ['src/{base,model,core}/**'];

/** Each of these libraries is used in one folder. */
const LIBRARY_FOLDERS = { express: 'app/webhook', '@kubernetes/client-node': 'io/client' };

const IO_MODULES = {
  regex: '^node:(?!crypto$|util$|path/posix$)|^(pino|prom-client)$',
  message: 'Decisions are pure functions: pass the data in.',
};

function importLimits(folder) {
  const libraries = Object.entries(LIBRARY_FOLDERS)
    .filter(([, home]) => home !== folder)
    .map(([name, home]) => ({
      group: [name, `${name}/**`],
      message: `Only src/${home} imports it.`,
    }));
  const patterns = /^(io|app)\//.test(folder) ? libraries : [...libraries, IO_MODULES];
  return {
    files: [`src/${folder}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

const folderOf = (file) =>
  relative(join(import.meta.dirname, 'src'), file)
    .split(sep)
    .slice(0, 2)
    .join('/');

/** It resolves each path, because a pattern cannot tell `../nvidia/` of one layer from that of another. */
const importOrder = {
  create(context) {
    const own = folderOf(context.filename);
    const check = ({ source }) => {
      if (!source?.value?.startsWith('.')) return;
      const other = folderOf(resolve(dirname(context.filename), source.value));
      if (IMPORT_ORDER.indexOf(other) > IMPORT_ORDER.indexOf(own))
        context.report({
          node: source,
          message: `src/${own} comes before src/${other} in IMPORT_ORDER.`,
        });
    };
    return {
      Program(node) {
        if (!IMPORT_ORDER.includes(own))
          context.report({ node, message: `Add ${own} to IMPORT_ORDER.` });
      },
      'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': check,
    };
  },
};

export default defineConfig(
  { ignores: ['dist', '**/*.generated.ts'] },
  js.configs.recommended,
  { rules: { 'max-lines': ['error', 300] } },
  {
    files: ['**/*.js'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
  {
    files: ['**/*.ts'],
    extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ['{src,dev,bench,scripts}/**/*.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      complexity: ['error', 15],
      'max-depth': ['error', 3],
      'max-params': ['error', 4],
      eqeqeq: 'error',
    },
  },
  {
    files: ['src/**/*.ts'],
    plugins: { layout: { rules: { 'import-order': importOrder } } },
    rules: { 'layout/import-order': 'error' },
  },
  IMPORT_ORDER.map(importLimits),
  {
    files: ['src/**'],
    ignores: ['src/app/cli/**'],
    rules: {
      'no-restricted-globals': [
        'error',
        { name: 'process', message: 'Only src/app/cli reads it.' },
      ],
    },
  },
  {
    files: PURE,
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: "NewExpression[callee.name='Date'][arguments.length=0]",
          message: 'Pass the time in.',
        },
        {
          selector: 'ImportSpecifier[imported.name=/^random/]',
          message: 'Same facts, same bytes.',
        },
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now' },
        { object: 'performance', property: 'now' },
        { object: 'Math', property: 'random' },
      ],
    },
  },
  {
    // Tests need no annotations, and handle Kubernetes objects as untyped JSON.
    files: ['test/**'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-unsafe-argument': 'off',
      '@typescript-eslint/no-unsafe-assignment': 'off',
      '@typescript-eslint/no-unsafe-call': 'off',
      '@typescript-eslint/no-unsafe-member-access': 'off',
      '@typescript-eslint/no-unsafe-return': 'off',
      '@typescript-eslint/restrict-template-expressions': 'off',
    },
  },
);
