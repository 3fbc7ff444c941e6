// A manual recording from its start to its saved case: the side panel's commands, editing a case, and all that may go wrong.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { elsewhere, sentencesIn, startManualRecording } from './support/manual.mjs';
import { serveApp, until } from './support/index.mjs';
import { RED, showsRed } from './support/screenshots.mjs';

const buttons = (...names) => names.map((name) => `<button onclick="saw('${name}')">${name}</button>`).join('');
const oldApp = await serveApp({ '/': `${buttons('First')}<iframe title=Inner src=/inner></iframe>`, '/inner': buttons('Second') });
let oldTab;
const tester = await startManualRecording({ beforeInstalling: async (browser) => (oldTab = await browser.newPage(oldApp.url())) });
const { arrived, browser, cuecast, pick, record, recordOn, rest, save, serve, tell, verify } = tester;
const { project_id } = cuecast.setup;

const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const clicks = (...names) => names.map((name) => `Click the button "${name}"`);
const untilSteps = (count) => tester.engine.until((view) => view.steps?.length === count);
const untilProblem = (code) => tester.engine.until((view) => view.problem?.code === code);

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)));

const screenshotsOf = ({ case_id, stored }) =>
  Promise.all(stored.steps.filter((step) => step.picture).map((step) => rest(`GET /cases/${case_id}/pictures/${step.picture.id}`)));

/** The window that a job has handed over. */
async function handedOver(app) {
  await tester.engine.until((view) => view.phase === 'recording');
  return until('the window', () => browser.context.pages().findLast((page) => page.url().startsWith(app.origin)));
}

test('a tab that was open before the extension was installed is recorded from its first click on', async () => {
  await record(oldTab);
  await button(oldTab, 'First').click();
  await button(oldTab.frameLocator('iframe'), 'Second').click();
  assert.deepEqual((await save()).sentences, [...clicks('First'), 'Click the button "Second" in the frame "Inner"']);
  await verify(oldApp, ['First', 'Second']);
});

test('a password that is then shown is a secret, masked in every screenshot, and the sign-in is verified in incognito', async () => {
  const { app, page } = await recordOn(`${RED}<script>saw('cookie ' + document.cookie)</script>
    <label>Password <input id=field class=secret type=password></label><p id=echo class=secret></p>
    <button onclick="field.type = 'text'; echo.textContent = field.value">Show</button>
    <button onclick="document.cookie = 'in=1; max-age=60'; saw(field.value.length)">Sign in</button>`);
  await page.getByLabel('Password').click();
  await page.keyboard.type('Ol1ve-Fern-9');
  await button(page, 'Show').click();
  await button(page, 'Sign in').click();
  assert.ok(!JSON.stringify(await untilSteps(3)).includes('Ol1ve'));
  const saved = await save();
  assert.deepEqual(saved.sentences, ['Fill the field "Password" with "••••••"', ...clicks('Show', 'Sign in')]);
  assert.ok(saved.signed_in);
  const screenshots = await screenshotsOf(saved);
  assert.ok(saved.stored.steps[2].picture && !screenshots.some(showsRed));
  assert.ok(!filesIn(cuecast.data).some((file) => file.includes('Ol1ve')));
  await verify(app, ['cookie ', '12'], { incognito: true });
});

