// Breaks a Vite app in twenty ways, one at a time, and compares the cases that are selected with those that fail.
// `node run.mjs [vue] [react]`. docs/matching.md has the method and the figures.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import react from '@vitejs/plugin-react';
import vue from '@vitejs/plugin-vue';
import { build, createServer, preview } from 'vite';
import { scratch, startCueCast } from '../../tests/support/index.mjs';
import { LOOPBACK, runCases, selectCases, withChange } from './harness.mjs';
import { CASES, CHANGES } from './suite.mjs';

const FRAMEWORKS = { vue: { plugin: vue, extension: 'vue' }, react: { plugin: react, extension: 'jsx' } };
const STEP_WAIT_MS = 2000;

/** A repository with the app in a monorepo's folder. */
function checkOut(framework) {
  const repository = scratch();
  const root = join(repository, 'apps/web');
  for (const part of ['common', framework]) cpSync(join(import.meta.dirname, 'shop', part), root, { recursive: true });
  const git = (...args) => execFileSync('git', args, { cwd: repository, encoding: 'utf8' });
  git('init', '-q');
  git('add', '.');
  symlinkSync(join(import.meta.dirname, 'node_modules'), join(repository, 'node_modules'));
  const { plugin, extension } = FRAMEWORKS[framework];

  const changed = ([name, ...pairs], work) =>
    withChange(repository, join(root, 'src', name.replace('*', extension)), pairs, work);
  const config = () => ({ root, plugins: [plugin()], logLevel: 'error', cacheDir: join(root, 'node_modules/.vite') });
  const rebuild = () => build({ ...config(), build: { sourcemap: true } });
  return { changed, config, rebuild };
}

async function measure(cuecast, framework) {
  const { changed, config, rebuild } = checkOut(framework);
  const names = new Map();
  const runSuite = (base_url, options) => runCases(cuecast, [...names.keys()], { base_url, ...options });
  async function mapAndSelect(mode, url) {
    const { failed, report } = await runSuite(url, { map: true });
    assert.deepEqual(failed, [], report.reason);
    const selections = [];
    for (const change of CHANGES) selections.push(await changed(change, (diff) => selectCases(cuecast, diff)));
    console.log(`${framework}, ${mode}: mapped in ${report.duration_ms} ms, selected ${selections.map((it) => it.length)}`);
    return { mode, selections };
  }

  process.env.NODE_ENV = 'production';
  await rebuild();
  const production = await preview({ ...config(), preview: LOOPBACK });
  const productionUrl = production.resolvedUrls.local[0];
  for (const [name, actions] of Object.entries(CASES)) {
    const brief = actions.map((action) => ({ ...action, timeout_ms: STEP_WAIT_MS }));
    names.set(await cuecast.record(productionUrl, brief, { name }), name);
  }
  const modes = [await mapAndSelect('production', productionUrl)];

  process.env.NODE_ENV = 'development';
  const development = await (await createServer({ ...config(), server: { ...LOOPBACK, watch: null } })).listen();
  // The first load of each screen compiles it, which can take longer than these steps wait.
  await runSuite(development.resolvedUrls.local[0]);
  modes.push(await mapAndSelect('development', development.resolvedUrls.local[0]));
  await development.close();

  process.env.NODE_ENV = 'production';
  const broken = [];
  for (const change of CHANGES) {
    const { failed, report } = await changed(change, () => rebuild().then(() => runSuite(productionUrl)));
    assert.notDeepEqual(failed, [], `${change} breaks nothing`);
    console.log(`${framework}, ${change[0]}: breaks ${failed.join(', ')} (${report.duration_ms} ms)`);
    broken.push(failed);
  }
  await production.close();

  return modes.map(({ mode, selections }) => ({
    framework,
    mode,
    broken: broken.flat().length,
    missed: broken.flatMap((failed, index) => failed.filter((name) => !selections[index].includes(name))).length,
    'selected, %': Number(((100 * selections.flat().length) / CHANGES.length / names.size).toFixed(1)),
  }));
}

const results = [];
for (const framework of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(FRAMEWORKS)) {
  const cuecast = await startCueCast();
  results.push(...(await measure(cuecast, framework).finally(() => cuecast.close())));
}
console.table(results);
process.exitCode = results.every((result) => result.missed === 0 && result['selected, %'] <= 35) ? 0 : 1;
