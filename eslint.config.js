import js from '@eslint/js';
import globals from 'globals';

const CONTENT_SCRIPTS = ['extension/bridge.js', 'extension/content.js', 'extension/probe/*.js'];
const WORKER = 'extension/{worker,draft-store}.js';
const NODE = ['**/*.mjs', 'eslint.config.js'];

export default [
  { ignores: ['target/'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-new-func': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: NODE, languageOptions: { globals: globals.node } },
  { files: ['**/*.js'], ignores: [...NODE, WORKER], languageOptions: { globals: globals.browser } },
  { files: ['extension/**/*.js'], languageOptions: { globals: { chrome: 'readonly' } } },
  // Classic scripts name what they take from each other in `global` comments, and what they give in `exported`.
  { files: CONTENT_SCRIPTS, languageOptions: { sourceType: 'script' } },
  { files: [WORKER], languageOptions: { sourceType: 'script', globals: globals.serviceworker } },
];