test("a key, a prompt's password and a token in the URL are secrets, and masks follow a pinch zoom", async () => {
  const { app, page } = await recordOn(`${RED}<div style="margin: 150px"><label>API key <input id=field class=secret></label><br>
    <button onclick="saw(field.value.length + prompt('Your password').length); history.pushState(0, '', '?access_token=' + field.value + 'x9')">Unlock</button></div>`);
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Emulation.setPageScaleFactor', { pageScaleFactor: 1.6 });
  page.on('dialog', (dialog) => dialog.accept('larch-Pier-903'));
  await page.getByLabel('API key').pressSequentially('sk-5581-quartz');
  await until('the typing to get its screenshot', async () => {
    const kept = await tester.engine.page.evaluate(async () => (await globalThis.chrome.storage.session.get('draft')).draft);
    const step = JSON.parse(kept).draft.entries[0]?.step;
    return step?.picture && step.value.endsWith('quartz');
  });
  await page.getByRole('button').press('Enter');
  await until('the prompt to be answered', () => app.events.length);
  await page.goto(app.url('/?token=visit-Token-77'));
  const saved = await save();
  assert.doesNotMatch(JSON.stringify(saved), /quartz|larch|visit-Token/);
  const screenshots = await screenshotsOf(saved);
  assert.ok(screenshots.length);
  assert.equal(screenshots.filter(showsRed).length, 0);
  await verify(app, ['28']);
});

test('marking a value secret takes it out of other steps, and drops the screenshots that showed it', async () => {
  const { app, page } = await recordOn(`${RED}<label>Key <input id=field class=secret></label>
    <button onclick="list.innerHTML = '<button class=secret onclick=saw(1)>Revoke ' + field.value + '</button>'">Add</button><p id=list></p>`);
  await page.getByLabel('Key').click();
  await page.keyboard.type('sk-live-40291');
  await button(page, 'Add').click();
  await page.getByText('Revoke').click();
  const { steps } = await untilSteps(3);
  assert.deepEqual(steps.map((step) => step.can_be_secret), [true, false, false]);
  await tell('mark_secret', { step: steps[0].id }, (view) => !JSON.stringify(view).includes('sk-live'));
  const saved = await save();
  assert.ok(!saved.signed_in && !(await screenshotsOf(saved)).some(showsRed));
  assert.ok(!filesIn(cuecast.data).some((file) => file.includes('sk-live')));
  await verify(app, ['1']);
});

test('a pick never reaches the page, also in a modal dialog, and gives a check or a variable', async () => {
  let order = 1041;
  const { app, page } = await recordOn({
    '/': () => `<dialog id=modal><h2>Thank you</h2><p id=number onclick="saw('picked')" onpointerdown="saw('pressed')">Order ${++order} placed</p>
      <input aria-label=Find oninput="this.value.length === 4 && saw(this.value)"><button disabled>Ship</button></dialog>
      <script>modal.showModal(); modal.oncancel = () => saw('escaped')</script>`,
  });
  await tell('pick', { purpose: 'assert' }, (view) => view.picking);
  await page.locator('p').hover();
  await until('the highlight', () => page.locator('p').evaluate((text) => globalThis.getComputedStyle(text).outlineStyle === 'solid'));
  await page.keyboard.press('Escape');
  await tester.engine.until((view) => !view.picking && !view.picked);

  const text = await pick('assert', page.locator('p'));
  assert.deepEqual(text.checks[0], { check: 'text_contains', value: 'Order 1042 placed' });
  await tell('add_check', { check: 'text_contains', value: 'placed' }, (view) => !view.picked);
  assert.equal((await pick('assert', button(page, 'Ship'))).checks[0].check, 'disabled');
  await tell('add_check', { check: 'disabled' }, (view) => !view.picked);
  await pick('capture', page.locator('p'));
  await tell('add_capture', { variable: 'two words' }, (view) => view.problem?.code === 'bad_variable_name');
  await tell('add_capture', { variable: 'order', pattern: '(' }, (view) => view.problem?.code === 'bad_pattern');
  await tell('add_capture', { variable: 'order', pattern: '\\d+' }, (view) => !view.picked);
  await page.getByLabel('Find').click();
  await page.keyboard.type('1042');
  await tell('delete_step', { step: (await untilSteps(4)).steps[2].id }, (view) => view.problem?.code === 'variable_in_use');
  assert.deepEqual(app.events, ['1042']);

  const saved = await save({ without_assertion: false });
  assert.deepEqual(saved.stored.steps.map((step) => step.action), ['assert', 'assert', 'capture', 'fill']);
  assert.equal(saved.stored.steps[3].value, '{{order}}');
  await verify(app, ['1043']);
});

