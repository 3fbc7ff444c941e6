// Faults inside a Chrome that goes on running. No CDP client is attached, since one would keep the worker alive.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { startFaults } from './support/faults.mjs';
import { processesIn, run, scratch, startCueCast, until } from './support/index.mjs';
import { startLink } from './support/link.mjs';
import { extensionId, launchChrome } from './support/personal.mjs';

/** Another extension, with a page to put into other pages, as a password manager has. */
function writePasswordManager() {
  const folder = scratch();
  const web_accessible_resources = [{ resources: ['menu.html'], matches: ['<all_urls>'] }];
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify({ manifest_version: 3, name: 'Keys', version: '1', web_accessible_resources }));
  writeFileSync(join(folder, 'menu.html'), 'Fill in');
  return folder;
}

const cuecast = await startCueCast({ runner: false });
const link = await startLink(cuecast.url);
const [extension, manager, profile] = [scratch(), writePasswordManager(), scratch()];
await run(['extension', extension], { CUECAST_URL: link.url, CUECAST_RUNNER_TOKEN: cuecast.setup.runner_token });
const chrome = launchChrome({ extension: `${extension},${manager}`, profile, args: ['about:blank'] });
after(async () => {
  await chrome.close();
  link.close();
  await cuecast.close();
});
const { fault, shop } = await startFaults(cuecast, link);

const IN_DOUBT = /Whether the page received the step's input is unknown, and it was not sent again/;

fault('the tab is closed', {
  async strike({ ended }) {
    await chrome.closeTarget((await chrome.targets('page')).find(({ url }) => url === shop.url));
    await ended();
  },
  status: 'error',
  reason: /^Step 2 failed: The job's tab was closed\./,
});

fault('the tab crashes, and the next case gets another', {
  hasSequel: true,
  strike() {
    const pages = processesIn(profile).filter(({ line }) => /--type=renderer/.test(line) && !/--extension-process/.test(line));
    for (const { pid } of pages) process.kill(pid, 'SIGKILL');
  },
  status: 'error',
  reason: /^Case 1, "A case": Step 2 failed: The tab crashed\./,
});

fault("another extension's frame detaches the debugger", {
  strike: ({ release }) => release(`document.body.innerHTML = '<iframe src="chrome-extension://${extensionId(manager)}/menu.html"></iframe>'`),
  status: 'error',
  reason: /^Step [23] failed: Chrome detached the debugger from the tab\. Another extension's frame/,
});

fault('the page hangs in a loop, and the next case gets another tab', {
  hasSequel: true,
  strike: ({ release }) => release('for (;;);'),
  status: 'failed',
  reason: /^Case 1, "A case": Step 2 failed: The page stopped responding\. A script in it may be stuck in a loop\./,
  verify: ({ report }) => assert.match(report.reason, IN_DOUBT),
});

fault('the service worker is stopped in the middle of a step', {
  strike: () => chrome.stopWorker(),
  status: 'error',
  reason: /^Chrome stopped the extension's service worker during the job\. Whether the step under way reached the page is unknown/,
});

test('no fault has left a tab open', () => until('the tabs to close', async () => (await chrome.targets('page')).length === 1));
