// Records a flow on one version of a page and replays it on another, checking what the page saw each time.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { navigate } from './actions.mjs';
import { serveApp } from './app.mjs';
import { assertPassed, startCueCast } from './cuecast.mjs';

/** A wait for steps that are meant to run out of it. Whatever the page needs in order to pass must not depend on it. */
export const BRIEFLY = { timeout_ms: 1500 };

const asPages = (pages) => (typeof pages === 'string' ? { '/': pages } : pages);

/**
 * Starts CueCast for a test file. `flow(name, options)` then declares a test:
 *   pages    HTML, or pages by path, or a function from the app's origin to either
 *   actions  what the agent records
 *   sees     the events that the page must see, at recording and at replay
 *   later    the pages that change before the replay
 *   laterSees, fails, healed   what differs at replay: the events, the failure's fields, the number of repairs
 *   verify   further checks, given {run, steps, caseId, app}; `steps` are those of the detailed report
 *
 * Most of a flow's cost is its two windows, so a file's `sharedFlow`s are recorded and replayed as one case, which goes
 * from each one's app to the next. They must pass unhealed, stay in their tab and have no `navigate` of their own, and
 * the pointer may be anywhere when they begin. Their `verify` is given {steps, app}.
 */
export async function startFlows() {
  const cuecast = await startCueCast();
  after(() => cuecast.close());

  async function serve(context, pages) {
    const app = await serveApp({});
    context.after(() => app.close());
    const swap = (changed = {}) => app.swap(asPages(typeof changed === 'function' ? changed(app.origin) : changed));
    swap(pages);
    return { ...app, swap };
  }

  const flow = (name, { pages, actions, sees = [], later, laterSees = sees, fails, healed = 0, runOptions, verify }) =>
    test(name, async (context) => {
      const app = await serve(context, pages);
      const caseId = await cuecast.record(app.url(), actions);
      assert.deepEqual(app.events, sees, 'at recording');
      app.swap(later);
      const run = await cuecast.replay(caseId, runOptions);
      if (fails) assertFailed(run, fails);
      else assertPassed(run);
      assert.deepEqual(app.events, laterSees, 'at replay');
      assert.equal(run.report.healed, healed);
      await verify?.({ run, caseId, app, steps: await reportedSteps(cuecast, run) });
    });

  const shared = [];
  let sharedResults;

  function sharedFlow(name, { pages, actions, sees = [], later, laterSees = sees, verify }) {
    const index = shared.push({ pages, actions, later }) - 1;
    test(name, async (context) => {
      sharedResults ??= Promise.all(shared.map(async (each) => ({ ...each, app: await serve(context, each.pages) })))
        .then((flows) => playAsOneCase(cuecast, flows));
      const { app, recorded, steps } = (await sharedResults)[index];
      assert.deepEqual(recorded, sees, 'at recording');
      assert.deepEqual(app.events, laterSees, 'at replay');
      await verify?.({ app, steps });
    });
  }

  /** Opens a recording that ends with the test. */
  async function recordOn(context, pages) {
    const app = await serve(context, pages);
    const recording = await cuecast.startRecording(app.url());
    context.after(() => cuecast.reply('cancel_recording', { recording_id: recording.recording_id }));
    return { app, recording };
  }

  const sentences = async (case_id) => (await cuecast.call('get_case', { case_id })).steps.map((step) => step.sentence);

  return { cuecast, flow, sharedFlow, serve, recordOn, sentences };
}

/** Gives for each flow its app, the events that it saw at recording, and its steps of the replay's report. */
async function playAsOneCase(cuecast, flows) {
  const actions = flows.flatMap(({ app, actions }, index) => (index === 0 ? actions : [navigate(app.url()), ...actions]));
  const caseId = await cuecast.record(flows[0].app.url(), actions);
  const results = flows.map(({ app }) => ({ app, recorded: app.takeEvents(), steps: [] }));
  for (const { app, later } of flows) app.swap(later);
  const run = await cuecast.replay(caseId);
  assertPassed(run);
  assert.equal(run.report.healed, 0);
  let current = 0;
  for (const step of await reportedSteps(cuecast, run)) {
    if (step.sentence.startsWith('Go to ')) current++;
    else results[current].steps.push(step);
  }
  assert.equal(current, flows.length - 1);
  return results;
}

export async function reportedSteps(cuecast, { run_id }, from_step = 1) {
  const { report } = await cuecast.call('get_report', { run_id, detail: true, from_step });
  const [{ steps, next_step }] = report.cases;
  return next_step ? [...steps, ...(await reportedSteps(cuecast, { run_id }, next_step))] : steps;
}

/** Each of `expected`'s fields must equal, or match, that of the report's failure. */
export function assertFailed(run, { status = 'failed', ...expected }) {
  assert.equal(run.status, status, JSON.stringify(run.report));
  for (const [field, wanted] of Object.entries(expected)) {
    const check = wanted instanceof RegExp ? assert.match : assert.equal;
    check(run.report.failure[field], wanted);
  }
}

/** The same port under another host name: another site, which Chrome gives a process of its own. */
export const otherSite = (origin) => origin.replace('127.0.0.1', 'localhost');
