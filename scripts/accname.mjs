// Measures the name computation on a folder of web-platform-tests cases, such as `accname/name`:
//   node scripts/accname.mjs DIR
// Prints each wrong name, and last `right=N total=N`.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describeFiles } from './describe.mjs';

const [folder] = process.argv.slice(2);
const names = folder && existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
const files = names.filter((name) => name.endsWith('.html')).map((name) => join(folder, name));
if (!files.length) {
  console.error('Usage: node scripts/accname.mjs DIR, where DIR holds HTML files with data-expectedlabel attributes');
  process.exit(2);
}

const { status, error } = spawnSync('cargo', ['run', '--quiet', '--package', 'cuecast-elements', '--example', 'accname'], {
  cwd: new URL('..', import.meta.url),
  input: (await describeFiles(files.sort())).join('\n'),
  stdio: ['pipe', 'inherit', 'inherit'],
});
if (error) console.error(`Could not run cargo: ${error.message}`);
process.exit(status ?? 1);
