// Loads the worker's wasm and starts the runner in it.
/* global wasm_bindgen */
importScripts('wasm/worker.js', 'draft-store.js');

// Chrome starts a stopped worker only for an event that has a listener. Starting is all that these are for.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
chrome.alarms.create('wake', { periodInMinutes: 0.5 });

/** Tab ids mean nothing after the browser restarts, so an older handover is dropped. */
const HANDOVER_MS = 10_000;

// A panic leaves the wasm unusable. Reloading clears the session's storage, so the lease and the tabs are handed
// over for the next worker to report and close.
addEventListener('error', async ({ error }) => {
  if (!(error instanceof WebAssembly.RuntimeError)) return;
  // The rest of the session's storage must never reach the disk: a recording's draft holds its secrets.
  const session = await chrome.storage.session.get(['claim_id', 'lease_id', 'tabs']);
  await chrome.storage.local.set({ handover: { at: Date.now(), session } });
  chrome.runtime.reload();
});

async function start() {
  // It holds the credential, and content scripts share a process with the page.
  await chrome.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' });
  /** @type {{handover?: {at: number, session: object}}} */
  const { handover } = await chrome.storage.local.get('handover');
  await chrome.storage.local.remove('handover');
  if (handover && Date.now() - handover.at < HANDOVER_MS) await chrome.storage.session.set(handover.session);
  await wasm_bindgen({ module_or_path: 'wasm/worker_bg.wasm' });
  return wasm_bindgen.run();
}

const started = start();

// Listeners that are added later would miss the event that started the worker.
chrome.runtime.onConnect.addListener(async (port) => {
  // A page that Chrome keeps for the Back button closes its port with an error, which is expected.
  port.onDisconnect.addListener(() => chrome.runtime.lastError);
  (await started).admit(port);
});

// What a recorded page reported while no worker was connected to it.
chrome.runtime.onMessage.addListener(({ reports }, sender) => {
  if (reports) started.then((worker) => worker.takeReports(reports, sender));
});

// Only the console's pages have a script that asks, and Chrome obliges only straight after the user's click.
chrome.runtime.onMessage.addListener((message, { tab }) => {
  if (message !== 'open_panel' || !tab) return;
  const remember = () => chrome.storage.session.set({ panel_window: tab.windowId });
  chrome.sidePanel.open({ windowId: tab.windowId }).then(remember, () => {});
});

chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });
