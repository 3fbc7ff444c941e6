// A tester's first case, with real X11 input and no CDP client attached, since one would keep the worker alive.
// The test sees only the screen, and the titles that Chrome lists without attaching.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { assertPassed, launch, startCueCast, until } from './support/index.mjs';
import { launchChrome, profileFor, writeExtension } from './support/personal.mjs';
import { startScreen } from './support/x11.mjs';

/** Past the 30 s after which Chrome stops an idle worker. */
const IDLE_MS = 33_000;
const TOGGLE_PANEL = 'alt+shift+q';
// Buttons are found by their colours, so those must be exact, and nothing may slide.
const STILL_SCREEN = [
  '--force-color-profile=srgb', '--force-prefers-reduced-motion', '--animation-duration-scale=0', '--silent-debugger-extension-api',
];
const PANEL_BUTTON = '#5656d1';
const SHOP_BUTTON = '#0f766e';
const USERNAME_ABOVE_BUTTON = 120;

test('a tester signs in, records on the shop, stays idle, saves and replays', { skip: process.platform !== 'linux' }, async (context) => {
  const [cuecast, { env, press, type, click, find }] = await Promise.all([startCueCast({ runner: false }), startScreen()]);
  const shop = launch(['shop', '--listen', '127.0.0.1:0']);
  const [, shopUrl, username, password] = await shop.printed(/at (\S+) \(username (\S+), password (\S+)\)/);
  const extension = await writeExtension(cuecast.consoleUrl);
  const args = [...STILL_SCREEN, '--ozone-platform=x11', '--window-position=0,0', '--window-size=1920,1080', cuecast.url];
  const chrome = launchChrome({ extension, profile: profileFor(extension), env, args, headless: false });
  context.after(() => Promise.all([chrome.close(), shop.stop(), cuecast.close()]));

  const panel = async () => (await chrome.targets('page')).find(({ url }) => url.endsWith('/panel.html'));
  const panelSays = (title) => until(`the panel to say ${title}`, async () => title.test((await panel())?.title));
  // Chrome asks for a page's icon only once the page has loaded.
  const pageLoads = (title) => until(`the page ${title}`, async () =>
    (await chrome.targets('page')).some((page) => title.test(page.title) && page.faviconUrl));
  async function openPanel() {
    const before = await until('the page to be drawn', () => find(SHOP_BUTTON));
    await press(TOGGLE_PANEL);
    await until('the page to make room for the panel', () => find(PANEL_BUTTON) && find(SHOP_BUTTON)?.x < before.x - 100);
  }

  await pageLoads(/^Sign in · CueCast/);
  // Chrome drops the keys that come before a page has been drawn.
  await until('the form to be drawn', () => find(PANEL_BUTTON));
  await type(`${cuecast.owner.email}\t${cuecast.owner.password}\n`);
  await until('the pairing', async () => (await cuecast.call('list_runners')).runners[0]?.online);
  await pageLoads(/^(?!Sign in).* · CueCast/);

  await press('ctrl+l');
  await type(`${shopUrl}/login\n`);
  await pageLoads(/^Sign in · Kettle/);
  await openPanel();
  await press('Return');
  await panelSays(/^Recording/);

  const signIn = await until('"Sign in"', () => find(SHOP_BUTTON));
  await click({ ...signIn, y: signIn.y - USERNAME_ABOVE_BUTTON });
  await type(`${username}\t${password}\n`);
  await pageLoads(/^Products/);
  await press(TOGGLE_PANEL);
  await until('the panel to close', async () => !(await panel()) && !find(PANEL_BUTTON));
  await pause(IDLE_MS);

  const newProduct = await until('"New product"', () => find(SHOP_BUTTON));
  await click(newProduct);
  await pageLoads(/^New product/);
  await until('the form to be drawn', () => find(SHOP_BUTTON)?.y > newProduct.y);
  await openPanel();
  const save = await until('"Save case"', () => find(PANEL_BUTTON));
  const newButton = (name) => until(name, () => [find(PANEL_BUTTON)].find((point) => point && point.y < save.y - 50));

  await press('Tab', 'Return');
  await panelSays(/^Picking/);
  await click(await until('"Save product"', () => find(SHOP_BUTTON)));
  await click(await newButton('"Add step"'));
  await until('the assertion', () => find(PANEL_BUTTON)?.y === save.y);
  // The form asks for the name that it lacks.
  await click(save);
  await type('Open the form for a new product\n');
  await panelSays(/Saved/);
  await click(await newButton('"Replay in incognito"'));

  const run = await until('the replay', async () => (await cuecast.call('list_runs')).runs[0]);
  assertPassed(await cuecast.call('get_run', { run_id: run.id, wait_seconds: 120 }));
  const { cases: [{ id }] } = await cuecast.call('list_cases');
  const saved = await cuecast.call('get_case', { case_id: id });
  assert.deepEqual([saved.name, saved.verified], ['Open the form for a new product', true]);
  assert.match(saved.steps.map((step) => step.sentence).join('\n'), /Username.*manager.*Password.*Enter.*New product.*Save product/s);
  assert.ok(!JSON.stringify(saved).includes(password));
});
