// Request steps in Chromium: what only the real browser can show of cookies, policies, redirects and the console.
import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { text as bodyOf } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { assertAccessible, findChrome, follow, startBrowser } from './support/console.mjs';
import { folder, ownersApi } from './support/home.mjs';
import { assertPassed, assertText, button, click, serveApp, startCueCast } from './support/index.mjs';
import { playwrightProject } from './support/playwright.mjs';

// Chrome is stricter with a local host that has no https and is not called localhost.
const launcher = folder({ chrome: `#!/bin/sh\nexec '${findChrome()}' '--host-resolver-rules=MAP intranet.test 127.0.0.1' "$@"` });
chmodSync(launcher.path('chrome'), 0o755);
const cuecast = await startCueCast({ headless: true, env: { CUECAST_CHROME: launcher.path('chrome') } });
after(() => cuecast.close());
const { open } = await startBrowser();

const [SESSION, CSRF, BEARER] = ['session-plum-4471', 'csrf-plum-8820', 'bearer-plum-1937'];
const NAME = `Tea "&/?'茶`;

const request = (method, value, more) => ({ action: 'request', method, value, ...more });
const json = (value, more) => ({ type: 'application/json', body: JSON.stringify(value), ...more });

/** Like Django behind a single-page app: it wants the cookies, the CSRF header, the bearer token and its own Origin. */
async function serveShop(context) {
  const calls = [];
  const guarded = (answer) => async (incoming) => {
    const { cookie = '', origin, authorization, 'x-csrftoken': csrf } = incoming.headers;
    const body = await bodyOf(incoming);
    calls.push(`${incoming.method} ${incoming.url}`);
    const isWriteAllowed = incoming.method === 'GET' || (csrf === CSRF && origin === app.origin);
    const isAllowed = cookie.includes(SESSION) && authorization === `Bearer ${BEARER}` && isWriteAllowed;
    return isAllowed ? answer(body, incoming) : json(incoming.headers, { status: 403 });
  };
  const app = await serveApp({
    '/': {
      body: `<body hx-headers='{"X-Shop-Token": "shop-plum-5512"}'><button>Pay</button><p></p><script src="/app.js"></script>`,
      headers: {
        'content-security-policy': "default-src 'self'; connect-src 127.0.0.1:*/api/me 127.0.0.1:*/api/pay",
        'set-cookie': [`session=${SESSION}; HttpOnly; SameSite=Strict`, `csrftoken=${CSRF}; SameSite=Lax`],
      },
    },
    '/app.js': `const headers = { authorization: 'Bearer ${BEARER}' };
      navigator.serviceWorker.register('/worker.js');
      fetch('/api/me', { headers }).then(() => (document.querySelector('p').textContent = 'Ready'));
      document.querySelector('button').onclick = () => fetch('/api/pay', { method: 'POST', headers: { ...headers, 'x-csrftoken': '${CSRF}' } });`,
    '/worker.js': `onfetch = (event) => event.request.url.includes('/orders') && event.respondWith(new Response('', { status: 418 }))`,
    '/api/me': json({}),
    '/api/pay': guarded(() => json({ ok: true }, { status: 201 })),
    '/api/orders': guarded((body, { headers }) => json({ code: 0, data: { id: 17, ...JSON.parse(body), seen: headers } })),
    '/api/orders/17': guarded((_, { headers }) => (headers['x-shop-token'] ? { redirect: '/api/left', status: 303 } : { status: 403 })),
    '/api/left': guarded(() => json([{ name: NAME, count: 0 }, { name: 'Other', count: 4 }])),
  });
  context.after(() => app.close());
  return { app, calls };
}

const ORDER = [
  assertText('Ready'),
  request('POST', '/api/orders', { signed: true, body: JSON.stringify({ name: NAME }), captures: { id: '$.data.id', name: '$.data.name' } }),
  click(button('Pay')),
  { action: 'assert', check: 'sent', value: '/api/pay', method: 'POST', status: 201 },
  request('POST', '/api/orders', { signed: true, body: '{"name": "{{name}}"}', expect: { '$.data.name': NAME } }),
  request('DELETE', '/api/orders/{{id}}', { signed: true, expect: { "$[?@.name == '{{name}}'].count": 0 } }),
];
const ORDER_CALLS = ['POST /api/orders', 'POST /api/pay', 'POST /api/orders', 'DELETE /api/orders/17', 'GET /api/left'];

