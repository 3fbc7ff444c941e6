// Cases that were recorded in Chromium, exported, and run under @playwright/test.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { ownersApi } from './support/home.mjs';
import {
  ROOT, assertPassed, assertText, assertThat, button, capture, check, click, css, doubleClick, drag, fill, hover, label,
  launch, link, navigate, placeholder, press, rightClick, role, row, scroll, select, serveApp, startCueCast, testId, text,
  uncheck, until, upload, within,
} from './support/index.mjs';
import { antDesign } from './support/libraries.mjs';
import { playwrightProject } from './support/playwright.mjs';

const cuecast = await startCueCast({ headless: true });
const shop = launch(['shop', '--listen', '127.0.0.1:0']);
after(() => Promise.all([cuecast.close(), shop.stop()]));
const [, shopUrl, username, password] = await shop.printed(/at (\S+) \(username (\S+), password (\S+)\)/);
const api = await ownersApi(cuecast);

async function exportTo(project, ...args) {
  const given = { CUECAST_URL: cuecast.url, CUECAST_TOKEN: cuecast.setup.api_token };
  const { code, stderr } = await project.cuecast(['playwright', ...args, '--output', 'tests/'], given);
  assert.equal(code, 0, stderr);
  return { stderr, code: project.read(stderr.match(/Wrote (.*)/)[1]) };
}

/**
 * Playwright takes seconds to start, so tests that give it the same `env` share a project and one run of it. Each
 * exports its cases to the project, and returns a function that checks the outcomes, which are keyed by case name.
 */
function sharingOneRun(env) {
  const preparations = [];
  let ran;
  async function prepareAndRun() {
    const [project, checks] = [playwrightProject(), []];
    for (const prepare of preparations) checks.push(await prepare(project));
    return { checks, outcomes: await project.test(env) };
  }
  return (name, prepare) => {
    const index = preparations.push(prepare) - 1;
    test(name, async () => {
      const { checks, outcomes } = await (ran ??= prepareAndRun());
      await checks[index](outcomes);
    });
  };
}

const testWithSecrets = sharingOneRun({ SECRET_1: password, LOGIN_SECRET_1: password, SECRET_SIGN_IN_1: password });
const testWithoutSecrets = sharingOneRun({});

function assertAllPassed(outcomes, ...names) {
  for (const name of names) assert.equal(outcomes[name], 'passed', `${name}: ${outcomes[name]}`);
}

testWithSecrets("the sample shop's cases pass, with and without login preparation", async (project) => {
  const [product, status] = ['Jasmine pearls, 80 g', role('status')];
  const signIn = [fill(label('Username'), username), fill(label('Password'), password), click(button('Sign in'))];
  const login = await cuecast.record(`${shopUrl}/login`, signIn, { name: 'Sign in' });
  await api('POST', `/projects/${cuecast.setup.project_id}/environments`, {
    name: 'shop',
    variables: { 'new-price': '19.75' },
    login: { case_id: login, path: '/products', check: assertText('New product') },
  });
  await cuecast.record(`${shopUrl}/login`, [
    ...signIn, click(link('New product')), fill(label('Name'), product), select(label('Category'), 'Tea'),
    fill(label('Price'), '14.50'), fill(label('Stock'), '40'), check(label('Published')), click(button('Save product')),
    assertText(`Saved ${product}.`, status), fill(label('Search products'), 'tea'), press('Enter', label('Search products')),
    assertText('3 products', role('main')), click(within(row(product), button('Delete'))), click(button('Delete product')),
    assertText(`Deleted ${product}.`, status),
  ], { name: 'Add, find and delete a product' });
  await cuecast.record(`${shopUrl}/products`, [
    click(within(row('龙井'), link('Edit'))), assertThat(label('Price'), 'value', '24.00'),
    fill(label('Name'), 'Tea {{$unique}}'), fill(label('Price'), '{{new-price}}'), uncheck(label('Published')),
    click(button('Save product')), assertThat(undefined, 'url', '/products'),
    assertThat(within(row('Tea {{$unique}}'), css('td:nth-child(3)')), 'text_equals', '${{new-price}}'),
    assertThat(role('link', 'Edit'), 'count', '8'), assertThat(undefined, 'text_lacks', '龙井'),
  ], { name: '修改商品', environment: 'shop' });

  await exportTo(project, login, '--env', 'shop');
  const { code, stderr } = await exportTo(project, 'Add, find and delete a product');
  assert.match(stderr, /^Wrote .*add-find-and-delete-a-product\.spec\.ts\nTo run it, set SECRET_1\n$/);
  assert.match(code, /page\.getByRole\('button', \{ name: 'Save product', exact: true \}\)\.click\(\)/);
  assert.ok(!code.includes(password));
  assert.match((await exportTo(project, '修改商品')).stderr, /set LOGIN_SECRET_1\n/);
  return (outcomes) => assertAllPassed(outcomes, 'Sign in', 'Add, find and delete a product', '修改商品');
});

