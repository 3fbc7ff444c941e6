// An everyday browser: installing the console's download, pairing by signing in, and the side panel's controls.
// The tests follow one browser through its life, in order.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { inflateRawSync } from 'node:zlib';
import { assertAccessible, signIn } from './support/console.mjs';
import {
  assertPassed, assertText, button, click, fill, label, link, navigate, scratch, serveApp, startCueCast, until,
} from './support/index.mjs';
import { startPersonalBrowser, untilExtensionIs } from './support/personal.mjs';

const [cuecast, other] = await Promise.all([startCueCast({ runner: false }), startCueCast({ runner: false })]);
const args = ['--enable-unsafe-extension-debugging', '--window-size=1280,900', 'about:blank'];
const browser = await startPersonalBrowser(cuecast, { person: null, extension: null, args });
after(async () => {
  await browser.close();
  await Promise.all([cuecast.close(), other.close()]);
});

const ORDER = `<button onclick="saw('order')">Order</button>`;
/** For what must not be found: waiting longer would show no more. */
const AT_ONCE = { timeout_ms: 200 };
const runners = async (server = cuecast) => (await server.call('list_runners')).runners;
/** @type {import('playwright-core').Page} */
let panel;
const panelSays = (state) => panel.getByRole('heading', { level: 1, name: state, exact: true }).waitFor();
const badge = () => panel.evaluate(() => globalThis.chrome.action.getBadgeText({}));
const badgeSays = (text) => until(`the badge to say ${text}`, async () => (await badge()) === text);

function unzip(zip) {
  const folder = scratch();
  for (let at = 0; zip.readUInt32LE(at) === 0x04034b50;) {
    const [size, nameEnd] = [zip.readUInt32LE(at + 18), at + 30 + zip.readUInt16LE(at + 26)];
    const [path, start] = [join(folder, zip.toString('utf8', at + 30, nameEnd)), nameEnd + zip.readUInt16LE(at + 28)];
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, inflateRawSync(zip.subarray(start, (at = start + size))));
  }
  return folder;
}

test('the download pairs with a console tab that was open before it was installed', async () => {
  const page = browser.console;
  await signIn(page, cuecast.owner, `${cuecast.consoleUrl}/sign-in`);
  await page.goto(`${cuecast.consoleUrl}/extension`);
  await page.getByText('The extension is missing.').waitFor();
  await assertAccessible(page);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'Download' }).click()]);
  const path = unzip(readFileSync(await download.path()));
  assert.deepEqual(JSON.parse(readFileSync(join(path, 'config.json'))), { server_url: cuecast.consoleUrl });

  await (await browser.cdp.newBrowserCDPSession()).send('Extensions.loadUnpacked', { path });
  await page.getByText('The extension is connected.').waitFor();
  const [{ online, owner, takes }] = await runners();
  assert.deepEqual({ online, owner, takes }, { online: true, owner: cuecast.owner.email, takes: 'own' });

  await page.locator('#extension-state').evaluate((box) => {
    box.dataset.version = '0.10.0';
    box.ownerDocument.dispatchEvent(new Event('cuecast:extension'));
  });
  await page.getByText('The extension is outdated.').waitFor();
});

test('the side panel says who is connected, and chooses whose jobs the browser takes', async () => {
  panel = await browser.sidePanel();
  await panelSays('Idle');
  await badgeSays('ON');
  assert.match(await panel.locator('dl').innerText(), /cuecast\.localhost.*Tests.*owner@example\.test/s);
  await assertAccessible(panel);

  await panel.getByRole('radio', { name: /^None/ }).click();
  await panelSays('Taking no jobs');
  await badgeSays('OFF');
  const refused = await cuecast.reply('start_recording', { name: 'Refused', start_url: 'http://localhost:1/' });
  assert.match(refused.content[0].text, /No runner is online/);
  await panel.keyboard.press('ArrowUp');
  await until('the choice to reach the server', async () => (await runners())[0].takes === 'all');
});

