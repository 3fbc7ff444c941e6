// Faults that come between a runner and its lease: in the server, its disk, the link to it, and Chrome as a whole.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { RUNNER_SILENT, SERVER_AWAY, startFaults, stepsIn } from './support/faults.mjs';
import { processesIn, scratch, startCueCast, until } from './support/index.mjs';
import { startLink } from './support/link.mjs';

const SHORT_LEASE_SECONDS = 8;
/** The runner does not start a Chrome again that died younger than this. */
const CHROME_SETTLES_MS = 10_000;

const cuecast = await startCueCast({ runner: false });
const link = await startLink(cuecast.url);
const temp = scratch();
const runner = await cuecast.startRunner([], { CUECAST_URL: link.url, TMPDIR: temp });
const chromeHasSettled = pause(CHROME_SETTLES_MS, undefined, { ref: false });
after(async () => {
  await cuecast.close();
  link.close();
});
const { fault, shop, caseId } = await startFaults(cuecast, link);

const exchangesAt = (route) => link.exchanges.filter(({ path }) => path.includes(`/${route}`));
const untilRefused = (route) => until(`a refusal of ${route}`, () => exchangesAt(route).some(({ status }) => status >= 500));

/** With a limit of 0 on the size of its files, each write of the server's fails, and no other program's does. */
const limitFiles = (bytes) => execFileSync('prlimit', [`--pid=${cuecast.server.pid}`, `--fsize=${bytes}:`]);
const ON_LINUX = { skip: process.platform !== 'linux' && 'it needs prlimit' };

// These keep the usual lease, so that they are over in time on however slow a machine.

fault('the server is killed, and is back within the lease', {
  async strike({ release }) {
    await cuecast.stopServer('SIGKILL');
    release();
    await cuecast.startServer();
  },
  status: 'passed',
});

fault('the link is cut for less than a lease', {
  async strike({ release }) {
    await link.cut();
    release();
    await until('the last order', () => shop.orders.includes('cake'));
  },
  status: 'passed',
});

fault("a claim's reply is lost", {
  before: () => link.loseReplies(({ reply }) => reply.lease && exchangesAt('claim').filter((each) => each.reply.lease).length === 1),
  strike() {},
  status: 'passed',
  verify() {
    const [first, ...others] = exchangesAt('claim').flatMap(({ reply }) => reply.lease?.id ?? []);
    assert.deepEqual(others, [first]);
  },
});

const timesSent = (exchange) => link.exchanges.filter(({ path, body }) => path === exchange.path && isDeepStrictEqual(body, exchange.body)).length;

fault('each screenshot, each result and the finish are sent twice', {
  before: () => link.loseReplies((exchange) => /results|pictures|finish/.test(exchange.path) && timesSent(exchange) === 1),
  async strike({ release }) {
    release();
    await until('the second finish', () => exchangesAt('finish').length > 1);
  },
  status: 'passed',
  verify({ progress }) {
    assert.deepEqual(exchangesAt('results').flatMap(stepsIn).map(({ index }) => index).sort(), [0, 0, 1, 1, 2, 2]);
    assert.deepEqual(exchangesAt('finish').map(({ status }) => status), [200, 200]);
    assert.equal(progress.steps_done, 3);
  },
});

fault('the disk is full for less than a lease', {
  ...ON_LINUX,
  async strike({ release }) {
    limitFiles(0);
    release();
    await untilRefused('leases');
    const refusal = await cuecast.reply('run_case', { case_id: caseId, wait: false });
    const readiness = await fetch(`${cuecast.url}/readyz`);
    limitFiles('unlimited');
    assert.match(refusal.content[0].text, /could not use its storage/);
    assert.match(`${readiness.status} ${await readiness.text()}`, /^503 The database cannot be written to/);
  },
  status: 'passed',
});

async function shortenLease() {
  if (cuecast.serverArgs.length > 0) return;
  cuecast.serverArgs = ['--lease-seconds', String(SHORT_LEASE_SECONDS)];
  await cuecast.restartServer();
  await until('the runner', async () => (await cuecast.call('list_runners')).runners[0].online);
}

fault('the link is cut for more than a lease', {
  before: shortenLease,
  async strike({ ended }) {
    link.stall();
    await ended();
  },
  status: 'lost',
  reason: RUNNER_SILENT,
});

fault('Chrome is killed', {
  before: () => Promise.all([shortenLease(), chromeHasSettled]),
  strike: () => process.kill(processesIn(temp).find(({ parent }) => parent === runner.pid).pid, 'SIGKILL'),
  status: 'lost',
  reason: RUNNER_SILENT,
  async verify() {
    await runner.printed(/Chrome died .* Starting it again/);
    assert.deepEqual((await cuecast.call('list_runners')).runners.map(({ id }) => id), [runner.id]);
  },
});

fault('the server is killed, and is not back within the lease', {
  before: shortenLease,
  async strike() {
    await cuecast.stopServer('SIGKILL');
    await pause((SHORT_LEASE_SECONDS + 1) * 1000);
    await cuecast.startServer();
  },
  status: 'lost',
  reason: SERVER_AWAY,
});

fault('the disk is full for more than a lease', {
  ...ON_LINUX,
  before: shortenLease,
  async strike() {
    limitFiles(0);
    await cuecast.server.printed(/Overdue jobs could not be ended/).finally(() => limitFiles('unlimited'));
  },
  status: 'lost',
  reason: SERVER_AWAY,
});

fault('the screenshot store fails, and the database does not', {
  before: shortenLease,
  async strike({ release, ended }) {
    const [screenshots, aside] = ['pictures', 'aside'].map((name) => join(cuecast.data, name));
    renameSync(screenshots, aside);
    writeFileSync(screenshots, '');
    release();
    await untilRefused('pictures');
    await ended();
    rmSync(screenshots);
    renameSync(aside, screenshots);
  },
  status: 'passed',
});
