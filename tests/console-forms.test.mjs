// The console's forms lose nothing that was typed, and act on what they name.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { assertText, connectMcp, run, serveApp, startCueCast } from './support/index.mjs';

const { open } = await startBrowser();
const cuecast = await startCueCast({ headless: true });
const app = await serveApp({ '/': '<h1>Welcome</h1>' });
after(async () => {
  app.close();
  await cuecast.close();
});
const project = `/projects/${cuecast.setup.project_id}`;
const cases = {};
for (const name of ['Browse', 'Order', 'Refund']) cases[name] = await cuecast.write(app.url(), [assertText('Welcome')], { name });

async function call(route, body, session) {
  const [method, path] = route.split(' ');
  const request = { method, headers: { authorization: `Bearer ${session}` }, body: body && JSON.stringify(body) };
  const reply = await fetch(`${cuecast.url}/api/v1${path}`, request);
  assert.ok(reply.ok, `${route}: ${reply.ok || (await reply.text())}`);
  return reply.status === 204 ? null : reply.json();
}

/** A client of the REST API, in the first of the person's organisations. */
async function restAs(person) {
  const { secret } = await call('POST /session', person);
  return (route, body) => call(route, body, secret);
}

const rest = await restAs(cuecast.owner);

async function addAdmin(email, inviter = rest) {
  const [{ code }, password] = [await inviter('POST /invitations', { email, role: 'admin' }), 'long enough'];
  await call('POST /join', { code, password });
  return { email, password };
}

const button = (within, name) => within.getByRole('button', { name, exact: true });
const field = (within, label) => within.getByLabel(label, { exact: true });
const variablesOn = (page) => page.locator('.variables li').evaluateAll((rows) => rows.map(({ children }) => [children[0].value, children[1].value]));
const pickedOn = (page) => page.getByRole('group', { name: /^Cases/ }).locator('.picked .case').allInnerTexts();
const storageOf = (page) => page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));

async function addVariable(page, name, value) {
  await button(page, 'Add a variable').click();
  await page.locator('.variables input').last().fill(name);
  await page.locator('.variables textarea').last().fill(value);
}

async function openAt(context, path, options) {
  const page = await open(context, cuecast, options);
  await page.goto(path);
  return page;
}

test('a form that was opened before switching organisation in another tab acts on neither, until that is undone', async (context) => {
  const founder = { email: 'founder@example.test', password: 'long enough' };
  await run(['init', '--data', cuecast.data, '--email', founder.email, '--project', 'Other', '--json'], { CUECAST_PASSWORD: founder.password });
  const other = await restAs(founder);
  const person = await addAdmin('both@example.test');
  await addAdmin(person.email, other);
  const home = await openAt(context, '/settings/members', { person });
  await field(home, 'Name').fill('Home');
  await follow(button(home, 'Save').last());

  const forms = [
    ['/settings/members', 'Make the link', async (tab) => {
      await button(tab, 'Invite').click();
      await field(tab.getByRole('dialog'), 'Email').fill('guest@example.test');
    }],
    ['/settings/tokens/new', 'Create the token', (tab) => field(tab, 'Name').fill('Stray')],
    ['/projects/new', 'Create', (tab) => field(tab, 'Name').fill('Stray')],
    ['/settings/members', 'Leave the organisation', async (tab) => {
      await tab.getByLabel(`Actions for ${person.email}`).click();
      await button(tab, 'Leave the organisation').click();
      await tab.getByRole('dialog', { name: 'Leave Home?' }).waitFor();
    }],
    ['/settings/members', 'Save', (tab) => field(tab, 'Name').fill('Renamed')],
  ];
  const tabs = [];
  for (const [path, , prepare] of forms) {
    tabs.push(await home.context().newPage());
    await tabs.at(-1).goto(path);
    await prepare(tabs.at(-1));
  }
  const everything = () => Promise.all([rest, other].flatMap((client) =>
    ['session', 'members', 'invitations', 'projects'].map((list) => client(`GET /${list}`)).concat(client('GET /tokens').then((all) => all.length))));
  const before = await everything();
  await home.locator('.organisation > summary').click();
  await follow(home.locator('.organisation button:not([aria-current])'));
  for (const [index, [, submit]] of forms.entries()) {
    await follow(button(tabs[index], submit).last());
    await tabs[index].getByText('This form is for Home').waitFor();
  }
  assert.deepEqual(await everything(), before);

  const renaming = tabs.at(-1);
  await assertAccessible(renaming);
  const [switched] = await Promise.all([home.context().waitForEvent('page'), button(renaming, 'Switch back to Home').click()]);
  await switched.waitForURL(`**${project}`);
  await renaming.reload();
  assert.equal((await rest('GET /session')).organisations[0].name, 'Renamed');
});

