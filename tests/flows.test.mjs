// Flows: recorded and called by an agent, made and read in the console, and called from the side panel.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { assertPassed, assertText, button, capture, click, css, fill, label, serveApp, startCueCast, until } from './support/index.mjs';
import { startPersonalBrowser } from './support/personal.mjs';
import { playwrightProject } from './support/playwright.mjs';

const cuecast = await startCueCast();
const { open } = await startBrowser();
after(() => cuecast.close());

const SHOP = {
  '/': `<h1>Products</h1> <label>Name <input id="n"></label> <label>Note <input id="m" value="none"></label>
    <button onclick="saw(n.value + '/' + m.value); document.querySelector('h1').textContent = 'Saved ' + n.value">Save</button>`,
};
const app = await serveApp(SHOP);
const adding = [fill(label('Name'), '{{name}}'), fill(label('Note'), '{{note}}'), click(button('Save')), capture(css('h1'), 'shown')];
const call = (value, given, captures) => ({ action: 'call', value, with: given, captures });

await cuecast.record(app.url(), adding, { name: 'Add a product', inputs: { name: 'Tea', note: 'Loose' }, defaults: { note: 'Lot {{$unique}}' } });

test('an agent calls a flow while recording, and the case replays and exports with it', async () => {
  app.swap();
  const caller = await cuecast.record(app.url(), [
    call('Add a product', { name: 'Fig' }, { first: 'shown' }),
    call('Add a product', { name: 'Nut' }),
    call('Add a product', { name: 'After {{first}}', note: '' }),
    assertText('Saved After Saved Fig'),
  ], { name: 'Three products' });
  function assertAdded() {
    const [fig, nut, last, ...more] = app.takeEvents();
    assert.match(`${fig} ${nut}`, /^Fig\/Lot \w+ Nut\/Lot \w+$/);
    assert.notEqual(fig.slice(3), nut.slice(3));
    assert.deepEqual([last, ...more], ['After Saved Fig/']);
  }
  assertAdded();
  assertPassed(await cuecast.replay(caller));
  assertAdded();

  const project = playwrightProject();
  await project.cuecast(['playwright', caller, '--output', 'tests/'], { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token });
  assert.deepEqual(await project.test(), { 'Three products': 'passed' });
  assertAdded();
});

test('a flow that fails is not recorded as a call, and fails a caller at its own step', async (context) => {
  const caller = await cuecast.write(app.url(), [assertText('Products'), call('Add a product', { name: 'Fig' })]);
  app.swap({ '/': '<label>Name <input></label> <h1>Products</h1>' });
  context.after(() => app.swap(SHOP));
  const recording = await cuecast.startRecording(app.url());
  const result = await recording.act(call('Add a product', { name: 'Fig' }));
  await recording.cancel();
  assert.deepEqual([result.status, result.completed], ['needs_attention', 0]);
  assert.match(result.reason, /"Add a product" failed at step 1\.2 /);

  const { run_id, status, report } = await cuecast.replay(caller);
  assert.deepEqual([status, report.failure.flow.path, report.failure.flow.name], ['failed', '2.2', 'Add a product']);
  const page = await open(context, cuecast);
  await page.goto(`/runs/${run_id}`);
  await page.locator('details.flow-steps[open]').getByText('2.2').waitFor();
  await page.getByRole('link', { name: /^Step 2 of the flow/ }).waitFor();
  await assertAccessible(page);
});

test('the console makes a flow of some steps, calls another, and inlines a call', async (context) => {
  const id = await cuecast.write(app.url(), [capture(css('h1'), 'title'), fill(label('Name'), '{{title}}'), click(button('Save'))], { name: 'Titles' });
  const page = await open(context, cuecast);
  const press = (name, within = page) => within.getByRole('button', { name, exact: true }).first();
  await page.goto(`/cases/${id}`);
  await press('Make a flow').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Name').fill('Save a title');
  await dialog.getByLabel('First step').selectOption('2');
  await assertAccessible(page);
  await follow(press('Make a flow', dialog));
  await page.getByText('title = {{title}}').first().waitFor();

  await page.getByLabel('More for step 2').click();
  await follow(page.getByRole('link', { name: 'Add an action after' }));
  await page.getByLabel('Kind').selectOption('call');
  await page.getByRole('combobox', { name: 'Flow' }).selectOption('Add a product');
  const inputs = page.locator('[name=with]');
  assert.equal(await inputs.inputValue(), 'name = \n');
  await inputs.fill('name = Fig');
  await assertAccessible(page);
  await follow(press('Add'));

  await follow(page.getByRole('link', { name: 'Flows', exact: true }));
  await assertAccessible(page);
  await follow(page.getByRole('link', { name: 'Save a title' }));
  await follow(page.getByRole('link', { name: 'Inputs and callers' }));
  await assertAccessible(page);
  await follow(page.getByRole('link', { name: 'Titles' }));
  await page.getByLabel('More for step 2').click();
  await follow(press('Replace with the flow\'s steps'));
  await page.locator('#step-4').getByText('Add a product').waitFor();

  app.swap();
  assertPassed(await cuecast.replay(id));
  assert.match(app.events.join(), /^Products\/none,Fig\/Lot \w+$/);
});

test('the side panel runs a flow and records on after it, or adds a call without running it', async (context) => {
  const browser = await startPersonalBrowser(cuecast);
  context.after(() => browser.close());
  const panel = await browser.sidePanel();
  const press = (name, within = panel) => within.getByRole('button', { name, exact: true }).click();
  const hasSteps = (count) => until(`${count} steps`, async () => (await panel.locator('.sentence').count()) === count);
  async function choose(name) {
    await press('Call a flow');
    await panel.getByRole('combobox', { name: 'Flow' }).selectOption('Add a product');
    await panel.getByLabel('name', { exact: true }).fill(name);
    await panel.getByLabel('note', { exact: true }).fill('Dry');
  }
  app.swap();
  await browser.newPage(app.url());
  await press('Record this tab');
  await panel.getByLabel('Case name').fill('From the panel');
  await choose('Fig');
  await assertAccessible(panel);
  const [page] = await Promise.all([browser.context.waitForEvent('page'), press('Run and add')]);
  await hasSteps(1);
  await panel.getByRole('button', { name: 'Pause' }).waitFor();
  assert.deepEqual(app.takeEvents(), ['Fig/Dry']);
  await press('Save', page);
  await hasSteps(2);

  await choose('After {{shown}} {{$digits}}');
  await press('Add without running');
  await hasSteps(3);
  await panel.getByText('Do what the flow does yourself').waitFor();
  await panel.getByText(/^For name, type: After \{\{shown\}\} \d{8}$/).waitFor();
  await press('Resume');
  await press('Save case');
  await press('Save without one');
  app.swap();
  await press('Replay to verify');
  await panel.getByText('Passed. The case is verified.').waitFor();
  assert.match(app.events.join(), /^Fig\/Dry,Fig\/Dry,After Saved Fig \d{8}\/Dry$/);
  assert.match(await panel.getByRole('heading', { name: /^Saved “/ }).innerText(), /From the panel/);
});
