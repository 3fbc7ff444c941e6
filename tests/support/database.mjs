// A PostgreSQL database of a test's own, reached through a relay that the test can break.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Set by `scripts/with-services postgres`. */
export const CLUSTER = process.env.CUECAST_TEST_POSTGRES;

export async function startDatabase() {
  const name = `test_${randomBytes(6).toString('hex')}`;
  execFileSync('psql', ['--quiet', '--no-psqlrc', CLUSTER, '--command', `CREATE DATABASE ${name}`]);
  const url = new URL(name, CLUSTER);
  const cluster = { host: url.hostname, port: url.port, noDelay: true };
  const sockets = new Set();
  let isFrozen = false;

  function forward(from, to) {
    sockets.add(from);
    from.on('data', (bytes) => to.write(bytes)).on('error', () => {});
    from.on('close', () => (sockets.delete(from), to.end()));
    if (isFrozen) from.pause();
  }

  const relay = createServer({ noDelay: true }, (client) => {
    const backend = connect(cluster);
    forward(client, backend);
    forward(backend, client);
  });
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
  url.port = relay.address().port;

  return {
    url: url.href,
    /** Breaks every connection and refuses new ones, as a database that is down does. */
    stop() {
      relay.close();
      for (const socket of sockets) socket.destroy();
    },
    start: () => once(relay.listen(url.port, '127.0.0.1').unref(), 'listening'),
    /** Answers nothing and breaks nothing. */
    freeze() {
      isFrozen = true;
      for (const socket of sockets) socket.pause();
    },
    thaw() {
      isFrozen = false;
      for (const socket of sockets) socket.resume();
    },
  };
}
