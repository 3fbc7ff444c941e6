// Imports one file through each entrance, on a new server that may take six times the file's size.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { BINARY, Stage } from '../load/stage.mjs';
import { underCap } from './cap.mjs';
import { exportOf } from './files.mjs';

const MOST_TIMES = 6;

/** `fetch` cannot set the console's host name. */
function post(stage, path, headers, body) {
  return new Promise((resolve, reject) => {
    const options = { host: '127.0.0.1', port: stage.servers[0].port, method: 'POST', path, headers };
    const answered = (response) => text(response).then(() => resolve(response), reject);
    request(options, answered).on('error', reject).end(body);
  });
}

/** @param {{statusCode: number}} response */
function wasImported({ statusCode }) {
  if (![200, 400].includes(statusCode)) throw new Error(`The server answered ${statusCode}.`);
  return statusCode === 200;
}

/**
 * Each signs in, and gives a function that says whether a file was imported.
 * @type {Record<string, (stage: Stage) => Promise<(file: Buffer) => Promise<boolean>>>}
 */
export const ENTRANCES = {
  async rest(stage) {
    const headers = { authorization: `Bearer ${await writersToken(stage)}` };
    return (file) => post(stage, `/api/v1/projects/${stage.setup.project_id}/import`, headers, file).then(wasImported);
  },

  async console(stage) {
    const host = `cuecast.localhost:${stage.servers[0].port}`;
    const site = { host, origin: `http://${host}` };
    const { headers } = await post(stage, '/sign-in', site, `${new URLSearchParams(stage.credentials)}`);
    const cookie = headers['set-cookie'].map((line) => line.split(';')[0]).join('; ');
    const form = { ...site, cookie, 'content-type': 'multipart/form-data; boundary=part' };
    const [head, tail] = ['--part\r\nContent-Disposition: form-data; name="file"\r\n\r\n', '\r\n--part--\r\n'].map((it) => Buffer.from(it));
    return (file) => post(stage, `/projects/${stage.setup.project_id}/import`, form, Buffer.concat([head, file, tail])).then(wasImported);
  },

  async cli(stage) {
    const env = { CUECAST_URL: `http://127.0.0.1:${stage.servers[0].port}`, CUECAST_TOKEN: await writersToken(stage) };
    return async (file) => {
      const folder = mkdtempSync(join(tmpdir(), 'cuecast-memory-'));
      writeFileSync(join(folder, 'file.json'), file);
      try {
        await promisify(execFile)(BINARY, ['import', join(folder, 'file.json')], { env, maxBuffer: Infinity });
        return true;
      } catch (error) {
        if (/: file\b/.test(error.stderr)) return false;
        throw error;
      } finally {
        rmSync(folder, { recursive: true });
      }
    };
  },
};

/** @param {Stage} stage */
async function writersToken(stage) {
  return (await stage.owner.post('/tokens', { name: 'Importer', kind: 'api', scopes: ['test:read', 'test:write'] })).secret;
}

/**
 * @param {string} entrance
 * @param {Buffer} file
 * @param {boolean} isCapped
 * @returns {Promise<{isImported: boolean, times: number}>} `times` is the server's growth over the file's size.
 */
export function importOnce(entrance, file, isCapped) {
  return Stage.with(async (stage) => {
    const send = await ENTRANCES[entrance](stage);
    // So that the code and the threads that any import needs are there already.
    await send(Buffer.from(JSON.stringify(exportOf(1, 1)).replaceAll('Case 0', 'Warm-up')));
    const { outcome, growth } = await underCap(stage, isCapped ? MOST_TIMES * file.length : Infinity, () => send(file));
    return { isImported: outcome, times: growth / file.length };
  });
}
