// A screen and a keyboard that last as long as the test file. Chrome cannot tell their input from a person's.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';

export async function startScreen() {
  const xvfb = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1920x1080x24', '-nolisten', 'tcp', '-noreset'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(xvfb.stdout, 'data');
  xvfb.stdout.unref();
  xvfb.unref();
  process.on('exit', () => xvfb.kill());

  const env = { DISPLAY: `:${parseInt(number)}` };
  const xdotool = (...args) => promisify(execFile)('xdotool', args, { env: { ...process.env, ...env } });
  return { env, press: (...keys) => xdotool('key', ...keys), type: (text) => xdotool('type', '--', text) };
}
