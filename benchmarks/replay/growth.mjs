// How time and memory grow with the case, the page and the number of runs.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { click, reportedSteps, run, scratch } from '../../tests/support/index.mjs';
import { FLOWS, THREE_STEPS, invoiceButton, invoices } from './flows.mjs';
import { extensionProcessUnder, median, medianOf, range, replayed, residentMb, restOf, serveTimedApp } from './measure.mjs';

/** @import { CueCast } from './measure.mjs' */

const LARGE_ROWS = 4000;

/** A step gives the exact match half of its wait before it heals, so a short wait leaves little but the work. */
const HEALING_WAIT_MS = 1000;

/** @param {CueCast} cuecast */
export async function length(cuecast) {
  const [app, rest] = await Promise.all([serveTimedApp(FLOWS.buttons.pages), restOf(cuecast)]);
  const caseId = await cuecast.record(app.url(), FLOWS.buttons.actions.slice(0, 10));
  for (const count of [100, 1000]) {
    const { revision, steps } = await rest('GET', `/cases/${caseId}`);
    await rest('PATCH', `/cases/${caseId}`, { revision, steps: range(count).map((index) => steps[index % 10]) });
    app.takeTicks();
    await replayed(cuecast, caseId);
    const ticks = app.takeTicks();
    console.log(`a case of ${count} steps: ${((ticks[count - 1] - ticks[0]) / (count - 1)).toFixed(1)} ms a step`);
  }
  app.close();
}

/** @param {CueCast} cuecast */
export async function page(cuecast) {
  const app = await serveTimedApp({ '/': invoices(LARGE_ROWS) });
  /** @type {(actions: object[]) => Promise<() => Promise<any[]>>} */
  const recorded = async (actions) => {
    const caseId = await cuecast.record(app.url(), actions);
    return async () => reportedSteps(cuecast, await replayed(cuecast, caseId));
  };
  const exact = await recorded(range(9).map((n) => click(invoiceButton(n * 443))));
  const healing = await recorded([click(invoiceButton(2500), { timeout_ms: HEALING_WAIT_MS })]);
  const elements = `${LARGE_ROWS * 5} elements`;
  console.log(`a whole click with an exact match among ${elements}: ${median((await exact()).map((step) => step.duration_ms))} ms`);
  app.swap({ '/': invoices(LARGE_ROWS, 'Settle now') });
  const healed = await medianOf(5, async () => (await healing()).find((step) => step.repairs?.length).duration_ms);
  console.log(`a whole click with a heal among ${elements}: ${healed} ms, ${HEALING_WAIT_MS / 2} of them spent waiting for an exact match`);
  app.close();
}

/** @param {CueCast} cuecast */
export async function memory(cuecast) {
  await pause(2000);
  console.log(`the idle server: ${residentMb(cuecast.server.pid).toFixed(0)} MB`);
  const app = await serveTimedApp(THREE_STEPS.pages);
  const caseId = await cuecast.record(app.url(), THREE_STEPS.actions);
  const worker = Number(extensionProcessUnder(cuecast.runner.pid));
  for (const first of [1, 51, 101, 151]) {
    const resident = await medianOf(50, () => replayed(cuecast, caseId).then(() => residentMb(worker)));
    console.log(`the worker's process over runs ${first} to ${first + 49}: ${resident.toFixed(0)} MB`);
  }
  app.close();
}

export async function size() {
  const folder = join(scratch(), 'extension');
  await run(['extension', folder]);
  for (const name of ['page', 'worker']) console.log(`${name} wasm: ${Math.ceil(statSync(join(folder, `wasm/${name}_bg.wasm`)).size / 1000)} KB`);
}
