// Two servers that share only a PostgreSQL database, a bucket and a key. It needs `scripts/with-services postgres s3`.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { connectMcp } from './support/cuecast.mjs';
import { HAS_DISPLAY, launch, run, scratch, until } from './support/process.mjs';

const { CUECAST_TEST_POSTGRES: cluster, CUECAST_TEST_S3: endpoint, CUECAST_TEST_S3_SECRET: secret } = process.env;
const skip = !(cluster && endpoint) && 'it needs scripts/with-services postgres s3';

const PAGE = `<!doctype html><title>Shop</title><label>Password <input type=password></label>
  <button onclick="fetch('/order', { method: 'POST' }).then(() => (this.nextSibling.textContent = '已下单'))">Order</button><p></p>`;

test('an agent on one server records and replays with a runner on the other', { skip }, async (context) => {
  const env = {
    // The driver would quote a parameter that it does not know.
    CUECAST_DATABASE_URL: `${cluster}?sslpassword=${new URL(cluster).password}`,
    CUECAST_PICTURES_URL: 's3://pictures/two-servers',
    CUECAST_SECRET_KEY: randomBytes(32).toString('base64'),
    CUECAST_PASSWORD: 'long enough',
    AWS_ENDPOINT: endpoint,
    AWS_ALLOW_HTTP: 'true',
    AWS_ACCESS_KEY_ID: 'tester',
    AWS_SECRET_ACCESS_KEY: secret,
    RUST_LOG: 'trace',
  };
  const folders = [scratch(), scratch()];
  const servers = folders.map((data) => launch(['serve', '--data', data, '--listen', '127.0.0.1:0'], env));
  context.after(() => Promise.all(servers.map((server) => server.stop())));
  const [[, agentsUrl], [, runnersUrl]] = await Promise.all(servers.map((it) => it.printed(/listening on (\S+)\n/)));
  const owner = ['--data', scratch(), '--email', 'owner@example.test'];
  const setup = JSON.parse((await run(['init', ...owner, '--project', 'Shop', '--json'], env)).stdout);
  assert.equal((await run(['reset-password', ...owner], env)).code, 0);

  let orders = 0;
  const shop = createServer((request, response) => {
    if (request.method === 'POST') orders++;
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(PAGE);
  }).listen(0, '127.0.0.1');
  await once(shop, 'listening');
  const pairing = { CUECAST_URL: runnersUrl, CUECAST_RUNNER_TOKEN: setup.runner_token };
  const runner = launch(['runner', ...(HAS_DISPLAY ? [] : ['--headless'])], pairing);
  const client = await connectMcp(agentsUrl, setup.api_token);
  context.after(() => Promise.all([client.close(), runner.stop(), shop.close()]));
  const call = async (name, args) => {
    const reply = await client.callTool({ name, arguments: args }, undefined, { timeout: 150_000 });
    assert.ok(!reply.isError, reply.content[0].text);
    return reply.structuredContent ?? reply.content[0];
  };
  await until('the runner', async () => (await call('list_runners', {})).runners[0]?.online);

  const start_url = `http://127.0.0.1:${shop.address().port}/`;
  const { recording_id } = await call('start_recording', { name: 'Order', start_url });
  const actions = [
    { action: 'fill', target: { label: 'Password' }, value: 'quince-Lantern-47' },
    { action: 'click', target: { role: 'button', name: 'Order' } },
    { action: 'assert_text', value: '已下单' },
  ];
  assert.equal((await call('record_actions', { recording_id, actions })).status, 'ok');
  const { case_id } = await call('finish_recording', { recording_id });
  const { run_id, status } = await call('run_case', { case_id });
  assert.deepEqual({ status, orders }, { status: 'passed', orders: 2 });

  await servers[1].stop('SIGKILL');
  assert.match((await call('get_screenshot', { run_id })).data, /^\/9j\//);
  for (const folder of folders) assert.deepEqual(readdirSync(folder, { recursive: true }), ['pictures']);
  const logs = servers.map((server) => server.output()).join('');
  assert.match(logs, /TRACE/);
  for (const hidden of [new URL(cluster).password, secret, env.CUECAST_SECRET_KEY]) assert.ok(!logs.includes(hidden));
});
