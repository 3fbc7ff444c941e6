// Rows in real Chromium: recording with the first, replaying each, the console's grid, and plans across environments.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { ownersApi } from './support/home.mjs';
import {
  assertPassed,
  assertText,
  button,
  click,
  fill,
  label,
  ref,
  row,
  run,
  scratch,
  serveApp,
  startCueCast,
  within,
} from './support/index.mjs';
import { playwrightProject } from './support/playwright.mjs';

const cuecast = await startCueCast();
const [api, { open }] = [await ownersApi(cuecast), await startBrowser()];
const project = `/projects/${cuecast.setup.project_id}`;

// An order is known by its number, which is no column of the rows. Its page shows a customer's password.
const ORDERS = [['SO-1041', '张三', 'fig-Harbour-11'], ['SO-1042', 'Bob Stone', 'fig-Harbour-22'], ['SO-1043', 'Cy Reed', 'fig-Harbour-33']];
const order = ([number, name, password]) => `<tr><td>${number}<td>${name}<td>${password}
  <td><button onclick="ship('${name}')">Ship</button><td><button onclick="saw('billed ${name}')">Bill</button>`;
const app = await serveApp({
  '/': `<label>Password <input type="password"></label><p role="status"></p>
    <table><thead><tr><th>Order no.<th>Customer<th>Code<th><th><tbody>${ORDERS.map(order).join('')}</table>
    <script>
      async function ship(name) {
        saw('shipped ' + name + ' with ' + document.querySelector('input').value);
        await fetch('/ship/' + encodeURIComponent(name), { method: 'POST' });
        document.querySelector('p').textContent = 'Shipped to ' + name;
      }
    </script>`,
  ...Object.fromEntries(ORDERS.map(([, name]) => [`/ship/${encodeURIComponent(name)}`, 'ok'])),
  '/form': `<label>Name <input></label><button onclick="saw(document.querySelector('input').value)">Save</button> Ready`,
});
after(() => Promise.all([cuecast.close(), app.close()]));

test('a case recorded with its first row acts on each row’s own record, here and in Playwright', async () => {
  const rows = [...ORDERS.slice(0, 2).map(([, name, password]) => ({ name, password })), { name: 'Nobody', password: ORDERS[2][2] }];
  const recording = await cuecast.startRecording(app.url(), { name: 'Ship', rows });
  const [, bill] = /"Bill" \[(\w+)\]/.exec(recording.snapshot.outline ?? recording.snapshot);
  const actions = [click(within(row('{{name}}'), button('Ship'))), assertText('Shipped to 张三'), click(ref(bill))];
  assert.equal((await recording.act(fill(label('Password'), '{{password}}'), ...actions)).status, 'ok');
  const { case_id, warnings } = await recording.finish();
  assert.equal(warnings, undefined);
  await api('PATCH', project, { step_timeout_ms: 5000 });

  app.takeEvents();
  const junit = join(scratch(), 'junit.xml');
  const { code, stdout } = await run(['run', case_id, '--junit', junit], { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token });
  const events = ORDERS.slice(0, 2).flatMap(([, name, password]) => [`shipped ${name} with ${password}`, `billed ${name}`]);
  assert.deepEqual([code, app.takeEvents()], [1, events], stdout);
  assert.match(stdout, /passed +Ship \[张三]\n +passed +Ship \[Bob Stone]\n +failed +Ship \[Nobody]/);
  assert.deepEqual(readFileSync(junit, 'utf8').match(/(?<=<testcase name=")[^"]+/g), ['Ship [张三]', 'Ship [Bob Stone]', 'Ship [Nobody]']);
  await api('PATCH', project, { step_timeout_ms: 10_000 });

  const stored = await api('GET', `/cases/${case_id}`);
  await api('PATCH', `/cases/${case_id}`, { revision: stored.revision, rows: stored.rows.slice(0, 2) });
  const [exported, playwright] = [await api('GET', `/cases/${case_id}/playwright`), playwrightProject()];
  writeFileSync(playwright.path(exported.file_name), exported.code);
  const outcomes = await playwright.test({ ROW_1_PASSWORD: ORDERS[0][2], ROW_2_PASSWORD: ORDERS[1][2] });
  assert.deepEqual([outcomes, app.takeEvents()], [{ 'Ship [张三]': 'passed', 'Ship [Bob Stone]': 'passed' }, events], exported.code);
  assert.doesNotMatch(JSON.stringify([cuecast.transcript, stored, exported, stdout]), /fig-Harbour/);
});

