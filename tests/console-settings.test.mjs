// The console from a new server's set-up link to a token, and its settings and plans.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { assertPassed, assertText, click, connectMcp, launch, role, scratch, serveApp, startCueCast } from './support/index.mjs';

const { newPage, open } = await startBrowser();
const cuecast = await startCueCast({ headless: true });
after(() => cuecast.close());

const button = (within, name) => within.getByRole('button', { name, exact: true });
const link = (page, name) => page.getByRole('link', { name, exact: true });

async function fill(within, values) {
  for (const [label, value] of Object.entries(values)) await within.getByLabel(label, { exact: true }).fill(value);
}

// It goes first, so that only its own screenshots are counted.
test('runs of a still page share their screenshots, and an admin sees the space and chooses the days', async (context) => {
  const app = await serveApp({ '/': '<h1>Welcome</h1><button>Order</button>' });
  context.after(() => app.close());
  const caseId = await cuecast.record(app.url(), [assertText('Welcome'), click(role('button', 'Order'))]);
  for (let run = 0; run < 3; run++) assertPassed(await cuecast.replay(caseId));
  const files = readdirSync(join(cuecast.data, 'pictures'), { recursive: true }).filter((name) => name.endsWith('.jpg'));

  const page = await open(context, cuecast);
  await follow(link(page, 'Settings'));
  await follow(link(page, 'Storage'));
  const row = await page.getByRole('listitem').filter({ hasText: 'Screenshots' }).innerText();
  const [screenshots, stored] = row.match(/(\d+), stored as (\d+) files?\s+[1-9]\d* KB/).slice(1).map(Number);
  assert.equal(stored, files.length);
  assert.ok(stored < screenshots, row);
  const days = page.getByLabel('Days to keep the screenshots of passing runs');
  assert.equal(await days.inputValue(), '14');
  const stale = await page.context().newPage();
  await stale.goto(page.url());
  for (const [typed, isInvalid] of [['0', 'true'], ['30', null], ['', null]]) {
    await days.fill(typed);
    await follow(button(page, 'Save'));
    assert.deepEqual([await days.inputValue(), await days.getAttribute('aria-invalid')], [typed, isInvalid]);
  }
  await assertAccessible(page);

  // It still shows 14 days, and must not bring those back.
  await follow(button(stale, 'Save'));
  assert.equal(await stale.getByLabel('Days to keep the screenshots of passing runs').inputValue(), '');
});

test('the set-up link leads to an owner, a token that works, and a member who is told to ask', async (context) => {
  const server = launch(['serve', '--data', scratch(), '--listen', '127.0.0.1:0']);
  context.after(() => server.stop());
  const [, url, setUpLink] = await server.printed(/listening on (\S+)\n.*\n\s+(\S+)\n/);
  const page = await newPage(context, undefined, { permissions: ['clipboard-read', 'clipboard-write'] });

  await page.goto(url);
  await page.getByRole('heading', { name: 'This server is new' }).waitFor();
  await page.goto(setUpLink);
  await fill(page, { Email: 'mei@example.test', Password: 'short', Organisation: '<b>青云</b>', 'First project': '商城' });
  await follow(button(page, 'Create the account'));
  assert.equal(await page.getByLabel('Password').getAttribute('aria-invalid'), 'true');
  assert.equal(await page.getByLabel('Organisation').inputValue(), '<b>青云</b>');
  await assertAccessible(page);
  await fill(page, { Password: 'long enough' });
  await follow(button(page, 'Create the account'));
  await page.getByRole('heading', { name: 'Get started' }).waitFor();
  await assertAccessible(page);

  await follow(link(page, 'Settings'));
  await follow(link(page, 'API Token'));
  await follow(link(page, 'New API token'));
  const ticked = await page.locator('[name=scopes]:checked').evaluateAll((boxes) => boxes.map((box) => box.value));
  assert.deepEqual(ticked, ['test:read', 'run:create', 'run:read', 'report:read']);
  await fill(page, { Name: 'Codex' });
  await page.getByLabel('Chosen projects').check();
  await page.getByRole('checkbox', { name: '商城' }).check();
  await assertAccessible(page);
  await follow(button(page, 'Create the token'));
  await page.getByText('Keep it out of code, git and public chats.').waitFor();
  await assertAccessible(page);
  await button(page, 'Copy').click();
  await button(page, 'Copied').waitFor();
  const token = await page.evaluate(() => navigator.clipboard.readText());
  const agent = await connectMcp(url, token);
  assert.match(JSON.stringify(await agent.callTool({ name: 'list_projects', arguments: {} })), /商城/);
  await agent.close();

  await page.reload();
  assert.equal(await page.getByRole('row', { name: /Codex/ }).count(), 1);
  assert.ok(!(await page.content()).includes(token));
  await page.getByLabel('Actions for Codex').click();
  await button(page, 'Revoke').click();
  await assertAccessible(page);
  await follow(button(page, 'Confirm'));
  await assert.rejects(connectMcp(url, token), /revoked/);

  await follow(link(page, 'Members'));
  await button(page, 'Invite').click();
  await fill(page, { Email: 'lin@example.test' });
  await assertAccessible(page);
  await follow(button(page, 'Make the link'));
  await assertAccessible(page);
  const guest = await newPage(context, undefined, { locale: 'zh-CN' });
  await guest.goto(setUpLink);
  await guest.getByText('该链接已失效').waitFor();
  await guest.goto(await page.locator('.copyable code').textContent());
  await assertAccessible(guest);
  await fill(guest, { 密码: 'long enough' });
  await follow(button(guest, '加入'));
  await follow(link(guest, '设置'));
  await follow(link(guest, 'API Token'));
  await guest.getByRole('heading', { name: '请向管理员申请 Token' }).waitFor();
});

