// Agents wait for one plan, while a runner reports each step by itself.
import { passedStep, Runner } from '../load/runner.mjs';
import { Stage } from '../load/stage.mjs';
import { underCap } from './cap.mjs';
import { exportOf } from './files.mjs';

const STEPS = 20;

/** @param {Runner} runner @param {{id: string}} lease @param {number} cases */
async function pass(runner, lease, cases) {
  const send = (path, body) => runner.http.post(`/runner/leases/${lease.id}/${path}`, body);
  for (let index = 0; index < cases; index++) {
    const slot = { case: index };
    await send('heartbeat', { wait_ms: 0 });
    for (let step = 0; step < STEPS; step++) await send('results', { results: [{ step: { ...passedStep(step).step, slot } }] });
    await send('results', { results: [{ case: { slot, verdict: { verdict: 'passed' }, duration_ms: 90 } }] });
  }
  await send('finish', {});
}

/**
 * @param {{cases: number, waits: number, cap: number}} size `cap` is how many bytes the server may grow by.
 * @returns {Promise<{growth: number, peak: number, cpuMsPerCase: number}>}
 */
export function waitForPlan({ cases, waits, cap }) {
  return Stage.with(async (stage) => {
    const file = exportOf(cases, STEPS);
    file.plans = [{ name: 'All', policy: 'run_all', cases: file.cases.map(({ key }) => key) }];
    const { items } = await stage.owner.post(`/projects/${stage.setup.project_id}/import`, file);
    const [runner, cpuMs] = [await Runner.register(stage, 0), stage.cpu.servers];
    const { outcome, ...memory } = await underCap(stage, cap, async () => {
      const call = { plan_id: items.at(-1).id, idempotency_key: 'one run' };
      const replies = Promise.all(Array.from({ length: waits }, () => stage.tool('run_plan', call)));
      await pass(runner, await runner.claim(), cases);
      return replies;
    });
    if (!outcome.every(({ report }) => report.counts.passed === cases)) throw new Error('A wait did not get the whole report.');
    return { ...memory, cpuMsPerCase: (stage.cpu.servers - cpuMs) / cases };
  });
}
