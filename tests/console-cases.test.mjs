// Reviewing, editing and running cases in the console.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { BRIEFLY, assertFailed, assertPassed, assertText, button, click, fill, label, link, reportedSteps, startFlows } from './support/index.mjs';

const { cuecast, serve, sentences } = await startFlows();
const { open } = await startBrowser();
const list = `/projects/${cuecast.setup.project_id}/cases`;

const ORDER = `<label>Name <input id="who"></label> <label>Invoice <input type="file" onchange="files[0].text().then((text) => (shown.textContent = text))"></label> <p id="shown"></p>
  <button onclick="saw('saved ' + who.value); out.textContent = 'Saved ' + who.value; console.error('Slow save of ' + who.value)">Save</button>
  <button onclick="saw('printed')">Print</button> <p id="out" role="status"></p>`;

const named = (scope, role, name) => scope.getByRole(role, { name, exact: true });
const press = (scope, name) => follow(named(scope, 'button', name));
const dialog = (page) => page.locator('dialog[open]');
const panel = (page) => page.locator('#step-panel');

async function fromMenu(page, step, role, name) {
  await page.getByLabel(`More for step ${step}`).click();
  await follow(named(page.locator('details[open]'), role, name));
}

/** The console has gone on to a run, whose result this gives. */
async function followedRun(page) {
  const [, run_id] = page.url().match(/\/runs\/(\w+)/);
  return cuecast.call('get_run', { run_id, wait_seconds: 120 });
}

test('a case is edited, reordered and run, and an old revision is restored', async (context) => {
  const app = await serve(context, ORDER);
  const id = await cuecast.record(app.url(), [fill(label('Name'), 'Tea'), click(button('Print')), click(button('Save'))]);
  const page = await open(context, cuecast);
  await page.goto(`/cases/${id}`);
  await page.waitForFunction(() => globalThis.document.querySelector('#step-panel .shot:has(rect) img').naturalWidth > 0);
  await named(page, 'textbox', 'Text').fill('茉莉 <b>');
  await page.getByText('Timeout, healing and more').click();
  await page.getByLabel('Timeout in seconds').fill('soon');
  await press(page, 'Save');
  assert.equal(await page.locator('[aria-invalid]').inputValue(), 'soon');
  await assertAccessible(page);
  await page.getByLabel('Timeout in seconds').fill('20');
  await press(page, 'Save');

  await follow(named(page, 'link', 'Add an assertion'));
  await named(page, 'combobox', 'Element').selectOption({ label: 'By role and name' });
  await page.getByLabel('Role', { exact: true }).fill('status');
  await named(page, 'textbox', 'Expected').fill('Saved 茉莉 <b>');
  await assertAccessible(page);
  await press(page, 'Add');
  await fromMenu(page, 1, 'link', 'Add an assertion after');
  await page.getByLabel('Kind').selectOption('value');
  await named(page, 'combobox', 'Element').selectOption({ label: 'Step 1: the field "Name"' });
  await named(page, 'textbox', 'Expected').fill('茉莉 <b>');
  await press(page, 'Add');

  // The step that was saved has the focus, and keeps it as it moves.
  await page.locator('#step-2:focus').waitFor();
  await page.keyboard.press('ArrowDown');
  await named(page, 'heading', 'Step 3').waitFor();
  await Promise.all([page.waitForEvent('load'), page.keyboard.press('Alt+ArrowDown')]);
  await page.locator('#step-4:focus').waitFor();
  await fromMenu(page, 4, 'button', 'Disable');

  app.swap();
  await press(page, 'Run');
  const run = await followedRun(page);
  assertPassed(run);
  assert.deepEqual(app.events, ['saved 茉莉 <b>']);
  const statuses = (await reportedSteps(cuecast, run)).map(({ status }) => status);
  assert.deepEqual(statuses, ['passed', 'passed', 'passed', 'skipped', 'passed']);

  await page.goto(`/cases/${id}/revisions?from=1`);
  assert.equal(await page.locator('.change.added').count(), 2);
  assert.equal(await page.locator('.change del').first().textContent(), 'Tea');
  await assertAccessible(page);
  await follow(page.getByRole('link', { name: /^Revision 1 / }));
  await named(page, 'button', 'Restore this revision').click();
  await press(dialog(page), 'Confirm');
  assert.equal((await sentences(id)).length, 3);
  await page.getByText('Not yet verified').waitFor();
});

test('of two people who edit one step, the second sees the clash and keeps both edits', async (context) => {
  const app = await serve(context, ORDER);
  const id = await cuecast.record(app.url(), [fill(label('Name'), 'Tea'), click(button('Save'))]);
  const second = await open(context, cuecast);
  const first = await second.context().newPage();
  for (const page of [first, second]) await page.goto(`/cases/${id}`);
  await named(second, 'textbox', 'Text').fill('Coffee');
  await fromMenu(first, 1, 'button', 'Disable');
  await Promise.all([first.waitForEvent('load'), first.locator('#step-1').dragTo(first.locator('#step-2'))]);
  await press(second, 'Save');
  await second.getByText('so your edit is not saved yet').waitFor();
  await assertAccessible(second);
  await press(second, 'Apply my edit on top');
  const { steps } = await cuecast.call('get_case', { case_id: id });
  assert.deepEqual(steps.map((step) => [step.value, step.disabled]), [[undefined, undefined], ['Coffee', true]]);
});

