// How time and memory grow with the case, the page and the number of runs.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { assertThat, click, reportedSteps, run, scratch } from '../../tests/support/index.mjs';
import { FLOWS, THREE_STEPS, invoiceButton, invoices } from './flows.mjs';
import { extensionProcessUnder, medianOf, range, replayed, residentMb, restOf, serveTimedApp } from './measure.mjs';

/** @import { CueCast } from './measure.mjs' */

const LARGE_ROWS = 4000;

/** A step gives the exact match half of its wait before it heals. The shortest wait leaves only the work. */
const SHORTEST_WAIT_MS = 1;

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
  const [app, rest] = await Promise.all([serveTimedApp({ '/': invoices(LARGE_ROWS) }), restOf(cuecast)]);
  /** @type {(what: string, caseId: string) => Promise<void>} */
  const print = async (what, caseId) => {
    const time = await medianOf(5, async () => (await reportedSteps(cuecast, await replayed(cuecast, caseId)))[0].duration_ms);
    console.log(`${what} among ${LARGE_ROWS * 5} elements: ${time} ms`);
  };
  const [check, clicking] = [assertThat(invoiceButton(2500), 'enabled'), click(invoiceButton(2500))];
  await print('a check with an exact match', await cuecast.record(app.url(), [check]));
  const caseId = await cuecast.record(app.url(), [clicking]);
  await print('a click with an exact match', caseId);
  const { revision, steps } = await rest('GET', `/cases/${caseId}`);
  await rest('PATCH', `/cases/${caseId}`, { revision, steps: [{ ...steps[0], timeout_ms: SHORTEST_WAIT_MS }] });
  app.swap({ '/': invoices(LARGE_ROWS, 'Settle now') });
  await print('a click with a heal', caseId);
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
