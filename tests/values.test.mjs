// Unique values, relative days and one-time codes: in real date pickers, the side panel, the console and Playwright.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { after, test } from 'node:test';
import { assertAccessible, follow } from './support/console.mjs';
import { ownersApi } from './support/home.mjs';
import { assertPassed, click, fill, label, placeholder, serveApp, startCueCast, text, until } from './support/index.mjs';
import { antDesign, elementPlus } from './support/libraries.mjs';
import { startPersonalBrowser } from './support/personal.mjs';
import { playwrightProject } from './support/playwright.mjs';

const cuecast = await startCueCast({ headless: true });
after(() => cuecast.close());
const api = await ownersApi(cuecast);
const project = `/projects/${cuecast.setup.project_id}`;

const [KEY, SEED] = ['12345678901234567890', 'gezd gnbv gy3t qojq gezd gnbv gy3t qojq'];
const DAY_MS = 24 * 60 * 60 * 1000;

function codeAt(moment) {
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(moment / 30_000), 4);
  const mac = createHmac('sha1', KEY).update(counter).digest();
  return String((mac.readUInt32BE(mac.at(-1) & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
}
const isRecentCode = (code) => [0, 30_000, 60_000].some((ago) => codeAt(Date.now() - ago) === code);

/** A zone in which it is about noon, and one in which it is another day, so that no midnight falls in a test. */
function zones() {
  const hour = new Date().getUTCHours();
  const named = (ahead) => `Etc/GMT${ahead > 0 ? '-' : '+'}${Math.abs(ahead)}`;
  return hour < 11 ? [named(12 - hour), named(-12)] : [named(12 - hour), named(14)];
}
const dayIn = (timeZone, days) => new Date(Date.now() + days * DAY_MS).toLocaleDateString('sv', { timeZone });

const PICKER = '<el-date-picker v-model="day" placeholder="Due" value-format="YYYY-MM-DD" @change="saw"></el-date-picker>';

test("an agent's days follow the project's zone through real pickers, and so does the Playwright export, with a code", async () => {
  const app = await serveApp({
    '/': `<label>Code <input oninput="saw(value)"></label><label>Day <input oninput="saw(value)"></label>${elementPlus('new', PICKER, "{ day: '' }")}`,
    '/ant': antDesign(5, `() => h(DatePicker, { placeholder: 'Due', onChange: (_, day) => saw(day) })`),
  });
  const [first, second] = zones();
  await api('PATCH', project, { time_zone: first });
  const { id } = await api('POST', `${project}/environments`, { name: 'two-factor' });
  await api('PUT', `/environments/${id}/secrets/seed`, { value: SEED, origin: app.origin });
  const assertSeen = (zone) => {
    const [code, ...days] = app.takeEvents();
    assert.ok(isRecentCode(code), code);
    assert.deepEqual(days, [`${dayIn(zone, 1).replaceAll('-', '/')} 日`, dayIn(zone, 70), dayIn(zone, -45)]);
    return code;
  };

  const caseId = await cuecast.record(app.url(), [
    fill(label('Code'), '{{totp:seed}}'), fill(label('Day'), '{{$today+1:YYYY/MM/DD 日}}'),
    click(placeholder('Due')), click(text('{{$today+70}}')),
    { action: 'navigate', value: '/ant' }, click(placeholder('Due')), click(text('{{$today-45}}')),
  ], { name: 'Days', environment: 'two-factor' });
  const codes = [assertSeen(first)];
  await api('PATCH', project, { time_zone: second });
  const run = await cuecast.replay(caseId);
  assertPassed(run);
  codes.push(assertSeen(second));
  await cuecast.call('get_report', { run_id: run.run_id, detail: true });
  assert.doesNotMatch(JSON.stringify(cuecast.transcript), new RegExp(`gezd|\\b(${codes.join('|')})\\b`, 'i'));

  const exported = playwrightProject();
  const given = { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token };
  assert.equal((await exported.cuecast(['playwright', caseId, '--output', 'tests/'], given)).code, 0);
  assert.deepEqual(await exported.test({ SECRET_SEED: SEED }), { Days: 'passed' });
  assertSeen(second);
});

test('a tester makes a name unique, counts a day from the run and gives a seed, and then edits them in the console', async (context) => {
  const browser = await startPersonalBrowser(cuecast);
  context.after(() => browser.close());
  const [panel, [zone]] = [await browser.sidePanel(), zones()];
  await api('PATCH', project, { time_zone: zone });
  const shop = (rows) => `<label>One-time code <input oninput="value.length === 6 && saw(value)"></label>
    <label>Name <input id=tea></label> <button onclick="add(${20 + rows.length}, tea.value)">Add</button>
    <table><thead><tr><th>ID<th>Name<th>Action<tbody></table> ${elementPlus('new', PICKER, "{ day: '' }")}
    <script>
      const add = (id, name) => document.querySelector('table').tBodies[0].insertAdjacentHTML('beforeend',
        \`<tr><td>\${id}<td>\${name}<td><a href="#/teas/\${id}" onclick="saw('deleted \${id}'); return false">Delete</a>\`);
      ${JSON.stringify(rows)}.forEach((name, index) => add(20 + index, name));
    </script>`;
  const app = await serveApp({ '/': shop(['Sencha']) });
  const page = await browser.newPage(app.url());
  const press = (name, within = panel) => within.getByRole('button', { name }).click();
  await press('Record this tab');
  await panel.getByRole('heading', { level: 1, name: 'Recording' }).waitFor();
  await page.getByLabel('One-time code').click();
  await page.keyboard.type('482913');
  await page.getByLabel('Name').click();
  await page.keyboard.type('Oolong');
  await press('Add', page);
  await page.getByRole('row', { name: 'Oolong' }).getByRole('link').click();
  await page.getByPlaceholder('Due').click();
  await page.locator('td.available').getByText('15', { exact: true }).click();

  const offer = panel.getByRole('button', { name: /run's day|day of the run/ });
  await offer.click();
  await press(/^More.*Fill.*Oolong/);
  await press('Make unique');
  await panel.getByText(/in the row "Oolong\{\{\$unique\}\}"/).waitFor();
  await panel.getByLabel('Seed for one-time codes').fill(SEED);
  await press('Use seed');
  await panel.getByText('{{totp:').waitFor();
  const days = Number((await panel.getByText('{{$today').innerText()).match(/today([-+]\d+)?/)[1] ?? 0);
  await panel.getByLabel('Case name').fill('Tea');
  await press('Save case');
  await panel.locator('#save-anyway').click();
  await panel.getByRole('heading', { name: /^Saved/ }).waitFor();

  const { cases } = await cuecast.call('list_cases', { project_id: cuecast.setup.project_id });
  const { id } = cases.find(({ name }) => name === 'Tea');
  const assertReplays = async (day) => {
    app.swap({ '/': shop(['Sencha', 'Oolong', 'Assam']) });
    assertPassed(await cuecast.replay(id));
    assert.deepEqual([isRecentCode(app.events[0]), ...app.events.slice(1)], [true, 'deleted 23', day]);
  };
  await assertReplays(dayIn(zone, days));

  const { steps } = await api('GET', `/cases/${id}`);
  const open = (number) => browser.console.goto(`${cuecast.consoleUrl}/cases/${id}?step=${number}`);
  await open(steps.length);
  await browser.console.getByLabel("Days from the run's day", { exact: true }).fill('100');
  await assertAccessible(browser.console);
  await follow(browser.console.getByRole('button', { name: 'Set the day' }));
  await open(steps.findIndex(({ value }) => value?.startsWith('Oolong')) + 1);
  await browser.console.locator('[name=value]:enabled').fill('Keemun');
  await follow(browser.console.getByRole('button', { name: 'Save', exact: true }));
  await follow(browser.console.getByRole('button', { name: 'Make unique' }));
  await until('the row to follow', () => browser.console.getByText('in the row "Keemun{{$unique}}"').count());
  await assertReplays(dayIn(zone, 100));
});
