// Set-up, clean-up and soft checks, on an app whose records outlast a run.
import assert from 'node:assert/strict';
import { text as bodyOf } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { ownersApi } from './support/home.mjs';
import {
  assertText, button, capture, click, css, fill, label, launch, navigate, row, serveApp, startCueCast, until, within,
} from './support/index.mjs';
import { startPersonalBrowser } from './support/personal.mjs';
import { playwrightProject } from './support/playwright.mjs';

const cuecast = await startCueCast();
after(() => cuecast.close());
const [api, { open }] = [await ownersApi(cuecast), await startBrowser()];

const records = new Map([[1, 'Old']]);
const state = { lastId: 1, words: 'Saved', refuses: false };
const idIn = (request) => Number(new URL(request.url, 'http://app').searchParams.get('id'));
const app = await serveApp({
  '/': () => `<form method="post" action="/add"><label>Name <input name="name"></label> <button>Add</button></form><table>${[...records]
    .map(([id, name]) => `<tr><td>${name}<td><form method="post" action="/delete?id=${id}"><button>Delete</button></form>`).join('')}</table>`,
  '/add': async (request) => {
    records.set(++state.lastId, new URLSearchParams(await bodyOf(request)).get('name'));
    return { redirect: '/done' };
  },
  '/done': () => `<h1>${state.words}</h1><b>${state.lastId}</b>`,
  '/delete': (request) => (state.refuses ? { status: 500, body: 'Broken' } : (records.delete(idIn(request)), { redirect: '/' })),
  '/api': (request) => ({ body: String(records.delete(idIn(request))) }),
});
after(() => app.close());

const CLEANUP = { section: 'cleanup' };
const BRIEFLY = { timeout_ms: 1_000 };
const ADD = [fill(label('Name'), 'Tea {{$unique}}'), click(button('Add'))];
const DELETE_ROW = click(within(row('Tea {{$unique}}'), button('Delete')), CLEANUP);
const left = () => [...records.values()];
const cleanupOf = ({ status, report }) => [status, report.cases[0].status, report.cleanup];

test('clean-up follows a pass and a failure, has a verdict of its own, and is exported', async (context) => {
  const checks = [assertText('Saved', undefined, { soft: true, ...BRIEFLY }), assertText('ave', undefined, BRIEFLY)];
  const id = await cuecast.record(app.url(), [...ADD, ...checks, navigate('/', CLEANUP), DELETE_ROW], { name: 'Add' });
  assert.deepEqual(cleanupOf(await cuecast.replay(id)), ['passed', 'passed', 'passed']);
  state.words = 'Oops';
  const failed = await cuecast.replay(id);
  assert.deepEqual([...cleanupOf(failed), left()], ['failed', 'failed', 'passed', ['Old']]);
  assert.match(failed.report.reason, /^Step 4 failed.* The soft check at step 3 failed too/);

  const project = playwrightProject();
  await project.cuecast(['playwright', id, '--output', 'tests/'], { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token });
  assert.match((await project.test()).Add, /Saved/);
  assert.deepEqual(left(), ['Old']);

  Object.assign(state, { words: 'Saved', refuses: true });
  const untidy = await cuecast.replay(id);
  state.refuses = false;
  assert.deepEqual(cleanupOf(untidy), ['failed', 'passed', 'failed']);
  assert.deepEqual(untidy.report.cases[0].cleanup.writes, ['Step 2 sent POST /add']);
  records.delete(state.lastId);

  const page = await open(context, cuecast, { locale: 'zh-CN' });
  await page.goto(`/runs/${untidy.run_id}`);
  await page.getByText('第 2 步发送了 POST /add').waitFor();
  await assertAccessible(page);
  await page.goto(`/cases/${id}?step=4`);
  await page.getByLabel('此检查失败后继续执行').check();
  await page.getByLabel('所属阶段').selectOption('清理');
  await follow(page.getByRole('button', { name: '保存', exact: true }));
  await assertAccessible(page);
  const { section, soft } = (await api('GET', `/cases/${id}`)).steps[3];
  assert.deepEqual([section, soft], ['cleanup', true]);
});

