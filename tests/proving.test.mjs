// After a repair the app's writes are held, and only the recorded one is sent.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { assertFailed, assertPassed, button, click, otherSite, reportedSteps, startFlows } from './support/index.mjs';

const { cuecast, serve } = await startFlows();

/** Healing holds back for half of a step's wait. */
const SOON = { timeout_ms: 3000 };

const ticket = (name, script, more = '') => `<h1>Ticket 7</h1><div><a href=/list>List</a><button onclick="${script}">${name}</button></div>${more}`;
const post = (path, body = '{}') => `fetch('/tickets/${path}', { method: 'POST', body: JSON.stringify(${body}) })`;

/** Records on `pages(1, origin)`, replays on `pages(2, origin)`, and gives the requests that reached /tickets then. */
async function replayChanged(context, pages, actions = [click(button('Resolve'), SOON)]) {
  const arrived = [];
  const api = Object.fromEntries(['7/close', '8/close', '7/purge'].map((path) => [`/tickets/${path}`, () => (arrived.push(path), 'Done')]));
  const version = (number) => (origin) => {
    const made = pages(number, origin);
    return { ...api, ...(typeof made === 'string' ? { '/': made } : made) };
  };
  const app = await serve(context, version(1));
  const caseId = await cuecast.record(app.url(), actions);
  arrived.length = 0;
  app.swap(version(2));
  const run = await cuecast.replay(caseId);
  return { run, arrived, steps: await reportedSteps(cuecast, run) };
}

test('a button with wholly new words is proved by the same request, whatever its id', async (context) => {
  const { run, arrived, steps } = await replayChanged(context, (version) =>
    (version === 1 ? ticket('Resolve', post('7/close')) : ticket('Wrap it up', post('8/close'))));
  assertPassed(run);
  assert.deepEqual(arrived, ['8/close']);
  assert.match(steps[0].repairs[0].reason, /proved by the same request$/);
});

const WAYS = {
  fetch: (name, action) => ticket(name, post(`7/${action}`)),
  form: (name, action) => `<h1>Ticket 7</h1><form method=post action=/tickets/7/${action}><button>${name}</button></form>`,
  worker: (name, action) => ({
    '/': ticket(name, 'worker.postMessage(0)', `<script>const worker = new Worker('/w.js')</script>`),
    '/w.js': `onmessage = () => ${post(`7/${action}`)}`,
  }),
  "frame of another site": (name, action, origin) => ({
    '/': `<iframe src="${otherSite(origin)}/inner"></iframe>`,
    '/inner': ticket(name, post(`7/${action}`)),
  }),
};

for (const [way, page] of Object.entries(WAYS)) {
  test(`another request from a ${way} is stopped, and its repair is not offered`, async (context) => {
    const { run, arrived } = await replayChanged(context, (version, origin) =>
      (version === 1 ? page('Resolve', 'close', origin) : page('Tidy away', 'purge', origin)));
    assertFailed(run, { step: 1, message: 'The nearest button now sends POST /tickets/7/purge, not …/close. That request was not sent.' });
    assert.deepEqual(arrived, []);
    assert.equal(run.report.healed, 0);
  });
}

test('the same path with another decision in its body is stopped', async (context) => {
  const { run, arrived } = await replayChanged(context, (version) =>
    (version === 1 ? ticket('Resolve', post('7/close', `{ status: 'fixed' }`)) : ticket('Tidy away', post('7/close', `{ status: 'spam' }`))));
  assertFailed(run, { message: /with status=spam/ });
  assert.deepEqual(arrived, []);
});

const asking = (name, action) => ticket(name, 'box.showModal()', `<dialog id=box aria-label=Sure?><button onclick="${post(`7/${action}`)}">Yes</button></dialog>`);
const THROUGH_DIALOG = [click(button('Resolve'), SOON), click(button('Yes'))];

test('a button that opens a dialog is proved by the write that the dialog sends', async (context) => {
  const { run, arrived, steps } = await replayChanged(context, (version) => asking(version === 1 ? 'Resolve' : 'Wrap it up', 'close'), THROUGH_DIALOG);
  assertPassed(run);
  assert.deepEqual(arrived, ['7/close']);
  assert.match(steps[0].repairs[0].reason, /proved by the same request$/);
  assert.equal(run.report.healed, 1);
});

test('the hold lasts through the dialog', async (context) => {
  const { run, arrived } = await replayChanged(context, (version) =>
    (version === 1 ? asking('Resolve', 'close') : asking('Tidy away', 'purge')), THROUGH_DIALOG);
  assertFailed(run, { step: 2, message: /^After the repair of step 1, this step sends POST \/tickets\/7\/purge/ });
  assert.deepEqual(arrived, []);
  assert.equal(run.report.healed, 0);
});

test('nothing is tried where the step wrote over a WebSocket', async (context) => {
  const sockets = createServer().on('upgrade', ({ headers }, socket) => {
    const accept = createHash('sha1').update(`${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest('base64');
    socket.on('error', () => {}).unref().write(`HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`);
  });
  await once(sockets.listen(0, '127.0.0.1'), 'listening');
  context.after(() => sockets.close());
  const page = (name) => ticket(name, `socket.send('go'); ${post('7/close')}`, `<script>const control = document.querySelector('button'); control.hidden = true;
    const socket = new WebSocket('ws://127.0.0.1:${sockets.address().port}'); socket.onopen = () => control.hidden = false</script>`);
  const { run, arrived } = await replayChanged(context, (version) => page(version === 1 ? 'Resolve' : 'Tidy away'));
  assertFailed(run, { message: /no recorded request can prove/ });
  assert.deepEqual(arrived, []);
});
