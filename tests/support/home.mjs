// A user's home folder and repositories, made for one test.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { run, scratch } from './process.mjs';

/** A new folder with these files in it. */
export function folder(files = {}) {
  const root = realpathSync(scratch());
  const path = (name = '') => join(root, name);
  function write(files) {
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), contents);
    }
  }
  write(files);
  // Every variable that leads to the developer's own configuration is replaced.
  const env = { HOME: root, USERPROFILE: root, XDG_CONFIG_HOME: '', CODEX_HOME: '', CLAUDE_CONFIG_DIR: '' };
  const identity = ['-c', 'user.name=Tests', '-c', 'user.email=tests@example.test'];
  return {
    path,
    write,
    env,
    read: (name) => readFileSync(path(name), 'utf8'),
    git: (...args) => execFileSync('git', [...identity, ...args], { cwd: root, env: { ...process.env, ...env }, encoding: 'utf8' }),
    /** Runs `cuecast ...args` with this folder as the home folder, and within it. */
    cuecast: (args, more = {}, within = '') => run(args, { ...env, ...more }, path(within)),
  };
}

/** Signs the owner in over REST, and returns a function that calls it. */
export async function ownersApi({ url, owner }) {
  const call = async (session, method, path, body) => {
    const headers = { authorization: `Bearer ${session}` };
    const reply = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.status === 204 ? undefined : reply.json();
  };
  const { secret } = await call('', 'POST', '/session', owner);
  return (...args) => call(secret, ...args);
}
