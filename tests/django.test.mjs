// A whole suite on Django's admin: a flow, rows, request set-up, clean-up and a checked export.
// CUECAST_LONG=1 makes it the whole trial: five passes, and a failure before each step in turn.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { ownersApi } from './support/home.mjs';
import {
  ROOT, assertPassed, assertText, button, check, click, css, fill, label, link, navigate, row, scratch, select, startCueCast,
  within,
} from './support/index.mjs';

const IS_LONG = Boolean(process.env.CUECAST_LONG);
const PASSES = IS_LONG ? 5 : 1;

const ROWS = [['Longjing', '88.50'], ['普洱', '120.00'], ['Tea, loose', '7.25'], ['"Earl" Grey', '19.90'], ['<b>Mint</b>', '3.10']]
  .map(([name, price]) => ({ name, price }));

const python = process.env.CUECAST_TEST_PYTHON ?? join(ROOT, 'target/django/bin/python');
const django = spawn(python, ['-B', join(ROOT, 'tests/django/serve.py')], { cwd: scratch(), stdio: ['ignore', 'pipe', 'ignore'] });
after(() => django.kill());
const origin = `http://127.0.0.1:${parseInt((await once(django.stdout, 'data'))[0])}`;
const dump = async () => (await fetch(`${origin}/dump`)).json();

const cuecast = await startCueCast();
after(() => cuecast.close());
const api = await ownersApi(cuecast);

const signIn = [fill(label('Username:'), 'root'), fill(label('Password:'), 'orchid-lantern-42'), click(button('Log in'))];
const login = {
  case_id: await cuecast.record(`${origin}/admin/login/?next=/admin/`, signIn, { name: 'Sign in' }),
  path: '/admin/',
  check: assertText('Site administration', undefined, { timeout_ms: 1500 }),
};
await api('POST', `/projects/${cuecast.setup.project_id}/environments`, { name: 'Local', base_url: origin, login });
const record = (actions, options) => cuecast.record(`${origin}/admin/`, actions, { environment: 'Local', ...options });

const flowId = await record([
  navigate('/admin/shop/product/add/'),
  fill(label('Name:'), '{{product}}'),
  select(label('Category:'), '{{category}}'),
  fill(label('Price:'), '{{price}}'),
  click(button('Save')),
], { name: 'Add a product', inputs: { product: 'Sencha', category: 'Tea', price: '12.00' } });

const post = (section, value, body, more) =>
  ({ action: 'request', section, method: 'POST', value, body, signed: true, status: 302, ...more });
const product = '{{name}} {{$unique}}';
const caseId = await record([
  post('setup', '/admin/shop/category/add/', 'name=Shelf+{{$unique:shelf}}&_continue=1', { captures: { id: '/category/(\\d+)/change' } }),
  { action: 'call', value: 'Add a product', with: { product, category: 'Shelf {{$unique:shelf}}', price: '{{price}}' } },
  assertText('{{price}}', row(product)),
  check(within(row(product), css('input'))),
  select(css('select[name=action]'), 'Export as CSV'),
  click(button('Go')),
  { action: 'assert', check: 'download', name: 'products*.csv', value: '{{$unique}},{{price}}' },
  post('cleanup', '/admin/shop/category/{{id}}/delete/', 'post=yes'),
], { name: 'Export a new product', rows: ROWS });

const found = await dump();

test('five rows pass, and leave the database as they found it', async () => {
  for (let time = 0; time < PASSES; time++) {
    const run = await cuecast.replay(caseId, { timeout_seconds: 600 });
    assertPassed(run);
    assert.deepEqual(run.report.cases.map(({ status }) => status), ROWS.map(() => 'passed'));
    assert.deepEqual(await dump(), found);
  }
});

test('a failure at a step leaves the database as it was found', async () => {
  const edit = async (id, change) => api('PATCH', `/cases/${id}`, { revision: (await api('GET', `/cases/${id}`)).revision, ...change });
  await edit(caseId, { rows: ROWS.slice(0, 1) });
  // Before anything is made, in the flow with only the category made, and with the product made too.
  const chosen = { [caseId]: [0, 3], [flowId]: [4] };
  for (const id of [caseId, flowId]) {
    const { steps } = await api('GET', `/cases/${id}`);
    for (const [index, { section }] of steps.entries()) {
      if (!IS_LONG && !chosen[id].includes(index)) continue;
      const failure = click(link('Not there'), { timeout_ms: 1, section: section === 'setup' ? section : undefined });
      await edit(id, { steps: steps.toSpliced(index, 0, { new: failure }) });
      const { status, report } = await cuecast.replay(caseId);
      assert.equal(status, 'failed');
      assert.match(report.failure.sentence, /Not there/);
      assert.deepEqual(await dump(), found, `before step ${index + 1} of ${id}`);
    }
    await edit(id, { steps });
  }
});