test('a pause records nothing, a step can be deleted, and the case goes into the chosen group', async () => {
  const group = await rest(`POST /projects/${project_id}/groups`, { name: 'Orders' });
  const { app, page } = await recordOn({ '/': buttons('One', 'Detour', 'Unseen'), '/next': buttons('Two') });
  await tell('save', { name: 'Empty' }, (view) => view.problem?.code === 'no_steps');
  await button(page, 'One').click();
  await button(page, 'Detour').click();
  await tell('delete_step', { step: (await untilSteps(2)).steps[1].id }, (view) => view.steps.length === 1);
  await tell('pause', {}, (view) => view.paused);
  await button(page, 'Unseen').click();
  await page.goto(app.url('/next'));
  await tell('resume', {}, (view) => !view.paused);
  await button(page, 'Two').click();
  const view = await tell('save', { name: 'Two clicks' }, ({ problem }) => problem?.code === 'no_assertion');
  assert.deepEqual(view.projects[0].groups, [{ id: group.id, name: 'Orders' }]);
  assert.equal(view.steps[0].sentence.zh.includes('点击'), true);
  const saved = await save({ name: 'Two clicks', group: group.id });
  assert.deepEqual([saved.stored.name, saved.stored.group_id], ['Two clicks', group.id]);
  assert.deepEqual(saved.sentences, [...clicks('One'), 'Go to /next', ...clicks('Two')]);
  assert.equal(saved.url, `${cuecast.consoleUrl}/cases/${saved.case_id}`);
  await verify(app, ['One', 'Two']);
});

test('what may not replay is warned of at once, and a press that does nothing is no step', async () => {
  const { page } = await recordOn(`<canvas aria-label=Map style="border: solid"></canvas><span id=widget></span>
    <p><button>Add</button><button>Add</button><button disabled>Off</button><button>Select</button><p id=words>Some words to select</p>
    <div class=slider style="width: 300px; height: 12px; background: teal"></div><button onclick="confirm('Sure?') && confirm('Really?')">Purge</button>
    <script>widget.attachShadow({ mode: 'closed' }).innerHTML = '<input type=password>'</script>`);
  await page.locator('canvas').click();
  await page.locator('#widget').click();
  await page.keyboard.type('hunter2');
  await button(page, 'Add').last().click();
  await button(page, 'Off').click({ force: true });
  const { x, y } = await page.locator('#words').boundingBox();
  await page.mouse.move(x + 2, y + 8);
  await page.mouse.down();
  await page.mouse.move(x + 90, y + 8);
  await page.mouse.up();
  await button(page, 'Select').click({ modifiers: ['Shift'] });
  await page.locator('.slider').click({ position: { x: 40, y: 6 } });
  await page.keyboard.press('ControlOrMeta+v');
  page.on('dialog', (dialog) => dialog.accept());
  await button(page, 'Purge').click();
  const { steps } = await tester.engine.until((view) => sentencesIn(view).at(-1)?.includes('Purge') && view.steps.at(-1).warnings.length);
  assert.deepEqual(steps.map((step) => step.warnings.at(-1)?.code), [
    'canvas', 'closed_shadow_root', 'weak_locator', 'modified_click', 'slider_track', 'clipboard', 'second_question',
  ]);
});

