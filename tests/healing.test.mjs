// Repairs in real Chromium: the app's writes are held, and only the recorded one is sent. What is repaired and what
// is refused is tested on the core's fake page.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { ownersApi } from './support/home.mjs';
import { assertFailed, assertPassed, button, click, otherSite, reportedSteps, startFlows } from './support/index.mjs';

const { cuecast, flow, serve } = await startFlows();

/** Healing holds back for half of a step's wait. */
const SOON = { timeout_ms: 3000 };

const says = (name, more = '') => `<button ${more} onclick="saw('${name}')">${name}</button>`;
const form = (submit) => `<form onsubmit="return false"><label>Title <input name=title></label>${says('Back', 'type=button')}${says(submit)}</form>`;

flow("a form's only submit button is healed to its new label, and the case is not rewritten", {
  pages: form('Create'),
  actions: [click(button('Create'), SOON)],
  sees: ['Create'],
  later: form('Add this note'),
  laterSees: ['Add this note'],
  healed: 1,
  async verify({ steps: [{ repairs: [repair] }], caseId }) {
    assert.match(JSON.stringify(repair.old), /Create/);
    assert.match(JSON.stringify(repair.new), /Add this note/);
    assert.match((await cuecast.call('get_case', { case_id: caseId })).steps[0].sentence, /"Create"/);
  },
});

test("an agent's proposal for a new field and a renamed button passes, and its steps then have evidence", async (context) => {
  const contact = (more, submit) => `<h1>New contact</h1><form onsubmit="saw([...new FormData(this).values()].join()); return false">
    <label>Name <input name=name></label>${more}<button>${submit}</button></form>`;
  const app = await serve(context, contact('', 'Save'));
  const case_id = await cuecast.record(app.url(), [{ action: 'fill', target: { label: 'Name' }, value: 'Ann' }, click(button('Save'))]);
  assertPassed(await cuecast.replay(case_id));
  app.swap(contact('<label>Phone <input name=phone required></label>', 'Create'));

  const { revision, steps: [name, save] } = await cuecast.call('get_case', { case_id });
  assert.deepEqual([name.target, name.where.name_attribute, save.target], [{ label: 'Name' }, 'name', button('Save')]);
  const { proposal_id } = await cuecast.call('update_case', { case_id, revision, reason: 'Phone is required now.', edits: [
    { op: 'insert', step: 2, action: { action: 'fill', target: { label: 'Phone' }, value: '555' } },
    { op: 'replace', step: 2, action: { ...save, target: button('Create') } },
  ] });
  const run = await cuecast.replay(case_id, { proposal_id });
  assertPassed(run);
  assert.deepEqual([app.events.at(-1), run.report.healed], ['Ann,555', 0]);
  const { after, weakenings } = await (await ownersApi(cuecast))('GET', `/proposals/${proposal_id}`);
  assert.deepEqual([after.steps.map((step) => step.target.locator.element.name), weakenings], [['Name', 'Phone', 'Create'], []]);
});

const ticket = (name, script, more = '') => `<h1>Ticket 7</h1><div><a href=/list>List</a><button onclick="${script}">${name}</button></div>${more}`;
const post = (path, body = '{}') => `fetch('/tickets/${path}', { method: 'POST', body: JSON.stringify(${body}) })`;

/** Records on `pages(1, origin)`, replays on `pages(2, origin)`, and gives the requests that reached /tickets then. */
async function replayChanged(context, pages) {
  const arrived = [];
  const api = Object.fromEntries(['7/close', '8/close', '7/purge'].map((path) => [`/tickets/${path}`, () => (arrived.push(path), 'Done')]));
  const version = (number) => (origin) => {
    const made = pages(number, origin);
    return { ...api, ...(typeof made === 'string' ? { '/': made } : made) };
  };
  const app = await serve(context, version(1));
  const caseId = await cuecast.record(app.url(), [click(button('Resolve'), SOON)]);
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

const KEEP_BUSY = '<script>setInterval(() => { for (const end = Date.now() + 60; Date.now() < end;); })</script>';

const WAYS = {
  // Input goes ahead of the other tasks that wait for a busy page, and one of those begins the hold.
  'busy page': (name, action) => ticket(name, post(`7/${action}`), KEEP_BUSY),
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
