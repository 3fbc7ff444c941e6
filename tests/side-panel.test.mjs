// Manual recording as the tester sees it: the real side panel, and the console's pages that start it.
import assert from 'node:assert/strict';
import { after, afterEach, test } from 'node:test';
import { assertAccessible } from './support/console.mjs';
import { serveApp, startCueCast, until } from './support/index.mjs';
import { startPersonalBrowser } from './support/personal.mjs';

const cuecast = await startCueCast({ runner: false });
const browser = await startPersonalBrowser(cuecast);
after(async () => {
  await browser.close();
  await cuecast.close();
});
const panel = await browser.sidePanel();
const { project_id } = cuecast.setup;
const faults = [];
for (const page of [panel, browser.console]) page.on('pageerror', (fault) => faults.push(fault.message));
afterEach(() => assert.deepEqual(faults, []));

const app = await serveApp({
  '/': `<label>Coupon <input></label>
    <button onclick="saw('apply ' + document.querySelector('input').value); document.querySelector('h1').textContent = 'Order 41'">Apply</button>
    <button onclick="saw('help')">Help</button> <button onclick="saw('pay')">Pay</button> <h1 onclick="saw('heading')">Basket</h1>`,
});
/** Chrome takes such a name to the test's own app, but it is not one of the loopback names that are allowed. */
const unlisted = (name) => app.url().replace('127.0.0.1', `${name}localhost.`);

const press = (name, within = panel) => within.getByRole('button', { name, exact: typeof name === 'string' }).click();
const sentences = () => panel.locator('.sentence').allInnerTexts();
const stepsAre = (...patterns) => until(`the steps ${patterns}`, async () => {
  const shown = await sentences();
  return shown.length === patterns.length && patterns.every((pattern, index) => pattern.test(shown[index]));
});
const panelSays = (state) => panel.getByRole('heading', { level: 1, name: state, exact: true }).waitFor();

/** Presses a button of the console, and returns the page that is then handed over beside the panel. */
async function startFromConsole(name) {
  const [page] = await Promise.all([browser.context.waitForEvent('page'), press(name, browser.console)]);
  await browser.console.getByText('The page is yours').waitFor();
  await panel.getByRole('button', { name: 'Pause' }).waitFor();
  await until('the page to be beside the panel', async () => (await panel.locator('#tab').textContent()) === page.url());
  return page;
}

async function saveAndLeave(page, button) {
  await press(button);
  await panel.getByRole('heading', { name: /^Saved/ }).waitFor();
  await page.close();
}

let caseId;

