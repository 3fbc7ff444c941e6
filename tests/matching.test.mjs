// Mapping runs, matching and watched lines in real Chromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, startBrowser } from './support/console.mjs';
import {
  STRICT_CSP,
  assertPassed,
  assertText,
  button,
  click,
  link,
  otherSite,
  reportedSteps,
  startFlows,
  upload,
} from './support/index.mjs';
import { bundle, gitDiff } from './support/sources.mjs';

const { cuecast, serve } = await startFlows();
const browser = await startBrowser();

const CART = 'src/购物 车.js';
const FILES = {
  'node_modules/dom/index.js': `function on(id, act) {\n  document.getElementById(id).onclick = act;\n}\n`,
  [CART]: `const RATE = 2;

function addTea() {
  const total = 10 * RATE;
  if (total > 1000) {
    saw('too much');
  }
  saw('added ' + total);
}

function payNow() {
  saw('paid');
}

function removeCoupon() {
  saw('removed');
}

on('add', addTea);
on('pay', payNow);
`,
};
const PAGE = `<h1>Tea shop</h1> <button id="add">Add</button> <button id="pay">Pay</button> <script src="/assets/app.js"></script>`;
const edited = (files, ...edits) => ({
  ...files,
  [CART]: edits.reduce((text, [before, after]) => text.replace(before, after), files[CART]),
});

async function mapped(url, name, actions) {
  const caseId = await cuecast.record(url, actions, { name });
  const run = await cuecast.replay(caseId, { map: true });
  assertPassed(run);
  return { caseId, run };
}

/** Of the named cases only, since the tests share a project. */
async function match(names, args) {
  const found = await cuecast.call('match_cases', args);
  const own = found.cases.filter((each) => names.includes(each.name));
  return { ...found, cases: own.map(({ name, confidence, reason }) => `${name}, ${confidence}: ${reason}`) };
}

