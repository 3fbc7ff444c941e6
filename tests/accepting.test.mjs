// How a case comes to expect new behaviour, with a real runner: by accepting, refreshing and learning.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { BRIEFLY, assertFailed, assertPassed, button, click, reportedSteps, startFlows } from './support/index.mjs';

const { cuecast, serve } = await startFlows();
const { open } = await startBrowser();

const shop = (script, load = '') => `<button onclick="${script}">Save</button><script>${load}</script>`;
const SAVING = { '/': shop(`fetch('/save.json', { method: 'POST' })`), '/save.json': '{}' };
const REFUSING = { '/save.json': { status: 409, body: '{"message": "<b>库存不足</b>"}' } };
const SAVE = [click(button('Save'), BRIEFLY)];

async function pressInReport(context, { run_id }, name, shown) {
  const page = await open(context, cuecast);
  await page.goto(`/runs/${run_id}`);
  await page.getByText(shown).first().waitFor();
  await assertAccessible(page);
  await page.getByRole('button', { name, exact: true }).click();
  await follow(page.getByRole('button', { name: 'Confirm', exact: true }));
}

test('"This is expected" makes the new behaviour what the case expects, and the old one a failure', async (context) => {
  const app = await serve(context, SAVING);
  const caseId = await cuecast.record(app.url(), SAVE);
  app.swap(REFUSING);
  await pressInReport(context, await cuecast.replay(caseId), 'This is expected', 'answered 409 "<b>库存不足</b>"');
  assertPassed(await cuecast.replay(caseId));
  app.swap(SAVING);
  assertFailed(await cuecast.replay(caseId), { kind: 'regression', message: /At recording the app refused it/ });
});

test('a start page that has come to fail a request can be accepted too', async (context) => {
  const app = await serve(context, { '/': shop('', `fetch('/tips.json')`), '/tips.json': '{}' });
  const caseId = await cuecast.record(app.url(), SAVE);
  app.swap({ '/tips.json': { status: 404 } });
  await pressInReport(context, await cuecast.replay(caseId), 'This is expected', 'Opening the start page sent GET /tips.json');
  assertPassed(await cuecast.replay(caseId));
});

test('a refresh from a passing run ends the wait for what no longer comes', async (context) => {
  const app = await serve(context, { '/': shop(`fetch('/old.json'); history.pushState(0, '', '/next')`), '/old.json': '{}' });
  const caseId = await cuecast.record(app.url(), SAVE);
  app.swap(shop(''));
  const logOf = async (run) => (await reportedSteps(cuecast, run))[0].log.join('\n');
  const stale = await cuecast.replay(caseId);
  assert.match(await logOf(stale), /Waiting for the URL to change/);
  assert.equal(stale.report.warnings[0].message, 'GET /old.json was sent at recording, and not now.');
  await pressInReport(context, stale, 'Refresh from this run', 'was sent at recording');
  const fresh = await cuecast.replay(caseId);
  assertPassed(fresh);
  assert.doesNotMatch(await logOf(fresh), /URL to change|old.json/);
  assert.equal(fresh.report.warning_count, 0);
});

async function rest(route, body) {
  const call = async (line, sent, secret) => {
    const [method, path] = line.split(' ');
    const reply = await fetch(`${cuecast.url}/api/v1${path}`, { method, headers: secret && { authorization: `Bearer ${secret}` }, body: sent && JSON.stringify(sent) });
    assert.ok(reply.ok, `${line}: ${reply.ok || (await reply.text())}`);
    return reply.json();
  };
  return call(route, body, (await call('POST /session', cuecast.owner)).secret);
}

test('a step that was added in the editor fails on a 500, and learns the rest from its first pass', async (context) => {
  const app = await serve(context, SAVING);
  const caseId = await cuecast.record(app.url(), SAVE);
  await rest(`PATCH /cases/${caseId}`, { revision: 1, steps: [{ new: SAVE[0] }] });
  app.swap({ '/save.json': { status: 500 } });
  assertFailed(await cuecast.replay(caseId), { step: 1, message: 'Step 1 sent POST /save.json, which answered 500.' });
  app.swap(SAVING);
  assertPassed(await cuecast.replay(caseId));
  assertPassed(await cuecast.replay(caseId));
  assert.equal((await rest(`GET /cases/${caseId}`)).revision, 3);
  app.swap(REFUSING);
  assertFailed(await cuecast.replay(caseId), { step: 1, message: /answered 409.*At recording it answered 200/ });
});
