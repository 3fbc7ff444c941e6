// The official MCP clients of both protocol revisions: over HTTP, and over stdio through `cuecast mcp`.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { Client as NewClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { folder } from './support/home.mjs';
import { BINARY, assertPassed, button, click, connectMcp, serveApp, startCueCast, until } from './support/index.mjs';

const cuecast = await startCueCast({ headless: true });
const app = await serveApp({ '/': `<button onclick="saw('saved')">Save</button>` });
const case_id = await cuecast.write(app.url(), [click(button('Save'))]);
/** While this is open the runner is busy, so a run waits for as long as a test needs. */
let recording;

/** The requests that are open between the bridge and the server. */
const passing = new Set();
const proxy = createServer((incoming, outgoing) => {
  const onward = request(new URL(incoming.url, cuecast.url), { method: incoming.method, headers: incoming.headers }, (reply) => {
    reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
  });
  incoming.pipe(onward.on('error', () => outgoing.destroy()));
  passing.add(outgoing);
  outgoing.on('close', () => passing.delete(outgoing) && onward.destroy());
}).listen(0, '127.0.0.1');
await once(proxy, 'listening');
after(() => Promise.all([cuecast.close(), app.close(), proxy.close()]));

const env = { ...folder().env, CUECAST_URL: `http://127.0.0.1:${proxy.address().port}`, CUECAST_TOKEN: cuecast.setup.api_token };
const program = { command: BINARY, args: ['mcp'], env, stderr: 'ignore' };
const identity = { name: 'tests', version: '1' };

const TOOLS = `accept_outcome archive_case cancel_recording cancel_run create_group finish_recording get_case get_plan
  get_report get_run get_screenshot get_snapshot list_cases list_flows list_groups list_plans list_projects
  list_proposals list_runners list_runs match_cases
  record_actions run_case run_cases run_group run_plan start_recording update_case`.split(/\s+/);

const HTTP_CLIENTS = {
  async '2025-11-25'() {
    const client = await connectMcp(cuecast.url, cuecast.setup.api_token);
    const call = (params, options) => client.callTool(params, undefined, options);
    return { client, call, spoken: client.transport.protocolVersion };
  },
  async '2026-07-28'() {
    const client = new NewClient(identity, { versionNegotiation: { mode: 'auto' } });
    const requestInit = { headers: { authorization: `Bearer ${cuecast.setup.api_token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', cuecast.url), { requestInit }));
    const call = (params, options) => client.callTool(params, options);
    return { client, call, spoken: client.getNegotiatedProtocolVersion() };
  },
};

for (const [revision, connect] of Object.entries(HTTP_CLIENTS)) {
  test(`the ${revision} client lists the tools and runs a case`, async (context) => {
    const { client, call, spoken } = await connect();
    context.after(() => client.close());
    assert.equal(spoken, revision);
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((tool) => tool.name).sort(), TOOLS);

    app.swap();
    const progress = [];
    const onprogress = ({ message }) => progress.push(message);
    const reply = await call({ name: 'run_case', arguments: { case_id } }, { onprogress, timeout: 120_000 });
    assertPassed(reply.structuredContent);
    assert.deepEqual(JSON.parse(reply.content[0].text), reply.structuredContent);
    assert.deepEqual(app.events, ['saved']);
    assert.equal(progress[0], '0 of 1 steps done');
  });
}

const STDIO_CLIENTS = {
  async '2025-11-25'() {
    const client = new Client(identity);
    await client.connect(new StdioClientTransport(program));
    return { client, call: (params, options) => client.callTool(params, undefined, options) };
  },
  async '2026-07-28'() {
    const client = new NewClient(identity, { versionNegotiation: { mode: 'auto' } });
    await client.connect(new NewTransport(program));
    assert.equal(client.getNegotiatedProtocolVersion(), '2026-07-28');
    return { client, call: (params, options) => client.callTool(params, options) };
  },
};

for (const [revision, connect] of Object.entries(STDIO_CLIENTS)) {
  test(`${revision}: a waiting call gets progress, holds up no other, and can be cancelled`, async (context) => {
    recording ??= await cuecast.startRecording(app.url());
    const { client, call } = await connect();
    context.after(() => client.close());
    const tool = async (name, args, options) => (await call({ name, arguments: args }, options)).structuredContent;
    const { run_id } = await tool('run_case', { case_id, wait: false });
    async function wait(options) {
      const progress = [];
      const ended = tool('get_run', { run_id, wait_seconds: 600 }, { onprogress: ({ message }) => progress.push(message), ...options });
      assert.equal(await until('progress', () => progress[0]), '0 of 1 steps done');
      return { ended };
    }

    const abort = new AbortController();
    const cancelled = await wait({ signal: abort.signal });
    abort.abort();
    await assert.rejects(cancelled.ended);
    await until('the cancelled call to close', () => passing.size === 0);

    const broken = await wait();
    for (const reply of passing) reply.destroy();
    await assert.rejects(broken.ended, /the connection to the server broke/);

    const waiting = await wait();
    assert.equal((await tool('get_run', { run_id })).status, 'queued', 'the run outlives its calls');
    await tool('cancel_run', { run_id });
    assert.equal((await waiting.ended).status, 'cancelled');
  });
}

test('every line of output answers a line of input, whatever is logged', async () => {
  const bridge = spawn(BINARY, ['mcp'], { env: { ...env, CUECAST_TOKEN: 'cuecast_api_wrong', RUST_LOG: 'trace' } });
  bridge.stderr.resume();
  bridge.stdin.end(Buffer.concat([Buffer.from([0xff, 10]), Buffer.from('\r\n[]\n{"jsonrpc":"2.0","id":"甲","method":"tools/list"}\r\n')]));
  const replies = (await text(bridge.stdout)).trimEnd().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual(replies.map(({ id, error }) => [id, error.code]), [[null, -32700], [null, -32600], ['甲', -32603]]);
  assert.match(replies[2].error.message, /does not know that token/);
});

test('doctor passes once a runner is online', async () => {
  await recording?.cancel();
  const { code, stdout } = await folder().cuecast(['doctor'], { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token });
  assert.match(stdout, new RegExp(`ok +runner +${cuecast.runner.name}`));
  assert.equal(code, 0);
});
