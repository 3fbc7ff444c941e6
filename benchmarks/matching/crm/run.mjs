// Makes twenty changes to a real admin app, one at a time, and checks that no case which fails is left out.
// `node run.mjs [--all]`. docs/matching.md has the method and the figures.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ownersApi } from '../../../tests/support/home.mjs';
import { startCueCast } from '../../../tests/support/index.mjs';
import { LOOPBACK, runToEnd, selectCases, withChange } from '../harness.mjs';
import { bundle, install } from './app.mjs';
import { CASES, CHANGES } from './suite.mjs';

/** Long enough that a step fails for the change, and not for a slow machine. */
const STEP_WAIT_MS = 45_000;
const MAX_ATTEMPTS = 10;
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
  const api = await ownersApi(cuecast);
  await api('PATCH', `/projects/${cuecast.setup.project_id}`, { step_timeout_ms: STEP_WAIT_MS });
  const ids = {};
  for (const [name, [route, ...actions]] of Object.entries(CASES)) {
    ids[name] = await cuecast.record(`${url}#${route}`, actions, { name });
  }
  return ids;
}

/** A case must fail twice. A run that ends for a reason of the runner's, such as a slow machine, is no result. */
async function passes(cuecast, id, options) {
  for (let attempts = 0, failures = 0; failures < 2; attempts++) {
    assert.ok(attempts < MAX_ATTEMPTS, 'too many runs had no result');
    const { status, reason } = await runToEnd(cuecast, [id], options);
    if (status === 'passed') return true;
    if (status === 'failed') failures++;
    console.log(`${status}: ${reason}`);
  }
  return false;
}

async function map(cuecast, ids) {
  // The preview server has set it to production.
  process.env.NODE_ENV = 'development';
  const server = await (await vite.createServer({ root, logLevel: 'error', server: { ...LOOPBACK, watch: null } })).listen();
  try {
    const options = { base_url: server.resolvedUrls.local[0], map: true };
    for (const [name, id] of Object.entries(ids)) assert.ok(await passes(cuecast, id, options), `${name} was not mapped`);
  } finally {
    await server.close();
  }
}

/** Those of the cases that a change breaks. */
async function findBroken(cuecast, ids, change, names) {
  const untried = names.filter((name) => !(key(change, name) in verdicts));
  if (untried.length > 0) {
    await changed(change, () => bundle(root));
    for (const name of untried) verdicts[key(change, name)] = !(await passes(cuecast, ids[name]));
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