test('a shop with source maps', async (context) => {
  const app = await serve(context, { '/': { body: PAGE, headers: STRICT_CSP }, ...bundle('/assets/app.js', FILES) });
  const { caseId: adding } = await mapped(app.url(), 'Add', [click(button('Add'))]);
  await mapped(app.url(), 'Pay', [click(button('Pay'))]);
  const matchEdit = (base, ...edits) => match(['Add', 'Pay'], { diff: gitDiff(base, edited(base, ...edits)) });
  const path = `apps/web/${CART}`;

  await context.test('a change selects only the case that ran its function', async () => {
    const { cases, gaps } = await matchEdit(FILES, ["'paid'", "'sent'"]);
    assert.deepEqual([cases, gaps], [[`Pay, high: Ran payNow in ${path}.`], []]);
  });

  await context.test('a changed line that no case reaches is a gap', async () => {
    const { cases, gaps } = await matchEdit(FILES, ["'removed'", "'gone'"]);
    assert.deepEqual(cases, []);
    assert.deepEqual(gaps, [{ kind: 'not_reached', path, lines: '16', reason: 'No case ran removeCoupon.' }]);
  });

  await context.test('a change outside functions selects every case that loaded the file', async () => {
    assert.equal((await matchEdit(FILES, ['RATE = 2', 'RATE = 3'])).cases.length, 2);
  });

  await context.test('a footprint that is older than the diff is matched by function', async () => {
    // The changed line now has the number that the footprint gives to a line of payNow.
    const later = edited(FILES, ['const RATE', `${'\n'.repeat(6)}const RATE`]);
    const { cases, notes } = await matchEdit(later, ['too much', 'a lot']);
    assert.deepEqual(cases, [`Add, high: Ran addTea in ${path}.`]);
    assert.match(notes.join(), /another version/);

    const diff = gitDiff(later, edited(later, ['too much', 'a lot']), '-U0');
    const blind = await match(['Add', 'Pay'], { diff });
    assert.equal(blind.cases.filter((each) => each.includes('stale footprint')).length, 2);
  });

  await context.test('a reworded message selects the cases that showed it, though no step names it', async () => {
    const messages = (text) => ({ 'src/locales/en.json': `{\n  "title": "${text}"\n}\n` });
    const selected = async (text) => (await match(['Add', 'Pay'], { diff: gitDiff(messages(text), messages('New')) })).cases;
    assert.deepEqual([(await selected('Tea shop')).length, await selected('Coffee house')], [2, []]);
  });

  await context.test('a renamed or deleted file selects its users, and a dependency none', async () => {
    const { [CART]: text, ...others } = FILES;
    for (const after of [{ ...others, 'src/cart.js': text }, others]) {
      assert.equal((await match(['Add', 'Pay'], { diff: gitDiff(FILES, after) })).cases.length, 2);
    }
    const { cases } = await match(['Add', 'Pay'], { files: [{ path: 'node_modules/dom/index.js' }], terms: ['none'] });
    assert.deepEqual(cases, []);
  });

  const edits = [
    ['10 * RATE', '20 * RATE'],
    ['too much', 'a lot'],
    ["\n\nfunction payNow() {\n  saw('paid')", "\n\n\nfunction payNow() {\n  saw('sent')"],
  ];
  const changed = edited(FILES, ...edits);
  const watch_diff = gitDiff(FILES, changed);

  await context.test('a stale build is reported as stale', async (inner) => {
    const run = await cuecast.replay(adding, { watch_diff });
    assertPassed(run);
    const { stale, warning, counts, files } = run.report.watched;
    assert.deepEqual([stale, files[0].source, counts.ran], [true, 'stale', 0]);
    assert.match(warning, /other source than the working tree's for apps\/web\/src\/购物 车\.js\. /);

    const page = await browser.newPage(inner);
    await page.goto(run.report.url);
    assert.equal(await page.locator('#stale').innerText(), warning);
    assert.match(await page.locator('#watched').innerText(), /Not observable 4[^]*Lines 4, 6, 11, 13[^]*not necessarily asserted on/);
    await assertAccessible(page);
  });

  await context.test('each watched line ran, never ran or is not observable', async () => {
    app.swap(bundle('/assets/app.js', changed, { inline: true }));
    const { report } = await cuecast.replay(adding, { watch_diff });
    assert.deepEqual(app.events, ['added 40']);
    assert.deepEqual(report.watched, {
      counts: { ran: 1, never_ran: 2, not_observable: 1 },
      stale: false,
      build: 'current',
      note: 'A line that ran was not necessarily asserted on.',
      files: [{ path, source: 'current', ran: '4', never_ran: '6,13', not_observable: '11' }],
    });
  });
});

test('a failure names the line that threw, and the changed lines that ran in its step', async (context) => {
  const library = `function total(cart) {\n  return cart.lines.length;\n}\n`;
  const source = (check, save) => `function check(open, count) {
  if (!open) return;
  if (count === 0) return;
  count > 9 && saw('many');
}
look.onclick = () => {
  check(true, 1);
  ${check};
};
order.onsubmit = () => {
  check(true, 1);
  ${save};
  out.textContent = 'Saved';
  return false;
};
`;
  const build = (check, save) => ({
    '/': `<button id="look">Look</button> <form id="order"><input aria-label="Name" aria-invalid="true"><button>Save</button></form>
      <p id="out"></p> <script src="/assets/order.js"></script>`,
    ...bundle('/assets/order.js', { 'node_modules/cart/index.js': library, 'src/order.js': source(check, save) }),
  });
  const app = await serve(context, build('', ''));
  const caseId = await cuecast.write(app.url(), [click(button('Look')), click(button('Save')), { ...assertText('Saved'), timeout_ms: 500 }]);

  app.swap(build(`Promise.reject('late')`, ''));
  const warned = await cuecast.replay(caseId);
  assertPassed(warned);
  assert.deepEqual(warned.report.warnings[0].message, 'Uncaught late (src/order.js:8)');

  // The form is then submitted, so the script that threw has gone with its page.
  app.swap(build('', 'total({})'));
  const { failure } = (await cuecast.replay(caseId)).report;
  assert.equal(failure.exceptions[0].source, 'src/order.js:12');
  assert.match(failure.snapshot, /button "Save"/);
  assert.equal(failure.invalid_fields[0].field, 'Name');

  app.swap(build('', 'try { total({}) } catch (error) { console.error("Failed", error); return false }'));
  const { report } = await cuecast.replay(caseId, { watch_files: [{ path: 'src/order.js', lines: '3-4,7,12-13' }] });
  assert.match(report.failure.exceptions[0].message, /^TypeError/);
  assert.deepEqual(report.failure.changed_lines, [{ path: 'src/order.js', ran: '3-4', threw: '12' }]);
  const { ran, threw, never_ran } = report.watched.files[0];
  assert.deepEqual([ran, threw, never_ran], ['3-4,7', '12', '13']);
});

test('an app with no source maps is matched by pages and terms, and says so', async (context) => {
  const app = await serve(context, {
    '/invoices': `<button data-testid="void-invoice">Void</button> <script src="/plain.js"></script>`,
    '/plain.js': `document.querySelector('button').onclick = () => fetch('/api/invoices/42/void', { method: 'POST' });`,
    '/api/invoices/42/void': 'Done',
  });
  await mapped(app.url('/invoices'), 'Void', [click(button('Void'))]);

  const byPage = await match(['Void'], { files: [{ path: 'src/pages/InvoiceList.vue' }] });
  assert.match(byPage.cases[0], /^Void, medium: Visited "\/invoices", named like/);
  assert.match(byPage.notes.join(), /had no source maps, so they are matched by pages and terms/);
  const byTerm = await match(['Void'], { terms: ['POST /api/invoices/:id/void', 'void-invoice', '/api/payouts'] });
  assert.deepEqual(byTerm.cases, ['Void, medium: Called "POST /api/invoices/*/void". Touched "void-invoice".']);
  assert.deepEqual(
    byTerm.gaps.map((gap) => gap.term),
    ['/api/payouts'],
  );
});

test('no page is left paused, and each step acts once, whatever its scripts do', async (context) => {
  const press = `const target = document.querySelector('button');
target.onmousedown = () => { debugger; saw('down'); };
target.onclick = () => { for (let i = 0; i < 1e6; i++) hot(i); new Function('debugger')(); saw('click'); };
function hot(i) { return i; }
/* Chrome can stop in these only at the return, and crashes if a breakpoint there is removed as it is hit. */
for (const each of [${'(it) => it?.a + " " + it?.b, () => {}, '.repeat(30)}]) for (let i = 0; i < 3000; i++) each({});
debugger;`;
  const app = await serve(context, {
    '/': `<button>Press</button> <label>File <input type="file" onchange="import('/assets/late.js')"></label>
      <script>debugger</script> <script src="/assets/press.js"></script>
      <script src="/lost.js"></script> <script src="/broken.js"></script>`,
    ...bundle('/assets/press.js', { 'src/press.js': press }),
    ...bundle('/assets/late.js', { 'src/late.js': `document.body.append('Uploaded');` }),
    '/lost.js': `debugger; saw('lost');\n//# sourceMappingURL=lost.js.map`,
    '/broken.js': `saw('broken');\n//# sourceMappingURL=data:application/json;base64,e3s=`,
  });
  const actions = [click(button('Press')), upload({ label: 'File' }, [{ name: 'a.txt', base64: 'YQ==' }])];
  const caseId = await cuecast.record(app.url(), [...actions, assertText('Uploaded')], { name: 'Press' });
  app.swap();
  const run = await cuecast.replay(caseId, { watch_files: [{ path: 'src/late.js' }] });
  assertPassed(run);
  assert.deepEqual(app.events, ['lost', 'broken', 'down', 'click']);
  assert.equal(run.report.watched.files[0].ran, '1', 'a script after an upload is still held');
  assert.deepEqual(
    (await reportedSteps(cuecast, run)).flatMap((step) => step.console_errors ?? []),
    [],
  );
  const { notes, cases } = await match(['Press'], { files: [{ path: 'src/other.js' }] });
  assert.match(notes.join(), /broken\.js: its source map is malformed/);
  assert.match(cases[0], /could not be mapped/);
});

test('code is followed into another page, and into a frame of another site', async (context) => {
  const inner = `function greet() {
  saw('hello');
}
function unused() {
  saw('never');
}
function unreachable() {
  saw('V8 does not compile this, and moves its breakpoint to the next statement');
}
Object.assign(hi, { onclick: greet, ondblclick: unused });
`;
  const app = await serve(context, (origin) => ({
    '/': `<a href="/next">Next</a>`,
    '/next': `<iframe src="${otherSite(origin)}/inner"></iframe>`,
    '/inner': `<button id="hi">Greet</button> <script type="module" src="/assets/inner.js"></script>`,
    ...bundle('/assets/inner.js', { 'src/inner.js': inner }),
  }));
  const caseId = await cuecast.record(app.url(), [click(link('Next')), click(button('Greet'))]);
  const run = await cuecast.replay(caseId, { watch_files: [{ path: 'src/inner.js', lines: '2,5,8,10' }] });
  assertPassed(run);
  const { ran, never_ran, not_observable } = run.report.watched.files[0];
  assert.deepEqual([ran, never_ran, not_observable], ['2,10', '5', '8']);
});
