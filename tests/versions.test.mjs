// What the side panel, the console and the commands say when a runner or its server is outdated.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertAccessible } from './support/console.mjs';
import { run, startCueCast, until } from './support/index.mjs';
import { startPersonalBrowser, writeExtension } from './support/personal.mjs';

const WORDS = {
  en: { outdated: 'Extension outdated', link: 'Get the new extension', server: 'Server outdated', upgrade: /upgrade the server/, idle: 'Idle' },
  zh_CN: { outdated: '扩展版本过旧', link: '获取新版扩展', server: '服务器版本过旧', upgrade: /升级服务器/, idle: '空闲' },
};

/** Makes the worker register with another version than its own, or with its own again, so that the real server answers. */
async function registerAs(browser, cuecast, protocol) {
  const worker = await until('the worker', () => browser.context.serviceWorkers().find((each) => each.url().endsWith('/worker.js')));
  await worker.evaluate((protocol) => {
    const send = (globalThis.realFetch ??= globalThis.fetch);
    globalThis.fetch = (url, init) => send(url, protocol && String(url).endsWith('/register')
      ? { ...init, body: JSON.stringify({ ...JSON.parse(init.body), protocol }) }
      : init);
  }, protocol);
  await cuecast.restartServer();
}

for (const [locale, words] of Object.entries(WORDS)) {
  test(`the side panel says which side is outdated and how to update it, in ${locale}`, async (context) => {
    const cuecast = await startCueCast({ runner: false });
    const extension = await writeExtension(cuecast.consoleUrl);
    // Chromium may be installed without its language packs, and then it is always in English.
    if (locale !== 'en') cpSync(join(extension, '_locales', locale), join(extension, '_locales/en'), { recursive: true });
    const browser = await startPersonalBrowser(cuecast, { extension });
    context.after(async () => {
      await browser.close();
      await cuecast.close();
    });
    const panel = await browser.sidePanel();
    const panelSays = (state) => panel.getByRole('heading', { level: 1, name: state, exact: true }).waitFor();

    await registerAs(browser, cuecast, 1);
    await panelSays(words.outdated);
    assert.match(await panel.locator('#notice').innerText(), /chrome:\/\/extensions/);
    assert.equal(await panel.getByRole('link', { name: words.link }).getAttribute('href'), `${cuecast.consoleUrl}/extension`);
    await assertAccessible(panel);
    await browser.console.getByText('The extension is outdated.').waitFor();

    await registerAs(browser, cuecast, 1000);
    await panelSays(words.server);
    assert.match(await panel.locator('#notice').innerText(), words.upgrade);

    await registerAs(browser, cuecast, null);
    await panelSays(words.idle);
  });
}

/** Stands in for a server of another release. Without `versions` it has no route that tells them. */
async function serveRelease(context, versions) {
  const server = createServer(({ url }, response) => {
    const body = url === '/healthz' ? {} : url.endsWith('/versions') && versions;
    response.writeHead(body ? 200 : 404, { 'x-cuecast-server': 'other' }).end(JSON.stringify(body || {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

for (const [side, versions, said] of [
  ['cuecast', { min: 1000, max: 1000 }, /this cuecast is outdated.*Install the same release/],
  ['server', undefined, /the server at \S+ is outdated.*Upgrade the server/],
]) {
  test(`runner and doctor say that the ${side} is outdated`, async (context) => {
    const env = { CUECAST_URL: await serveRelease(context, versions), CUECAST_RUNNER_TOKEN: 'token' };
    const [runner, doctor] = [await run(['runner', '--headless'], env), await run(['doctor'], env)];
    assert.deepEqual([runner.code, doctor.code], [1, 1]);
    assert.match(runner.stderr, said);
    assert.match(doctor.stdout.split('\n').find((line) => line.startsWith('FAIL  version')), said);
  });
}
