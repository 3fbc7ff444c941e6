// The overview, the history and reports, as a tester meets them, with a real runner.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import {
  assertFailed, assertPassed, assertThat, button, click, css, fill, label, row, scratch, serveApp, startCueCast, until, within,
} from './support/index.mjs';

const cuecast = await startCueCast();
after(() => cuecast.close());
const { newPage, open } = await startBrowser();
const project = `/projects/${cuecast.setup.project_id}`;

/** Healing holds back for half of a step's wait, and a failure for all of it. */
const SOON = { timeout_ms: 3000 };

async function serve(context, pages) {
  const app = await serveApp(pages);
  context.after(() => app.close());
  return app;
}

const named = (page, role, name) => page.getByRole(role, { name, exact: true });
const shows = (scope, text) => scope.getByText(text).first().waitFor();

/** Presses a button that asks first, and waits for the page that follows. */
async function confirm(target) {
  await target.click();
  await follow(named(target.page(), 'button', 'Confirm'));
}

test('empty pages say what to do next', async (context) => {
  const page = await open(context, cuecast);
  for (const [path, advice] of [['', 'Get started'], ['/runs', 'No runs yet'], ['/review', 'Nothing to review']]) {
    await page.goto(project + path);
    await shows(page, advice);
    await assertAccessible(page);
  }
});

const notes = (submit) => `<form onsubmit="saw('saved'); total.textContent = 'Total: ' + this.amount.value * 2;
  console.error('<b>late</b>'); return false"><label>Amount <input name=amount></label>
  <button type=button>Back</button><button>${submit}</button></form><p id=total>Total: 0</p>`;

test('a tester edits a case, runs it, reads its failure and accepts its repair', async (context) => {
  const app = await serve(context, { '/': notes('Create') });
  const steps = [fill(label('Amount'), '21'), click(button('Create'), SOON), { ...assertThat(css('#total'), 'text_equals', 'Total: 42'), ...SOON }];
  const caseId = await cuecast.record(app.url(), steps, { name: 'Doubles an amount' });
  app.swap({ '/': notes('Add this note') });

  const page = await open(context, cuecast, { timezoneId: 'Asia/Shanghai' });
  await page.goto(`/cases/${caseId}`);
  await page.locator('[name=value]').fill('23');
  await follow(named(page, 'button', 'Save'));
  await follow(named(page, 'button', 'Run'));

  const step = page.locator('#step');
  await shows(step, 'The page is not as expected');
  assert.deepEqual(await step.locator('.pair dd').allInnerTexts(), ['Total: 42', 'Total: 46']);
  assert.deepEqual(await step.locator('mark').allInnerTexts(), ['42', '46']);
  await until('both screenshots', () => step.locator('img').evaluateAll((all) => all.filter((each) => each.naturalWidth).length === 2));
  await assertAccessible(page);

  await page.keyboard.press('ArrowLeft');
  await shows(step, 'this step was healed');
  assert.deepEqual(await step.locator('.pair dd').allInnerTexts(), ['the button "Create"', 'the button "Add this note"']);
  await page.locator('#film a').first().click();
  await shows(step, 'Step 1 of 3');
  const report = page.url();

  const [download] = await Promise.all([page.waitForEvent('download'), named(page, 'link', 'Download').click()]);
  const file = join(scratch(), download.suggestedFilename());
  await download.saveAs(file);
  const offline = await newPage(context, undefined, { offline: true });
  await offline.goto(pathToFileURL(file).href);
  await shows(offline, 'Total: 46');
  await shows(offline, '<b>late</b>');
  await until('a screenshot in the file', () => offline.locator('img').first().evaluate((image) => image.naturalWidth));
  await assertAccessible(offline);

  await page.goto(project);
  await shows(page.locator('#failing'), 'Doubles an amount');
  await page.getByText('Show as a table').click();
  await assertAccessible(page);
  await follow(page.locator('#review').getByRole('link', { name: 'Doubles an amount' }));
  await assertAccessible(page);
  await follow(page.locator('.review-item:target .review-run'));
  await assertAccessible(page);
  await follow(named(page, 'button', 'Accept'));
  await shows(step, 'owner@example.test accepted it, as revision 3');
  assert.match((await cuecast.call('get_case', { case_id: caseId })).steps[1].sentence, /"Add this note"/);

  await page.goto(report);
  await confirm(named(page, 'button', 'Run again'));
  await shows(step, 'The page is not as expected');
  assert.equal(await page.getByText('Healed', { exact: true }).count(), 0);
  assert.deepEqual(app.events, ['saved', 'saved']);
});

const orders = (action) => `<label>Name <input oninput="made.textContent = this.value"></label>
  <table><tr><th>Name<th>Actions<tr><td>Birch<td><button>${action}</button>
  <tr><td id=made>New<td><button onclick="saw('${action}')">${action}</button></table>`;

