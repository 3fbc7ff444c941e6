// Installs the apps under target/, from PyPI and npm. It needs Python 3.10 or later, npm and tar.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../tests/support/index.mjs';

const FOLDER = join(ROOT, 'target/outcomes-benchmark');
const REQUIREMENTS = join(import.meta.dirname, 'requirements.txt');
/** What the pages of fastapi-amis-admin would load from unpkg.com, and the folder of each package that they use. */
const BROWSER_PACKAGES = { 'amis@6.3.0': 'sdk', 'vue@2.6.14': 'dist', 'vue@2.7.14': 'dist', 'history@5.3.0': 'umd' };

export const PYTHON = join(FOLDER, 'python/bin/python');
export const CDN = join(FOLDER, 'cdn');

/** @type {(program: string, ...args: string[]) => string} */
const execute = (program, ...args) => execFileSync(program, args, { cwd: FOLDER, encoding: 'utf8' }).trim();

/** Does nothing if these versions are installed. */
export function install() {
  const stamp = join(FOLDER, 'installed');
  const versions = readFileSync(REQUIREMENTS, 'utf8') + JSON.stringify(BROWSER_PACKAGES);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === versions) return;

  console.log(`Installing the apps in ${FOLDER}`);
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  execute('python3', '-m', 'venv', 'python');
  execute(PYTHON, '-m', 'pip', 'install', '--quiet', '--requirement', REQUIREMENTS);
  // These are built bundles, so their dependencies are not needed.
  for (const [name, part] of Object.entries(BROWSER_PACKAGES)) {
    mkdirSync(join(CDN, name), { recursive: true });
    const archive = execute('npm', 'pack', '--silent', name);
    execute('tar', '-xzf', archive, '-C', join(CDN, name), '--strip-components=1', `package/${part}`);
  }
  writeFileSync(stamp, versions);
}
