// `cuecast runner` when it is killed, frozen, started again or shut out.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { assertAccessible, findChrome, follow, startBrowser } from './support/console.mjs';
import { ownersApi } from './support/home.mjs';
import { assertPassed, button, click, processesIn, scratch, serveApp, startCueCast, until } from './support/index.mjs';

const LEASE_SECONDS = 15;
/** Over half a lease, which counts as a freeze, and longer than the step below waits. */
const FREEZE_MS = 8000;

const { open } = await startBrowser();
const cuecast = await startCueCast({ runner: false, headless: true, env: { CUECAST_LEASE_SECONDS: String(LEASE_SECONDS) } });
const ORDER = `<button onclick="saw('order')">Order</button>`;
const app = await serveApp({ '/': ORDER });
after(() => (app.close(), cuecast.close()));
const api = await ownersApi(cuecast);

const temp = scratch();
const start = (name, env = {}) => cuecast.startRunner(['--name', name], { TMPDIR: temp, ...env });
const profiles = () => readdirSync(temp).filter((name) => name.startsWith('cuecast-runner-'));
const isOnline = async (id) => (await cuecast.call('list_runners')).runners.some((each) => each.id === id && each.online);

let runner = await start('Laptop');
const { id } = runner;
const record = (timeout_ms) => cuecast.record(app.url(), [click(button('Order'), { timeout_ms })]);
const [patient, hasty] = [await record(100_000), await record(FREEZE_MS - 1000)];

/** Starts a run that waits for a button which is not there. */
async function startWaiting(context, case_id) {
  app.events.length = 0;
  app.swap({ '/': "<h1>Closed today</h1><script>setTimeout(() => saw('waiting'), 1500)</script>" });
  context.after(() => app.swap({ '/': ORDER }));
  const { run_id } = await cuecast.replay(case_id, { runner_id: id, wait: false });
  await app.waitFor('waiting');
  return () => cuecast.call('get_run', { run_id, wait_seconds: 120 });
}

// Which of two true endings a run gets depends on whether the runner's last words beat its lease.
const SILENT = 'The runner stopped answering';

test('a frozen runner blames neither the app nor the server', async (context) => {
  const ended = await startWaiting(context, hasty);
  const chrome = processesIn(temp).find(({ parent }) => parent === runner.pid).pid;
  process.kill(-chrome, 'SIGSTOP');
  await pause(FREEZE_MS);
  process.kill(-chrome, 'SIGCONT');
  assert.match((await ended()).report.reason, new RegExp(`The runner was frozen, or its computer slept|${SILENT}`));
});

test('a killed runner is not taken for a closed tab', async (context) => {
  await until('the runner', () => isOnline(id));
  const ended = await startWaiting(context, patient);
  await runner.stop('SIGKILL');
  assert.match((await ended()).report.reason, new RegExp(`The runner was stopped|${SILENT}`));
  await until('Chrome to end', () => processesIn(temp).length === 0);
});

test('started again, it clears the profile that it left, is the same runner, and takes a job at once', async () => {
  const [left] = profiles();
  assert.ok(existsSync(join(temp, left, 'cuecast-extension/config.json')));
  runner = await start('Laptop');
  assert.ok(!existsSync(join(temp, left)));
  assertPassed(await cuecast.replay(patient, { runner_id: id }));
});

test('a second of the same name is another runner, spares the first, and ends when it is revoked', async () => {
  const twin = await start('Laptop');
  const { id: twinId } = await until('the second', async () => (await api('GET', '/runners')).find((each) => each.id !== id));
  assert.equal(profiles().length, 2);
  await api('DELETE', `/runners/${twinId}`);
  await twin.printed(/error: .* An admin revoked this runner/);
  assert.equal((await twin.ended).code, 1);
  assert.ok(await isOnline(id));
});

/** Stands in for a Chrome that is slow to quit, which closes its tabs and then refuses every call of an extension. */
function slowlyQuittingChrome() {
  const quit = `chrome.tabs.onUpdated.addListener((tab, { title }) => {
    if (title !== 'Quit') return;
    chrome.windows.getAll = () => Promise.reject(new Error('The browser is shutting down.'));
    chrome.tabs.remove(tab);
  });`;
  const path = join(scratch(), 'chrome');
  writeFileSync(path, `#!/bin/sh
    for argument; do case $argument in --user-data-dir=*) echo "${quit}" >> "\${argument#*=}/cuecast-extension/worker.js";; esac; done
    exec "${findChrome()}" "$@"`, { mode: 0o755 });
  return path;
}

test('a Chrome that lives to report its own end does not call it a closed tab', async (context) => {
  const quitter = await start('Quitter', { CUECAST_CHROME: slowlyQuittingChrome() });
  context.after(() => (app.swap({ '/': ORDER }), quitter.stop()));
  app.swap({ '/': "<h1>Closed today</h1><script>setTimeout(() => (document.title = 'Quit'), 1000)</script>" });
  const { status, report } = await cuecast.replay(patient, { runner_id: quitter.id });
  assert.equal(status, 'error');
  assert.match(report.reason, /The runner was stopped: its Chrome was closed/);
});

test("the console shows and changes a token's default runner", async (context) => {
  const page = await open(context, cuecast);
  const { id: tokenId } = await api('POST', '/tokens', { name: 'Agent' });
  const stored = async () => (await api('GET', '/tokens')).find((each) => each.id === tokenId).default_runner_id;
  const row = page.getByRole('row', { name: /^Agent/ });
  async function choose(label) {
    await row.locator('summary').click();
    await row.getByRole('button', { name: 'Default runner' }).click();
    await assertAccessible(page);
    await page.getByRole('dialog').getByRole('combobox').selectOption({ label });
    await follow(page.getByRole('dialog').getByRole('button', { name: 'Save' }));
  }
  await page.goto('/settings/tokens');
  await choose('Laptop');
  await row.getByText('Default runner: Laptop').waitFor();
  assert.equal(await stored(), id);
  await choose('Any runner');
  assert.equal(await stored(), null);
});

test('a runner whose token is rotated says so and ends, and is the same runner with the new one', async () => {
  const token = (await api('GET', '/tokens')).find(({ kind }) => kind === 'runner');
  const { secret } = await api('POST', `/tokens/${token.id}/rotate`);
  assert.equal(await isOnline(id), false);
  await runner.printed(/error: .* takes no jobs\. This token was rotated/);
  assert.equal((await runner.ended).code, 1);
  assert.equal((await start('Laptop', { CUECAST_RUNNER_TOKEN: secret })).id, id);
});