test('Back after saving an environment shows each variable with its own value', async (context) => {
  const { id } = await rest(`POST ${project}/environments`, { name: 'Back', variables: { mango: '1', zebra: '2' } });
  const page = await openAt(context, `/environments/${id}`);
  await page.locator('.variables textarea').first().fill('edited');
  await addVariable(page, 'apple', '3');
  await follow(button(page, 'Save'));
  await page.goBack();
  const expected = { apple: '3', mango: 'edited', zebra: '2' };
  assert.deepEqual((await variablesOn(page)).sort(), Object.entries(expected));
  await follow(button(page, 'Save'));
  assert.deepEqual((await rest(`GET /environments/${id}`)).variables, expected);
});

test("adding a secret or allowing an origin keeps the page's unsaved edits, and stores no secret", async (context) => {
  const { id } = await rest(`POST ${project}/environments`, { name: 'Edits', variables: { gone: '1', kept: '2' } });
  const page = await openAt(context, `/environments/${id}`);
  // The next page takes the edits out of storage again, so it is read before that page's scripts run.
  await page.addInitScript(() => (globalThis.stored = JSON.stringify({ ...sessionStorage })));
  await field(page, 'Name').first().fill('Edited');
  await button(page, 'Remove').first().click();
  await addVariable(page, 'added', 'two\nlines');
  for (const name of ['not a name', 'pin']) {
    if (name !== 'pin') await button(page, 'Add a secret').click();
    const dialog = page.getByRole('dialog');
    await field(dialog, 'Name').fill(name);
    await field(dialog, 'Value').fill('tiger-lily-9');
    await field(dialog, /origin/i).fill(app.origin);
    await follow(button(dialog, 'Save'));
    assert.deepEqual(await variablesOn(page), [['kept', '2'], ['added', 'two\nlines']]);
    const stored = await page.evaluate(() => globalThis.stored);
    assert.ok(stored.includes('Edited') && !stored.includes('tiger-lily'));
  }
  await page.getByText('{{secret:pin}}').waitFor();
  await page.getByText('Unsaved changes').waitFor();
  await assertAccessible(page);
  await follow(button(page, 'Save'));
  const { name, variables } = await rest(`GET /environments/${id}`);
  assert.deepEqual([name, variables], ['Edited', { added: 'two\nlines', kept: '2' }]);
  assert.deepEqual([await page.getByText('Unsaved changes').count(), await storageOf(page)], [0, '[{},{}]']);

  await page.goto(`${project}/settings`);
  await page.getByLabel('Heal steps').uncheck();
  await field(page, 'Another origin').fill('https://staging.example');
  await follow(button(page, 'Allow'));
  await button(page, 'Remove https://staging.example').waitFor();
  assert.equal(await field(page, 'Another origin').inputValue(), '');
  await follow(button(page, 'Save'));
  const { settings } = await rest(`GET ${project}`);
  assert.deepEqual([settings.healing, settings.allowed_origins], [false, ['https://staging.example']]);
});

