// The content script is in every page of someone's own browser. It loads its wasm only where a job needs it and may.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import {
  STRICT_CSP, assertPassed, assertText, button, click, reportedSteps, serveApp, startCueCast, until,
} from './support/index.mjs';
import { startPersonalBrowser } from './support/personal.mjs';

const cuecast = await startCueCast({ runner: false });
const browser = await startPersonalBrowser(cuecast);
after(async () => {
  await browser.close();
  await cuecast.close();
});
const here = { runner_id: (await cuecast.call('list_runners')).runners[0].id };

/** The debugger lists every script of a page's worlds as it is switched on. */
async function scriptsOf(page) {
  const [session, scripts] = [await browser.context.newCDPSession(page), []];
  session.on('Debugger.scriptParsed', (script) => scripts.push(script));
  await session.send('Debugger.enable');
  await session.detach();
  return scripts;
}
const isWasm = (script) => script.scriptLanguage === 'WebAssembly';

test('a page that is being recorded loads wasm, and its neighbour loads none', async () => {
  const app = await serveApp({ '/': '<button>Order</button>' });
  const mine = await browser.newPage(app.url());
  await mine.getByRole('button').click();

  const [recording, recorded] = await Promise.all([cuecast.startRecording(app.url(), here), browser.context.waitForEvent('page')]);
  await recording.act(click(button('Order')));
  await until("the recorded page's wasm", async () => (await scriptsOf(recorded)).some(isWasm));
  assertPassed(await cuecast.replay((await recording.finish()).case_id, here));

  const scripts = await scriptsOf(mine);
  assert.ok(scripts.some(({ url }) => url.endsWith('/content.js')));
  assert.deepEqual(scripts.filter(isWasm), []);
});

const { page: extensionPage } = await browser.connectPort();

/** The content script's `wasmState` in the tab that shows `app`, if there is one. */
const wasmStateIn = (app) =>
  extensionPage.evaluate(async (url) => {
    /* global chrome, wasmState */
    const tab = (await chrome.tabs.query({})).findLast((each) => each.url === url);
    return (await chrome.scripting.executeScript({ target: { tabId: tab.id }, func: () => wasmState }))[0].result;
  }, app.url()).catch(() => undefined);

/**
 * Replays a check, a click and a second check, and returns who answered each. The second check passes only after the
 * content script's wasm is in `state`, so it never races the loading.
 */
async function answerersOnceWasmIs(state, context, { headers, html = '' } = {}) {
  const pageThat = (shows) => ({ headers, body: `<button>Tap</button><p ${shows ? '' : 'hidden'}>Ready</p>${html}<script src="/tap.js"></script>` });
  const app = await serveApp({
    '/': pageThat(true),
    '/tap.js': `document.querySelector('button').onclick = () => saw('tap');
      addEventListener('securitypolicyviolation', (event) => event.blockedURI === 'inline' || saw('violation'))`,
  });
  context.after(() => app.close());
  const caseId = await cuecast.record(app.url(), [assertText('Tap'), click(button('Tap')), assertText('Ready', undefined, { timeout_ms: 60_000 })], here);
  assert.deepEqual(app.events, ['tap']);

  app.swap({ '/': pageThat(false) });
  const replay = cuecast.replay(caseId, here);
  await app.waitFor('tap');
  await until(`the wasm to be ${state}`, async () => (await wasmStateIn(app)) === state);
  await browser.context.pages().findLast((page) => page.url() === app.url()).locator('p').evaluate((text) => (text.hidden = false));
  const run = await replay;
  assertPassed(run);
  assert.deepEqual(app.events, ['tap']);
  return (await reportedSteps(cuecast, run)).map((step) => step.answered_by);
}

test("the content script's wasm answers on an ordinary page", async (context) => {
  assert.equal((await answerersOnceWasmIs('ready', context)).at(-1), 'content_script');
});

test("the worker's wasm answers on a page whose policy forbids wasm, and the policy stays on", async (context) => {
  const page = { headers: STRICT_CSP, html: "<script>saw('inline')</script>" };
  assert.deepEqual(await answerersOnceWasmIs('absent', context, page), ['worker', 'worker', 'worker']);
});
