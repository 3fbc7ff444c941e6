// Runs one of the apps on data of its own, for as long as this process lasts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { scratch } from '../../tests/support/index.mjs';
import { CDN, PYTHON } from './install.mjs';

/**
 * @typedef {object} Flow
 * @property {string} start The path that it opens.
 * @property {boolean} [signsIn] It starts signed out.
 * @property {object[]} actions One step each.
 *
 * @typedef {object} App
 * @property {string} name Also the folder of its `serve.py`.
 * @property {Record<string, Flow>} flows
 * @property {RegExp} [postedReads] The URLs of the POST requests that only read.
 * @property {object} [errorReply] What its API answers, with status 200, when it fails.
 */

/**
 * `cookie` is that of a session that is signed in, and `reset` puts the data back as it was at the start.
 * @param {App} app
 * @returns {Promise<{port: number, cookie: string, reset: () => void}>}
 */
export async function startApp({ name }) {
  const folder = scratch();
  const script = join(import.meta.dirname, name, 'serve.py');
  const child = spawn(PYTHON, ['-B', script, CDN], { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
  process.on('exit', () => child.kill('SIGKILL'));
  const ended = once(child, 'exit').then(() => []);
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), ended]);
  if (!line) throw new Error(`${script} ended before it served anything`);

  const data = join(folder, 'data.sqlite');
  const seeded = readFileSync(data);
  function reset() {
    // A request that the last run left behind keeps the old file.
    writeFileSync(`${data}.new`, seeded);
    renameSync(`${data}.new`, data);
  }
  return { ...JSON.parse(line), reset };
}
