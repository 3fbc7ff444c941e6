// The Playwright export's `whole`, on the examples that replay's `contains_whole` is tested with. It needs no browser.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { ROOT } from './support/index.mjs';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

test('an exported test matches numbers as replay does', () => {
  const helpers = read('server/src/transfer/playwright/helpers.ts').split('\n\n');
  const source = helpers.filter((helper) => /function (whole|escapeRegExp)\(/.test(helper)).join('\n');
  const whole = runInNewContext(`${source.replaceAll(': string', '')}; whole`);
  for (const [text, part, isFound] of JSON.parse(read('tests/fixtures/whole-numbers.json'))) {
    assert.equal(whole(part).test(text), isFound, `${part} in ${text}`);
  }
});
