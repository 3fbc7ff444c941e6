// The side panel's checks, optional steps and interruptions, in the real panel and then at replay.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertAccessible } from './support/console.mjs';
import { assertPassed, serveApp, startCueCast, until } from './support/index.mjs';
import { startPersonalBrowser } from './support/personal.mjs';

const cuecast = await startCueCast({ runner: false });
const browser = await startPersonalBrowser(cuecast);
after(async () => {
  await browser.close();
  await cuecast.close();
});
const panel = await browser.sidePanel();

const press = (name, within = panel) => within.getByRole('button', { name, exact: typeof name === 'string' }).click();
const untilStep = (pattern) => panel.locator('.sentence').filter({ hasText: pattern }).waitFor();

async function pick(element) {
  await press('Assert');
  await panel.getByText('Click the element to check').waitFor();
  await element.click({ force: true });
  await panel.getByRole('combobox', { name: 'Check' }).waitFor();
}

const row = (name) => `<tr><td>${name}<td><button onclick="fetch('/api/orders/7', { method: 'DELETE' })
  .then(() => { saw('deleted ${name}'); this.closest('tr').remove() })">Delete</button>`;
const TOUR = `<p><button onclick="saw('tour'); this.remove()">Skip the tour</button></p>`;
const NOTICE = `<dialog id=notice><h2>System notice</h2><p>Maintenance tonight</p>
  <button onclick="saw('dismissed'); notice.close()">Got it</button></dialog><script>notice.showModal()</script>`;
const pagesWith = (extra) => ({
  '/': `<h1>Orders</h1><table id=orders><tr><th>Name<th>Actions${['Fir', 'Ash', 'Yew'].map(row).join('')}</table>
    <table><tr><td>Total<td>188.50</table>${extra}`,
  '/api/orders/7': { delay: 10 },
});
const app = await serveApp(pagesWith(TOUR));
let caseId;

test('the panel checks that a row is gone, counts rows, checks a request and makes a step optional', async () => {
  const page = await browser.newPage(app.url());
  await press('Record this tab');
  await panel.getByRole('button', { name: 'Pause' }).waitFor();
  await press('Skip the tour', page);
  await press(/^More: .*tour/);
  await press('Skip if its element is not there');
  await panel.getByText('Optional', { exact: true }).waitFor();

  await pick(page.getByText('Ash'));
  await press('Pick its parent');
  await panel.getByRole('heading', { name: /^Assert on the row/ }).waitFor();
  await panel.getByRole('combobox', { name: 'Check' }).selectOption('It is gone');
  await press('Add step');
  await panel.getByText('The element is still in the page').waitFor();
  await press('Delete', page.getByRole('row', { name: 'Ash' }));
  await app.waitFor('deleted Ash');
  await press('Add step');
  await untilStep(/hidden|not visible|gone/);

  await pick(page.getByText('Fir'));
  await panel.getByRole('combobox', { name: 'Check' }).selectOption({ value: 'count' });
  assert.equal(await panel.getByLabel('Expected').inputValue(), '2');
  await press('Add step');
  await untilStep(/#orders/);
  await press(/^More: Click .*Delete/);
  await assertAccessible(panel);
  await press('Check that it sends DELETE /api/orders/*');
  await untilStep(/have sent DELETE .*orders/);

  await panel.getByLabel('Case name').fill('Delete an order');
  await press('Save case');
  await panel.getByRole('heading', { name: /^Saved/ }).waitFor();
  await page.close();
  app.swap();
  await press('Replay to verify');
  await panel.getByText('Passed. The case is verified.').waitFor();
  assert.deepEqual(app.events, ['tour', 'deleted Ash']);
  caseId = (await cuecast.call('list_cases')).cases[0].id;
});

test('a run skips the optional step, dismisses an interruption from the console, and reports both', async () => {
  const page = browser.console;
  await page.goto(`${cuecast.consoleUrl}/projects/${cuecast.setup.project_id}/interruptions`);
  await page.getByLabel('The banner or dialog says').fill('System notice');
  await page.getByLabel('What to click', { exact: true }).fill('Got it');
  await press('Add interruption', page);
  await page.getByText('When “System notice” is in the way').waitFor();
  await assertAccessible(page);

  app.swap(pagesWith(NOTICE));
  await page.goto(`${cuecast.consoleUrl}/cases/${caseId}`);
  await press(/^Run/, page);
  const run_id = await until('the run', () => page.url().match(/run_\w+/)?.[0]);
  assertPassed(await cuecast.call('get_run', { run_id, wait_seconds: 60 }));
  assert.deepEqual(app.events, ['dismissed', 'deleted Ash']);
  const { cases: [{ steps }], warnings } = (await cuecast.call('get_report', { run_id, detail: true })).report;
  assert.equal(steps[0].status, 'skipped');
  assert.ok(steps[0].duration_ms < 5000);
  assert.deepEqual(warnings.map(({ kind, step }) => [kind, step]), [['interruption', 2]]);
  await page.getByText('was in the way').first().waitFor();
});
