// The console, in a browser of its own that Playwright drives.
//
//   const { open } = await startBrowser();
//   test('...', async (context) => {
//     const page = await open(context, cuecast);
//     await page.getByRole('link', { name: 'Plans' }).click();
//     await assertAccessible(page);
//   });
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after } from 'node:test';
import { chromium } from 'playwright-core';
import { ROOT } from './process.mjs';

const PATIENCE_MS = 60_000;
const AXE = readFileSync(join(ROOT, 'node_modules/axe-core/axe.min.js'), 'utf8');

const onPath = (...names) => names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));

export function findChrome() {
  const candidates = onPath('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable');
  return process.env.CUECAST_CHROME ?? [...candidates, '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'].find(existsSync);
}

/** For pages that need no extension. The headless shell builds no windows, which are half of Chrome's work in a test. */
export function findHeadlessChrome() {
  // Debian's launcher on PATH leaves the browser running when it is killed.
  return ['/usr/lib/chromium/chromium-headless-shell', ...onPath('chrome-headless-shell')].find(existsSync) ?? findChrome();
}

/** Headless, so that it takes no focus from a runner. It ends with the test file. */
export async function startBrowser() {
  const browser = await chromium.launch({ executablePath: findHeadlessChrome() });
  after(() => browser.close());

  /** A page with cookies of its own. A script error or a breach of the console's policy fails the test. */
  async function newPage(context, baseURL, options = {}) {
    const profile = await browser.newContext({ baseURL, locale: 'en-GB', viewport: { width: 1280, height: 800 }, ...options });
    profile.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    profile.on('weberror', (fault) => faults.push(fault.error().message));
    profile.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    context.after(async () => {
      await profile.close();
      assert.deepEqual(faults, []);
    });
    return profile.newPage();
  }

  /** A page on which `person`, by default the owner, is signed in. Other options go to Playwright's context. */
  async function open(context, cuecast, { person = cuecast.owner, ...options } = {}) {
    const page = await newPage(context, cuecast.consoleUrl, options);
    await signIn(page, person);
    return page;
  }

  return { newPage, open };
}

export async function signIn(page, { email, password }, url = '/sign-in') {
  await page.goto(url);
  await page.fill('[name=email]', email);
  await page.fill('[name=password]', password);
  await page.press('[name=password]', 'Enter');
  await page.waitForURL(/\/projects\//);
}

/** Clicks something that loads a page, and waits for that page. */
export async function follow(locator) {
  await Promise.all([locator.page().waitForEvent('load'), locator.click()]);
}

/** axe-core finds nothing serious or critical in either theme, and nothing is wider than a phone. */
export async function assertAccessible(page) {
  await page.waitForLoadState();
  await page.evaluate(AXE);
  // Only colours differ between the themes.
  for (const [colorScheme, runOnly] of [['dark', ['color-contrast', 'link-in-text-block']], ['light', undefined]]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate((runOnly) => globalThis.axe.run({ runOnly, resultTypes: ['violations'] }), runOnly);
    const grave = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    const found = grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
    assert.deepEqual(found, [], `${page.url()}, ${colorScheme}`);
  }
  const viewport = page.viewportSize();
  if (!viewport) return;
  await page.setViewportSize({ width: 375, height: 700 });
  const width = await page.evaluate(() => globalThis.document.documentElement.scrollWidth);
  await page.setViewportSize(viewport);
  assert.ok(width <= 375, `${page.url()} is ${width} px wide on a phone`);
}