test('requests are signed as the page is, in a recording, an incognito replay and an exported test', async (context) => {
  const { app, calls } = await serveShop(context);
  const recording = await cuecast.startRecording(app.url(), { name: 'Order', incognito: true });
  const acted = await recording.act(...ORDER);
  assert.equal(acted.status, 'ok', JSON.stringify(acted));
  assert.deepEqual(acted.requests.map(({ status }) => status), [200, 200, 200]);
  assert.match(acted.requests[0].reply, /"id":17/);
  const { case_id } = await recording.finish();
  assert.deepEqual(calls.splice(0), ORDER_CALLS);

  const run = await cuecast.replay(case_id);
  assertPassed(run);
  assert.deepEqual(calls.splice(0), ORDER_CALLS);
  assert.match(JSON.stringify(await cuecast.call('get_report', { run_id: run.run_id, case_id, detail: true })), /"reply"/);
  assert.doesNotMatch(JSON.stringify(cuecast.transcript) + cuecast.logs(), /plum/);

  const project = playwrightProject();
  const given = { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token };
  await project.cuecast(['playwright', case_id, '--output', 'tests/'], given);
  assert.deepEqual(await project.test(), { Order: 'passed' });
  assert.deepEqual(calls, ORDER_CALLS);
});

test('a request keeps to allowed origins and to its limits, and reaches an API on another origin', async (context) => {
  const seen = [];
  const note = (page) => (incoming) => (seen.push(`${incoming.method} ${incoming.url} ${incoming.headers.origin}`), page);
  const api = await serveApp({ '/me': json({}, { headers: { 'access-control-allow-origin': '*' } }), '/closed': note(json({ id: 1 })) });
  const app = await serveApp({
    '/': `<script>fetch('/partition').then(() => fetch('${api.url('/me')}')).then(() => document.body.append('Ready'))</script><body>`,
    '/console': { redirect: `${cuecast.url}/sign-out`, status: 307 },
    '/large': { type: 'text/plain', body: 'a'.repeat((5 << 20) + 1) },
    '/gbk': { type: 'text/plain; charset=gbk', body: Buffer.from([0xb2, 0xe8]) },
    '/partition': { headers: { 'set-cookie': 'part=1; Secure; SameSite=None; Partitioned' } },
    '/cookies': ({ headers }) => json({ has: headers.cookie?.includes('part=1') }),
    '/basic': { status: 401, headers: { 'www-authenticate': 'Basic realm="shop"' } },
    '/slow': note({ delay: 60_000 }),
    '/dropped': (incoming) => (incoming.socket.destroy(), note({})(incoming)),
  });
  const gone = await serveApp({});
  gone.close();
  context.after(() => [api, app].forEach((each) => each.close()));
  const intranet = app.origin.replace('127.0.0.1', 'intranet.test');
  await (await ownersApi(cuecast))('PUT', `/projects/${cuecast.setup.project_id}/allowed-origins`, { origins: [intranet] });
  const recording = await cuecast.startRecording(app.url());
  context.after(() => recording.cancel());
  const passing = await recording.act(
    assertText('Ready'),
    request('POST', api.url('/closed')),
    request('GET', `${intranet}/gbk`, { expect: { '(.+)': '茶' } }),
    request('GET', '/basic', { status: 401 }),
    request('GET', '/cookies', { expect: { '$.has': true } }),
  );
  assert.equal(passing.status, 'ok', JSON.stringify(passing));
  for (const [action, reason] of [
    [request('POST', '/console'), /redirect that was not followed.*own CueCast server/],
    [request('GET', '/large'), /more than 5 MB/],
    [request('POST', gone.url('/')), /could not be sent: ConnectionRefused/],
    // The page and the steps before it have used connections, on each of which Chrome would send it again.
    [request('POST', '/dropped'), /may have carried it out/],
    [request('POST', '/slow', { timeout_ms: 1000 }), /may have carried it out/],
  ]) {
    assert.match(JSON.stringify(await recording.act(action)), reason);
  }
  assert.deepEqual(seen, [`POST /closed ${app.origin}`, `POST /dropped ${app.origin}`, `POST /slow ${app.origin}`]);
});

test('the console starts a clean-up request from a recorded one, which is sent after a failure', async (context) => {
  const { app, calls } = await serveShop(context);
  const id = await cuecast.record(app.url(), [assertText('Ready'), click(button('Pay'))]);
  const page = await open(context, cuecast);
  await page.goto(`/cases/${id}?step=2`);
  await page.getByText('Requests at recording').click();
  await page.getByRole('link', { name: 'POST /api/pay' }).click();
  await page.getByLabel('Expected values').fill('$.ok = true');
  await page.locator('[name=section]').selectOption('cleanup');
  await assertAccessible(page);
  await follow(page.locator('#step-panel button.primary'));

  calls.length = 0;
  app.swap({ '/api/me': json({}, { status: 500 }) });
  const run = await cuecast.replay(id);
  assert.deepEqual([run.status, calls], ['failed', ['POST /api/pay']]);
  await page.goto(`/runs/${run.run_id}?step=3`);
  await page.getByText('{"ok":true}').waitFor();
  await assertAccessible(page);
});