test('a rejected repair is not made again, though its row has a new name in every run', async (context) => {
  const app = await serve(context, { '/': orders('Edit') });
  const steps = [fill(label('Name'), 'Tea {{$unique}}'), click(within(row('Tea {{$unique}}'), button('Edit')), SOON)];
  const caseId = await cuecast.record(app.url(), steps, { name: 'Edits a new row' });
  app.swap({ '/': orders('Modify') });
  const healed = await cuecast.replay(caseId);
  assertPassed(healed);
  assert.deepEqual(app.takeEvents(), ['Modify']);

  const stranger = await newPage(context, undefined, { locale: 'zh-CN' });
  await stranger.goto(healed.report.url);
  await shows(stranger, '这一步已自动修复');
  assert.equal(await stranger.getByRole('button').count(), 0);
  await assertAccessible(stranger);

  const page = await open(context, cuecast);
  const stale = await page.context().newPage();
  for (const tab of [stale, page]) await tab.goto(`/runs/${healed.run_id}`);
  await page.getByLabel('More about this run').click();
  await named(page, 'button', 'Share a link').click();
  await follow(named(page, 'button', "Withdraw this report's links"));
  await shows(page, 'Every link shared so far has stopped working');
  await stranger.reload();
  await shows(stranger, '它已被撤销');

  await follow(named(page, 'button', 'Reject'));
  await shows(page, 'owner@example.test rejected it');
  await follow(named(stale, 'button', 'Accept'));
  await shows(stale, 'owner@example.test has rejected this repair');
  const refused = await cuecast.replay(caseId);
  assertFailed(refused, { kind: 'repair_rejected', step: 2, message: /only the button "Modify" in the row "Tea u\w+", and that repair was rejected/ });
  assert.deepEqual(app.events, []);

  await page.goto(`/runs/${refused.run_id}`);
  await follow(named(page, 'link', 'See the rejected repairs'));
  await assertAccessible(page);
  await follow(named(page, 'button', 'Undo the rejection'));
  await shows(page, 'Nothing here');
});

test("a tester opens an agent's link, runs its proposal, and accepts it by keyboard", async (context) => {
  const app = await serve(context, { '/': notes('Create') });
  const steps = [click(button('Create')), assertThat(css('#total'), 'text_equals', 'Total: 0')];
  const case_id = await cuecast.write(app.url(), steps, { name: 'Adds nothing' });
  assertPassed(await cuecast.replay(case_id));
  const { revision } = await cuecast.call('get_case', { case_id });
  const edits = [{ op: 'delete', step: 2 }];
  const { review_url } = await cuecast.call('update_case', { case_id, revision, edits, reason: 'The total is gone' });

  const page = await newPage(context);
  await page.goto(review_url);
  await page.fill('[name=email]', cuecast.owner.email);
  await page.fill('[name=password]', cuecast.owner.password);
  await page.keyboard.press('Enter');
  await shows(page.locator('.change.removed'), 'Weakened');
  await assertAccessible(page);
  await follow(named(page, 'button', 'Run'));
  await shows(page.locator('.run-facts'), /^Passed$/);
  await follow(named(page, 'link', 'Open the proposal'));
  await shows(page, 'Passed with it');
  await named(page, 'button', 'Accept').press('Enter');
  await named(page, 'button', 'Confirm').press('Enter');
  await shows(page, 'owner@example.test accepted it');
  assert.equal((await cuecast.call('get_case', { case_id })).steps.length, 1);
});

async function post(path, body, token = '') {
  const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  return (await fetch(`${cuecast.url}/api/v1${path}`, request)).json();
}

test('the history follows a plan in more tabs than a browser has connections, until the session ends', async (context) => {
  const app = await serve(context, { '/': '<button>First</button><button>Second</button>' });
  const caseId = await cuecast.record(app.url(), [click(button('First')), click(button('Second'), { timeout_ms: 60_000 })], { name: 'Waits' });
  const case_ids = [caseId, await cuecast.record(app.url(), [click(button('First'))])];
  const session = await post('/session', cuecast.owner);
  const plan = await post(`${project}/plans`, { name: 'Release', case_ids }, session.secret);
  app.swap({ '/': '<button>First</button>' });

  const page = await open(context, cuecast);
  await page.goto(`${project}/runs`);
  await page.getByLabel('Source').selectOption('mcp');
  await page.getByLabel('Case').fill('wai');
  await follow(named(page, 'link', 'Waits'));
  assert.deepEqual(Object.fromEntries(new URL(page.url()).searchParams), { source: 'mcp', case: caseId });
  await shows(page, 'No runs match');
  const tabs = [page];
  while (tabs.length < 7) {
    tabs.push(await page.context().newPage());
    await tabs.at(-1).goto(page.url());
  }

  await cuecast.call('run_plan', { plan_id: plan.id, wait: false });
  await Promise.all(tabs.map((tab) => shows(tab, '1 of 3 steps')));
  await Promise.all(tabs.splice(2).map((tab) => tab.close()));
  await assertAccessible(page);
  await follow(named(tabs[1], 'link', 'Release'));
  await confirm(named(page, 'button', 'Cancel run'));
  await shows(tabs[1], 'cancelled it while it was running');
  await assertAccessible(tabs[1]);

  await tabs[1].locator('.account > summary').click();
  await follow(named(tabs[1], 'button', 'Sign out'));
  await page.waitForURL(/\/sign-in\?next=/);
});
