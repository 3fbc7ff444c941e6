// Real `cuecast serve` processes on a new database, with cases to run, and what Linux says they cost.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from './client.mjs';

export const SHOP = 'https://shop.example';
export const BINARY = process.env.CUECAST_BIN ?? 'target/release/cuecast';
const { CUECAST_TEST_POSTGRES: CLUSTER, CUECAST_TEST_POSTGRES_PID: POSTMASTER } = process.env;
const MS_PER_TICK = 10;

export const ENGINE = CLUSTER ? 'two servers on PostgreSQL' : 'one server on SQLite';

/**
 * With that of the children that it has waited for.
 * @param {number | string} pid
 */
function cpuMs(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * MS_PER_TICK, 0);
  } catch {
    return 0;
  }
}

function postgresCpuMs() {
  if (!CLUSTER) return 0;
  const children = readFileSync(`/proc/${POSTMASTER}/task/${POSTMASTER}/children`, 'utf8').trim().split(' ');
  return [POSTMASTER, ...children].reduce((sum, pid) => sum + cpuMs(pid), 0);
}

class Server {
  #last;

  /** @param {NodeJS.ProcessEnv} env */
  async start(env) {
    this.process = spawn(BINARY, ['serve', '--listen', '127.0.0.1:0'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
    this.process.once('exit', () => (this.#last ??= {}));
    this.port = Number(/:(\d+)\n/.exec(await once(this.process.stdout, 'data'))[1]);
    return this;
  }

  get usage() {
    if (this.#last) return this.#last;
    const status = readFileSync(`/proc/${this.process.pid}/status`, 'utf8');
    const megabytes = (name) => new RegExp(`${name}:\\s+(\\d+)`).exec(status)?.[1] / 1024;
    return { cpuMs: cpuMs(this.process.pid), peakMb: megabytes('VmHWM'), nowMb: megabytes('VmRSS') };
  }

  async kill() {
    if (this.#last) return;
    this.#last = this.usage;
    this.process.kill('SIGKILL');
    await once(this.process, 'exit');
  }
}

export class Stage {
  servers = [];
  #clients = [];
  #data = mkdtempSync(join(tmpdir(), 'cuecast-load-'));

  /**
   * Gives `use` a stage, and clears it away afterwards.
   * @param {(stage: Stage) => Promise<void>} use
   */
  static async with(use) {
    const stage = new Stage();
    const abandon = () => stage.servers.forEach((server) => server.process.kill('SIGKILL'));
    process.on('exit', abandon);
    try {
      await stage.#start();
      return await use(stage);
    } finally {
      for (const client of stage.#clients) client.close();
      await Promise.all(stage.servers.map((server) => server.kill()));
      rmSync(stage.#data, { recursive: true });
      process.off('exit', abandon);
    }
  }

  async #start() {
    const owner = (this.credentials = { email: 'owner@example.test', password: randomUUID() });
    const env = { RUST_LOG: process.env.RUST_LOG, CUECAST_DATA: this.#data, CUECAST_PASSWORD: owner.password };
    if (CLUSTER) {
      const name = `load_${Date.now()}`;
      execFileSync('psql', ['--quiet', '--no-psqlrc', CLUSTER, '--command', `CREATE DATABASE ${name}`]);
      env.CUECAST_DATABASE_URL = new URL(name, CLUSTER).href;
    }
    this.setup = JSON.parse(execFileSync(BINARY, ['init', '--email', owner.email, '--project', 'Shop', '--json'], { env }));
    while (this.servers.length < (CLUSTER ? 2 : 1)) this.servers.push(await new Server().start(env));
    this.idleMb = this.servers[0].usage.nowMb;
    this.owner = this.client(0, (await this.client(0).post('/session', owner)).secret);
    await this.owner.send('PUT', `/projects/${this.setup.project_id}/allowed-origins`, { origins: [SHOP] });
  }

  /** @param {number} turn Which server it starts with. @param {string} [token] */
  client(turn, token = this.setup.api_token) {
    const ports = this.servers.map((server) => server.port);
    this.#clients.push(new Client(ports, turn, token));
    return this.#clients.at(-1);
  }

  /** In milliseconds so far. */
  get cpu() {
    const { user, system } = process.cpuUsage();
    const servers = this.servers.reduce((sum, server) => sum + server.usage.cpuMs, 0);
    return { servers, postgres: postgresCpuMs(), generator: (user + system) / 1000 };
  }

  /** @param {string} name @param {object} args */
  async tool(name, args) {
    const response = await fetch(`http://127.0.0.1:${this.servers[0].port}/mcp`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${this.setup.api_token}`,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } }),
    });
    const { result } = JSON.parse([...(await response.text()).matchAll(/^data: ?(\{.*)$/gm)].at(-1)[1]);
    if (result.isError) throw new Error(`${name}: ${result.content[0].text}`);
    return result.structuredContent;
  }

  /**
   * Records a case of clicks, as an agent and `runner` would.
   * @param {import('./runner.mjs').Runner} runner
   * @param {string} name
   * @param {number} stepCount
   */
  async record(runner, name, stepCount) {
    const { recording_id } = await this.tool('start_recording', { name, start_url: SHOP, wait_seconds: 0 });
    const path = `/runner/leases/${(await runner.claim()).id}`;
    const steps = Array.from({ length: stepCount }, (_, index) => {
      const element = { kind: 'command', tag: 'button', role: 'button', name: `Button ${index}` };
      return { action: 'click', target: { locator: { element } } };
    });
    await runner.http.post(`${path}/commands/1/reply`, { outcome: { status: 'ok' }, first_step: 0, steps, secrets: [] });
    const { case_id } = await this.tool('finish_recording', { recording_id });
    await runner.http.post(`${path}/finish`, {});
    return case_id;
  }
}