async function imported(file, name) {
  const { items } = await api('POST', `/projects/${cuecast.setup.project_id}/import`, file);
  return items.find((item) => item.name === name).id;
}

/** Exports a case as it was imported, and again, as "NAME with evidence", once a replay has given it that. */
async function exportBeforeAndAfterReplay(project, id) {
  await exportTo(project, id);
  assertPassed(await cuecast.replay(id));
  const { name, revision } = await api('GET', `/cases/${id}`);
  await api('PATCH', `/cases/${id}`, { revision, name: `${name} with evidence` });
  await exportTo(project, id);
}

testWithSecrets("the sample shop's imported cases pass, with their selectors and then with their evidence", async (project) => {
  const onShop = (name) => JSON.parse(readFileSync(join(ROOT, 'tests/fixtures', name), 'utf8').replaceAll('http://127.0.0.1:7421', shopUrl));
  const ids = [
    await imported({ ...onShop('shop.recording.json'), title: 'A flow' }, 'A flow'),
    await imported(onShop('shop.side'), 'Add a product'),
  ];
  for (const id of ids) await exportBeforeAndAfterReplay(project, id);
  return (outcomes) => assertAllPassed(outcomes, 'A flow', 'A flow with evidence', 'Add a product', 'Add a product with evidence');
});

const SIZES = `<select id=size aria-label=Size onchange="saw(value)"><option value=s>Small<option value=l>Large</select>`;

testWithoutSecrets('an imported case chooses by value, fills a date, reads fields and closes a tab as replay does', async (project) => {
  const app = await serveApp({
    '/': `${SIZES}<input id=day aria-label=Day type=date onchange="saw(value)"><input id=code aria-label=Code value=A7>
      <input id=note aria-label=Note><a href=/tab target=_blank>Receipt</a><button id=done onclick="saw(note.value)">Done</button>`,
    '/tab': '<h1>Paid</h1>',
  });
  const commands = [
    ['open', '/'], ['select', 'id=size', 'value=l'], ['assertSelectedLabel', 'id=size', 'Large'], ['type', 'id=day', '2031-05-14'],
    ['storeValue', 'id=code', 'code'], ['type', 'id=note', '${code}'], ['storeWindowHandle', 'root'],
    ['click', 'linkText=Receipt', '', { opensWindow: true, windowHandleName: 'receipt' }], ['selectWindow', 'handle=${receipt}'],
    ['assertText', 'css=h1', 'Paid'], ['close'], ['selectWindow', 'handle=${root}'], ['click', 'id=done'],
  ].map(([command, target, value, more]) => ({ command, target, value, ...more }));
  const id = await imported({ name: 'Forms', url: app.origin, tests: [{ id: 'fields', name: 'Fields', commands }] }, 'Fields');
  const events = ['l', '2031-05-14', 'A7'];
  await exportBeforeAndAfterReplay(project, id);
  await app.waitFor('A7');
  assert.deepEqual(app.takeEvents(), events);
  return async (outcomes) => {
    assertAllPassed(outcomes, 'Fields', 'Fields with evidence');
    await until('both to end', () => app.events.filter((event) => event === 'A7').length === 2);
    assert.deepEqual(app.events, [...events, ...events]);
  };
});

