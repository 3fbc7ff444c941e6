// What Chrome alone needs for a click, with and without a screenshot: no search, no guard, no extension and no upload.
import { FLOWS } from './flows.mjs';
import { inNewContext, race, sideBySide } from './peer.mjs';

/** @import { CDPSession, Page } from 'playwright-core' */

const ROUNDS = 5;

/** @type {Record<string, (chrome: CDPSession) => Promise<unknown>>} */
const BEFORE_EACH_CLICK = {
  'a frame': (chrome) => chrome.send('Runtime.evaluate', { expression: 'new Promise(requestAnimationFrame)', awaitPromise: true }),
  'a screenshot': (chrome) => chrome.send('Page.captureScreenshot', { format: 'jpeg', quality: 70 }),
};

/**
 * Clicks one button again and again, and waits each time for the request that it makes, as a replay does.
 * @param {Page} page
 * @param {(chrome: CDPSession) => Promise<unknown>} before
 */
async function clickBarely(page, before) {
  const chrome = await page.context().newCDPSession(page);
  await chrome.send('Network.enable');
  const { x, y } = await page.getByRole('button').first().evaluate((button) => button.getBoundingClientRect().toJSON());
  const input = { x: x + 5, y: y + 5, button: /** @type {const} */ ('left'), clickCount: 1 };
  for (let left = FLOWS.buttons.actions.length; left > 0; left--) {
    await before(chrome);
    await Promise.all([
      new Promise((resume) => chrome.once('Network.responseReceived', resume)),
      chrome.send('Input.dispatchMouseEvent', { type: 'mousePressed', ...input }),
      chrome.send('Input.dispatchMouseEvent', { type: 'mouseReleased', ...input }),
    ]);
  }
}

export async function floor() {
  for (const [name, before] of Object.entries(BEFORE_EACH_CLICK)) {
    const { ours, theirs } = await race(FLOWS.buttons, ROUNDS, async (url, browser) => () => inNewContext(browser, url, (page) => clickBarely(page, before)));
    console.log(`bare clicks, each after ${name}: ${sideBySide(ours.span, theirs.span)}`);
  }
}
