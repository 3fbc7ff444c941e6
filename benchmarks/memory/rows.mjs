// One case with many rows: saving them, submitting it, leasing it, and reporting each row.
import { passedStep, Runner } from '../load/runner.mjs';
import { Stage } from '../load/stage.mjs';
import { underCap } from './cap.mjs';

const STEPS = 20;
const COLUMNS = 10;

/**
 * @param {number} count
 * @returns {Promise<{ms: Record<string, number>, leaseBytes: number, growth: number}>} `growth` is that of submitting and leasing.
 */
export function runRows(count) {
  return Stage.with(async (stage) => {
    const runner = await Runner.register(stage, 0);
    const case_id = await stage.record(runner, 'Rows', STEPS);
    const ms = {};
    const timed = async (name, work) => {
      const began = performance.now();
      const result = await work();
      ms[name] = performance.now() - began;
      return result;
    };
    const cells = (row) => Array.from({ length: COLUMNS }, (_, column) => [`column${column}`, `Cell ${column} of row ${row}`]);
    const rows = Array.from({ length: count }, (_, row) => Object.fromEntries(cells(row)));
    // A run is refused unless a step uses a column, and the first step's button follows this one.
    rows[0].column0 = 'Button 0';
    await timed('save', () => stage.owner.send('PATCH', `/cases/${case_id}`, { revision: 1, rows }));
    const { outcome, growth } = await underCap(stage, Infinity, async () => ({
      run: await timed('submit', () => stage.owner.post(`/cases/${case_id}/runs`, {})),
      lease: await timed('lease', () => runner.claim()),
    }));
    const send = (path, body) => runner.http.post(`/runner/leases/${outcome.lease.id}/${path}`, body);
    await timed('results', async () => {
      for (let row = 0; row < count; row++) {
        const slot = { case: row };
        const steps = Array.from({ length: STEPS }, (_, step) => ({ step: { ...passedStep(step).step, slot } }));
        if (row % 100 === 0) await send('heartbeat', { wait_ms: 0 });
        await send('results', { results: [...steps, { case: { slot, verdict: { verdict: 'passed' }, duration_ms: 90 } }] });
      }
      await send('finish', {});
    });
    const report = await timed('report', () => stage.owner.send('GET', `/runs/${outcome.run.id}/report`));
    if (report.counts.passed !== count) throw new Error('A row has no result.');
    return { ms, leaseBytes: JSON.stringify(outcome.lease).length, growth };
  });
}
