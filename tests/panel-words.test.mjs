// The keys that the side panel writes out or computes, against the catalogue. It needs no browser.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from './support/index.mjs';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** A Rust enum's variants, as serde names them. */
function variants(path, name) {
  const [body] = captures(read(path), new RegExp(`pub enum ${name} \\{(.*?)\\n\\}`, 'gs'));
  return captures(body, /^ {4}([A-Z]\w*)/gm).map((variant) => variant.replace(/\B[A-Z]/g, '_$&').toLowerCase());
}

/** The kinds of assertion that are offered for a picked element. */
function offeredChecks() {
  const [, offering] = read('runner-wasm/core/src/recording/manual/live/picking.rs').split('fn checks_for');
  const kinds = [...read('protocol/src/step/kind.rs').matchAll(/^ +(\w+) += asserts!.*=> "(\w+)"/gm)];
  const offered = kinds.filter(([, kind]) => captures(offering, /(\w+)/g).includes(kind)).map(([, , name]) => name);
  assert.ok(offered.length > 0);
  return offered;
}

test('all that the panel and the worker can say has words', () => {
  const panel = readdirSync(join(ROOT, 'extension/panel')).map((file) => read(`extension/panel/${file}`)).join('\n');
  const engine = (name) => variants('runner-wasm/core/src/recording/manual/api.rs', name);
  const keys = [
    ...captures(panel, /(?:data-text=|data-label=|say\()["']([\w-]+)["']/g),
    ...captures(read('runner-wasm/worker/src/status.rs'), /"(badge-\w+)"/g),
    ...variants('runner-wasm/core/src/lease/control.rs', 'RunnerState').map((state) => `panel-state-${state}`),
    ...variants('runner-wasm/worker/src/chrome/link.rs', 'Refusal').map((code) => `panel-refusal-${code}`),
    ...engine('Problem').map((code) => (code === 'origin_not_allowed' ? 'panel-page-not-allowed' : `panel-problem-${code}`)),
    ...engine('Warning').map((code) => `panel-warning-${code}`),
    ...offeredChecks().map((check) => `panel-check-${check}`),
    ...engine('PickPurpose').map((purpose) => `panel-picking-${purpose}`),
  ];
  const catalogue = readdirSync(join(ROOT, 'locales/runner/en')).map((file) => read(`locales/runner/en/${file}`)).join('\n');
  const known = captures(catalogue, /^([\w-]+) =/gm);
  assert.deepEqual(keys.filter((key) => !known.includes(key)), []);
});
