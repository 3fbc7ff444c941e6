// Operating the real binary: its log, its metrics, stopping, backing up and restoring.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chownSync, copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { launch, run, scratch, startCueCast } from './support/index.mjs';

const env = { RUST_LOG: 'trace', CUECAST_LOG_FORMAT: 'json', CUECAST_METRICS_LISTEN: '127.0.0.1:0' };
const cuecast = await startCueCast({ runner: false, env });
after(() => cuecast.close());

async function rest(route, token, body, url = cuecast.url) {
  const [method, path] = route.split(' ');
  const reply = await fetch(`${url}/api/v1${path}`, { method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  return JSON.parse((await reply.text()) || 'null');
}

const { secret: session, user_id: owner } = await rest('POST /session', '', cuecast.owner);

async function projectsIn(t, data) {
  const server = launch(['serve', '--data', data, '--listen', '127.0.0.1:0']);
  t.after(() => server.stop());
  const [, url] = await server.printed(/listening on (\S+)\n/);
  return (await rest('GET /projects', cuecast.setup.api_token, undefined, url)).map((project) => project.name);
}

function assertRefused({ code, stderr }, reason) {
  assert.match(stderr, reason);
  assert.equal(code, 1);
}

test('metrics are served at their own address', async () => {
  const [, url] = await cuecast.server.printed(/Metrics are at (\S+)\n/);
  assert.match(await (await fetch(url)).text(), /^cuecast_http_requests_total\{method="POST",route="\/api\/v1\/session",status="200"\} 1$/m);
});

test('a backup of a running server is private, replaces no file, and restores', async (t) => {
  const [folder, data] = [scratch(), join(scratch(), '恢复')];
  const backUp = () => run(['backup', '备份.zip', '--data', cuecast.data], {}, folder);
  assert.match((await backUp()).stdout, /Wrote 备份.zip[^]*Wrote its key to 备份.zip.key/);
  assertRefused(await backUp(), /exists already/);
  assert.deepEqual(readdirSync(folder).sort(), ['备份.zip', '备份.zip.key']);
  rmSync(join(folder, '备份.zip'));
  assert.equal((await backUp()).code, 0, 'the same key may be there already');

  const restore = (into) => run(['restore', '备份.zip', '--data', into], {}, folder);
  assertRefused(await restore(cuecast.data), /in use by a CueCast already/);
  assert.match((await restore(data)).stdout, /Restored the database as of 20/);
  for (const file of [join(folder, '备份.zip'), join(folder, '备份.zip.key'), join(data, 'secret.key')]) assert.equal(statSync(file).mode & 0o777, 0o600);
  assert.deepEqual(await projectsIn(t, data), ['Tests']);
});

test('a backup of the wrong folder leaves nothing behind', async () => {
  const folder = scratch();
  assertRefused(await run(['backup', 'a.zip'], {}, folder), /There is no database in cuecast-data/);
  assert.deepEqual(readdirSync(folder), []);
});

test('the key file may move into the environment, and start-up stops without it', async (t) => {
  const [file, data] = [join(scratch(), 'a.zip'), scratch()];
  assert.match((await run(['backup', file, '--data', cuecast.data, '--without-key'])).stdout, /does not hold the key/);
  const CUECAST_SECRET_KEY = readFileSync(join(cuecast.data, 'secret.key'), 'base64');
  assert.equal((await run(['restore', file, '--data', data], { CUECAST_SECRET_KEY })).code, 0);
  const serve = ['serve', '--data', data, '--listen', '127.0.0.1:0'];
  assertRefused(await run(serve), /^error: Cannot use the key file .*\n$/);
  assertRefused(await run(serve, { CUECAST_SECRET_KEY: Buffer.alloc(32).toString('base64') }), /is not this database's key/);
  const server = launch(serve, { CUECAST_SECRET_KEY });
  t.after(() => server.stop());
  await server.printed(/listening on/);
});

test('the key is rotated only while the server is stopped', async () => {
  const [rotate, key] = [() => run(['rotate-key', '--data', cuecast.data]), () => readFileSync(join(cuecast.data, 'secret.key'))];
  const old = key();
  assertRefused(await rotate(), /Stop every server/);
  await cuecast.stopServer('SIGKILL');
  const [keyFile, nightly] = [join(cuecast.data, 'secret.key'), join(scratch(), 'nightly.zip')];
  if (process.getuid() === 0) chownSync(keyFile, 65534, 0);
  const owner = statSync(keyFile).uid;
  writeFileSync(`${nightly}.key`, old);
  const [, retired] = (await rotate()).stdout.match(/The old one is (\S+)\. /);
  assert.deepEqual(readFileSync(retired), old);
  assert.notDeepEqual(key(), old);
  assert.equal(statSync(keyFile).uid, owner);

  const [, aside] = (await run(['backup', '--data', cuecast.data, nightly])).stdout.match(/earlier backups is now (\S+)\.\n/);
  assert.deepEqual([readFileSync(aside), readFileSync(`${nightly}.key`)], [old, key()]);
  await cuecast.startServer();
});

test('SIGTERM lets a request finish, and leaves the database in one file', async (t) => {
  const headers = { authorization: `Bearer ${session}`, expect: '100-continue' };
  const underWay = request(`${cuecast.url}/api/v1/projects`, { method: 'POST', headers });
  await once(underWay, 'continue');
  const stopped = cuecast.stopServer();
  await cuecast.server.printed(/"message":"stopping"/);
  underWay.end('{"name": "Late"}');
  const [reply] = await once(underWay, 'response');
  assert.deepEqual([reply.resume().statusCode, (await stopped).code], [200, 0]);

  const copy = join(scratch(), 'data');
  mkdirSync(copy);
  for (const name of ['cuecast.db', 'secret.key']) copyFileSync(join(cuecast.data, name), join(copy, name));
  assert.deepEqual(await projectsIn(t, copy), ['Tests', 'Late']);
  await cuecast.startServer();
});

test('the log is JSON that names routes and callers, and at its fullest holds no secret', async () => {
  const value = 'plum-Lantern-7';
  const draft = { name: 'Staging', base_url: 'http://localhost:3000' };
  const environment = await rest(`POST /projects/${cuecast.setup.project_id}/environments`, session, draft);
  await rest(`PUT /environments/${environment.id}/secrets/pin`, session, { value });
  await rest(`PUT /environments/${environment.id}/secrets/pin`, session, { value: [value], [value]: value });
  await rest('POST /session', '', { email: `${value}@example.test`, password: value });
  const token = await rest('POST /tokens', session, { name: 'CI' });
  const { code } = await rest('POST /invitations', session, { email: 'lin@example.test', role: 'member' });
  for (const path of [`/join?code=${code}`, `/${value}`, `/api/v1/runs/${value}?wait_seconds=${value}`]) {
    await fetch(cuecast.url + path, { redirect: 'manual', headers: { authorization: `Bearer ${token.secret}`, cookie: `a=${value}` } });
  }

  const lines = (await cuecast.stopServer()).stderr.trim().split('\n').map((line) => JSON.parse(line));
  const answered = lines.find((line) => line.message === 'answered' && line.span.route === '/api/v1/tokens');
  assert.deepEqual([answered.level, answered.status, answered.span.method, answered.span.caller], ['INFO', 200, 'POST', owner]);
  assert.equal(lines.find((line) => line.action === 'api_token_created').subject, token.id);
  for (const secret of [value, code, token.secret, session, cuecast.owner.password, cuecast.setup.api_token]) {
    assert.ok(!cuecast.logs().includes(secret), secret);
  }
});
