// Runs the real binary.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';

export const ROOT = resolve(import.meta.dirname, '../..');
export const HAS_DISPLAY = process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

export const BINARY = resolve(ROOT, process.env.CUECAST_BIN ?? 'target/debug/cuecast');
const PATIENCE_MS = 90_000;

// A developer's own server and tokens must not reach a test.
const INHERITED = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('CUECAST_') || name === 'CUECAST_CHROME'),
);

const running = new Set();
const folders = [];
process.on('exit', () => {
  for (const child of running) child.kill();
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** A new folder that lasts as long as the test file. */
export function scratch() {
  folders.push(mkdtempSync(join(tmpdir(), 'cuecast-test-')));
  return folders.at(-1);
}

// Nor may a test's runners keep their ids in the developer's home folder.
INHERITED.XDG_STATE_HOME = scratch();

/** Asks until the answer is truthy, and returns it. It asks less often as it waits, to leave the processor to others. */
export async function until(what, ask) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let interval = 20; ; interval = Math.min(interval * 1.3, 400)) {
    const answer = await ask();
    if (answer) return answer;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    await pause(interval);
  }
}

/** Starts `cuecast ...args`. `ended` resolves to {code, signal, stdout, stderr}. */
export function launch(args, env = {}, cwd = undefined) {
  const child = spawn(BINARY, args, { cwd, env: { ...INHERITED, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => (printed[stream] += text));
  }
  running.add(child);
  const ended = once(child, 'close')
    .then(([code, signal]) => ({ code, signal, ...printed }))
    .finally(() => running.delete(child));
  const output = () => printed.stdout + printed.stderr;

  return {
    pid: child.pid,
    ended,
    output,
    /** Waits for output that matches, and returns the match. */
    printed: (pattern) =>
      until(`cuecast ${args[0]} to print ${pattern}`, () => {
        const match = output().match(pattern);
        if (!match && !running.has(child)) throw new Error(`cuecast ${args[0]} ended early:\n${output()}`);
        return match;
      }),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}

/** Runs `cuecast ...args` to its end. */
export const run = (args, env, cwd) => launch(args, env, cwd).ended;

/** The live processes whose command line names the folder. */
export function processesIn(folder) {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).split('\n');
  return lines
    .filter((line) => line.includes(folder))
    .map((line) => {
      const [pid, parent] = line.trim().split(/\s+/, 2).map(Number);
      return { pid, parent, line };
    });
}
