// A manual recording outlasts the browser, and its secrets never reach the disk.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { assertAccessible } from './support/console.mjs';
import { chooseFile, sentencesIn, untilFollowed } from './support/manual.mjs';
import { assertPassed, scratch, serveApp, startCueCast, until } from './support/index.mjs';
import { profileFor, startPersonalBrowser, writeExtension } from './support/personal.mjs';

const [PASSWORD, VOUCHER] = ['Ol1ve-Fern-9', 'quartz-40291'];
const cuecast = await startCueCast({ runner: false });
const app = await serveApp({
  '/': `<button onclick="saw('begin')">Begin</button>
    <label>Voucher <input id=voucher></label> <label>Password <input id=password type=password></label>
    <input type=file aria-label=Receipt onchange="this.files[0].text().then(saw)">
    <button onclick="saw(voucher.value + ' ' + password.value); done.textContent = 'Close ' + password.value">Send</button>
    <button id=done onclick="saw('close')">Close</button> <button onclick="saw('later')">Later</button>`,
});
const receipt = join(scratch(), 'receipt.txt');
writeFileSync(receipt, 'paid');
const extension = await writeExtension(cuecast.consoleUrl);
const profile = profileFor(extension);
let browser = await startPersonalBrowser(cuecast, { extension, profile });
after(async () => {
  await browser.close();
  app.close();
  await cuecast.close();
});

/** All that the extension has stored. Chrome's own files, such as its session, hold what a page's fields showed. */
const storedFiles = () =>
  readdirSync(profile, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /Extension|File System|Service Worker|WebStorage|IndexedDB|Local Storage/.test(entry.parentPath))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
const isStored = (text) => storedFiles().some((file) => file.includes(text) || file.includes(text, 0, 'utf16le'));

async function restart(whileClosed) {
  await (await browser.cdp.newBrowserCDPSession()).send('Browser.close').catch(() => {});
  await browser.exited;
  whileClosed?.();
  rmSync(join(profile, 'DevToolsActivePort'), { force: true });
  browser = await startPersonalBrowser(cuecast, { extension, profile, person: null });
  return browser.connectPort();
}

/** The ids of the draft's screenshots, by step. */
const screenshotsIn = (engine) => engine.page.evaluate(async () =>
  JSON.parse((await globalThis.chrome.storage.session.get('draft')).draft).draft.entries.map(({ step }) => step.picture?.id));

test('a recording is there after the browser closes, without its secrets, which are asked for again', async () => {
  let engine = await browser.connectPort();
  const page = await browser.newPage(app.url());
  await engine.command('start', { tab: await engine.tabOf(page) });
  await engine.until((view) => view.phase === 'recording');
  const untilScreenshot = (index) => until(`a screenshot of step ${index + 1}`, async () => (await screenshotsIn(engine))[index]);
  await page.getByLabel('Voucher').pressSequentially(VOUCHER);
  const revealing = await untilScreenshot(0);
  await engine.command('mark_secret', { step: (await engine.until((view) => sentencesIn(view)[0]?.includes(VOUCHER))).steps[0].id });
  await engine.until((view) => !sentencesIn(view)[0].includes(VOUCHER));
  await page.getByRole('button', { name: 'Begin' }).click();
  const harmless = await untilScreenshot(1);
  await page.getByLabel('Password').pressSequentially(PASSWORD);
  await chooseFile(page, page.getByLabel('Receipt'), receipt);
  await engine.until((view) => sentencesIn(view).at(-1).startsWith('Upload'));
  for (const name of ['Send', 'Close']) await page.getByRole('button', { name }).click();
  const recorded = sentencesIn(await engine.until((view) => view.steps.length === 6));

  engine = await restart(() => {
    assert.ok(isStored('Receipt') && isStored(`"${harmless}":[`));
    assert.deepEqual([PASSWORD, VOUCHER, `"${revealing}":[`].filter(isStored), []);
  });
  const view = await engine.until(({ phase }) => phase === 'recording');
  assert.deepEqual([sentencesIn(view), view.paused, view.problem.code], [recorded, true, 'secrets_missing']);

  const panel = await browser.sidePanel();
  await panel.getByLabel(/^Step 1: .*Voucher/).fill(VOUCHER);
  await panel.getByLabel(/^Step 3: .*Password/).fill(PASSWORD);
  await assertAccessible(panel);
  const [reopened] = await Promise.all([browser.context.waitForEvent('page'), panel.getByRole('button', { name: 'Resume' }).click()]);
  await engine.until(({ paused, problem }) => !paused && !problem);
  await untilFollowed(engine, reopened);
  await reopened.getByRole('button', { name: 'Later' }).click();
  await engine.until(({ steps }) => steps.length === 8);
  await engine.command('save', { name: 'Recovered', without_assertion: true });
  const { case_id } = await engine.until(({ phase }) => phase === 'saved');
  assert.equal((await browser.console.goto(`${cuecast.consoleUrl}/cases/${case_id}/pictures/${harmless}`)).status(), 200);

  engine = await restart(() => assert.deepEqual([PASSWORD, VOUCHER, 'Receipt'].filter(isStored), []));
  await engine.untilStatus(({ state }) => state === 'idle');
  await engine.ask({ takes: 'all' });
  app.swap();
  assertPassed(await cuecast.replay(case_id));
  assert.deepEqual(app.events, ['begin', 'paid', `${VOUCHER} ${PASSWORD}`, 'close', 'later']);
});
