// The whole product, driven from outside: its commands, and MCP through the official client.
import { randomUUID } from 'node:crypto';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ownersApi } from './home.mjs';
import { HAS_DISPLAY, launch, run, scratch, until } from './process.mjs';

const ACTIONS_PER_CALL = 30;
const RUN_LIMIT_SECONDS = 240;
const CALL_LIMIT_MS = (RUN_LIMIT_SECONDS + 30) * 1000;

/**
 * Starts a server on new data, and a runner unless `runner` is false. `env` goes to both.
 * Chrome is headed wherever there is a display, which `scripts/test` sees to.
 */
export async function startCueCast({ headless = !HAS_DISPLAY, runner = true, runnerArgs = [], env = {} } = {}) {
  const cuecast = new CueCast(headless, env);
  try {
    await cuecast.init();
    await cuecast.startServer();
    if (runner) cuecast.runner = await cuecast.startRunner(runnerArgs);
    return cuecast;
  } catch (error) {
    await cuecast.close();
    throw new Error(`CueCast did not start: ${error.message}\n${cuecast.logs()}`, { cause: error });
  }
}

export async function connectMcp(url, token) {
  const client = new Client({ name: 'cuecast-tests', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
  return client;
}

class CueCast {
  data = scratch();
  owner = { email: 'owner@example.test', password: randomUUID() };
  /** {project_id, api_token, runner_token} */
  setup;
  url;
  server;
  /** For the next start of the server. */
  serverArgs = [];
  runner;
  /** The MCP SDK's client. */
  client;
  /** Every MCP reply so far, as {tool, reply}. */
  transcript = [];
  #processes = [];
  #api;
  #headless;
  #env;

  constructor(headless, env) {
    this.#headless = headless;
    this.#env = env;
  }

  async init() {
    const args = ['init', '--data', this.data, '--email', this.owner.email, '--project', 'Tests', '--json'];
    const { code, stdout, stderr } = await run(args, { ...this.#env, CUECAST_PASSWORD: this.owner.password });
    if (code !== 0) throw new Error(stderr);
    this.setup = JSON.parse(stdout);
  }

  /** Takes a free port the first time, and the same one after that. */
  async startServer() {
    const address = this.url ? new URL(this.url).host : '127.0.0.1:0';
    this.server = this.#launch(['serve', '--data', this.data, '--listen', address, ...this.serverArgs]);
    [, this.url] = await this.server.printed(/listening on (\S+)\n/);
    this.client = await connectMcp(this.url, this.setup.api_token);
  }

  async stopServer(signal) {
    await this.client.close();
    return this.server.stop(signal);
  }

  async restartServer(signal) {
    await this.stopServer(signal);
    await this.startServer();
  }

  /** Starts a runner and waits until the server lists it as online. Returns its process, with `id` and `name`. */
  async startRunner(args = [], env = {}) {
    const naming = args.includes('--name') ? [] : ['--name', `Runner ${this.#processes.length}`];
    const pairing = { CUECAST_URL: this.url, CUECAST_RUNNER_TOKEN: this.setup.runner_token };
    const mode = this.#headless ? ['--headless'] : [];
    const runner = this.#launch(['runner', ...mode, ...naming, ...args], { ...pairing, ...env });
    const [, name] = await runner.printed(/Runner "(.*)" takes jobs/);
    const { id } = await until(`${name} to come online`, async () => {
      const { runners } = await this.call('list_runners');
      return runners.find((listed) => listed.online && listed.name === name);
    });
    return { ...runner, id, name };
  }

  /** The tool's whole reply, refusals included. */
  async reply(tool, args = {}) {
    const reply = await this.client.callTool({ name: tool, arguments: args }, undefined, { timeout: CALL_LIMIT_MS });
    this.transcript.push({ tool, reply });
    return reply;
  }

  /** The tool's structured result. A refusal is thrown. */
  async call(tool, args) {
    const reply = await this.reply(tool, args);
    if (reply.isError) throw new Error(`${tool} was refused: ${reply.content[0]?.text}`);
    return reply.structuredContent;
  }

  /** Opens a recording: the result of `start_recording`, with the tools that go on from there. */
  async startRecording(url, options = {}) {
    const { project_id } = this.setup;
    const started = await this.call('start_recording', { project_id, name: 'A case', start_url: url, ...options });
    const call = (tool, args) => this.call(tool, { recording_id: started.recording_id, ...args });
    return {
      ...started,
      act: (...actions) => call('record_actions', { actions }),
      getSnapshot: (args) => call('get_snapshot', args),
      finish: (args) => call('finish_recording', args),
      cancel: () => call('cancel_recording'),
    };
  }

  /** Records and saves a case, and returns its id. An action that needs attention is thrown, as `error.result`. */
  async record(url, actions, options) {
    const recording = await this.startRecording(url, options);
    try {
      for (let first = 0; first < actions.length; first += ACTIONS_PER_CALL) {
        const result = await recording.act(...actions.slice(first, first + ACTIONS_PER_CALL));
        if (result.status !== 'ok') throw Object.assign(new Error(JSON.stringify(result, null, 2)), { result });
      }
      return (await recording.finish()).case_id;
    } catch (error) {
      // An open recording would keep the runner from the next test.
      await Promise.allSettled([recording.cancel()]);
      throw error;
    }
  }

  /** Saves a case as the editor would, with no browser, and returns its id. For tests that are not about recording. */
  async write(url, actions, { name = `Case ${randomUUID()}` } = {}) {
    const api = await (this.#api ??= ownersApi(this));
    const { origin, pathname } = new URL(url);
    const stub = { key: name, name, base_url: origin, start_url: pathname, steps: [{ action: 'navigate', url: '/' }] };
    const file = { format: 'cuecast-project', version: 2, cases: [stub] };
    const { id } = (await api('POST', `/projects/${this.setup.project_id}/import`, file)).items.find(({ kind }) => kind === 'case');
    await api('PATCH', `/cases/${id}`, { revision: 1, steps: actions.map((action) => ({ new: action })) });
    return id;
  }

  /** Returns {run_id, status, report}. */
  replay(case_id, options = {}) {
    return this.call('run_case', { case_id, timeout_seconds: RUN_LIMIT_SECONDS, ...options });
  }

  /** Where a browser finds the console. */
  get consoleUrl() {
    return this.url.replace('127.0.0.1', 'cuecast.localhost');
  }

  /** All that the servers and runners have printed. */
  logs() {
    return this.#processes.map((each) => each.output()).join('');
  }

  async close() {
    await this.client?.close();
    for (const each of this.#processes.toReversed()) await each.stop();
  }

  #launch(args, env = {}) {
    this.#processes.push(launch(args, { ...this.#env, ...env }));
    return this.#processes.at(-1);
  }
}

/** Throws the run's failure unless it passed. */
export function assertPassed(run) {
  if (run.status === 'passed') return;
  throw new Error(`the run ended as ${run.status}: ${JSON.stringify(run.report?.failure ?? run, null, 2)}`);
}
