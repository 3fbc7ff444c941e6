// The demo from start to report, and the sample shop that it runs on.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { ownersApi } from './support/home.mjs';
import { ROOT, assertPassed, connectMcp, launch, startCueCast } from './support/index.mjs';

test('the demo stays up, with a report of screenshots and a case that an agent can run again', async (t) => {
  const demo = launch(['demo', '--headless']);
  t.after(() => demo.stop());
  await demo.printed(/Ctrl-C/);
  const printed = (pattern) => demo.output().match(pattern)[1];

  const reportUrl = printed(/Report: (\S+)/);
  const report = await (await fetch(reportUrl)).text();
  assert.match(report, /Jasmine pearls/);
  assert.ok(!report.includes(printed(/password (\S+)\)/)), 'the password is masked');
  const screenshots = [...report.matchAll(/<img loading="lazy" src="([^"]+)"/g)].map(([, src]) => src.replaceAll('&amp;', '&'));
  assert.ok(screenshots.length >= 17, `each step has a screenshot, but there are ${screenshots.length}`);
  for (const screenshot of screenshots) {
    assert.equal((await fetch(new URL(screenshot, reportUrl))).headers.get('content-type'), 'image/jpeg');
  }

  const agent = await connectMcp(printed(/URL +(\S+)/), printed(/Bearer (\S+)/));
  const again = await agent.callTool({ name: 'run_case', arguments: { case_id: printed(/Case +(\S+)/) } });
  await agent.close();
  assert.equal(again.structuredContent.status, 'passed');
  assert.equal((await demo.stop('SIGINT')).code, 0);
});

describe('the sample shop', async () => {
  const shop = launch(['shop', '--listen', '127.0.0.1:0']);
  after(() => shop.stop());
  const [, url, username, password] = await shop.printed(/at (\S+) \(username (\S+), password (\S+)\)/);

  /** Gets a page, or posts a form to it. */
  function visit(path, { cookie = '', form } = {}) {
    const post = form && { method: 'POST', body: new URLSearchParams(form) };
    return fetch(url + path, { redirect: 'manual', headers: { cookie }, ...post });
  }
  const read = async (path, options) => (await visit(path, options)).text();

  async function signIn() {
    const reply = await visit('/login', { form: { username, password } });
    return reply.headers.get('set-cookie').split(';')[0];
  }

  test('has a suite that passes once its secrets are entered', async (t) => {
    const cuecast = await startCueCast({ headless: true });
    t.after(() => cuecast.close());
    const [api, project] = [await ownersApi(cuecast), `/projects/${cuecast.setup.project_id}`];
    const suite = await readFile(join(ROOT, 'examples/shop-suite.json'), 'utf8');
    const { items } = await api('POST', `${project}/import`, JSON.parse(suite.replaceAll('http://127.0.0.1:7421', url)));
    const idOf = (kind) => items.find((item) => item.kind === kind).id;
    const [, seed] = await shop.printed(/codes is (\S+)/);
    for (const [name, value] of Object.entries({ password, seed })) {
      await api('PUT', `/environments/${idOf('environment')}/secrets/${name}`, { value });
    }

    const run = await cuecast.call('run_plan', { plan_id: idOf('plan') });
    assertPassed(run);
    assert.deepEqual(run.report.cases.map(({ status }) => status), Array(6).fill('passed'));
    assert.equal(run.report.cleanup, 'passed');
  });

  test('lets in only the right password, until signing out', async () => {
    assert.match(await read('/login', { form: { username, password: 'wrong' } }), /Wrong username or password/);
    assert.equal((await visit('/products')).headers.get('location'), '/login');
    const cookie = await signIn();
    assert.equal((await visit('/products', { cookie })).status, 200);
    await visit('/logout', { cookie, form: {} });
    assert.equal((await visit('/products', { cookie })).headers.get('location'), '/login');
  });

  test('gives each sign-in a catalogue of its own', async () => {
    const cookie = await signIn();
    await visit('/products/1/delete', { cookie, form: {} });
    assert.match(await read('/products', { cookie }), />7 products/);
    assert.match(await read('/products', { cookie: await signIn() }), />8 products/);
  });

  test('keeps what was typed when it refuses a product, and shows names as text', async () => {
    const cookie = await signIn();
    const product = { name: '<b>茶</b>', category: 'Tea', price: 'free', stock: '1' };
    assert.match(await read('/products/new', { cookie, form: product }), /Give a price[^]*value="free"/);
    await visit('/products/new', { cookie, form: { ...product, price: '2.5' } });
    assert.match(await read('/products?q=茶', { cookie }), />1 product<[^]*&lt;b&gt;茶&lt;\/b&gt;[^]*\$2\.50/);
  });
});
