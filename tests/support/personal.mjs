// Someone's own Chromium, with the extension that the console offers for download.
//
//   const browser = await startPersonalBrowser(cuecast);      // signed in, paired and idle
//   after(() => browser.close());
//   const page = await browser.newPage(app.url());            // a Playwright page, whose input is trusted
//   const engine = await browser.connectPort();               // what the side panel says and hears
//   await engine.command('start', { tab: await engine.tabOf(page) });
//   await engine.until((view) => view.phase === 'recording');
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { findChrome, signIn } from './console.mjs';
import { HAS_DISPLAY, run, scratch, until } from './process.mjs';

const PATIENCE_MS = 60_000;
/** The address bar would load its suggestions as web pages for each window, which costs seconds. */
const NO_SUGGESTION_PAGES = '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup';

/** A folder with the extension, set to `server_url` as the console's download is, or to no server. */
export async function writeExtension(server_url) {
  const folder = scratch();
  await run(['extension', folder]);
  if (server_url) writeFileSync(join(folder, 'config.json'), JSON.stringify({ server_url }));
  return folder;
}

/** Chrome derives an unpacked extension's id from its path. */
export function extensionId(folder) {
  const digest = createHash('sha256').update(realpathSync(folder)).digest('hex').slice(0, 32);
  return digest.replace(/./g, (digit) => String.fromCharCode(97 + parseInt(digit, 16)));
}

/** A profile whose owner has allowed `extension` in incognito, and is not offered to save passwords. */
export function profileFor(extension) {
  const profile = scratch();
  const id = extensionId(extension);
  const preferences = { credentials_enable_service: false, extensions: { settings: { [id]: { incognito: true } }, pinned_extensions: [id] } };
  mkdirSync(join(profile, 'Default'));
  writeFileSync(join(profile, 'Default/Preferences'), JSON.stringify(preferences));
  return profile;
}

/** Starts Chromium with no CDP client attached. Unlike branded Chrome, it still takes --load-extension. */
export function launchChrome({ extension, profile = scratch(), args = [], env = {}, headless = !HAS_DISPLAY }) {
  const chrome = spawn(findChrome(), [
    `--user-data-dir=${profile}`, '--remote-debugging-port=0', '--no-first-run', '--disable-background-networking',
    '--disable-component-update', '--password-store=basic', NO_SUGGESTION_PAGES, ...(extension ? [`--load-extension=${extension}`] : []),
    ...(headless ? ['--headless'] : []), ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...args,
  ], { stdio: 'ignore', env: { ...process.env, ...env } });
  const exited = once(chrome, 'exit');
  const portFile = join(profile, 'DevToolsActivePort');
  const debuggingUrl = async () =>
    `http://127.0.0.1:${await until('the debugging port', () => existsSync(portFile) && parseInt(readFileSync(portFile, 'utf8')))}`;
  const devTools = async (path) => fetch(`${await debuggingUrl()}/json/${path}`);
  /** Chrome's list of tabs or workers. Asking for it attaches to none of them. */
  const targets = async (type) => (await (await devTools('list')).json()).filter((target) => target.type === type);
  const worker = () => until('the worker', async () => (await targets('service_worker')).find(({ url }) => url.endsWith('/worker.js')));
  const closeTarget = ({ id }) => devTools(`close/${id}`);
  process.on('exit', () => chrome.kill());
  return {
    debuggingUrl,
    targets,
    worker,
    closeTarget,
    exited,
    stopWorker: async () => closeTarget(await worker()),
    async close() {
      chrome.kill();
      await exited;
    },
  };
}

