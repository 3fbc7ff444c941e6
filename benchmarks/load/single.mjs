// One runner on an otherwise idle server: how soon it gets a run, how soon the caller hears, and what a step costs.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { PASSED_CASE, Runner, passedStep } from './runner.mjs';

const WAKE_SAMPLES = 100;
const STEPS_TIMED = 3000;
/** Time for a poll, or a waiting call, to go idle. */
const SETTLING_MS = 30;

/** @typedef {import('./stage.mjs').Stage} Stage */

/** @param {Stage} stage */
export async function single(stage) {
  // With two servers, the runner is on the one that the agent is not.
  const runner = await Runner.register(stage, 1);
  const [claimMs, returnMs] = [[], []];
  const case_id = await stage.record(runner, 'Short', 3);
  while (claimMs.length < WAKE_SAMPLES) {
    const claiming = runner.claim();
    await sleep(SETTLING_MS);
    const sentAt = performance.now();
    const waiting = stage.tool('run_case', { case_id });
    const path = `/runner/leases/${(await claiming).id}`;
    claimMs.push(performance.now() - sentAt);
    await runner.http.post(`${path}/results`, { results: [...[0, 1, 2].map(passedStep), ...PASSED_CASE] });
    await sleep(SETTLING_MS);
    const finishedAt = performance.now();
    await runner.http.post(`${path}/finish`, {});
    assert.equal((await waiting).status, 'passed');
    returnMs.push(performance.now() - finishedAt);
  }
  const stepCpuMs = { 100: await stepCost(stage, runner, 100), 1000: await stepCost(stage, runner, 1000) };
  return { claimMs, returnMs, stepCpuMs, idleMb: stage.idleMb, usedMb: stage.servers[0].usage.nowMb };
}

/**
 * The CPU time of a whole run for each step, where each result is sent alone and a `run_case` follows the progress.
 * @param {Stage} stage
 * @param {Runner} runner
 * @param {number} stepCount
 */
async function stepCost(stage, runner, stepCount) {
  const case_id = await stage.record(runner, `${stepCount} steps`, stepCount);
  const before = stage.cpu;
  for (let done = 0; done < STEPS_TIMED; done += stepCount) {
    const waiting = stage.tool('run_case', { case_id });
    const path = `/runner/leases/${(await runner.claim()).id}`;
    await runner.http.post(`${path}/heartbeat`, { wait_ms: 0 });
    for (let index = 0; index < stepCount; index++) {
      await runner.http.post(`${path}/results`, { results: [passedStep(index)] });
    }
    await runner.http.post(`${path}/results`, { results: PASSED_CASE });
    await runner.http.post(`${path}/finish`, {});
    assert.equal((await waiting).status, 'passed');
  }
  const after = stage.cpu;
  return (after.servers + after.postgres - before.servers - before.postgres) / STEPS_TIMED;
}