test('a tester types, pastes and uploads rows, runs them, and duplicates the case', async (context) => {
  const id = await cuecast.write(app.url('/form'), [fill(label('Name'), 'Alice'), click(button('Save'))], { name: 'Save a name' });
  const page = await open(context, cuecast);
  const [cell, press] = [(row, column) => page.getByLabel(`Row ${row}, column ${column}`), (name) => page.getByRole('button', { name, exact: true })];
  const names = async () => (await api('GET', `/cases/${id}`)).rows.map(({ name }) => name);
  await page.goto(`/cases/${id}/rows`);
  await page.getByLabel('Name of column 1').fill('name');
  await cell(1, 1).fill('Alice');
  await follow(press('Save'));
  assert.equal((await api('GET', `/cases/${id}`)).steps[0].value, '{{name}}');

  await press('Paste cells').click();
  await page.getByLabel('Cells', { exact: true }).fill('name\tCard no\n<b>Li, Wei</b>\tcard-7781-x\nFig\tcard-7782-y\n');
  await follow(page.getByRole('dialog').getByRole('button', { name: 'Save' }));
  await press('Make secret: Card_no').click();
  await follow(page.locator('#confirmation [value=yes]'));
  await assertAccessible(page);
  assert.doesNotMatch(await page.content(), /card-778/);

  const upload = async (buffer) => {
    if (!(await page.getByRole('dialog').isVisible())) await press('Upload a file').click();
    await page.getByLabel('CSV or XLSX file').setInputFiles({ name: 'rows.csv', mimeType: 'text/csv', buffer });
    await page.getByRole('dialog').getByLabel('Add to the present rows').check();
    await follow(page.getByRole('dialog').getByRole('button', { name: 'Save' }));
  };
  await upload(Buffer.from('name,Card no\nWu,1.10101E+17\n'));
  await page.getByText('has rounded a long number').waitFor();
  await upload(Buffer.from('\ufeffname;Card no\r\n王五;card-7783-z\r\n', 'utf16le'));
  await cell(3, 1).fill('王六');
  await follow(press('Delete row 2'));
  assert.deepEqual(await names(), ['<b>Li, Wei</b>', '王六']);

  app.takeEvents();
  const replayed = await cuecast.replay(id);
  assertPassed(replayed);
  assert.deepEqual(app.takeEvents(), await names());
  await page.goto(`/runs/${replayed.run_id}?case=2`);
  assert.deepEqual(await page.locator('.row-cells dd').allTextContents(), ['王六', '••••••']);

  await page.goto(`/cases/${id}`);
  await page.locator('.heading .menu summary').click();
  await press('Duplicate').click();
  await follow(page.getByRole('dialog').getByRole('button', { name: 'Duplicate' }));
  assert.equal(await page.locator('h1').textContent(), 'Save a name (copy)');
  await page.getByRole('link', { name: '2 rows' }).waitFor();
});

test('a plan signs in to each case’s own environment, and a failed login skips only that one’s cases', async (context) => {
  const site = async (name, lets) => {
    const served = await serveApp({
      '/login': `<button onclick="saw('login'); ${lets ? `document.cookie = '${name}=1'` : ''}">Sign in</button>`,
      '/form': (request) => `<button onclick="saw('work')">Save</button> ${request.headers.cookie?.includes(name) ? 'Welcome' : ''}`,
    });
    context.after(() => served.close());
    const case_id = await cuecast.write(served.url('/login'), [click(button('Sign in'))]);
    const login = { case_id, path: '/form', check: assertText('Welcome', undefined, { timeout_ms: 300 }) };
    await api('POST', `${project}/environments`, { name, base_url: served.origin, login });
    const work = async () => {
      const id = await cuecast.write(served.url('/form'), [assertText('Welcome'), click(button('Save'))]);
      return (await api('PATCH', `/cases/${id}`, { revision: 2, environment: name })).id;
    };
    return { served, work };
  };
  const [locked, office] = [await site('locked', false), await site('office', true)];
  const case_ids = [await locked.work(), await office.work(), await locked.work()];
  const { id: plan_id } = await api('POST', `${project}/plans`, { name: 'Both', case_ids });
  const { report } = await cuecast.call('run_plan', { plan_id });
  assert.deepEqual(report.cases.map(({ status }) => status), ['failed', 'skipped', 'passed', 'passed', 'skipped', 'skipped']);
  assert.deepEqual([locked.served.events, office.served.events], [['login'], ['login', 'work']]);
});
