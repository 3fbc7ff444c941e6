// The runner's life, and the limits on where it goes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { assertFailed, assertPassed, button, click, link, navigate, startFlows, until } from './support/index.mjs';

const { cuecast, flow, serve, recordOn } = await startFlows();

const ORDER = `<button onclick="saw('order')">Order</button>`;

/** Past the 30 s after which Chrome stops a worker that only polls. */
const IDLE_MS = 40_000;

test('it takes a job after a server restart, and again after standing idle', async (context) => {
  const app = await serve(context, ORDER);
  const caseId = await cuecast.record(app.url(), [click(button('Order'))]);
  await cuecast.restartServer('SIGKILL');
  await until('the runner', async () => (await cuecast.call('list_runners')).runners[0].online);
  assertPassed(await cuecast.replay(caseId));
  await pause(IDLE_MS);
  assertPassed(await cuecast.replay(caseId));
  assert.deepEqual(app.events, ['order', 'order', 'order']);
});

test('a heartbeat stops a run at its time limit, and frees the runner', async (context) => {
  const app = await serve(context, ORDER);
  const caseId = await cuecast.record(app.url(), [click(button('Order'), { timeout_ms: 600_000 })]);
  app.swap('Closed');
  assert.equal((await cuecast.replay(caseId, { timeout_seconds: 2 })).status, 'timed_out');
  app.swap(ORDER);
  assertPassed(await cuecast.replay(caseId));
  assert.deepEqual(app.events, ['order']);
});

test('a start page that does not load fails the run with the cause', async (context) => {
  const app = await serve(context, ORDER);
  const caseId = await cuecast.record(app.url(), [click(button('Order'))]);
  app.close();
  assertFailed(await cuecast.replay(caseId), { kind: 'navigation', message: /did not load: net::ERR_CONNECTION_REFUSED/ });
});

test('a job cannot open an origin that is not allowed, a file or its own server', async (context) => {
  const { recording } = await recordOn(context, ORDER);
  const reasonFor = async (url) => (await recording.act(navigate(url))).reason;
  assert.match(await reasonFor('https://unlisted.invalid/'), /not one of the project's allowed origins/);
  assert.match(await reasonFor('javascript:saw(1)'), /only http and https/);
  assert.match(await reasonFor(cuecast.url.replace('127.0.0.1', 'localhost')), /own CueCast server/);
});

flow("a link that comes to lead to the runner's own server stops the run", {
  pages: { '/': '<a href="/next">Next</a>', '/next': ORDER },
  actions: [click(link('Next')), click(button('Order'))],
  sees: ['order'],
  later: { '/next': { redirect: `${cuecast.url}/healthz` } },
  laterSees: [],
  fails: { step: 1, kind: 'not_allowed' },
});

flow('a page that asks before it is left does not hold the runner', {
  pages: { '/': `<a href="/next">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>`,
    '/next': `${ORDER}<script>onbeforeunload = (event) => event.preventDefault()</script>` },
  actions: [click(link('Leave')), click(button('Order'))],
  sees: ['order'],
});