test('the console is never recorded, and another origin only once an admin has allowed it', async () => {
  const start = async (page, holds) => tell('start', { tab: await tester.engine.tabOf(page) }, holds);
  await start(browser.console, (view) => view.problem?.code === 'own_console');
  const app = await serve((origin) => ({
    '/': `<a href="${elsewhere(origin, 'sso')}/sso">Sign in</a>`,
    '/sso': `${buttons('Unseen', 'Agree')}<iframe title=Card src="${elsewhere(origin, 'pay')}/pay"></iframe>`,
    '/pay': buttons('Pay'),
  }));
  const barred = (name, in_frame) => ({ code: 'origin_not_allowed', origin: elsewhere(app.origin, name), may_allow: true, in_frame });
  const page = await browser.newPage(elsewhere(app.url(), 'shop'));
  assert.deepEqual((await start(page, (view) => view.problem?.origin)).problem, barred('shop', false));
  await tell('allow_origin', {}, (view) => view.phase === 'recording');

  await page.getByRole('link').click();
  assert.deepEqual((await untilProblem('origin_not_allowed')).problem, barred('sso', false));
  await button(page, 'Unseen').click();
  await tell('allow_origin', {}, (view) => !view.problem);
  await button(page, 'Agree').click();
  await button(page.frameLocator('iframe'), 'Pay').click();
  assert.deepEqual((await untilProblem('origin_not_allowed')).problem, barred('pay', true));
  await tell('allow_origin', {}, (view) => !view.problem);
  await button(page.frameLocator('iframe'), 'Pay').click();
  await untilSteps(3);
  await page.goto(cuecast.consoleUrl);
  await untilProblem('own_console');
  assert.deepEqual((await save()).sentences, ['Click the link "Sign in"', ...clicks('Agree'), 'Click the button "Pay" in the frame "Card"']);
  await verify(app, ['Agree', 'Pay']);
});

test('a worker that is stopped loses no step, not even those made while it is away', async () => {
  const { app, page } = await recordOn(`<input aria-label=Name onchange="saw(this.value)">${buttons('Before', 'Meanwhile', 'After')}`);
  await button(page, 'Before').click();
  await page.getByLabel('Name').click();
  await page.keyboard.type('Bir');
  await untilSteps(2);
  const box = await button(page, 'Meanwhile').boundingBox();
  const port = await tester.engine.page.evaluateHandle(() => globalThis.port);
  await browser.stopWorker();
  await until('the worker to go', () => port.evaluate((old) => globalThis.port !== old));
  await page.keyboard.type('ch');
  await page.mouse.click(box.x + 5, box.y + 5);
  await untilSteps(3);
  await button(page, 'After').click();
  assert.deepEqual((await save()).sentences, [...clicks('Before'), 'Fill the field "Name" with "Birch"', ...clicks('Meanwhile', 'After')]);
  await verify(app, ['Before', 'Birch', 'Meanwhile', 'After']);
});

test('a link that is clicked while the worker is away is recorded as that click', async () => {
  const app = await serve({ '/': '<a href=/next>Next</a>', '/next': buttons('After') });
  const page = await browser.newPage(app.url());
  await record(page);
  const box = await page.getByRole('link').boundingBox();
  const port = await tester.engine.page.evaluateHandle(() => globalThis.port);
  await browser.stopWorker();
  await until('the worker to go', () => port.evaluate((old) => globalThis.port !== old));
  await browser.worker();
  await page.mouse.click(box.x + 5, box.y + 5);
  await untilSteps(1);
  await arrived(page);
  await button(page, 'After').click();
  assert.deepEqual((await save()).sentences, ['Click the link "Next"', ...clicks('After')]);
  await verify(app, ['After']);
});

test('a draft that a newer extension left is reported, and is kept until another recording begins', async () => {
  const { page } = tester.engine;
  const copy = JSON.stringify({ draft: JSON.stringify({ format: 99 }), keys: {} });
  const file = await page.evaluateHandle(async () => (await navigator.storage.getDirectory()).getFileHandle('draft.json', { create: true }));
  await file.evaluate(async (handle, text) => new Blob([text]).stream().pipeTo(await handle.createWritable()), copy);
  await page.evaluate(() => globalThis.chrome.storage.session.remove('draft'));
  await browser.stopWorker();
  await untilProblem('unreadable_draft');
  assert.equal(await file.evaluate(async (handle) => (await handle.getFile()).text()), copy);
  await tester.engine.untilStatus((status) => status.state === 'idle');
  await button((await recordOn(buttons('New'))).page, 'New').click();
  assert.deepEqual((await save()).sentences, clicks('New'));
});

