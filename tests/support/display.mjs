// Gives a test file a virtual display of its own, so that files can run side by side and not take each other's focus.
// `scripts/test` loads it with --import, where there is no desktop.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

if (process.env.NODE_TEST_CONTEXT) {
  const xvfb = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1920x1080x24', '-nolisten', 'tcp', '-noreset'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(xvfb.stdout, 'data');
  process.env.DISPLAY = `:${String(number).trim()}`;
  xvfb.stdout.unref();
  xvfb.unref();
  process.on('exit', () => xvfb.kill());
}
