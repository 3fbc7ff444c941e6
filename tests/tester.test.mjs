// A tester's first case, with real X11 input. CDP only reads where a control is, and never attaches to the worker.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import WebSocket from 'ws';
import { assertPassed, launch, startCueCast, until } from './support/index.mjs';
import { launchChrome, profileFor, writeExtension } from './support/personal.mjs';
import { startScreen } from './support/x11.mjs';

const TOGGLE_PANEL = 'alt+shift+q';
const WINDOW = ['--ozone-platform=x11', '--window-position=0,0', '--window-size=1920,1080', '--silent-debugger-extension-api'];
/** Nothing may slide away between aiming and clicking. */
const NO_MOTION = ['--force-prefers-reduced-motion', '--animation-duration-scale=0'];

const isPanel = ({ url }) => url.endsWith('/panel.html');
/** Each has a point of the screen that is always inside it. */
const TAB = { is: ({ url }) => url.startsWith('http'), inside: { x: 20, y: 900 } };
const PANEL = { is: isPanel, inside: { x: 1800, y: 700 } };

/** Runs in a page. Returns the middle of a control on the screen, once the pointer has shown where the page is. */
function locate(name) {
  /* global document, addEventListener */
  globalThis.notePointer ??= (event) => (globalThis.pointer = event);
  addEventListener('mousemove', globalThis.notePointer, true);
  const nameOf = (control) => control.ariaLabel ?? (control.labels?.[0] ?? control).innerText.trim();
  const control = [...document.querySelectorAll('a, button, input')].find((each) => each.checkVisibility() && nameOf(each) === name);
  const { pointer } = globalThis;
  if (!control || !pointer) return null;
  const { x, y, width, height } = control.getBoundingClientRect();
  const [left, top] = [pointer.screenX - pointer.clientX, pointer.screenY - pointer.clientY];
  return { x: left + x + width / 2, y: top + y + height / 2, isPointedAt: control.matches(':hover') };
}

async function evaluate({ webSocketDebuggerUrl }, expression) {
  const socket = new WebSocket(webSocketDebuggerUrl);
  await once(socket, 'open');
  socket.send(JSON.stringify({ id: 1, method: 'Runtime.evaluate', params: { expression, returnByValue: true } }));
  const [reply] = await once(socket, 'message');
  socket.close();
  return JSON.parse(reply).result?.result.value;
}

test('a tester signs in, records on the shop across a stopped worker, saves and replays', { skip: process.platform !== 'linux' }, async (context) => {
  const [cuecast, { env, press, type, movePointer, click }] = await Promise.all([startCueCast({ runner: false }), startScreen()]);
  const shop = launch(['shop', '--listen', '127.0.0.1:0']);
  const [, shopUrl, username, password] = await shop.printed(/at (\S+) \(username (\S+), password (\S+)\)/);
  const extension = await writeExtension(cuecast.consoleUrl);
  const chrome = launchChrome({ extension, profile: profileFor(extension), env, args: [...WINDOW, ...NO_MOTION, cuecast.url], headless: false });
  context.after(() => Promise.all([chrome.close(), shop.stop(), cuecast.close()]));

  const panel = async () => (await chrome.targets('page')).find(isPanel);
  const panelSays = (title) => until(`the panel to say ${title}`, async () => title.test((await panel())?.title));
  const panelLists = (step) => until(`the panel to list ${step}`, async () =>
    step.test(await evaluate(await panel(), "document.getElementById('steps').innerText")));
  // Chrome asks for a page's icon only once the page has loaded.
  const pageLoads = (title) => until(`the page ${title}`, async () =>
    (await chrome.targets('page')).some((page) => title.test(page.title) && page.faviconUrl));

  async function pointAt(name, { is, inside }) {
    const page = await until(`the page with "${name}"`, async () => (await chrome.targets('page')).find(is));
    let tries = 0;
    await until(`the pointer to be on "${name}"`, async () => {
      const control = await evaluate(page, `(${locate})("${name}")`);
      if (control?.isPointedAt) return true;
      // A pointer that does not move raises no event.
      const { x, y } = control ?? inside;
      await movePointer({ x: x + (tries++ % 2), y });
    });
  }
  const clickOn = (name, where) => pointAt(name, where).then(click);

  await pageLoads(/^Sign in · CueCast/);
  await clickOn('Email', TAB);
  await type(`${cuecast.owner.email}\t${cuecast.owner.password}\n`);
  await until('the pairing', async () => (await cuecast.call('list_runners')).runners[0]?.online);
  await pageLoads(/^(?!Sign in).* · CueCast/);

  await press('ctrl+l');
  await type(`${shopUrl}/login\n`);
  await pageLoads(/^Sign in · Kettle/);
  await press(TOGGLE_PANEL);
  await pointAt('Record this tab', PANEL);
  await press('Return');
  await panelSays(/^Recording/);

  await clickOn('Username', TAB);
  await type(`${username}\t${password}\n`);
  await pageLoads(/^Products/);
  await panelLists(/Enter/);
  await press(TOGGLE_PANEL);
  await until('the panel to close', async () => !(await panel()));
  // As Chrome may do while the tester is away.
  await chrome.stopWorker();

  await clickOn('Search products', TAB);
  await type('tea\t');
  await press(TOGGLE_PANEL);
  await pointAt('Save case', PANEL);
  await panelLists(/tea/);
  await clickOn('New product', TAB);
  await pageLoads(/^New product/);
  await clickOn('Assert', PANEL);
  await panelSays(/^Picking/);
  await clickOn('Save product', TAB);
  await clickOn('Add step', PANEL);
  await panelLists(/Save product/);
  // The form asks for the name that it lacks.
  await clickOn('Save case', PANEL);
  await type('Open the form for a new product\n');
  await panelSays(/Saved/);
  await clickOn('Replay in incognito', PANEL);

  const run = await until('the replay', async () => (await cuecast.call('list_runs')).runs[0]);
  assertPassed(await cuecast.call('get_run', { run_id: run.id, wait_seconds: 120 }));
  const { cases: [{ id }] } = await cuecast.call('list_cases');
  const saved = await cuecast.call('get_case', { case_id: id });
  assert.deepEqual([saved.name, saved.verified], ['Open the form for a new product', true]);
  assert.match(saved.steps.map((step) => step.sentence).join('\n'), /Username.*manager.*Password.*Enter.*tea.*New product.*Save product/s);
  assert.ok(!JSON.stringify(saved).includes(password));
});
