// Faults among servers that share PostgreSQL. The agent is on one, and the runner on another.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { after, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CLUSTER, startDatabase } from './support/database.mjs';
import { SERVER_AWAY, startFaults } from './support/faults.mjs';
import { launch, run, startCueCast, until } from './support/index.mjs';
import { startLink } from './support/link.mjs';

const SHORT_LEASE_SECONDS = 8;
/** A server tries a connection before it uses it only once that has rested for a second. */
const RESTART_MS = 2000;
const outlastLease = () => pause((SHORT_LEASE_SECONDS + 1) * 1000);

if (CLUSTER) await declareFaults();
else test.skip('faults among servers need scripts/with-services postgres');

async function declareFaults() {
  const database = await startDatabase();
  const env = { CUECAST_DATABASE_URL: database.url };
  const cuecast = await startCueCast({ runner: false, env });
  const twin = launch(['serve', '--data', cuecast.data, '--listen', '127.0.0.1:0'], env);
  const link = await startLink((await twin.printed(/listening on (\S+)\n/))[1]);
  await cuecast.startRunner([], { CUECAST_URL: link.url });
  after(async () => {
    await Promise.all([cuecast.close(), twin.stop()]);
    link.close();
  });
  const { fault, shop, caseId } = await startFaults(cuecast, link);

  fault('the database is down for less than a lease', {
    async strike({ release }) {
      database.stop();
      release();
      await Promise.all([until('the last order', () => shop.orders.includes('cake')), pause(RESTART_MS)]);
      await database.start();
    },
    status: 'passed',
  });

  test('a call that waits for a run outlasts an outage of the database', async () => {
    shop.orders.length = 0;
    const release = shop.holdCoffee();
    let isWaiting = false;
    const call = { name: 'run_case', arguments: { case_id: caseId } };
    const reply = cuecast.client.callTool(call, undefined, { timeout: 200_000, onprogress: () => (isWaiting = true) });
    await until('the second order', () => isWaiting && shop.orders.includes('coffee'));
    database.stop();
    release();
    await cuecast.server.printed(/A run that is waited for cannot be read/).finally(database.start);
    assert.equal((await reply).structuredContent.status, 'passed');
    assert.deepEqual(shop.orders, ['tea', 'coffee', 'cake']);
  });

  test('cuecast run names a run that was started, though the reply to that was an error', async () => {
    const psql = (command) => promisify(execFile)('psql', ['--no-psqlrc', database.url, '--command', command]);
    // The run starts, and its progress cannot be read.
    await psql('ALTER TABLE tasks ALTER cases_done SET DEFAULT -9');
    const restore = () => psql('ALTER TABLE tasks ALTER cases_done SET DEFAULT 0; UPDATE tasks SET cases_done = cases_done + 9 WHERE cases_done < 0');
    const pairing = { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token };
    const { stdout } = await run(['run', caseId, '--json', '--patience', '0'], pairing).finally(restore);
    const [{ run_id, report }] = JSON.parse(stdout).runs;
    assert.match(report.reason, new RegExp(`may have started all the same, as ${run_id}`));
    assert.equal((await cuecast.call('get_run', { run_id, wait_seconds: 120 })).status, 'passed');
  });

  async function killTwin() {
    await twin.stop('SIGKILL');
    link.divert(cuecast.url);
  }

  fault("the runner's server is killed, and the other takes over", { strike: killTwin, status: 'passed' });

  async function shortenLease() {
    if (cuecast.serverArgs.length > 0) return;
    await killTwin();
    cuecast.serverArgs = ['--lease-seconds', String(SHORT_LEASE_SECONDS)];
    await cuecast.restartServer();
    await until('the runner', async () => (await cuecast.call('list_runners')).runners[0].online);
  }

  const outages = {
    'the database is down': [database.stop, database.start],
    'the database is frozen': [database.freeze, database.thaw],
    'the server is frozen': ['SIGSTOP', 'SIGCONT'].map((signal) => () => process.kill(cuecast.server.pid, signal)),
  };
  for (const [outage, [begin, end]] of Object.entries(outages)) {
    fault(`${outage} for more than a lease`, {
      before: shortenLease,
      async strike() {
        begin();
        await outlastLease();
        await end();
      },
      status: 'lost',
      reason: SERVER_AWAY,
    });
  }
}