testWithoutSecrets("a select's text is what is chosen in it, and not any of its options", async (project) => {
  const app = await serveApp({ '/': SIZES });
  const id = await cuecast.record(app.url(), [assertText('Small', label('Size'), { timeout_ms: 1500 })], { name: 'Chosen' });
  app.swap({ '/': SIZES.replace('value=l', 'value=l selected') });
  await exportTo(project, id);
  return ({ Chosen }) => assert.match(Chosen, /Received.*Large/);
});

const ODD = 'It\'s "a" `b` ${c} </script> \\ */ >> 茶';
const card = (name) => `<div class=card><h3>${name}</h3><p>In stock</p><button onclick="saw('buy ${name}')">Buy</button></div>`;
const PAGES = {
  '/app/': `<h1>Order 7302</h1><dl><dt>Total</dt><dd>42.00</dd></dl><p hidden>Secret</p><span data-cy=state>Open</span>
    <button onclick="saw(this.innerText)">${ODD.replaceAll('<', '&lt;')}</button>
    <input placeholder=Note onchange="saw(this.value)"><div><span>Code</span><input onkeydown="saw(event.key)"></div>
    <label><input type=checkbox style="display: none" onchange="saw('gift')">Gift</label>
    <span ondblclick="saw('twice')" oncontextmenu="saw('right'); return false">Tile</span><b onmouseenter="saw('over')">Hint</b>
    <div>${card('Fir')}${card('Yew')}</div>
    <fieldset><legend>Home</legend><label>City <input></label></fieldset>
    <fieldset><legend>Work</legend><label>City <input onchange="saw('work ' + this.value)"></label></fieldset>
    <p><button>More</button><button onclick="saw('second')">More</button></p>
    <button onclick="alert('Mind'); saw(prompt('Why?'))">Ask</button><button onclick="saw(confirm('Sure?'))">Drop</button>
    <input type=file hidden onchange="saw(this.files[0].type + this.files[0].size)"><button onclick="this.previousElementSibling.click()">Attach</button>
    <i draggable=true>Crate</i> <u ondragover="return false" ondrop="saw('dropped')">Van</u>
    <div id=log style="height: 30px; overflow: auto"><p style="height: 300px">Log</p></div>
    <button onclick="fetch('/api/7302', { method: 'POST' }).then(() => (this.title = 'done'))">Send</button>
    <button onclick="saw(this.previousElementSibling.title + log.scrollTop)">Then</button>
    <iframe title=Payment src=/frame height=50></iframe><a href=/tab target=_blank>Receipt</a>`,
  '/api/7302': { delay: 200 },
  '/frame': `<button onclick="saw('paid')">Pay</button>`,
  '/tab': `<button onclick="saw('closed'); window.close()">Close</button>`,
  '/app/done': antDesign(4, `() => h(Form, { onValuesChange: (values) => saw(JSON.stringify(values) + location.search) },
    ['From', 'To'].map((name) => h(Form.Item, { label: name, name, initialValue: 'Ash' },
      h(Select, { options: ['Ash', 'Fir', 'Yew'].map((value) => ({ value })) }))))`),
};

testWithoutSecrets('each kind of step does to the page what it did at recording, and odd names stay text', async (project) => {
  const app = await serveApp(PAGES);
  const id = await cuecast.record(app.url('/app/'), [
    capture(role('heading', 'Order 7302'), 'class', { pattern: '(?P<id>\\d+)' }), assertThat(css('dd'), 'text_matches', '(?i)^42\\.0+$'),
    assertText('Open', testId('state')), assertThat(text('Secret'), 'hidden'), assertThat(undefined, 'text_lacks', 'Secret'),
    click(button(ODD)), fill(placeholder('Note'), `${ODD} {{class}}`), assertText('茶 {{class}}', placeholder('Note')),
    fill(css('span + input'), 'ab', { keys: true }), check(text('Gift')), doubleClick(text('Tile')), rightClick(text('Tile')),
    hover(text('Hint')), click(css('.card:last-child button')), fill(within(role('group', 'Work'), label('City')), 'Oslo'),
    click(css('p > button + button')), click(button('Ask'), { dialog: { accept: true, text: ODD } }),
    click(button('Drop'), { dialog: { accept: false } }), upload(button('Attach'), [{ name: "it's.txt", base64: 'YWJj' }]),
    drag(text('Crate'), text('Van')), scroll(90, css('#log')), click(button('Send')), click(button('Then')), click(button('Pay')),
    click(link('Receipt')), click(button('Close')), assertThat(button('Drop'), 'enabled'),
    navigate('/app/done?id={{class}}'), assertThat(undefined, 'url', '/app/done'),
    select(label('From'), 'Yew'), select(label('To'), 'Fir'),
  ], { name: ODD });
  const recorded = app.takeEvents();

  assert.doesNotMatch((await exportTo(project, id)).stderr, /warning/);
  return (outcomes) => {
    assertAllPassed(outcomes, ODD);
    assert.deepEqual(app.events, recorded);
  };
});