test("a cancel and a time-out are followed by a case's clean-up and by a plan's", async () => {
  const remove = { action: 'request', method: 'DELETE', value: '/api?id={{id}}', ...CLEANUP };
  const forEver = assertText('Never', undefined, { timeout_ms: 300_000 });
  const byRequest = await cuecast.write(app.url(), [...ADD, capture(css('b'), 'id'), forEver, { ...remove, value: '/missing' }, DELETE_ROW, remove]);
  const { run_id } = await cuecast.call('run_case', { case_id: byRequest, wait: false });
  await until('the case to hang', async () => (await cuecast.call('get_run', { run_id, wait_seconds: 0 })).progress.steps_done >= 3);
  await cuecast.call('cancel_run', { run_id });
  const run = await cuecast.call('get_run', { run_id, wait_seconds: 120 });
  const { cases: [{ steps }] } = await api('GET', `/runs/${run_id}/report?detail=true`);
  assert.deepEqual([run.status, left(), steps.slice(4).map((step) => step.status)], ['cancelled', ['Old'], ['failed', 'skipped', 'passed']]);

  const seed = await cuecast.write(app.url(), [fill(label('Name'), 'Seed'), click(button('Add'))]);
  const slow = await cuecast.write(app.url(), [forEver]);
  const reset = await cuecast.write(app.url(), [click(within(row('Seed'), button('Delete')), { optional: true })]);
  const plan = { name: 'Nightly', setup_case_ids: [seed], case_ids: [slow], cleanup_case_ids: [reset] };
  const { id: plan_id } = await api('POST', `/projects/${cuecast.setup.project_id}/plans`, plan);
  const late = await cuecast.call('run_plan', { plan_id, timeout_seconds: 12 });
  assert.deepEqual([late.status, late.report.cleanup, left()], ['timed_out', 'passed', ['Old']]);

  const broken = await cuecast.write(app.url(), [assertText('Never', undefined, BRIEFLY)]);
  await api('PUT', `/plans/${plan_id}`, { ...plan, setup_case_ids: [seed, broken] });
  const { report } = await cuecast.call('run_plan', { plan_id });
  assert.deepEqual([report.cases.map((each) => each.status), left()], [['passed', 'failed', 'skipped', 'passed'], ['Old']]);
});

test('Ctrl-C lets a local runner clean up before its Chrome is closed', async () => {
  const id = await cuecast.write(app.url(), [...ADD, assertText('Never', undefined, { timeout_ms: 300_000 }), DELETE_ROW]);
  const { api_token, runner_token } = cuecast.setup;
  const command = launch(['run', id, '--local'], { CUECAST_URL: cuecast.url, CUECAST_TOKEN: api_token, CUECAST_RUNNER_TOKEN: runner_token });
  await until('the record to be made', () => left().length > 1);
  const { code } = await command.stop('SIGINT');
  assert.deepEqual([code, left()], [3, ['Old']], command.output());
});

test('the side panel puts steps in clean-up', async (context) => {
  const browser = await startPersonalBrowser(cuecast);
  context.after(() => browser.close());
  const panel = await browser.sidePanel();
  const page = await browser.newPage(app.url());
  await until('the panel to see the tab', async () => (await panel.locator('#tab').textContent()) === page.url());
  await panel.locator('#record').click();
  await panel.getByRole('button', { name: 'Pause' }).waitFor();
  const steps = panel.locator('#steps > li');
  await page.getByLabel('Name').fill('Cake');
  await page.getByRole('button', { name: 'Add' }).click();
  await steps.nth(1).waitFor();
  await steps.nth(1).locator('.more').click();
  await panel.getByRole('button', { name: 'Clean-up, from this step on' }).click();
  await steps.nth(1).locator('.tag', { hasText: 'Clean-up' }).waitFor();
  await page.goto(app.url());
  await steps.nth(2).locator('.tag', { hasText: 'Clean-up' }).waitFor();
  assert.equal(await steps.first().locator('.tag').count(), 0);
});