test('a closed tab and a server that is down lose nothing, and saving twice makes one case', async () => {
  const { app, page } = await recordOn(buttons('One', 'Two'));
  await button(page, 'One').click();
  await page.close();
  assert.ok((await untilProblem('tab_closed')).paused);
  await tell('resume', {}, (view) => !view.paused && !view.problem);
  const reopened = await handedOver(app);
  await arrived(reopened);
  await cuecast.stopServer();
  await button(reopened, 'Two').click();
  const wish = { name: 'Saved once', without_assertion: true };
  await tell('save', wish, (view) => view.saving);
  await cuecast.startServer();
  assert.deepEqual((await save(wish)).sentences, [...clicks('One'), 'Go to /', ...clicks('Two')]);
  assert.equal((await rest(`GET /projects/${project_id}/cases?search=once`)).items.length, 1);
  await tester.engine.untilStatus((status) => status.state === 'idle');
  await verify(app, ['One', 'Two']);
});

test('the console opens a window to record in, and other jobs wait until the case is saved', async () => {
  const app = await serve({ '/': buttons('Other'), '/start': `<button onclick="confirm('Sure?') && saw('sure')">Go</button>` });
  const first = await browser.newPage(app.url());
  await record(first);
  await button(first, 'Other').click();
  const other = await save();
  await first.close();

  await rest(`POST /projects/${project_id}/recordings`, { start_url: app.url('/start'), name: 'From the console' });
  const page = await handedOver(app);
  assert.equal((await tester.engine.until((view) => view.name)).name, 'From the console');
  app.swap();
  const run = await rest(`POST /cases/${other.case_id}/runs`, {});
  page.on('dialog', (dialog) => dialog.accept());
  await button(page, 'Go').click();
  await untilSteps(1);
  assert.equal((await rest(`GET /runs/${run.id}`)).status, 'queued');
  const saved = await save();
  assert.deepEqual([saved.stored.start_url, saved.sentences], ['/start', clicks('Go')]);
  assert.equal((await rest(`GET /runs/${run.id}?wait_seconds=60`)).status, 'passed');
  assert.deepEqual(app.events, ['sure', 'Other']);
  await verify(app, ['sure']);
});

test('a case is edited by recording on from a step, or by picking a new element for one', async () => {
  const field = `<input type=password aria-label=PIN onchange="saw(this.value)">`;
  const { app, page } = await recordOn(field + buttons('One', 'Two', 'Three'));
  await page.getByLabel('PIN').click();
  await page.keyboard.type('4711');
  for (const name of ['One', 'Three']) await button(page, name).click();
  const { case_id } = await save();
  await page.close();

  await rest(`POST /cases/${case_id}/mend`, { step: 3 });
  const midway = await handedOver(app);
  await button(midway, 'Two').click();
  assert.deepEqual((await untilSteps(4)).steps.map((step) => step.existing), [true, true, false, true]);
  const longer = await save();
  assert.deepEqual([longer.case_id, longer.stored.revision, longer.sentences.slice(1)], [case_id, 2, clicks('One', 'Two', 'Three')]);
  await midway.close();

  app.swap({ '/': field + buttons('One', 'Second', 'Three') });
  await rest(`POST /cases/${case_id}/mend`, { step: 3, retarget: true });
  await button(await handedOver(app), 'Second').click();
  await tester.engine.until((view) => sentencesIn(view)[2].includes('Second'));
  assert.deepEqual(app.events, ['4711', 'One']);
  assert.equal((await save()).stored.revision, 3);
  await verify(app, ['4711', 'One', 'Second', 'Three']);

  app.swap({ '/': '<p aria-label=PIN>Gone</p>' });
  await rest(`PATCH /projects/${project_id}`, { step_timeout_ms: 300 });
  await rest(`POST /cases/${case_id}/mend`, { step: 3 });
  assert.equal((await untilProblem('replay_failed')).problem.step, 1);
  await rest(`PATCH /projects/${project_id}`, { step_timeout_ms: 10_000 });
});