test('Run on a plan with unsaved edits asks first, and the edits are there on coming back', async (context) => {
  const { id } = await rest(`POST ${project}/plans`, { name: 'Smoke', case_ids: [cases.Browse] });
  const page = await openAt(context, `/plans/${id}`);
  await button(page.getByRole('group', { name: /^Cases/ }), 'Order').click();
  await page.getByLabel('Policy').selectOption('Stop on first failure');
  await button(page, 'Run').click();
  if (await page.getByRole('dialog').isVisible()) await button(page.getByRole('dialog'), 'Run').click();
  await page.getByRole('alertdialog', { name: /the run will not use/ }).waitFor();
  await follow(button(page, 'Confirm'));
  assert.match(page.url(), /\/runs\//);
  await page.goBack();
  assert.deepEqual(await pickedOn(page), ['Browse', 'Order']);
  await follow(button(page, 'Save'));
  const plan = await rest(`GET /plans/${id}`);
  assert.deepEqual([plan.case_ids, plan.policy], [[cases.Browse, cases.Order], 'stop_on_first_failure']);
});

test("a step's unsaved value is never stored, and the browser asks before another form or a link drops it", async (context) => {
  const page = await openAt(context, `/cases/${cases.Refund}`);
  const value = page.locator('[name=value]:enabled');
  await value.fill('hazel-Nebula-61');
  await page.locator('.account > summary').click();
  for (const way of [button(page, 'Dark'), page.getByRole('link', { name: 'Plans' })]) {
    const asked = page.waitForEvent('dialog').then((dialog) => dialog.dismiss().then(() => dialog.type()));
    await way.click({ noWaitAfter: true });
    assert.equal(await asked, 'beforeunload');
    assert.deepEqual([await value.inputValue(), await storageOf(page)], ['hazel-Nebula-61', '[{},{}]']);
  }
});

test('two edits of an environment or a plan are merged, and one that clashes is saved only with a choice', async (context) => {
  const { id } = await rest(`POST ${project}/environments`, { name: 'Shared', variables: { city: 'Oslo', user: 'mei' } });
  const page = await openAt(context, `/environments/${id}`);
  const theirs = { city: 'Lima', shop: '7', user: 'lin' };
  await rest(`PUT /environments/${id}`, { name: 'Shared', variables: theirs });
  await page.locator('.variables textarea').last().fill('ada');
  await addVariable(page, 'size', 'M');
  for (let attempt = 0; attempt < 2; attempt++) {
    await follow(button(page, 'Save'));
    assert.deepEqual((await rest(`GET /environments/${id}`)).variables, theirs);
  }
  const clash = page.getByRole('group', { name: '{{user}}' });
  await clash.getByLabel('Keep theirs lin').waitFor();
  await assertAccessible(page);
  await clash.getByLabel('Use mine ada').check();
  await follow(button(page, 'Save'));
  assert.deepEqual((await rest(`GET /environments/${id}`)).variables, { ...theirs, size: 'M', user: 'ada' });

  const plan = await rest(`POST ${project}/plans`, { name: 'Nightly', case_ids: [cases.Browse] });
  await page.goto(`/plans/${plan.id}`);
  await rest(`PUT /plans/${plan.id}`, { name: 'Weekly', case_ids: [cases.Browse, cases.Order] });
  await button(page.getByRole('group', { name: /^Cases/ }), 'Refund').click();
  await follow(button(page, 'Save'));
  assert.deepEqual([await field(page, 'Name').inputValue(), await pickedOn(page)], ['Weekly', ['Browse', 'Order', 'Refund']]);
});

test('removing a member names their tokens, and revokes those that are not ticked', async (context) => {
  const lin = await restAs(await addAdmin('lin@example.test'));
  const [laptop, nightly] = [await lin('POST /tokens', { name: 'Laptop' }), await lin('POST /tokens', { name: 'Nightly CI' })];
  const page = await openAt(context, '/settings/members');
  await page.getByLabel('Actions for lin@example.test').click();
  await button(page, 'Remove').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText('The 2 tokens that lin@example.test made will be revoked.').waitFor();
  assert.equal(await dialog.getByLabel('Laptop').isChecked(), false);
  await dialog.getByLabel('Nightly CI').check();
  await assertAccessible(page);
  await follow(button(dialog, 'Remove'));
  await assert.rejects(connectMcp(cuecast.url, laptop.secret), /revoked/);
  await (await connectMcp(cuecast.url, nightly.secret)).close();

  await page.goto('/settings/tokens');
  await page.getByRole('row', { name: /Nightly CI.*Made by lin@example.test No longer a member/ }).waitFor();
  await assertAccessible(page);
});
