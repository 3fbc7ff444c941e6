// Runs Schemathesis against a throwaway server, and fails on any 5xx: node scripts/fuzz-api.mjs [ITS OPTIONS...]
// It needs `schemathesis` on PATH and a debug build. CUECAST_TEST_POSTGRES, if set, is an empty database to use.
// The server starts from a sample's backup, so that requests reach real cases, runs and repairs.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, launch, run, scratch } from '../tests/support/process.mjs';

const SAMPLE = join(ROOT, 'server/tests/data/schema-5');
const facts = JSON.parse(readFileSync(join(SAMPLE, 'facts.json'), 'utf8'));
/** These would end the session that every request uses. */
const SPARED = '^DELETE /api/v1/session$|^PUT /api/v1/session/password$';

const folder = scratch();
const database = process.env.CUECAST_TEST_POSTGRES;
const storage = ['--data', join(folder, 'data'), ...(database ? ['--database-url', database] : [])];
const restored = await run(['restore', join(SAMPLE, 'backup.zip'), ...storage]);
assert.equal(restored.code, 0, restored.stderr);
const server = launch(['serve', '--listen', '127.0.0.1:0', ...storage]);
const [, url] = await server.printed(/listening on (\S+)\n/);

async function post(path, token, body) {
  const headers = { authorization: `Bearer ${token}` };
  return (await fetch(`${url}/api/v1${path}`, { method: 'POST', headers, body: JSON.stringify(body) })).json();
}

/** Runs are refused while no runner is online. This one has no browser, and ends each job at once. */
async function takeJobs() {
  const asRunner = (path, body) => post(`/runner${path}`, facts.setup.runner_token, body);
  const { runner_id } = await asRunner('/register', { device_id: 'fuzz', name: 'Fuzz', version: '1', protocol: 2 });
  for (;;) {
    const { lease, error } = await asRunner('/claim', { runner_id, claim_id: randomUUID(), wait_ms: 20_000 });
    if (error) return;
    if (lease) await asRunner(`/leases/${lease.id}/finish`, {});
  }
}

/** The sample's own things, by the names of the routes' parameters. */
function realParameters() {
  const known = JSON.stringify(facts);
  const prefixes = { project: 'proj', case: 'case', group: 'group', plan: 'plan', environment: 'env', run: 'run', repair: 'repair' };
  const ids = Object.entries(prefixes).map(([name, prefix]) => [`${name}_id`, known.match(`${prefix}_[0-9a-f]{24}`)[0]]);
  return Object.fromEntries(ids.map(([name, id]) => [`path.${name}`, id]));
}

async function fuzz(parameters, spared) {
  const settings = Object.entries({ ...parameters, 'query.wait_seconds': 0 });
  const config = join(folder, 'schemathesis.toml');
  writeFileSync(config, `[parameters]\n${settings.map(([name, value]) => `"${name}" = ${JSON.stringify(value)}\n`).join('')}`);
  const { secret } = await post('/session', '', facts.owner);
  const args = ['--config-file', config, 'run', `${url}/api/v1/openapi.json`, '--checks', 'not_a_server_error'];
  args.push('--header', `Authorization: Bearer ${secret}`, '--exclude-name-regex', spared, ...process.argv.slice(2));
  const [code] = await once(spawn('schemathesis', args, { cwd: folder, stdio: 'inherit' }), 'close');
  process.exitCode ||= code;
}

takeJobs().catch(() => {});
await fuzz(realParameters(), `${SPARED}|^DELETE |/delete$`);
await fuzz({}, SPARED);
process.stderr.write((await server.stop()).stderr);