test('a value that is marked secret leaves the data folder, and the case still passes with it', async (context) => {
  const [key, unsavedKey, nextKey] = ['walnut-Comet-93', 'hazel-Nebula-61', 'olive-Meteor-27'];
  const app = await serve(context, ORDER);
  const id = await cuecast.record(app.url(), [fill(label('Name'), key), click(button('Save')), assertText(`Saved ${key}`)]);
  assertPassed(await cuecast.replay(id));
  const files = () => readdirSync(cuecast.data).filter((name) => name.startsWith('cuecast.db'));
  const isStored = (text) => files().some((name) => readFileSync(join(cuecast.data, name)).includes(text));
  assert.ok(isStored(key));

  const page = await open(context, cuecast);
  await page.goto(`/cases/${id}`);
  await panel(page).locator('[name=value]:enabled').fill(unsavedKey);
  await press(panel(page), 'Mark as secret');
  assert.ok(await page.getByRole('checkbox', { name: "Step 3's value" }).isChecked());
  await page.getByLabel('Name (optional)').fill('key');
  await assertAccessible(page);
  await press(page, 'Encrypt and scrub');
  assert.equal(await page.locator('.shot').count(), 0);
  assert.ok(!isStored(key) && !isStored(unsavedKey));
  app.swap();
  assertPassed(await cuecast.replay(id));
  assert.deepEqual(app.events, [`saved ${unsavedKey}`]);

  await follow(named(panel(page), 'link', 'Replace the secret'));
  await assertAccessible(page);
  await named(page, 'button', 'Replace').click();
  await dialog(page).getByLabel('Value').fill(nextKey);
  await press(dialog(page), 'Save');
  app.swap();
  assertPassed(await cuecast.replay(id));
  assert.deepEqual(app.events, [`saved ${nextKey}`]);
  assert.ok(!isStored(nextKey));
});

test('an upload is added with a file from the disk', async (context) => {
  const app = await serve(context, ORDER);
  const id = await cuecast.write(app.url(), [assertText('Invoice')]);
  const page = await open(context, cuecast);
  await page.goto(`/cases/${id}`);
  await named(page, 'textbox', 'Expected').fill('合计 42');
  await press(page, 'Save');
  await fromMenu(page, 1, 'link', 'Add an action before');
  await page.getByLabel('Kind').selectOption('upload');
  await page.getByLabel('Files').setInputFiles({ name: '发票.txt', mimeType: 'text/plain', buffer: Buffer.from('合计 42') });
  await page.locator('#step-files:valid').waitFor();
  await named(page, 'combobox', 'Element').selectOption('label');
  await press(page, 'Add');
  await panel(page).getByText('发票.txt').waitFor();
  await page.locator('[aria-invalid]').fill('Invoice');
  await press(page, 'Add');
  assertPassed(await cuecast.replay(id));
});

test('a step does not act on a look-alike on the page that a disabled or deleted step would have left', async (context) => {
  const remove = (what) => `<button onclick="saw('deleted ${what}')">Delete</button>`;
  const app = await serve(context, { '/': `<a href="/draft">Draft</a> ${remove('all')}`, '/draft': remove('the draft') });
  const id = await cuecast.record(app.url(), [click(link('Draft')), click(button('Delete'), BRIEFLY)]);
  const page = await open(context, cuecast);
  await page.goto(`/cases/${id}`);
  await fromMenu(page, 1, 'button', 'Disable');
  app.swap();
  assertFailed(await cuecast.replay(id), { step: 2, message: /step 1, which led there, is disabled/ });
  await page.locator('.step-row summary').first().click();
  await named(page.locator('.step-row').first(), 'button', 'Delete').click();
  await press(dialog(page), 'Confirm');
  assertFailed(await cuecast.replay(id), { step: 1, message: /the step that opened that page was moved or deleted/ });
  assert.deepEqual(app.events, []);
});

test('Run makes a new run on a page that Back has brought back', async (context) => {
  const app = await serve(context, ORDER);
  const id = await cuecast.write(app.url(), [assertText('Invoice')]);
  const page = await open(context, cuecast);
  await page.goto(`/cases/${id}`);
  const key = () => page.locator('[name=idempotency_key]').inputValue();
  const used = await key();
  // Playwright turns Chrome's back/forward cache off.
  await page.evaluate(() => globalThis.dispatchEvent(new globalThis.PageTransitionEvent('pageshow', { persisted: true })));
  assert.notEqual(await key(), used);
});

test('cases are searched, grouped, run, deleted and restored together', async (context) => {
  const app = await serve(context, ORDER);
  for (const name of ['打印 A', '打印 B']) await cuecast.write(app.url(), [click(button('Print'))], { name });
  const page = await open(context, cuecast);
  await page.goto(list);
  await named(page, 'button', 'New group').click();
  await dialog(page).getByLabel('Name').fill('Printing');
  await press(dialog(page), 'Create');
  await assertAccessible(page);

  await follow(page.getByRole('link', { name: /^All cases/ }).first());
  await page.keyboard.press('/');
  await page.keyboard.insertText('打印');
  await page.waitForURL(/search=/);
  await page.getByLabel('Select all').check();
  await assertAccessible(page);
  await named(page, 'button', 'Move').click();
  await dialog(page).getByLabel('Group').selectOption({ label: 'Printing' });
  await press(dialog(page), 'Move');

  await follow(named(page, 'link', 'Printing 2'));
  const group = page.url();
  app.swap();
  await named(page, 'button', 'Run group').click();
  await press(dialog(page), 'Run');
  assertPassed(await followedRun(page));
  assert.deepEqual(app.events, ['printed', 'printed']);

  await page.goto(group);
  await named(page, 'checkbox', '打印 A').check();
  await named(page, 'button', 'Delete').click();
  await press(dialog(page), 'Confirm');
  await follow(named(page, 'link', 'Deleted 1'));
  await follow(named(page, 'link', '打印 A'));
  await press(page, 'Restore');
  await follow(named(page.getByRole('main'), 'link', 'Settings'));
  await assertAccessible(page);
  await page.goto(group);
  assert.equal(await named(page, 'link', 'Passed').count(), 2);
});
