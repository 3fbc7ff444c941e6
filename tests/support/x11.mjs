// A screen and a keyboard that last as long as the test file. Chrome cannot tell their input from a person's.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';

const [WIDTH, HEIGHT] = [1920, 1080];

/** Starts Xvfb, and returns the value for DISPLAY. */
export async function startDisplay() {
  const screen = ['-screen', '0', `${WIDTH}x${HEIGHT}x24`];
  const xvfb = spawn('Xvfb', ['-displayfd', '1', ...screen, '-nolisten', 'tcp', '-noreset'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(xvfb.stdout, 'data');
  xvfb.stdout.unref();
  xvfb.unref();
  process.on('exit', () => xvfb.kill());
  return `:${parseInt(number)}`;
}

export async function startScreen() {
  const env = { DISPLAY: await startDisplay() };
  const xdotool = (...args) => promisify(execFile)('xdotool', args.map(String), { env: { ...process.env, ...env } });
  return {
    env,
    press: (...keys) => xdotool('key', ...keys),
    type: (text) => xdotool('type', '--', text),
    movePointer: ({ x, y }) => xdotool('mousemove', Math.round(x), Math.round(y)),
    click: () => xdotool('click', 1),
  };
}
