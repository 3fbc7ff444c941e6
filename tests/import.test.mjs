// Imported recordings in real Chromium, beside the runners of the tools that they come from.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import Ajv from 'ajv/dist/2020.js';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { ROOT, assertPassed, launch, run, scratch, serveApp, startCueCast } from './support/index.mjs';
import { replayInPuppeteer, runInSelenium } from './support/other-runners.mjs';

const SHOP_PASSWORD = 'fresh-beans-42';
/** The wait of a step that is meant to fail. */
const BRIEFLY_MS = 500;

const shop = launch(['shop', '--listen', '127.0.0.1:0']);
const [cuecast, [, shopUrl], app] = await Promise.all([startCueCast(), shop.printed(/is at (\S+)/), serveApp({})]);
after(() => Promise.all([cuecast.close(), shop.stop(), app.close()]));
const { open } = await startBrowser();

async function rest(route, body, credential) {
  const [method, path] = route.split(' ');
  const headers = { authorization: `Bearer ${credential}` };
  return (await fetch(`${cuecast.url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) })).json();
}

const session = (await rest('POST /session', cuecast.owner)).secret;
const writer = (await rest('POST /tokens', { name: 'Importer', scopes: ['test:read', 'test:write'] }, session)).secret;
const command = (args, token = writer) => run(args, { CUECAST_URL: cuecast.url, CUECAST_TOKEN: token }, scratch());
const stepsOf = async (id) => (await rest(`GET /cases/${id}`, undefined, session)).steps;
const fixture = (name) => readFileSync(join(ROOT, 'tests/fixtures', name), 'utf8');
const onShop = (name) => JSON.parse(fixture(name).replaceAll('http://127.0.0.1:7421', shopUrl));

function saved(content) {
  const file = join(scratch(), 'flow.side');
  writeFileSync(file, JSON.stringify(content));
  return file;
}

/** Gives the result's items. */
async function importFile(content) {
  const { code, stdout, stderr } = await command(['import', '--json', saved(content)]);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout).items;
}

const recording = (title, ...steps) => ({ title, steps: [{ type: 'navigate', url: app.url() }, ...steps] });

test('a Recorder file passes and fails where it does in @puppeteer/replay, and a pass gives it evidence', async () => {
  const passing = onShop('shop.recording.json');
  const failing = { ...structuredClone(passing), title: 'Add a product with no price' };
  failing.steps.find((step) => step.value === '14.50').value = 'free';
  const notice = failing.steps.findIndex((step) => step.type === 'waitForElement');
  failing.steps[notice].timeout = BRIEFLY_MS;
  assert.deepEqual(await replayInPuppeteer([passing, failing]), [null, notice + 1]);

  const [[good], [bad]] = [await importFile(passing), await importFile(failing)];
  const failed = await cuecast.replay(bad.id);
  const unproven = await stepsOf(bad.id);
  assert.deepEqual([failed.status, failed.report.failure.step], ['failed', unproven.findIndex((step) => step.action === 'assert') + 1]);
  assert.ok(unproven.every((step) => !step.target?.locator));

  assertPassed(await cuecast.replay(good.id));
  const learnt = await stepsOf(good.id);
  assert.deepEqual(learnt.filter((step) => step.target?.selectors).map((step) => step.check), [{ count: 9 }]);
  assert.equal(learnt.find((step) => step.action === 'select').option, 'Tea');
  assertPassed(await cuecast.replay(good.id));
});

test('a .side file passes and fails where it does in selenium-side-runner, with its suite as a plan', async () => {
  const project = onShop('shop.side');
  const failing = { ...structuredClone(project.tests[1]), id: 'no-price', name: 'Add a product with no price' };
  failing.commands.find((each) => each.value === '14.50').value = 'free';
  failing.commands.find((each) => each.command === 'waitForElementVisible').value = String(BRIEFLY_MS);
  project.tests.push(failing);
  project.suites[0].tests = ['add', 'no-price'];
  const theirs = await runInSelenium(saved(project));
  assert.equal(theirs['Add a product'], null);
  assert.match(theirs[failing.name], /waitForElementVisible:css=\[role='status'\]/);

  const plan = (await importFile(project)).find((item) => item.kind === 'plan');
  const { report } = await cuecast.call('run_plan', { plan_id: plan.id });
  assert.deepEqual(report.cases.map((each) => [each.name, each.status]), [['Add a product', 'passed'], [failing.name, 'failed']]);
  assert.match(report.failure.message, /`\[role='status'\]` to be visible/);
});

test('a step that asserts a navigation fails without one, also once it has evidence', async () => {
  const assertedEvents = [{ type: 'navigation', url: app.url('/orders/1'), title: '' }];
  const flow = recording('Order', { type: 'click', selectors: [['aria/Order']], offsetX: 4, offsetY: 4, assertedEvents });
  const [item] = await importFile(flow);
  app.swap({ '/': `<button onclick="location = '/done'">Order</button>`, '/done': 'Thanks' });
  assertPassed(await cuecast.replay(item.id));

  app.swap({ '/': `<button onclick="saw('order')">Order</button>` });
  const { revision, steps } = await rest(`GET /cases/${item.id}`, undefined, session);
  await rest(`PATCH /cases/${item.id}`, { revision, steps: [{ ...steps[0], timeout_ms: BRIEFLY_MS }] }, session);
  const { status, report } = await cuecast.replay(item.id);
  assert.deepEqual([status, app.events, Object.keys(steps[0].target)], ['failed', ['order'], ['locator']]);
  assert.match(report.failure.message, /0\.5 s for the navigation that the imported step asserts/);
});

test('selectors that point at different elements, or that only go by place, send no input', async () => {
  const selectors = [['aria/Archive'], ['p > button:nth-of-type(1)'], ['text/Archive']];
  const [item] = await importFile(recording('Archive', { type: 'click', selectors, timeout: BRIEFLY_MS }));
  for (const [buttons, finding] of [[['Delete', 'Archive'], /point at different elements/], [['Delete'], /go by place or looks/]]) {
    app.swap({ '/': `<p>${buttons.map((name) => `<button onclick="saw('${name}')">${name}</button>`).join('')}</p>` });
    const { status, report } = await cuecast.replay(item.id);
    assert.deepEqual([status, app.events], ['failed', []]);
    assert.match(report.failure.message, finding);
  }
});

test('frames, shadow roots, icons and option values are followed, and a password that no selector gave away is scrubbed', async () => {
  const password = 'plum-Anchor-5821';
  app.swap({
    '/': `<iframe src="/other"></iframe><iframe src="/form"></iframe><x-box></x-box>
      <svg width="16" height="16" onclick="saw('icon')"><path d="M0 0h16v16H0z"/></svg><script>
      document.querySelector('x-box').attachShadow({ mode: 'open' }).innerHTML = '<button onclick="saw(1)"><i>Go</i></button>';
    </script>`,
    '/other': `<input id="f2" oninput="saw('wrong frame')">`,
    '/form': `<input id="f2" type="password" aria-label="Key" onchange="saw(value)">
      <select aria-label="Size" onchange="saw(value)"><option>-<option value="l">Large</select>`,
  });
  const inShadow = [['aria/Go', 'aria/[role="generic"]'], ['x-box', 'button > i'], ['xpath///x-box', 'xpath//button/i'], ['pierce/i']];
  const [item] = await importFile(recording('Places',
    { type: 'change', frame: [1], selectors: [['#f2']], value: password },
    { type: 'change', frame: [1], selectors: [['aria/Size'], ['select']], value: 'l' },
    { type: 'click', selectors: inShadow },
    { type: 'click', selectors: [['aria/[role="image"]', 'aria/[role="graphics-symbol"]'], ['path'], ['xpath//html/body/svg/path']] }));
  for (const kind of ['selectors', 'locator']) {
    assert.ok((await stepsOf(item.id)).every((step) => step.target[kind]), kind);
    assertPassed(await cuecast.replay(item.id));
    assert.deepEqual(app.takeEvents().sort(), ['1', 'icon', 'l', password]);
  }
  const files = readdirSync(cuecast.data, { recursive: true }).map((name) => join(cuecast.data, name)).filter((file) => statSync(file).isFile());
  const stored = files.map((file) => readFileSync(file, 'latin1')).join('') + JSON.stringify(cuecast.transcript) + cuecast.logs();
  assert.ok(!stored.includes(password) && !stored.includes(SHOP_PASSWORD));
});

test('a window is followed, and a dialog is accepted only if it says what the file expects', async () => {
  const popup = (question) => `<button id="delete" onclick="saw(confirm('${question}'))">Delete</button>`;
  app.swap({ '/': `<a href="/popup" target="_blank">Open</a> <button id="delete" onclick="saw('first tab')">Done</button>`, '/popup': popup('Delete 1 row?') });
  const commands = [
    { command: 'open', target: '/' },
    { command: 'click', target: 'linkText=Open', opensWindow: true, windowHandleName: 'popup' },
    { command: 'storeWindowHandle', target: 'root' },
    { command: 'selectWindow', target: 'handle=${popup}' },
    { command: 'click', target: 'id=delete' },
    { command: 'assertConfirmation', target: 'Delete 1 row?' },
    { command: 'acceptConfirmation' },
    { command: 'close' },
    { command: 'selectWindow', target: 'handle=${root}' },
    { command: 'click', target: 'id=delete' },
  ];
  const [item] = await importFile({ name: 'Rows', url: app.origin, tests: [{ id: 'rows', name: 'Delete a row', commands }], suites: [] });
  assertPassed(await cuecast.replay(item.id));
  assert.deepEqual(app.events, ['true', 'first tab']);

  app.swap({ '/popup': popup('Delete 900 rows?') });
  const { status, report } = await cuecast.replay(item.id);
  assert.equal(status, 'failed');
  assert.match(report.failure.message, /said "Delete 900 rows\?", not "Delete 1 row\?"/);
  await app.waitFor('false');
});

test('the commands print text that is safe for a terminal, and real exports fit the published schema', async () => {
  const steps = [{ type: 'change', selectors: ['#password'], value: SHOP_PASSWORD }, { type: 'waitForExpression', expression: 'ready' }];
  const file = saved(recording('\u001b[2J"Scripted"\n::error::', ...steps));
  assert.match((await command(['import', file], cuecast.setup.api_token)).stderr, /^error: nothing was imported from .*test:write/);
  const { stdout } = await command(['import', file]);
  assert.match(stdout, /created +case "\[2J"Scripted" ::error::".*\n +! step 2 \(no\. 3 in the file\): `waitForExpression` has no equivalent/);
  assert.ok(!stdout.includes(SHOP_PASSWORD) && !stdout.includes('\u001b'));

  const exported = join(scratch(), 'project.json');
  await command(['export', '--output', exported]);
  assert.equal((await command(['export'])).stdout, readFileSync(exported, 'utf8'));
  assert.doesNotMatch((await command(['import', exported])).stdout, /created|differs/);
  const schema = await (await fetch(`${cuecast.url}/api/v1/export.schema.json`)).json();
  const validate = new Ajv({ validateFormats: false }).compile(schema);
  for (const text of [readFileSync(exported, 'utf8'), fixture('export-v1.json')]) assert.ok(validate(JSON.parse(text)), JSON.stringify(validate.errors));
  assert.equal(validate(JSON.parse(fixture('export-v1.json').replace('"click"', '"dance"'))), false);
});

test('a file that is refused fails the command, and keeps no later file from being imported', async () => {
  const { code, stdout, stderr } = await command(['import', saved({ name: 'a package' }), saved(recording('After a foreign file'))]);
  assert.equal(code, 1);
  assert.match(stderr, /^error: nothing was imported from .*is JSON, but.*\nerror: 1 of the 2 files could not be imported\n$/);
  assert.match(stdout, /created +case "After a foreign file"/);
});

test('a tester imports in the console, deletes the step that has no equivalent, and downloads the project', async (context) => {
  const page = await open(context, cuecast);
  await page.goto(`/projects/${cuecast.setup.project_id}/cases`);
  await follow(page.getByRole('link', { name: 'Import and export' }));
  const steps = [{ type: 'setViewport' }, { type: 'click', selectors: ['#a'] }, { type: 'customStep', name: 'seed' }];
  await page.getByLabel('File', { exact: true }).setInputFiles(saved(recording('With a custom step', ...steps)));
  await follow(page.getByRole('button', { name: 'Import', exact: true }));
  await assertAccessible(page);
  await follow(page.getByRole('link', { name: 'Step 2' }));
  await page.getByText('This case cannot run until').waitFor();
  const row = page.locator('li[data-number="2"]');
  await row.locator('summary').click();
  await row.getByRole('button', { name: 'Delete' }).click();
  await page.getByRole('alertdialog').locator('[value=yes]').click();
  await page.getByText('This case cannot run until').waitFor({ state: 'detached' });

  await page.goto(`/projects/${cuecast.setup.project_id}/import`);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'Download' }).click()]);
  const { cases } = JSON.parse(readFileSync(await download.path(), 'utf8'));
  assert.deepEqual([download.suggestedFilename(), cases.find((each) => each.name === 'With a custom step').steps.length], ['Tests.cuecast.json', 1]);
});
