// The official TypeScript clients, one for each protocol revision.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { assertPassed, button, click, connectMcp, serveApp, startCueCast } from './support/index.mjs';

const TOOLS = `cancel_recording cancel_run finish_recording get_case get_plan get_report get_run get_screenshot
  get_snapshot list_cases list_flows list_groups list_plans list_projects list_runners list_runs match_cases
  record_actions run_case run_group run_plan start_recording`.split(/\s+/);

const cuecast = await startCueCast();
const app = await serveApp({ '/': `<button onclick="saw('saved')">Save</button>` });
after(() => Promise.all([cuecast.close(), app.close()]));
const case_id = await cuecast.write(app.url(), [click(button('Save'))]);

const CLIENTS = {
  async '2025-11-25'() {
    const client = await connectMcp(cuecast.url, cuecast.setup.api_token);
    const call = (params, options) => client.callTool(params, undefined, options);
    return { client, call, spoken: client.transport.protocolVersion };
  },
  async '2026-07-28'() {
    const client = new Client({ name: 'tests', version: '1' }, { versionNegotiation: { mode: 'auto' } });
    const requestInit = { headers: { authorization: `Bearer ${cuecast.setup.api_token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', cuecast.url), { requestInit }));
    const call = (params, options) => client.callTool(params, options);
    return { client, call, spoken: client.getNegotiatedProtocolVersion() };
  },
};

for (const [revision, connect] of Object.entries(CLIENTS)) {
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
