// The content script is in every page of someone's own browser, and must cost those pages next to nothing.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertPassed, button, click, serveApp, startCueCast, until } from './support/index.mjs';
import { startPersonalBrowser } from './support/personal.mjs';

const cuecast = await startCueCast({ runner: false });
const browser = await startPersonalBrowser(cuecast);
after(async () => {
  await browser.close();
  await cuecast.close();
});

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

  const here = { runner_id: (await cuecast.call('list_runners')).runners[0].id };
  const [recording, recorded] = await Promise.all([cuecast.startRecording(app.url(), here), browser.context.waitForEvent('page')]);
  await recording.act(click(button('Order')));
  await until("the recorded page's wasm", async () => (await scriptsOf(recorded)).some(isWasm));
  assertPassed(await cuecast.replay((await recording.finish()).case_id, here));

  const scripts = await scriptsOf(mine);
  assert.ok(scripts.some(({ url }) => url.endsWith('/content.js')));
  assert.deepEqual(scripts.filter(isWasm), []);
});
