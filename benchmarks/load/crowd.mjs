// Many runners and many runs, with a check that each run was handed out once and passed.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from './client.mjs';
import { Runner } from './runner.mjs';
import { SHOP } from './stage.mjs';

const CASES = 100;
const STEPS = 3;
/** Without a rate, this many submissions are under way at a time. */
const SUBMITTERS = 64;
/** Time for every runner's first poll to arrive. */
const SETTLING_MS = 2000;

/**
 * @typedef {import('./stage.mjs').Stage} Stage
 * @typedef {object} Size
 * @property {number} runners
 * @property {number} runs
 * @property {number} [rate] In runs a second. Without it, they are submitted as fast as the servers answer.
 * @property {boolean} [kills] The first server gets SIGKILL once half of the runs have finished.
 * @property {boolean} [screenshots] Each step has a screenshot.
 */

/** @param {Stage} stage @param {Size} size */
export async function crowd(stage, { runners: runnerCount, runs: runCount, rate, kills, screenshots }) {
  const cases = [];
  const runners = [await Runner.register(stage, 0)];
  while (cases.length < CASES) {
    cases.push(await stage.record(runners[0], `Case ${cases.length}`, STEPS));
  }
  while (runners.length < runnerCount) runners.push(await Runner.register(stage, runners.length));

  const runs = Array.from({ length: runCount }, () => ({ leases: [] }));
  const allFinished = new Promise((resolve, reject) => {
    let finished = 0;
    const work = async (runner) => {
      for (;;) {
        const lease = await runner.claim();
        // A lease does not name its run, so each run has a base URL of its own.
        const run = runs[lease.job.work.run.cases[0].base_url.slice(SHOP.length + 1)];
        run.claimMs = performance.now() - run.sentAt;
        run.leases.push(runner.id);
        await runner.pass(lease, screenshots);
        if (++finished === runCount) resolve();
        if (kills && finished === runCount >> 1) await stage.servers[0].kill();
      }
    };
    for (const runner of runners) work(runner).catch(reject);
  });
  await sleep(SETTLING_MS);

  Client.retries = 0;
  const [before, beganAt] = [stage.cpu, performance.now()];
  let next = 0;
  const submit = async (client) => {
    for (let number; (number = next++) < runCount; ) {
      // A submission that is late counts from when it was due.
      const dueAt = rate && beganAt + (number * 1000) / rate;
      if (dueAt > performance.now()) await sleep(dueAt - performance.now());
      runs[number].sentAt = Math.min(dueAt || Infinity, performance.now());
      const request = { base_url: `${SHOP}/${number}`, idempotency_key: `run ${number}` };
      runs[number].id = (await client.post(`/cases/${cases[number % CASES]}/runs`, request)).id;
    }
  };
  await Promise.all([allFinished, ...Array.from({ length: SUBMITTERS }, (_, turn) => submit(stage.client(turn)))]);
  const [after, seconds] = [stage.cpu, (performance.now() - beganAt) / 1000];
  const figures = {
    perSecond: runCount / seconds,
    claimMs: runs.map((run) => run.claimMs),
    cpuPerRun: Object.fromEntries(Object.keys(after).map((name) => [name, (after[name] - before[name]) / runCount])),
    peakMb: Math.max(...stage.servers.map((server) => server.usage.peakMb)),
    retries: Client.retries,
  };
  await check(stage, runs);
  return figures;
}

/** @param {Stage} stage @param {{id: string, leases: string[]}[]} runs Each with the runners that were given it. */
async function check(stage, runs) {
  const [client, stored] = [stage.client(1), new Map()];
  for (let query = ''; query !== undefined; ) {
    const page = await client.send('GET', `/projects/${stage.setup.project_id}/runs${query}`);
    for (const run of page.items) stored.set(run.id, run);
    query = page.next_cursor ? `?cursor=${page.next_cursor}` : undefined;
  }
  assert.equal(stored.size, runs.length, 'each submission made one run');
  for (const { id, leases } of runs) {
    assert.equal(stored.get(id).status, 'passed', id);
    assert.deepEqual(leases, [stored.get(id).runner_id], `${id} was handed out once`);
  }
}
