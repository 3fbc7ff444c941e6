// Runs every test file, as many at once as its argument says. `node --test` would take them in alphabetical order, and
// end with a long one running alone.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { run } from 'node:test';
import { spec } from 'node:test/reporters';

/** Those that work and those that mostly wait take turns, so that the processor is never idle. */
const LONGEST = [
  'django', 'playwright', 'faults-lease', 'outcomes', 'manual-pointer', 'faults-servers', 'manual-recording', 'import', 'faults-tab',
  'secrets', 'console-cases', 'runner', 'widgets', 'manual-typing', 'runner-restart', 'leaks', 'reports', 'tester', 'frames',
  'flows', 'values', 'rows', 'controls', 'downloads', 'pairing', 'requests', 'accepting', 'matching', 'versions', 'install', 'demo',
  'side-panel', 'recording', 'run', 'waiting', 'plans', 'long-lists',
].map((name) => `${name}.test.mjs`);

const folder = join(import.meta.dirname, '..');
const names = new Set([...LONGEST, ...readdirSync(folder).filter((name) => name.endsWith('.test.mjs'))]);

run({ files: [...names].map((name) => join(folder, name)), concurrency: Number(process.argv[2]) })
  .on('test:fail', () => (process.exitCode = 1))
  .compose(new spec())
  .pipe(process.stdout);