test('Stop cancels the running job, with no console tab open', async () => {
  await browser.console.goto('about:blank');
  const app = await serveApp({ '/': ORDER });
  const actions = [click(button('Order')), click(button('Order'), { timeout_ms: 100_000 })];
  const caseId = await cuecast.record(app.url(), actions, { name: '<b>Order</b> twice' });
  app.swap({ '/': `<button onclick="saw('ordered'); this.remove()">Order</button>` });
  const ending = cuecast.replay(caseId);
  await app.waitFor('ordered');
  await panelSays('Running');
  await badgeSays('RUN');
  await panel.getByRole('heading', { name: '<b>Order</b> twice' }).waitFor();
  await panel.getByRole('button', { name: 'Stop' }).click();
  const { status, report } = await ending;
  assert.equal(status, 'cancelled');
  assert.match(report.reason, /Stop was pressed in the side panel/);
  await panelSays('Idle');
});

test('a run passes while another window has the focus, and none of its keys go there', async () => {
  const note = `<label>Note <input></label><button onclick="saw(document.querySelector('input').value)">Send</button>`;
  const app = await serveApp({ '/': note, '/mine': `<input autofocus oninput="saw('strayed')">` });
  const caseId = await cuecast.record(app.url(), [fill(label('Note'), 'tea', { keys: true }), click(button('Send'))]);
  const page = app.url('/mine');
  // The job's window is open by the time that it asks for its page, and the user's then opens over it.
  const cover = () => panel.evaluate(async (url) => (await globalThis.chrome.windows.create({ url, focused: true, width: 1900, height: 1050 })).id, page);
  let covering;
  app.swap({ '/': async () => {
    covering = await cover();
    return note;
  } });
  assertPassed(await cuecast.replay(caseId));
  assert.deepEqual(app.events, ['tea']);
  await panel.evaluate((id) => globalThis.chrome.windows.remove(id), covering);
});

test('a job reaches the signed-in console under no name, in no frame and in no popup', async () => {
  const names = ['cuecast.localhost', '127.0.0.1', 'other.localhost'].map((host) => cuecast.url.replace('127.0.0.1', host));
  // A proxy gives the server an origin that its port does not give away.
  const alias = await serveApp({ '/healthz': async () => {
    const reply = await fetch(`${cuecast.url}/healthz`);
    return { body: 'Private', headers: { 'x-cuecast-server': reply.headers.get('x-cuecast-server') } };
  } });
  const urls = [...names.map((name) => `${name}/extension`), alias.url('/healthz')];
  const app = await serveApp({
    '/': urls.map((url, index) => `<a href="${url}">Link ${index}</a> <a href="${url}" target="_blank">Popup ${index}</a>`).join(''),
    '/framed': `Outside${[`${names[0]}/healthz`, ...urls].map((url) => `<iframe src="${url}"></iframe>`).join('')}`,
  });
  const recording = await cuecast.startRecording(app.url('/framed'));
  const replies = [recording.snapshot, await recording.act(assertText('Private', undefined, AT_ONCE))];
  assert.equal(replies[1].status, 'needs_attention');
  for (const name of ['Link 1', 'Link 2', 'Link 3', 'Popup 0', 'Popup 3']) {
    replies.push(await recording.act(navigate('/'), click(link(name)), click(link('Cases'), AT_ONCE)));
    assert.match(replies.at(-1).reason, /own CueCast server/, name);
  }
  await recording.cancel();
  assert.doesNotMatch(JSON.stringify(replies.map((reply) => reply.snapshot ?? reply)), /owner@example|Download the extension|Private|text: ok/);
});