test('the panel records the current tab, edits the steps, saves into a group and verifies', async () => {
  await browser.console.goto(`${cuecast.consoleUrl}/projects/${project_id}/cases`);
  await browser.console.evaluate((url) => fetch(url, { method: 'POST', body: new URLSearchParams({ name: 'Checkout' }) }), `/projects/${project_id}/groups`);
  const page = await browser.newPage(unlisted(''));
  await press('Record this tab');
  await press('Allow it in “Tests”');
  await panelSays('Recording');
  await until('the badge', async () => (await panel.evaluate(() => globalThis.chrome.action.getBadgeText({}))) === 'REC');

  await page.getByLabel('Coupon').click();
  await page.keyboard.type('SPRING-2041');
  await panel.getByLabel('Case name').fill('Apply a coupon');
  await press('Help', page);
  await press('Apply', page);
  await stepsAre(/SPRING-2041/, /Help/, /Apply/);
  await press(/^Delete: .*Help/);
  await press(/^Mark as secret/);
  await stepsAre(/^(?!.*SPRING).*Coupon/, /Apply/);

  // The name that was typed is only in the panel, and must outlast the worker too.
  const watcher = await panel.evaluateHandle(() => new Promise((connected) => {
    const port = globalThis.chrome.runtime.connect();
    const closed = new Promise((resolve) => port.onDisconnect.addListener(() => resolve()));
    port.onMessage.addListener(() => connected({ closed }));
  }));
  await browser.stopWorker();
  await watcher.evaluate(({ closed }) => closed);
  await until('the panel to reach it', () => panel.evaluate(async () => (await import('./port.js')).ask({ manual: { command: 'refresh' } })));
  await press('Pause');
  await panelSays('Paused');
  await press('Pay', page);
  await press('Resume');
  await panelSays('Recording');
  await panel.getByLabel('Group').selectOption('Checkout');
  await press('Save case');
  await panel.getByText('This case asserts nothing').waitFor();

  app.swap();
  await press('Capture');
  await panel.getByText('Click the element whose text to keep').waitFor();
  await page.getByRole('heading').click({ force: true });
  await panel.getByLabel('Variable name').fill('order');
  await panel.getByLabel('Part to keep').fill('\\d+');
  await press('Add step');
  await stepsAre(/Coupon/, /Apply/, /order/);
  await press('Assert');
  await panel.getByText('Click the element to check').waitFor();
  await page.getByRole('heading').click({ force: true });
  await panel.getByLabel('Expected').fill('Order');
  await assertAccessible(panel);
  await press('Add step');
  await stepsAre(/Coupon/, /Apply/, /order/, /Order/);
  await saveAndLeave(page, 'Save case');

  await press('Replay to verify');
  await panel.getByText('Passed. The case is verified.').waitFor();
  assert.deepEqual(app.events, ['apply SPRING-2041']);
  await assertAccessible(panel);
  const [{ cases: [saved] }, { groups: [group] }] = [await cuecast.call('list_cases'), await cuecast.call('list_groups')];
  assert.deepEqual([saved.name, saved.group_id], ['Apply a coupon', group.id]);
  caseId = saved.id;
  await press('Done');
});

test('the console allows an origin and starts a recording beside the panel', async () => {
  const form = browser.console;
  await form.goto(`${cuecast.consoleUrl}/projects/${project_id}/cases`);
  await form.getByRole('link', { name: 'Record a case' }).first().click();
  await form.getByLabel('Start URL').fill(unlisted('app.'));
  await form.getByLabel('Name', { exact: true }).fill('Pay');
  await press('Start recording', form);
  await form.getByText('This project does not allow').waitFor();
  await assertAccessible(form);
  const page = await startFromConsole(/^Allow http/);
  await assertAccessible(form);
  await press('Pay', page);
  await stepsAre(/Pay/);
  assert.equal(await panel.getByLabel('Case name').inputValue(), 'Pay');
  await press('Discard');
  await press('Discard', panel.getByRole('alertdialog'));
  await panelSays('Idle');
  await page.close();
  assert.equal((await cuecast.call('list_cases')).cases.length, 1);
});

async function chooseOnStep(number, choice) {
  await browser.console.goto(`${cuecast.consoleUrl}/cases/${caseId}`);
  await browser.console.locator(`[data-number="${number}"] summary`).click();
  await browser.console.getByRole('link', { name: choice }).click();
  await browser.console.getByText('They really act on the app').waitFor();
  app.swap();
}

test('the console records on from a step, and picks another element for one', async () => {
  await chooseOnStep(2, 'Record on from here');
  await assertAccessible(browser.console);
  const page = await startFromConsole('Replay and record');
  await press('Help', page);
  await stepsAre(/Coupon/, /Apply/, /Help/, /order/, /Order/);
  assert.deepEqual(app.events, ['apply SPRING-2041', 'help']);
  await saveAndLeave(page, 'Save as a new revision');

  await chooseOnStep(3, 'Pick another element');
  const again = await startFromConsole('Replay and pick');
  await panel.getByText('Click the element that step 3 should use').waitFor();
  await again.getByRole('button', { name: 'Pay' }).click({ force: true });
  await stepsAre(/Coupon/, /Apply/, /Pay/, /order/, /Order/);
  await saveAndLeave(again, 'Save as a new revision');
  assert.deepEqual(app.events, ['apply SPRING-2041']);
  assert.match(JSON.stringify((await cuecast.call('get_case', { case_id: caseId })).steps[2]), /Pay/);
});
