// The same flows through CueCast and Playwright, turn by turn, so that both meet the same machine.
import { execFileSync } from 'node:child_process';
import { setTimeout as pause } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { FLOWS, THREE_STEPS } from './flows.mjs';
import { median, range, replayed, restOf, serveTimedApp, timed } from './measure.mjs';

/** @import { Browser, Locator, Page } from 'playwright-core' */
/** @import { Flow } from './flows.mjs' */
/** @import { CueCast } from './measure.mjs' */

const ROUNDS = 5;
const SHORT_ROUNDS = 21;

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
 * @param {any[]} actions
 */
async function playInNewContext(browser, url, actions) {
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(url);
  for (const { action, target, value } of actions) await (action === 'fill' ? locate(page, target).fill(value) : locate(page, target).click());
  await context.close();
}

/**
 * For each tool, the median time from the app's first tick to its last, and of the whole run.
 * @param {CueCast} cuecast
 * @param {Flow} flow
 * @param {number} rounds
 */
async function race(cuecast, { pages, actions }, rounds) {
  const executablePath = process.env.CUECAST_CHROME ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const [browser, app] = await Promise.all([chromium.launch({ executablePath, headless: false }), serveTimedApp(pages)]);
  const caseId = await cuecast.record(app.url(), actions);
  const tools = [() => replayed(cuecast, caseId), () => playInNewContext(browser, app.url(), actions)];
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
const sideBySide = (ours, theirs) => `${ours.toFixed(0)} ms, Playwright ${theirs.toFixed(0)} ms, ratio ${(ours / theirs).toFixed(2)}`;

/** @param {CueCast} cuecast */
export async function flows(cuecast) {
  const ratios = [];
  for (const [name, flow] of Object.entries(FLOWS)) {
    const { ours, theirs } = await race(cuecast, flow, ROUNDS);
    console.log(`${name}: ${sideBySide(ours.span, theirs.span)}`);
    ratios.push(ours.span / theirs.span);
  }
  console.log(`geometric mean: ${(ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length)).toFixed(2)}`);
}

/** @param {CueCast} cuecast */
export async function start(cuecast) {
  const { ours, theirs } = await race(cuecast, THREE_STEPS, SHORT_ROUNDS);
  console.log(`a whole run of three steps: ${sideBySide(ours.whole, theirs.whole)}`);
  const rest = await restOf(cuecast);
  /** @type {{items: {created_at: string, started_at: string}[]}} */
  const { items: runs } = await rest('GET', `/projects/${cuecast.setup.project_id}/runs`);
  console.log(`from submission to claim: ${median(runs.map((run) => Number(new Date(run.started_at)) - Number(new Date(run.created_at))))} ms`);
}