test('no other page can pair the extension, command it or read its credential', async () => {
  const page = await browser.newPage('about:blank');
  await signIn(page, other.owner, `${other.consoleUrl}/sign-in`);
  await page.goto(`${other.consoleUrl}/extension`);
  await page.getByText('The extension is missing.').waitFor();

  // Even with all that the extension's own content script can do in that page.
  const session = await browser.context.newCDPSession(page);
  const worlds = [];
  session.on('Runtime.executionContextCreated', ({ context }) => worlds.push(context));
  await session.send('Runtime.enable');
  const { id: contextId } = await until('its world', () => worlds.find(({ origin }) => origin.startsWith('chrome-extension:')));
  const inWorld = async (expression) =>
    (await session.send('Runtime.evaluate', { expression, contextId, awaitPromise: true, returnByValue: true })).result.value;
  assert.match(await inWorld(`chrome.storage.local.get(null).then(JSON.stringify, String)`), /not allowed/);
  const heard = await inWorld(`new Promise((resolve) => {
    const port = chrome.runtime.connect();
    port.onMessage.addListener(resolve);
    port.onDisconnect.addListener(() => resolve('closed'));
    port.postMessage({ id: 1, request: { server: location.origin } });
  })`);
  assert.equal(heard, 'closed');

  // Cookies ignore ports, so this page's form does carry the session.
  const app = await serveApp({ '/': `<form method="post" action="${cuecast.consoleUrl}/extension/pairing"><button>Ask</button></form>` });
  await page.goto(app.url().replace('127.0.0.1', 'cuecast.localhost'));
  assert.equal(await page.locator('html').getAttribute('data-extension'), null);
  const [reply] = await Promise.all([page.waitForResponse(/extension\/pairing/), page.getByRole('button').click()]);
  assert.equal(reply.status(), 403);
  assert.deepEqual(await runners(other), []);
  assert.equal((await runners())[0].online, true);
  await page.close();
});

test('a revoked browser stays out until its owner connects it again', async () => {
  const [{ id }] = await runners();
  const post = { method: 'POST', body: JSON.stringify(cuecast.owner) };
  const { secret } = await (await fetch(`${cuecast.url}/api/v1/session`, post)).json();
  await fetch(`${cuecast.url}/api/v1/runners/${id}`, { method: 'DELETE', headers: { authorization: `Bearer ${secret}` } });
  await panelSays('Revoked');
  await browser.console.goto(`${cuecast.consoleUrl}/extension`);
  await browser.console.getByText('An admin revoked this browser.').waitFor();
  assert.deepEqual(await runners(), []);

  await panel.getByRole('button', { name: 'Connect again' }).click();
  await panelSays('Idle');
  const [again] = await runners();
  assert.deepEqual([again.id === id, again.takes], [false, 'own']);
});

test('signing out takes the browser offline', async () => {
  await browser.console.locator('.account > summary').click();
  await browser.console.getByRole('button', { name: 'Sign out' }).click();
  await panelSays('Signed out');
  await badgeSays('!');
  assert.deepEqual(await runners(), []);
  await assertAccessible(panel);
  await signIn(browser.console, cuecast.owner, `${cuecast.consoleUrl}/sign-in`);
  await panelSays('Idle');
});

test('a typed URL is checked, and moves the browser to that server', async () => {
  await browser.console.goto(`${other.consoleUrl}/extension`);
  await panel.getByRole('button', { name: 'Change server' }).click();
  const type = async (url) => {
    await panel.getByRole('textbox').fill(url);
    await panel.keyboard.press('Enter');
  };
  const app = await serveApp({ '/': ORDER });
  await type('two words');
  await panel.getByText('That is not a URL.').waitFor();
  await type(app.url());
  await panel.getByText('it is not a CueCast server').waitFor();
  await type(`${new URL(other.url).host}/projects?x=1`);
  const { server } = await untilExtensionIs(browser.console, 'idle');
  assert.equal(server, other.consoleUrl);
  assert.deepEqual([(await runners()).length, (await runners(other)).length], [0, 1]);

  await browser.stopWorker();
  await browser.console.reload();
  await untilExtensionIs(browser.console, 'idle');
});
