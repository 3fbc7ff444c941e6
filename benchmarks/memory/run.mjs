// The memory benchmark, for Linux. docs/performance.md has the method.
//   node benchmarks/memory/run.mjs [--uncapped] [--tenth] [--file NAME] [imports] [plan] [rows]
import { parseArgs } from 'node:util';
import { MB } from './cap.mjs';
import { HOSTILE, VALID } from './files.mjs';
import { ENTRANCES, importOnce } from './imports.mjs';
import { waitForPlan } from './plan.mjs';
import { runRows } from './rows.mjs';

const LIMIT = { fileBytes: 64 * MB, cases: 500, rows: 5000, waits: 200, planBytes: 200 * MB };

const options = { uncapped: { type: 'boolean' }, tenth: { type: 'boolean' }, file: { type: 'string', default: '' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const shares = values.tenth ? [0.1] : [0.1, 1];
const megabytes = (bytes) => `${(bytes / MB).toFixed(0)} MB`;

/** @type {Record<string, (share: number) => Promise<void>>} */
const TRIALS = {
  async imports(share) {
    const files = Object.entries({ ...VALID, ...HOSTILE }).filter(([name]) => name.includes(values.file));
    for (const [index, [name, make]] of files.entries()) {
      const file = Buffer.from(make(Math.floor(LIMIT.fileBytes * share)));
      // All entrances lead to one reader, so only the first file of each kind goes through them all.
      const isFirst = index === 0 || name === Object.keys(HOSTILE)[0];
      for (const entrance of isFirst ? Object.keys(ENTRANCES) : ['rest']) {
        const outcome = await importOnce(entrance, file, !values.uncapped).catch((error) => ({ error }));
        const isRight = !outcome.error && (outcome.isImported || name in HOSTILE);
        const said = outcome.error?.message ?? `${outcome.isImported ? 'imported' : 'refused'} in ${outcome.times.toFixed(1)} times its size`;
        console.log(`  ${isRight ? '' : 'FAILED: '}${name}, ${(file.length / MB).toFixed(1)} MB by ${entrance}: ${said}`);
        if (!isRight) process.exitCode = 1;
      }
    }
  },

  async plan(share) {
    for (const waits of [1, LIMIT.waits]) {
      const cases = LIMIT.cases * share;
      const { growth, peak, cpuMsPerCase } = await waitForPlan({ cases, waits, cap: values.uncapped ? Infinity : LIMIT.planBytes });
      console.log(`  ${waits} waiting on ${cases} cases: grew by ${megabytes(growth)} to ${megabytes(peak)}, CPU for each case ${cpuMsPerCase.toFixed(0)} ms`);
    }
  },

  async rows(share) {
    for (const count of [0.2, 1].map((part) => LIMIT.rows * share * part)) {
      const { ms, leaseBytes, growth } = await runRows(count);
      const times = Object.entries(ms).map(([name, time]) => `${name} ${time.toFixed(0)} ms`);
      console.log(`  ${count} rows: ${times.join(', ')}; a lease of ${(leaseBytes / 1024).toFixed(0)} KB, and grew by ${megabytes(growth)}`);
    }
  },
};

for (const name of positionals.length ? positionals : Object.keys(TRIALS)) {
  if (!TRIALS[name]) throw new Error(`There is no trial "${name}". The trials are: ${Object.keys(TRIALS).join(', ')}`);
  for (const share of shares) {
    console.log(`\n${name}, at ${share === 1 ? 'the limit' : 'a tenth of the limit'}`);
    await TRIALS[name](share);
  }
}