/** `person` signs in, unless it is null. Other options are those of `launchChrome`. */
export async function startPersonalBrowser(cuecast, { person = cuecast.owner, ...options } = {}) {
  const extension = 'extension' in options ? options.extension : await writeExtension(cuecast.consoleUrl);
  const chrome = launchChrome({ args: ['--window-size=1280,900', 'about:blank'], ...options, extension });
  const cdp = await chromium.connectOverCDP(await chrome.debuggingUrl());
  const [context] = cdp.contexts();
  context.setDefaultTimeout(PATIENCE_MS);
  // With no listener Playwright would dismiss each dialog, a job's too.
  context.on('dialog', () => {});

  async function newPage(url) {
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }
  const extensionUrl = async (path) => new URL(path, (await chrome.worker()).url).href;
  const browser = {
    ...chrome,
    cdp,
    context,
    newPage,
    extensionUrl,
    connectPort: async () => connectPort(await newPage(await extensionUrl('manifest.json'))),
    /** The real side panel, as a Playwright page. It is opened from the console, unless it is open already. */
    async sidePanel() {
      const isPanel = (url) => url.endsWith('/panel/panel.html');
      const isOpen = async () => (await chrome.targets('page')).some(({ url }) => isPanel(url));
      if (!(await isOpen())) {
        await browser.console.goto(`${cuecast.consoleUrl}/extension`);
        await browser.console.locator('[data-opens-panel]').click();
        await until('the side panel', isOpen);
      }
      // Playwright takes a side panel for a page only if it was there before the connection.
      const [again] = (await chromium.connectOverCDP(await chrome.debuggingUrl())).contexts();
      again.setDefaultTimeout(PATIENCE_MS);
      again.on('dialog', () => {});
      return until('the side panel to load', () => again.pages().find((page) => isPanel(page.url())));
    },
    /** The tab in which `person` signed in. */
    console: context.pages()[0] ?? (await context.waitForEvent('page')),
  };
  if (person) {
    await signIn(browser.console, person, `${cuecast.consoleUrl}/sign-in`);
    await untilExtensionIs(browser.console, 'idle');
  }
  return browser;
}

/** Waits for the extension to report a state to a page of the console, and returns its whole status. */
export const untilExtensionIs = (page, state, holds = () => true) =>
  until(`the extension to be ${state}`, async () => {
    const status = JSON.parse(await page.locator('html').getAttribute('data-extension'));
    return status?.state === state && holds(status) && status;
  });

/** Speaks to the worker as the side panel does, from a page of the extension. Each step's sentence is given as {en, zh}. */
async function connectPort(page) {
  await page.addScriptTag({ url: '/wasm/worker.js' });
  await page.evaluate(async () => {
    /* global wasm_bindgen */
    await wasm_bindgen({ module_or_path: '/wasm/worker_bg.wasm' });
    const heard = (globalThis.heard = {});
    const render = (step) => (step.sentence = { en: wasm_bindgen.say(step.sentence, 'en'), zh: wasm_bindgen.say(step.sentence, 'zh') });
    (function connect() {
      const port = globalThis.chrome.runtime.connect();
      port.onMessage.addListener((message) => {
        message.view?.steps?.forEach(render);
        Object.assign(heard, message);
        globalThis.port = port;
      });
      port.onDisconnect.addListener(() => {
        globalThis.port = null;
        setTimeout(connect, 100);
      });
    })();
  });
  const heard = () => page.evaluate(() => globalThis.port && globalThis.heard);
  let lastId = 0;
  /** Returns the refusal, or null. */
  async function ask(request) {
    await until('the worker', heard);
    const id = ++lastId;
    await page.evaluate((message) => globalThis.port.postMessage(message), { id, request });
    return (await until('an answer', () => heard().then((last) => last?.id === id && last))).refusal;
  }
  async function untilHeard(part, holds) {
    let last;
    return until(`a ${part} where ${holds}`, async () => (last = (await heard())?.[part]) && holds(last) && last)
      .catch((error) => Promise.reject(new Error(`${error.message}. The last was ${JSON.stringify(last)}`)));
  }
  return {
    page,
    ask,
    command: (command, fields) => ask({ manual: { command, ...fields } }),
    until: (holds) => untilHeard('view', holds),
    untilStatus: (holds) => untilHeard('status', holds),
    tabOf: (shown) => page.evaluate(async (url) => (await globalThis.chrome.tabs.query({})).findLast((tab) => tab.url === url).id, shown.url()),
  };
}
