// Playwright, and timing something against it turn by turn, so that both meet the same machine.
import { execFileSync } from 'node:child_process';
import { setTimeout as pause } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { median, range, serveTimedApp, timed } from './measure.mjs';

/** @import { Browser, Locator, Page } from 'playwright-core' */
/** @import { Flow } from './flows.mjs' */

/** Lets a browser clear up after its turn, and the last tick arrive. */
const BREATH_MS = 500;

/**
 * @param {Page} page
 * @param {any} target
 * @returns {Locator}
 */
function locate(page, { within, role, name, label, has_text }) {
  const scope = within ? locate(page, within) : page;
  return (role ? scope.getByRole(role, { name, exact: true }) : scope.getByLabel(label, { exact: true })).filter({ hasText: has_text });
}

/**
 * @param {Browser} browser
 * @param {string} url
 * @param {(page: Page) => Promise<void>} work
 */
export async function inNewContext(browser, url, work) {
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(url);
  await work(page);
  await context.close();
}

/**
 * @param {Page} page
 * @param {any[]} actions
 */
async function play(page, actions) {
  for (const { action, target, value } of actions) await (action === 'fill' ? locate(page, target).fill(value) : locate(page, target).click());
}

/**
 * For a rival and for Playwright, the median time from the app's first tick to its last, and of the whole run.
 * @param {Flow} flow
 * @param {number} rounds
 * @param {(url: string, browser: Browser) => Promise<() => Promise<unknown>>} prepareRival gives what runs the flow once
 */
export async function race({ pages, actions }, rounds, prepareRival) {
  const executablePath = process.env.CUECAST_CHROME ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const [browser, app] = await Promise.all([chromium.launch({ executablePath, headless: false }), serveTimedApp(pages)]);
  const tools = [await prepareRival(app.url(), browser), () => inNewContext(browser, app.url(), (page) => play(page, actions))];
  const turns = tools.map(() => ({ spans: /** @type {number[]} */ ([]), wholes: /** @type {number[]} */ ([]) }));
  for (const turn of range(rounds * 2)) {
    await pause(BREATH_MS);
    app.takeTicks();
    turns[turn % 2].wholes.push(await timed(tools[turn % 2]));
    const ticks = app.takeTicks();
    turns[turn % 2].spans.push(Math.max(...ticks) - ticks[0]);
  }
  await browser.close();
  app.close();
  const [ours, theirs] = turns.map(({ spans, wholes }) => ({ span: median(spans), whole: median(wholes) }));
  return { ours, theirs };
}

/** @type {(ours: number, theirs: number) => string} */
export const sideBySide = (ours, theirs) => `${ours.toFixed(0)} ms, Playwright ${theirs.toFixed(0)} ms, ratio ${(ours / theirs).toFixed(2)}`;
