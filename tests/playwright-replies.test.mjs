// How an exported test reads a reply, on the examples that replay is tested with. It needs no browser.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, serveApp } from './support/index.mjs';
import { playwrightProject } from './support/playwright.mjs';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const pairs = (name) => JSON.stringify(read(`tests/fixtures/replies-that-${name}.txt`).trim().split('\n').map((line) => line.split(' -> ')));

test('an exported request fails where replay does', async (context) => {
  const app = await serveApp({ '/refused': { type: 'application/json', body: '{"code": 500, "msg": "库存不足"}' }, '/private': { redirect: '/login' }, '/login': 'Sign in' });
  context.after(() => app.close());
  const project = playwrightProject();
  writeFileSync(project.path('replies.spec.ts'), `
    import { test, expect } from '@playwright/test';
    const baseURL = '${app.origin}';
    ${read('server/src/transfer/playwright/requests.ts')}
    const fails = ([recorded, now]) => {
      const { code, message } = envelopeOf(JSON.parse(recorded), true) ?? {};
      return statedError(now, true, code && [codeKind(code), toneOf(message)].includes('success') ? [code] : []) !== undefined;
    };
    test('verdicts', () => {
      expect(${pairs('fail')}.filter((pair) => !fails(pair))).toEqual([]);
      expect(${pairs('pass')}.filter(fails)).toEqual([]);
    });
    test('requests', async ({ request }) => {
      const post = (path, more) => send({ request }, path, { method: 'POST', ...more });
      await expect(post('/refused')).rejects.toThrow('says that it failed: 500 库存不足');
      await expect(post('/private')).rejects.toThrow('sign-in page');
      await expect(post('/private', { status: 302 })).rejects.toThrow('sign-in page');
      await post('/refused', { expected: ['500'] });
      await post('/private', { ignoreOutcome: true });
    });
    test('values', () => {
      const reply = '{"rows": [{"id": "17"}], "0": 1}';
      const isNumber = (item) => item.id === bareValue('17');
      expect([valuesAt(reply, 'rows', 'length'), valuesAt(reply, 0), valuesAt(reply, 'rows', isNumber)]).toEqual([[], [], []]);
      expect(onlyValue([88.5], '88.50')).toBe('88.5');
      expect(() => onlyValue([88], '88 yuan')).toThrow();
      expect(() => onlyValue([1, '1'])).toThrow();
    });`);
  assert.deepEqual(await project.test(), { verdicts: 'passed', requests: 'passed', values: 'passed' });
});
