// The extension's two catalogues, against each other and against the code. It needs no browser.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from './support/index.mjs';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const [english, chinese] = ['en', 'zh_CN'].map((locale) => JSON.parse(read(`extension/_locales/${locale}/messages.json`)));
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** A Rust enum's variants, as serde names them. */
function variants(path, name) {
  const [body] = captures(read(path), new RegExp(`pub enum ${name} \\{(.*?)\\n\\}`, 'gs'));
  return captures(body, /^ {4}([A-Z]\w*)/gm).map((variant) => variant.replace(/\B[A-Z]/g, '_$&').toLowerCase());
}

test('neither catalogue lacks a key or a placeholder of the other', () => {
  const shape = (messages) => Object.entries(messages).map(([key, { message }]) => [key, captures(message, /(\$\d)/g).sort()]);
  assert.deepEqual(shape(chinese), shape(english));
});

test('all that the panel and the worker can say has words', () => {
  const panel = readdirSync(join(ROOT, 'extension/panel')).map((file) => read(`extension/panel/${file}`)).join('\n');
  const engine = (name) => variants('runner-wasm/core/src/recording/manual/api.rs', name);
  const keys = [
    ...captures(panel, /(?:data-text=|data-label=|say\()["'](\w+)["']/g),
    ...captures(read('runner-wasm/worker/src/badge.rs'), /"(badge_\w+)"/g),
    ...variants('runner-wasm/core/src/lease/station.rs', 'Activity').map((state) => `state_${state}`),
    ...variants('runner-wasm/worker/src/panel.rs', 'Refusal').map((code) => `refusal_${code}`),
    ...engine('Problem').map((code) => (code === 'origin_not_allowed' ? 'page_not_allowed' : `problem_${code}`)),
    ...engine('Warning').map((code) => `warning_${code}`),
    ...engine('CheckKind').map((check) => `check_${check}`),
    ...engine('PickPurpose').map((purpose) => `picking_${purpose}`),
  ];
  assert.deepEqual(keys.filter((key) => !english[key]), []);
});