testWithoutSecrets('a test stops before it acts on another row, without its secret, or with a step that was not written', async (project) => {
  const table = (...names) => `<table>${names.map((name) => `<tr><td>${name}<td><button onclick="saw('${name}')">Delete</button>`).join('')}</table>`;
  const app = await serveApp({ '/': `${table('Ash', 'Ash Grove')}<input type=password aria-label=PIN>` });
  const remove = (name) => click(css(`tr:nth-child(${name === 'Ash' ? 1 : 2}) button`), { timeout_ms: 1500 });
  await exportTo(project, await cuecast.record(app.url(), [remove('Ash')], { name: 'Gone' }));
  await exportTo(project, await cuecast.record(app.url(), [remove('Ash Grove'), fill(label('PIN'), 'pin-4711')], { name: 'Secret' }));

  const id = await cuecast.record(app.url(), [remove('Ash Grove')], { name: 'Gap' });
  const { steps, revision } = await api('GET', `/cases/${id}`);
  const script = { action: 'unsupported', command: 'executeScript', details: 'a()\n*/ b()' };
  await api('PATCH', `/cases/${id}`, { revision, steps: [...steps, script, { ...steps[0], disabled: true }] });
  const { code, stderr } = await exportTo(project, id);
  assert.match(stderr, /warning: the test fails until this is written by hand. Step 2 .*executeScript/);
  assert.match(code, /\/\/ TODO Step 2 .*\n +\/\/ Step 3 .* is switched off/);

  app.swap({ '/': table('Ash Grove') });
  return ({ Gone, Secret, Gap }) => {
    assert.match(Gone, /Timeout 1500ms exceeded/);
    assert.match(Secret, /Set the environment variable SECRET_1/);
    assert.match(Gap, /marked TODO/);
    assert.deepEqual(app.events, []);
  };
});

testWithoutSecrets('a test skips an optional step, dismisses an interruption and matches a number whole', async (project) => {
  const order = (total) => `<table><tr><td>Order 12<td>3<tr><td>Order 123<td>4</table><p>Total ${total}</p><button onclick="saw('pay')">Pay</button>`;
  const notice = `<dialog id=notice>System notice <button onclick="saw('dismissed'); notice.close()">OK</button></dialog><script>notice.showModal()</script>`;
  const app = await serveApp({ '/': `${order('88.50')}<button onclick="saw('tour')">Skip</button>` });
  const id = await cuecast.record(app.url(), [
    click(button('Skip'), { optional: true }), click(button('Pay')), assertThat(row('Order 12'), 'count', '1'),
    assertText('88.50', undefined, { timeout_ms: 1500 }),
  ], { name: 'Interrupted' });
  const interrupt = (interruptions) => api('PATCH', `/projects/${cuecast.setup.project_id}`, { interruptions });
  await interrupt([{ text: 'system notice', click: { name: 'OK' } }]);
  await exportTo(project, id);
  await interrupt([]);
  app.swap({ '/': order('188.50') + notice });
  return ({ Interrupted }) => {
    assert.match(Interrupted, /toContainText.*Received.*188\.50/s);
    assert.deepEqual(app.events, ['dismissed', 'pay']);
  };
});
