// Faults among servers that share PostgreSQL. The agent is on one, and the runner on another.
import { after, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { CLUSTER, startDatabase } from './support/database.mjs';
import { SERVER_AWAY, startFaults } from './support/faults.mjs';
import { launch, startCueCast, until } from './support/index.mjs';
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
  const { fault, shop } = await startFaults(cuecast, link);

  fault('the database is down for less than a lease', {
    async strike({ release }) {
      database.stop();
      release();
      await Promise.all([until('the last order', () => shop.orders.includes('cake')), pause(RESTART_MS)]);
      await database.start();
    },
    status: 'passed',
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
