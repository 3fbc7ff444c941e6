// A server behind TLS, with a certificate that no public authority issued.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { after, test } from 'node:test';
import { createServer } from 'node:tls';
import { assertText, launch, run, scratch, serveApp, startCueCast } from './support/index.mjs';

const cuecast = await startCueCast({ runner: false });
after(() => cuecast.close());

const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratch(), name));
const identity = ['-subj', '/CN=Test', '-addext', 'subjectAltName=IP:127.0.0.1', '-addext', 'basicConstraints=CA:FALSE'];
execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...identity], { stdio: 'pipe' });
const proxy = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (client) => {
  pipeline(client, connect(new URL(cuecast.url).port, '127.0.0.1'), client, () => {});
});
await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');

const { api_token, runner_token } = cuecast.setup;
const env = { CUECAST_URL: `https://127.0.0.1:${proxy.address().port}`, CUECAST_TOKEN: api_token, CUECAST_RUNNER_TOKEN: runner_token };
const trustedByCommands = { ...env, SSL_CERT_FILE: cert };
const CHROME_REFUSES = /Chrome refuses the certificate of https:\S+: net::ERR_CERT_AUTHORITY_INVALID/;
const ON_LINUX = { skip: process.platform !== 'linux' && 'it needs SSL_CERT_FILE' };

test('the doctor blames the certificate, and not a server that is down', async () => {
  const { stdout, stderr } = await run(['doctor'], env);
  assert.match(stdout, /FAIL {2}server +cannot reach .*certificate.* If your own authority issued it/);
  assert.match(stderr, /^error: .*\n$/);
});

test('a file of authorities that is missing is named as the cause', ON_LINUX, async () => {
  const { stdout } = await run(['doctor'], { ...env, SSL_CERT_FILE: join(scratch(), 'missing.pem'), SSL_CERT_DIR: scratch() });
  assert.match(stdout, /FAIL {2}server +cannot load the certificate authorities.*SSL_CERT_FILE/);
});

test('a runner says that its Chrome refuses what the command trusts', ON_LINUX, async (context) => {
  const runner = launch(['runner', '--headless'], trustedByCommands);
  context.after(() => runner.stop());
  await runner.printed(/takes jobs/);
  await runner.printed(CHROME_REFUSES);
  assert.doesNotMatch(runner.output(), /cannot reach/);
});

test('a local run is refused before it would wait for such a Chrome', ON_LINUX, async () => {
  const app = await serveApp({ '/': 'Hello' });
  const caseId = await cuecast.write(app.url(), [assertText('Hello')]);
  const { code, stderr } = await run(['run', caseId, '--local'], trustedByCommands);
  assert.match(stderr, CHROME_REFUSES);
  assert.equal(code, 3);
});
