// A screen and a keyboard that last as long as the test file. Chrome cannot tell their input from a person's.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratch } from './process.mjs';

const [WIDTH, HEIGHT] = [1920, 1080];

/** Starts Xvfb, and returns the value for DISPLAY. */
export async function startDisplay(...options) {
  const screen = ['-screen', '0', `${WIDTH}x${HEIGHT}x24`];
  const xvfb = spawn('Xvfb', ['-displayfd', '1', ...screen, '-nolisten', 'tcp', '-noreset', ...options], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(xvfb.stdout, 'data');
  xvfb.stdout.unref();
  xvfb.unref();
  process.on('exit', () => xvfb.kill());
  return `:${parseInt(number)}`;
}

export async function startScreen() {
  const folder = scratch();
  const env = { DISPLAY: await startDisplay('-fbdir', folder) };
  const xdotool = (...args) => promisify(execFile)('xdotool', args.map(String), { env: { ...process.env, ...env } });
  // The pointer starts in the middle, where it would give a button another colour.
  await xdotool('mousemove', 0, HEIGHT - 1);
  return {
    env,
    press: (...keys) => xdotool('key', ...keys),
    type: (text) => xdotool('type', '--', text),
    click: ({ x, y }) => xdotool('mousemove', x, y, 'click', 1),
    /** A point inside the topmost patch of a colour, such as '#5656d1', that is wide enough to be a button. */
    find(colour) {
      const pixels = readFileSync(join(folder, 'Xvfb_screen0')).subarray(-WIDTH * HEIGHT * 4);
      const patch = (at) => pixels.readUIntLE(at * 4, 3) === parseInt(colour.slice(1), 16);
      for (let at = 0, run = 0; at < WIDTH * (HEIGHT - 8); at += 8) {
        run = patch(at) && patch(at + WIDTH * 4) ? run + 8 : 0;
        if (run >= 64) return { x: (at % WIDTH) - 24, y: Math.floor(at / WIDTH) + 8 };
      }
      return null;
    },
  };
}
