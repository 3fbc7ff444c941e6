// The runner's life, and the limits on where it goes.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import {
  BRIEFLY, assertFailed, assertPassed, assertThat, button, click, css, link, press, scratch, serveApp, startCueCast,
  startFlows, until,
} from './support/index.mjs';
import { startLink } from './support/link.mjs';

const ORDER = `<button onclick="saw('order')">Order</button>`;

/** A runner that has done one job, and then stands idle while the other tests run. */
async function startIdleRunner() {
  const [cuecast, app] = await Promise.all([startCueCast({ runner: false, headless: true }), serveApp({ '/': ORDER })]);
  const { url, exchanges, close } = await startLink(cuecast.url);
  after(() => cuecast.close().then(close));
  await cuecast.startRunner([], { CUECAST_URL: url });
  const caseId = await cuecast.record(app.url(), [click(button('Order'))]);
  exchanges.length = 0;
  return { cuecast, app, caseId, calls: (route) => exchanges.filter(({ path }) => path.endsWith(route)).length };
}

const [{ cuecast, flow, serve, recordOn }, idle] = await Promise.all([startFlows(), startIdleRunner()]);

test('it takes a job after a server restart', async (context) => {
  const app = await serve(context, ORDER);
  const caseId = await cuecast.record(app.url(), [click(button('Order'))]);
  await cuecast.restartServer('SIGKILL');
  await until('the runner', async () => (await cuecast.call('list_runners')).runners[0].online);
  assertPassed(await cuecast.replay(caseId));
  assert.deepEqual(app.events, ['order', 'order']);
});

test('a heartbeat stops a run at its time limit, and frees the runner', async (context) => {
  const app = await serve(context, ORDER);
  const caseId = await cuecast.write(app.url(), [click(button('Order'), { timeout_ms: 600_000 })]);
  app.swap('Closed');
  assert.equal((await cuecast.replay(caseId, { timeout_seconds: 2 })).status, 'timed_out');
  app.swap(ORDER);
  assertPassed(await cuecast.replay(caseId));
  assert.deepEqual(app.events, ['order']);
});

test('a start page that does not load fails the run with the cause', async (context) => {
  const app = await serve(context, ORDER);
  const caseId = await cuecast.write(app.url(), [click(button('Order'))]);
  app.close();
  assertFailed(await cuecast.replay(caseId), { kind: 'navigation', message: /did not load: net::ERR_CONNECTION_REFUSED/ });
});

/** Chrome takes this name to the test's own app, but it is not one of the loopback names that are allowed. */
const unlisted = (origin) => origin.replace('127.0.0.1', 'localhost.');

test('a frame on such an origin is not searched, and gets no keys', async (context) => {
  const { app, recording } = await recordOn(context, (origin) => ({
    '/': `<button onclick="document.querySelector('iframe').focus()">Enter</button><iframe src="${unlisted(origin)}/away"></iframe>`,
    '/away': `Private${ORDER}<script>onkeydown = () => saw('key')</script>`,
  }));
  assert.doesNotMatch(recording.snapshot.outline, /Private/);
  assert.match((await recording.act(click(button('Order'), BRIEFLY))).reason, /was not searched/);
  const lacks = await recording.act({ ...assertThat(css('body'), 'text_lacks', 'Private'), ...BRIEFLY });
  assert.match(lacks.reason, /a frame in it has not loaded, or its origin is not allowed/);
  assert.equal((await recording.act(click(button('Enter')), press('a'))).kind, 'not_allowed');
  assert.deepEqual(app.events, []);
});

flow("a link that comes to lead to the runner's own server stops the run", {
  pages: { '/': '<a href="/next">Next</a>', '/next': ORDER },
  actions: [click(link('Next')), click(button('Order'))],
  sees: ['order'],
  later: { '/next': { redirect: `${cuecast.url}/healthz` } },
  laterSees: [],
  fails: { step: 1, kind: 'not_allowed' },
});

test('a link that comes to lead to a server that is down fails its step', async (context) => {
  const [next, app] = [await serve(context, ORDER), await serve(context, '')];
  app.swap(`<a href="${next.url()}">Next</a>`);
  const caseId = await cuecast.record(app.url(), [click(link('Next'))]);
  next.close();
  assertFailed(await cuecast.replay(caseId), { step: 1, kind: 'regression', message: /lost its connection \(net::ERR_CONNECTION_REFUSED\)/ });
});

flow('a page that asks before it is left does not hold the runner', {
  pages: { '/': `<a href="/next">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>`,
    '/next': `${ORDER}<script>onbeforeunload = (event) => event.preventDefault()</script>` },
  actions: [click(link('Leave')), click(button('Order'))],
  sees: ['order'],
});

test('an incognito job says so when an incognito window is open already', async (context) => {
  const chrome = join(scratch(), 'chrome');
  writeFileSync(chrome, `#!/bin/sh\nexec "\${REAL_CHROME:-chromium}" --incognito "$@"\n`, { mode: 0o755 });
  const runner = await cuecast.startRunner([], { CUECAST_CHROME: chrome, REAL_CHROME: process.env.CUECAST_CHROME ?? '' });
  context.after(() => runner.stop());
  const app = await serve(context, ORDER);
  const reply = await cuecast.reply('start_recording', { name: 'Private', start_url: app.url(), incognito: true, runner_id: runner.id });
  assert.match(reply.content[0].text, /an incognito window is open/);
});

// Two polls of 20 s outlast the 30 s after which Chrome stops a worker that only polls.
test('it takes a job after standing idle', async () => {
  await until('two polls to run out', () => idle.calls('/claim') >= 2);
  assert.equal(idle.calls('/register'), 0, 'the worker was never started again');
  assertPassed(await idle.cuecast.replay(idle.caseId));
  assert.deepEqual(idle.app.events, ['order', 'order']);
});
