// The extension in someone's own Chrome, loaded from the folder that `cuecast extension` writes.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertPassed, button, click, run, scratch, serveApp, startCueCast, until } from './support/index.mjs';
import { launchChrome } from './support/personal.mjs';

const cuecast = await startCueCast({ runner: false });
const extension = scratch();
await run(['extension', extension], { CUECAST_URL: cuecast.url, CUECAST_RUNNER_TOKEN: cuecast.setup.runner_token });

const ORDER = `<button onclick="saw('order ' + document.cookie)">Order</button>`;
const app = await serveApp({ '/': ORDER, '/mine': `<title>Mine</title>${ORDER}<script>document.cookie = 'user=lin'; saw('signed in')</script>` });

const { targets, close } = launchChrome({ extension, args: [app.url('/mine')] });

after(async () => {
  await close();
  await cuecast.close();
});

const isOnline = async () => (await cuecast.call('list_runners')).runners.some((runner) => runner.online);
await until('the extension', isOnline);
await app.waitFor('signed in');

test("a case shares the browser's sign-in, clears nothing and leaves the user's tab alone", async () => {
  app.swap();
  assertPassed(await cuecast.replay(await cuecast.record(app.url(), [click(button('Order'))])));
  assert.deepEqual(app.events, ['order user=lin', 'order user=lin']);
  await until("the job's tab to close", async () => (await targets('page')).length === 1);
  assert.equal((await targets('page'))[0].title, 'Mine');
});

test('an incognito job says that the extension is not allowed there', async () => {
  const reply = await cuecast.reply('start_recording', { name: 'Private', start_url: app.url(), incognito: true });
  assert.match(reply.content[0].text, /not allowed in incognito/);
});
