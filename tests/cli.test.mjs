// The commands as a user meets them: bad input, starting and stopping.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { launch, processesIn, run, scratch, serveApp, startCueCast, until } from './support/index.mjs';

const cuecast = await startCueCast({ runner: false, headless: true, env: { RUST_LOG: 'debug,rmcp::service=trace' } });
after(() => cuecast.close());

const pairing = { CUECAST_URL: cuecast.url, CUECAST_RUNNER_TOKEN: cuecast.setup.runner_token };
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

function assertRefused({ code, stderr }, reason) {
  assert.match(stderr, /^error: .*\n$/, 'a refusal is one line');
  assert.match(stderr, reason);
  assert.equal(code, 1);
}

async function launchRunner(t, args = [], env = {}) {
  const temp = scratch();
  const runner = launch(['runner', '--headless', ...args], { ...pairing, TMPDIR: temp, ...env });
  t.after(() => runner.stop());
  await runner.printed(/takes jobs/);
  return { runner, temp };
}

describe('init', () => {
  const init = (email, env) => run(['init', '--data', scratch(), '--email', email, '--project', '商店'], env);

  test('shows a person the tokens', async () => {
    const { code, stdout } = await init('owner@example.test', { CUECAST_PASSWORD: 'long enough to pass' });
    assert.match(stdout, /"商店"[^]*API token +\S{20,}\n +Runner token +\S{20,}/);
    assert.equal(code, 0);
  });

  test('without a password or a terminal, names the variable', async () => {
    assertRefused(await init('owner@example.test'), /set CUECAST_PASSWORD/);
  });

  test('refuses what is no email address', async () => {
    assertRefused(await init('owner', { CUECAST_PASSWORD: 'long enough to pass' }), /email/);
  });
});

describe('serve', () => {
  const serve = (address) => run(['serve', '--data', scratch(), '--listen', address]);

  test('says that a port is in use', async () => {
    assertRefused(await serve(new URL(cuecast.url).host), /127\.0\.0\.1:\d+ is in use/);
  });

  test('shows what an address looks like', async () => {
    assertRefused(await serve('7420'), /cannot listen on 7420.*like 127\.0\.0\.1:7420/);
  });

  test('answers 401 to a missing token, a wrong one and a runner\'s', async () => {
    for (const token of [undefined, 'wrong', cuecast.setup.runner_token]) {
      const headers = token ? { authorization: `Bearer ${token}` } : {};
      assert.equal((await fetch(`${cuecast.url}/mcp`, { method: 'POST', headers })).status, 401);
    }
  });

  test('names the field of a malformed argument', async () => {
    await assert.rejects(cuecast.replay('any', { timeout_seconds: 'soon' }), /timeout_seconds/);
  });

  test('keeps tool arguments out of its log, whatever RUST_LOG asks for', async () => {
    const actions = [{ action: 'fill', target: { label: 'Password' }, value: 'plum-Lantern-7' }];
    await cuecast.reply('record_actions', { recording_id: 'unknown', actions });
    await cuecast.restartServer();
    assert.match(cuecast.logs(), /DEBUG/);
    assert.doesNotMatch(cuecast.logs(), /plum-Lantern-7/);
  });

  test('ends cleanly on SIGTERM, and keeps its tokens', async () => {
    assert.equal((await cuecast.stopServer()).code, 0);
    await cuecast.startServer();
    assert.ok(Array.isArray((await cuecast.call('list_runners')).runners));
  });
});

