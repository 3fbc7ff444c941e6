// Manual recording, with Playwright's trusted input playing the person.
//
//   const { manualFlow, testReplays } = await startManualRecording();
//   manualFlow('a click is a step', {
//     pages: `<button onclick="saw('saved')">Save</button>`,
//     act: ({ page }) => page.getByRole('button').click(),
//     steps: ['Click the button "Save"'],
//     sees: ['saved'],
//   });
//   testReplays();
import assert from 'node:assert/strict';
import { after, afterEach, test } from 'node:test';
import { serveApp } from './app.mjs';
import { signIn } from './console.mjs';
import { assertPassed, startCueCast } from './cuecast.mjs';
import { profileFor, startPersonalBrowser, untilExtensionIs, writeExtension } from './personal.mjs';
import { until } from './process.mjs';

/** A host that is not loopback by its name, and so needs to be allowed, though it leads to the same test app. */
export const elsewhere = (origin, name) => origin.replace('127.0.0.1', `${name}.test`);

export const sentencesIn = (view) => view.steps.map((step) => step.sentence.en);

/** Waits for the recorder to reach each frame of a page that has just loaded, as a person's reading time does. */
export async function untilFollowed(engine, page) {
  await page.waitForLoadState();
  const followedFrames = (tabId) =>
    globalThis.chrome.scripting.executeScript({ target: { tabId, allFrames: true }, func: () => globalThis.isFollowing() });
  await until('the recorder to follow the page', async () => {
    const frames = await engine.tabOf(page).then((tab) => engine.page.evaluate(followedFrames, tab)).catch(() => []);
    return frames.filter((frame) => frame.result).length === page.frames().length;
  });
}

/** With trusted events, which Playwright's own chooser does not send over a CDP connection. */
export async function chooseFile(page, opener, path) {
  const chooser = await page.context().newCDPSession(page);
  await chooser.send('Page.enable');
  await chooser.send('Page.setInterceptFileChooserDialog', { enabled: true });
  const opened = new Promise((resolve) => chooser.once('Page.fileChooserOpened', resolve));
  await opener.click();
  const { backendNodeId } = await opened;
  const { object } = await chooser.send('DOM.resolveNode', { backendNodeId });
  // A person takes longer over the chooser than the recorder does to hear of it.
  const listeners = () => chooser.send('DOMDebugger.getEventListeners', { objectId: object.objectId, pierce: true });
  await until('the recorder to listen', async () => (await listeners()).listeners.some(({ type }) => type === 'input'));
  await chooser.send('DOM.setFileInputFiles', { objectId: object.objectId, files: [path] });
}

/** `beforeInstalling` gets the browser while it has no extension yet. */
export async function startManualRecording({ beforeInstalling } = {}) {
  const cuecast = await startCueCast({ runner: false });
  const extension = await writeExtension(cuecast.consoleUrl);
  const profile = profileFor(extension);
  const args = ['--enable-unsafe-extension-debugging', '--window-size=1280,900', '--host-resolver-rules=MAP *.test 127.0.0.1', 'about:blank'];
  const browser = await startPersonalBrowser(cuecast, { person: null, extension: null, profile, args });
  await beforeInstalling?.(browser);
  await (await browser.cdp.newBrowserCDPSession()).send('Extensions.loadUnpacked', { path: extension, enableInIncognito: true });
  await signIn(browser.console, cuecast.owner, `${cuecast.consoleUrl}/sign-in`);
  await untilExtensionIs(browser.console, 'idle');
  browser.context.setDefaultTimeout(30_000);
  const tester = new Tester(cuecast, browser, await browser.connectPort());
  await tester.signIn();
  afterEach(() => tester.tidy());
  after(async () => {
    await browser.close();
    await cuecast.close();
  });
  return tester;
}

class Tester {
  #session;
  #apps = [];
  #toReplay = [];

  constructor(cuecast, browser, engine) {
    Object.assign(this, { cuecast, browser, engine });
  }

  async signIn() {
    this.#session = (await this.rest('POST /session', this.cuecast.owner)).secret;
  }

  /** Calls the REST API as the browser's user. */
  rest = async (route, body) => {
    const [method, path] = route.split(' ');
    const headers = { authorization: `Bearer ${this.#session}` };
    const reply = await fetch(new URL(`/api/v1${path}`, this.cuecast.url), { method, headers, body: body && JSON.stringify(body) });
    assert.ok(reply.ok, `${route}: ${reply.ok || (await reply.text())}`);
    return reply.headers.get('content-type')?.includes('json') ? reply.json() : Buffer.from(await reply.arrayBuffer());
  };

  /** `pages` is HTML, pages by path, or a function from the app's origin to either. */
  serve = async (pages) => {
    const app = await serveApp({});
    const served = typeof pages === 'function' ? pages(app.origin) : pages;
    app.swap(typeof served === 'string' ? { '/': served } : served);
    this.#apps.push(app);
    return app;
  };

