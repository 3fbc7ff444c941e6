// Records an app's flows behind the proxy, and notes there which step causes each request.
import assert from 'node:assert/strict';
import { startApp } from './app.mjs';
import { Proxy, nameOf } from './proxy.mjs';

/** Longer than any debounce of these apps, so that a late request is not put down to the next step. */
const QUIET_MS = 1000;

/**
 * @typedef {Awaited<ReturnType<typeof import('../../tests/support/index.mjs').startCueCast>>} CueCast
 * @typedef {import('./proxy.mjs').Request} Request
 * @typedef {import('./proxy.mjs').Fault} Fault
 *
 * @typedef {object} Replay
 * @property {string} status
 * @property {number} [step] The one that failed. Absent when the opening did.
 * @property {string} summary How it ended, in words.
 * @property {unknown[]} warnings
 * @property {Request[]} requests What the proxy saw.
 * @property {number} broken How many of them it broke.
 *
 * @typedef {object} Case
 * @property {string} name
 * @property {import('./app.mjs').App} app
 * @property {import('./app.mjs').Flow} flow
 * @property {Map<string, {request: Request, step?: number}>} causes Each recorded request, by `nameOf`. Those of the opening have no step.
 * @property {(fault?: Fault) => Promise<Replay>} replay On fresh data.
 */

/** @param {number | undefined} step */
export const stepName = (step) => (step ? `step ${step}` : 'the opening');

/**
 * Starts the app and its proxy, which last as long as the process, and records the flows with these names.
 * @param {CueCast} cuecast
 * @param {import('./app.mjs').App} app
 * @param {string[]} names
 * @returns {Promise<Case[]>}
 */
export async function recordCases(cuecast, app, names) {
  const { port, cookie, reset } = await startApp(app);
  const proxy = new Proxy(app, port);
  const origin = await proxy.listen();
  const cases = [];
  for (const flowName of names) {
    const [name, flow] = [`${app.name} ${flowName}`, app.flows[flowName]];
    const begin = async (/** @type {Fault=} */ fault) => {
      await proxy.quietFor(0);
      reset();
      proxy.begin({ cookie: flow.signsIn ? undefined : cookie, fault });
    };
    await begin();
    const { caseId, causes } = await record(cuecast, proxy, name, origin + flow.start, flow.actions);
    console.log(`Recorded ${name}: ${flow.actions.length} steps, ${causes.size} requests`);
    const replay = async (/** @type {Fault=} */ fault) => {
      await begin(fault);
      const run = await cuecast.replay(caseId);
      return { ...verdictOf(run), requests: [...proxy.requests], broken: proxy.broken };
    };
    cases.push({ name, app, flow, causes, replay });
  }
  return cases;
}

/**
 * @param {CueCast} cuecast
 * @param {Proxy} proxy
 * @param {string} name
 * @param {string} url
 * @param {object[]} actions
 */
async function record(cuecast, proxy, name, url, actions) {
  /** @type {Case['causes']} */
  const causes = new Map();
  const putDownTo = async (/** @type {number=} */ step) => {
    await proxy.quietFor(QUIET_MS);
    for (const request of proxy.requests.slice(causes.size)) causes.set(nameOf(request), { request, step });
  };
  const recording = await cuecast.startRecording(url, { name });
  await putDownTo(undefined);
  for (const [index, action] of actions.entries()) {
    const result = await recording.act(action);
    assert.ok(result.status === 'ok', `${name}, step ${index + 1} was not recorded: ${JSON.stringify(result, null, 2)}`);
    await putDownTo(index + 1);
  }
  const { case_id: caseId } = await recording.finish();
  const { steps } = await cuecast.call('get_case', { case_id: caseId });
  assert.equal(steps.length, actions.length, `${name} must have one step for each action`);
  return { caseId, causes };
}

/** @param {{status: string, report?: any}} run The reply of `run_case`. */
function verdictOf({ status, report }) {
  const step = report?.failure?.step ?? undefined;
  const where = status === 'passed' ? '' : ` at ${stepName(step)}: ${report?.failure?.message ?? report?.reason}`;
  return { status, step, summary: status + where, warnings: report?.warnings ?? [] };
}