describe('runner', () => {
  const refusals = {
    'no URL': [{ CUECAST_URL: undefined }, /set CUECAST_URL/],
    'a URL without a scheme': [{ CUECAST_URL: 'localhost:7420' }, /CUECAST_URL must be an http or https URL/],
    'no token': [{ CUECAST_RUNNER_TOKEN: undefined }, /set CUECAST_RUNNER_TOKEN/],
    'a wrong token': [{ CUECAST_RUNNER_TOKEN: 'wrong' }, /refused CUECAST_RUNNER_TOKEN/],
    'an API token': [{ CUECAST_RUNNER_TOKEN: cuecast.setup.api_token }, /refused CUECAST_RUNNER_TOKEN/],
    'a token of two lines': [{ CUECAST_RUNNER_TOKEN: 'a\nb' }, /Copy the runner token again/],
    'no Chrome': [{ CUECAST_CHROME: join(scratch(), 'chrome') }, /CUECAST_CHROME is .*not a program/],
    'a Chrome that cannot start': [{ CUECAST_CHROME: 'false' }, /Chrome ended as it started/],
  };
  for (const [what, [env, reason]] of Object.entries(refusals)) {
    test(`given ${what}, says so in one line and leaves no files`, async () => {
      const temp = scratch();
      assertRefused(await run(['runner', '--headless'], { ...pairing, TMPDIR: temp, ...env }), reason);
      assert.deepEqual(readdirSync(temp), []);
    });
  }

  test('tells another application from a CueCast server', async () => {
    const app = await serveApp({});
    assertRefused(await run(['runner', '--headless'], { ...pairing, CUECAST_URL: app.origin }), /not a CueCast/);
  });

  test('without a display, suggests --headless', { skip: process.platform !== 'linux' }, async () => {
    assertRefused(await run(['runner'], { ...pairing, DISPLAY: '', WAYLAND_DISPLAY: '' }), /Add --headless/);
  });

  for (const signal of ['SIGTERM', 'SIGINT']) {
    test(`on ${signal}, leaves no Chrome and no files`, async (t) => {
      const { runner, temp } = await launchRunner(t);
      assert.notDeepEqual(processesIn(temp), []);
      assert.equal((await runner.stop(signal)).code, 0);
      assert.deepEqual(processesIn(temp), []);
      assert.deepEqual(readdirSync(temp), []);
    });
  }

  test('takes Chrome along even when it is killed', async (t) => {
    const { runner, temp } = await launchRunner(t);
    assert.notDeepEqual(processesIn(temp), []);
    await runner.stop('SIGKILL');
    await until('Chrome to end', () => processesIn(temp).length === 0);
  });

  test('ends with one line when Chrome dies soon after it started', async (t) => {
    const { runner, temp } = await launchRunner(t);
    process.kill(processesIn(temp).find(({ parent }) => parent === runner.pid).pid, 'SIGKILL');
    assertRefused(await runner.ended, /Chrome died/);
  });

  test('refuses a profile that another runner has, and leaves that one alone', async (t) => {
    const profile = scratch();
    await launchRunner(t, ['--profile', profile]);
    assertRefused(await run(['runner', '--headless', '--profile', profile], pairing), /another runner has it/);
    assert.ok(existsSync(join(profile, 'cuecast-extension/config.json')));
  });

  test('warns of a server that is down, and comes online once it is up', async (t) => {
    await cuecast.stopServer();
    const { runner } = await launchRunner(t, ['--name', '早到']).finally(() => cuecast.startServer());
    assert.match(runner.output(), /warning: cannot reach/);
    await until('the runner', async () => {
      const { runners } = await cuecast.call('list_runners');
      return runners.some(({ name, online }) => name === '早到' && online);
    });
  });

  test('with a kept profile, stays the same runner but runs the newest worker', async () => {
    const [profile, app] = [scratch(), await serveApp({})];
    const ids = [];
    for (const release of ['first', 'second']) {
      const env = { CUECAST_CHROME: chromeWithChangedWorker(app, release), CHROME: process.env.CUECAST_CHROME };
      const runner = await cuecast.startRunner(['--profile', profile, '--name', release], env);
      await app.waitFor(release);
      await runner.stop();
      ids.push(runner.id);
    }
    assert.equal(ids[0], ids[1]);
    assert.ok(!existsSync(join(profile, 'cuecast-extension')), 'the token does not stay behind');
  });
});

/** Stands in for another release: a launcher that adds a line to the worker on its way to Chrome. */
function chromeWithChangedWorker(app, release) {
  const path = join(scratch(), 'chrome');
  const script = `#!/bin/sh
    for argument; do case $argument in --user-data-dir=*) profile=\${argument#*=};; esac; done
    for worker in "$profile"/cuecast-extension/*worker.js; do
      echo "fetch('${app.url('/__saw')}', { method: 'POST', body: '${release}' });" >> "$worker"
    done
    exec "\${CHROME:-$(command -v chromium || command -v google-chrome)}" "$@"`;
  writeFileSync(path, script, { mode: 0o755 });
  return path;
}

describe('extension', () => {
  test('writes every file that the manifest names, and says how to load it', async () => {
    const dir = join(scratch(), 'new folder');
    assert.match((await run(['extension', dir])).stdout, /Load unpacked/);
    const { version, background, content_scripts, icons } = readJson(dir, 'manifest.json');
    const named = [background.service_worker, ...content_scripts.flatMap(({ js }) => js), ...Object.values(icons)];
    const wasm = ['wasm/worker_bg.wasm', 'wasm/page_bg.wasm'];
    assert.deepEqual([...named, ...wasm].filter((file) => !existsSync(join(dir, file))), []);
    assert.equal((await run(['--version'])).stdout, `cuecast ${version}\n`);
    assert.ok(!existsSync(join(dir, 'config.json')));
  });

  test('pairs it for its owner\'s eyes only, and an update keeps the pairing', async () => {
    const dir = scratch();
    await run(['extension', dir, '--name', 'Desk'], pairing);
    assert.equal((await run(['extension', dir])).code, 0);
    const { runner_token } = cuecast.setup;
    const expected = { server_url: cuecast.url, runner_token, name: 'Desk', throwaway_profile: false };
    assert.deepEqual(readJson(dir, 'config.json'), expected);
    assert.equal(statSync(join(dir, 'config.json')).mode & 0o777, 0o600);
  });

  test('leaves a folder of other files untouched', async () => {
    const dir = scratch();
    writeFileSync(join(dir, 'manifest.json'), '{"name":"Mine"}');
    assertRefused(await run(['extension', dir]), /holds files that are not the CueCast extension/);
    assert.deepEqual(readdirSync(dir), ['manifest.json']);
    assert.deepEqual(readJson(dir, 'manifest.json'), { name: 'Mine' });
  });
});