  /** Sends a command, and waits for a view that `holds`. */
  tell = async (command, fields, holds) => {
    await this.engine.command(command, fields);
    return this.engine.until(holds);
  };

  record = async (page) => this.tell('start', { tab: await this.engine.tabOf(page) }, (view) => view.phase === 'recording');

  /** Serves `pages`, opens the first and starts recording on it. */
  recordOn = async (pages) => {
    const app = await this.serve(pages);
    const page = await this.browser.newPage(app.url());
    await this.record(page);
    return { app, page };
  };

  arrived = (page) => untilFollowed(this.engine, page);

  /**
   * Waits for the last step's effects to hold. The browser's events reach a busy worker late, and input that is faster
   * than any person's would get them instead.
   */
  untilEffects = (holds) =>
    until(`effects where ${holds}`, async () => {
      const kept = await this.engine.page.evaluate(async () => (await globalThis.chrome.storage.session.get('draft')).draft);
      return holds(JSON.parse(kept).draft.entries.at(-1)?.step.effects ?? {});
    });

  /** Points at an element for the panel, and returns what the panel is told of it. */
  pick = async (purpose, locator) => {
    await this.tell('pick', { purpose }, (view) => view.picking === purpose);
    await locator.click({ force: true });
    return (await this.engine.until((view) => !view.picking)).picked;
  };

  /** Returns the view, with the stored case as `stored` and its steps as `sentences`. */
  save = async (fields) => {
    const wish = { name: 'Manual', without_assertion: true, ...fields };
    const view = await this.tell('save', wish, ({ phase, problem }) => phase === 'saved' || problem?.code === 'refused');
    assert.equal(view.problem, null);
    const { steps } = await this.cuecast.call('get_case', { case_id: view.case_id });
    return { ...view, stored: await this.rest(`GET /cases/${view.case_id}`), sentences: steps.map((step) => step.sentence) };
  };

  /** Replays the saved case as the panel's button does, and checks that it passes and that the app sees `events`. */
  verify = async (app, events, fields) => {
    app.swap();
    const hasEnded = ({ verification, problem }) => problem || (verification && !['queued', 'running'].includes(verification.status));
    const { verification, problem } = await this.tell('verify', fields, hasEnded);
    assert.equal(verification?.status, 'passed', JSON.stringify(verification ?? problem));
    assert.deepEqual(app.events, events, 'at replay');
  };

  /**
   * Declares a test that records and saves a case, which `testReplays` then replays:
   *   pages   as for `serve`
   *   act     what the person does, given {page, app}
   *   steps   the sentences of the saved steps, as texts or patterns
   *   sees    the events that the page must see at recording, and at replay unless `laterSees` differs
   *   check   further checks, given the stored steps and what `save` returns
   */
  manualFlow = (name, { pages, act, steps, sees = [], laterSees = sees, check }) =>
    test(name, async () => {
      const { app, page } = await this.recordOn(pages);
      await act({ page, app });
      await until(`the page to see ${sees}`, () => app.events.length >= sees.length || app.events.some((event, index) => event !== sees[index]));
      assert.deepEqual(app.events, sees, 'at recording');
      const saved = await this.save({ name: name.slice(0, 60) });
      const fitted = saved.sentences.map((sentence, index) => (steps[index]?.test?.(sentence) ? steps[index] : sentence));
      assert.deepEqual(fitted, steps);
      await check?.(saved.stored.steps, saved);
      this.#apps = this.#apps.filter((each) => each !== app);
      this.#toReplay.push({ name, app, laterSees, caseId: saved.case_id });
    });

  /** Declares a test that replays the flows before it in one run, and so in one window. */
  testReplays = () =>
    test('each of these cases replays, and its page sees the same', async () => {
      const flows = this.#toReplay.splice(0);
      for (const { app } of flows) app.swap();
      this.#apps.push(...flows.map(({ app }) => app));
      const { id } = await this.rest(`POST /projects/${this.cuecast.setup.project_id}/runs`, { case_ids: flows.map(({ caseId }) => caseId) });
      assertPassed(await this.cuecast.call('get_run', { run_id: id, wait_seconds: 240 }));
      for (const { name, app, laterSees } of flows) assert.deepEqual({ name, events: app.events }, { name, events: laterSees });
    });

  async tidy() {
    await this.tell('discard', {}, (view) => view.phase === 'idle');
    await this.engine.untilStatus((status) => status.state === 'idle');
    const isOfTest = (page) => page !== this.engine.page && page !== this.browser.console;
    await Promise.all(this.browser.context.pages().filter(isOfTest).map((page) => page.close()));
    this.#apps.splice(0).forEach((app) => app.close());
  }
}