test('a link opens after signing in, and the language and theme are chosen by keyboard', async (context) => {
  const page = await newPage(context, cuecast.consoleUrl);
  await page.goto(`${cuecast.url}/settings/runners`);
  await assertAccessible(page);
  await fill(page, { Email: cuecast.owner.email, Password: cuecast.owner.password });
  await follow(button(page, 'Sign in'));
  await page.getByLabel(`Actions for ${cuecast.runner.name}`).waitFor();
  await assertAccessible(page);

  for (const tabs of [5, 2]) {
    await page.locator('.account > summary').press('Enter');
    for (let pressed = 0; pressed < tabs; pressed++) await page.keyboard.press('Tab');
    await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
  }
  assert.equal(await page.title(), '执行器 · CueCast');
  assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');
  for (const path of ['/settings/account', '/projects/new', '/no-such-page']) {
    await page.goto(path);
    await assertAccessible(page);
  }
});

test('a plan is put together in order, with login preparation, and run', async (context) => {
  const app = await serveApp({ '/': '<h1>Welcome</h1>' });
  context.after(() => app.close());
  for (const name of ['Browse', 'Order', 'Sign in']) await cuecast.write(app.url(), [assertText('Welcome')], { name });
  const page = await open(context, cuecast);
  await follow(link(page, 'Plans'));
  await assertAccessible(page);
  await follow(link(page, 'New plan'));

  const [cases, login] = [/^Cases/, /signs in/].map((name) => page.getByRole('group', { name }));
  await button(cases, 'Browse').click();
  await page.keyboard.press('Enter');
  await button(cases, 'Move up').last().click();
  await fill(page, { Name: 'Smoke' });
  await page.getByLabel('Policy').selectOption('Stop on first failure');
  await page.getByLabel('Login preparation').check();
  await button(login, 'Sign in').click();
  await follow(button(page, 'Save'));
  assert.equal(await page.getByLabel('Text or URL').getAttribute('aria-invalid'), 'true');
  await assertAccessible(page);
  await fill(page, { 'Text or URL': 'Welcome' });
  await follow(button(page, 'Save'));

  const plan = await cuecast.call('get_plan', { plan_id: page.url().split('/').at(-1) });
  assert.deepEqual(plan.cases.map((each) => each.name), ['Order', 'Browse']);
  assert.equal(plan.policy, 'stop_on_first_failure');
  assert.ok(plan.login);
  await follow(link(page, 'Plans').first());
  await assertAccessible(page);
  await follow(button(page, 'Run'));
  const { status } = await cuecast.call('get_run', { run_id: new URL(page.url()).pathname.split('/').at(-1), wait_seconds: 60 });
  assert.equal(status, 'passed');
});

test("a project's settings and environments are saved, and a refused form keeps its rows", async (context) => {
  const page = await open(context, cuecast);
  await follow(link(page, 'Settings'));
  await fill(page, { 'Another origin': ' https://staging.example/login?next=1 ' });
  await follow(button(page, 'Allow'));
  await button(page, 'Remove https://staging.example').waitFor();
  await assertAccessible(page);

  await follow(link(page, 'Environments'));
  await assertAccessible(page);
  await follow(link(page, 'New environment'));
  await fill(page, { Name: 'Staging', 'Base URL': 'https://other.example' });
  await button(page, 'Add a variable').click();
  await page.keyboard.type('用户');
  await page.keyboard.press('Tab');
  await page.keyboard.type('mei');
  await follow(button(page, 'Save'));
  assert.equal(await page.getByLabel('Base URL').getAttribute('aria-invalid'), 'true');
  await fill(page, { 'Base URL': 'https://staging.example' });
  await follow(button(page, 'Save'));
  assert.equal(await page.locator('.variables textarea').inputValue(), 'mei');

  await button(page, 'Add a secret').click();
  await fill(page.getByRole('dialog'), { Name: '密码', Value: 'tiger-lily-9' });
  await follow(button(page.getByRole('dialog'), 'Save'));
  await page.getByText('{{secret:密码}}').waitFor();
  assert.ok(!(await page.content()).includes('tiger-lily-9'));
  await assertAccessible(page);
});
