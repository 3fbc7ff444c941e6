// Makes twenty changes to a real admin app, one at a time, and checks that no case which fails is left out.
// `node run.mjs [--all]`. docs/matching.md has the method and the figures.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startCueCast } from '../../../tests/support/index.mjs';
import { LOOPBACK, runCases, selectCases, withChange } from '../harness.mjs';
import { bundle, install } from './app.mjs';
import { CASES, CHANGES } from './suite.mjs';

/** Long enough that a step fails for the change, and not for a slow machine. */
const STEP_WAIT_MS = 45_000;
const MAX_SELECTED_PERCENT = 40;
/** Whether to run the selected cases too, which shows how many a change breaks. */
const RUNS_ALL = process.argv.includes('--all');

const root = install();
const vite = await import(pathToFileURL(join(root, 'node_modules/vite/dist/node/index.js')));
const changed = ([name, ...pairs], work) => withChange(root, join(root, 'src', name), pairs, work);

/** Whether a change breaks a case does not depend on selection, so it is kept for the next run. */
const VERDICTS = join(root, '.cache/verdicts.json');
const verdicts = existsSync(VERDICTS) ? JSON.parse(readFileSync(VERDICTS, 'utf8')) : {};
const key = (change, name) => JSON.stringify([change, CASES[name]]);

/** Returns the cases' ids by name. */
async function record(cuecast, url) {
  const ids = {};
  for (const [name, [route, ...actions]] of Object.entries(CASES)) {
    const patient = actions.map((action) => ({ ...action, timeout_ms: STEP_WAIT_MS }));
    ids[name] = await cuecast.record(`${url}#${route}`, patient, { name });
  }
  return ids;
}

async function map(cuecast, ids) {
  // The preview server has set it to production.
  process.env.NODE_ENV = 'development';
  const server = await (await vite.createServer({ root, logLevel: 'error', server: { ...LOOPBACK, watch: null } })).listen();
  try {
    const options = { base_url: server.resolvedUrls.local[0], map: true };
    const mapCases = (names) => runCases(cuecast, names.map((name) => ids[name]), options);
    // The first load compiles the app, which can take longer than a step waits.
    let { failed, report } = await mapCases(Object.keys(ids));
    if (failed.length > 0) ({ failed, report } = await mapCases(failed));
    assert.deepEqual(failed, [], report.reason);
  } finally {
    await server.close();
  }
}

/** Those of the cases that a change breaks. A case must fail twice. */
async function findBroken(cuecast, ids, change, names) {
  const run = async (some) => (some.length > 0 ? (await runCases(cuecast, some.map((name) => ids[name]))).failed : []);
  const untried = names.filter((name) => !(key(change, name) in verdicts));
  if (untried.length > 0) {
    await changed(change, () => bundle(root));
    const failed = await run(await run(untried));
    for (const name of untried) verdicts[key(change, name)] = failed.includes(name);
    writeFileSync(VERDICTS, JSON.stringify(verdicts));
  }
  return names.filter((name) => verdicts[key(change, name)]);
}

async function measure(cuecast, url) {
  const ids = await record(cuecast, url);
  await map(cuecast, ids);
  const selections = [];
  for (const change of CHANGES) selections.push(await changed(change, (diff) => selectCases(cuecast, diff)));
  console.log(`Selected ${selections.map((selected) => selected.length)} of ${Object.keys(ids).length} cases`);

  const rows = [];
  for (const [index, change] of CHANGES.entries()) {
    const isLeftOut = (name) => !selections[index].includes(name);
    const broken = await findBroken(cuecast, ids, change, Object.keys(ids).filter((name) => RUNS_ALL || isLeftOut(name)));
    const missed = broken.filter(isLeftOut).join(', ');
    rows.push({ file: change[0], selected: selections[index].length, ...(RUNS_ALL && { broken: broken.length }), missed });
    console.log(JSON.stringify(rows.at(-1)));
  }
  return rows;
}

await bundle(root);
const built = await vite.preview({ root, logLevel: 'error', preview: LOOPBACK });
const cuecast = await startCueCast();
const rows = await measure(cuecast, built.resolvedUrls.local[0]).finally(() => Promise.all([cuecast.close(), built.close()]));
const percent = (100 * rows.reduce((sum, row) => sum + row.selected, 0)) / rows.length / Object.keys(CASES).length;
const missing = rows.filter((row) => row.missed).length;
console.table(rows);
console.log(`${percent.toFixed(1)}% of the cases were selected on average. ${missing} changes broke a case that was not.`);
process.exitCode = missing === 0 && percent <= MAX_SELECTED_PERCENT ? 0 : 1;
