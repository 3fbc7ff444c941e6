// An agent records a case, replays it and reads the report.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  BRIEFLY, assertText, assertThat, button, check, click, css, fill, label, link, navigate, press, role,
  row, select, startFlows, text, uncheck, within,
} from './support/index.mjs';

const { cuecast, flow, recordOn, sentences } = await startFlows();

flow('a form is filled with trusted input, and every step has a screenshot', {
  pages: {
    '/': '<a href="/ticket">新建工单</a>',
    '/ticket': `<title>Ticket</title>
      <form onsubmit="event.preventDefault(); saw(new URLSearchParams(new FormData(this))); done.hidden = false">
        <label>标题 <input name=title value=draft oninput="saw('trusted ' + event.isTrusted)"></label>
        <label>Queue <select name=queue><option value=a>Billing<option value=b>Returns</select></label>
        <label><input type=checkbox name=notify checked> Notify me</label>
        <label><input type=radio name=level value=high> High</label>
        <label>Call at <input type=time name=at></label><button>Open</button>
      </form><p id=done hidden>Ticket opened</p>`,
  },
  actions: [
    click(link('新建工单')), select(label('Queue'), 'Returns'), uncheck(label('Notify me')), check(label('High')),
    fill(label('Call at'), '09:30'), fill(label('标题'), '<i>&"'), press('Enter', label('标题')), assertText('Ticket opened'),
  ],
  sees: ['trusted true', 'title=%3Ci%3E%26%22&queue=b&level=high&at=09%3A30'],
  async verify({ run, steps, caseId }) {
    assert.deepEqual(steps.map((step) => Boolean(step.picture)), Array(8).fill(true));
    assert.ok(steps[0].picture.target.width > 0);
    const { content } = await cuecast.reply('get_screenshot', { run_id: run.run_id, step: 1 });
    assert.equal(content[0].mimeType, 'image/jpeg');
    assert.equal((await cuecast.call('get_case', { case_id: caseId })).verified, true);
    assert.match(await (await fetch(run.report.url)).text(), /新建工单/);
  },
});

flow("the page's globals stay untouched, and its patches do not reach the runner", {
  pages: `<button onclick="saw(Object.keys(window).filter((name) => !known.includes(name)).length)">Count</button><script>
    Element.prototype.getClientRects = Document.prototype.elementFromPoint = JSON.stringify = Array.prototype.map = null;
    const known = Object.keys(window)</script>`,
  actions: [click(button('Count'))],
  sees: ['0'],
});

flow('each job starts with empty cookies and storage', {
  pages: `<button onclick="saw(document.cookie + localStorage.length + sessionStorage.length);
    document.cookie = 'a=1; max-age=999'; localStorage.a = sessionStorage.a = 1">Remember</button>`,
  actions: [click(button('Remember'))],
  sees: ['00'],
});

flow('the recorder saves what the page took the input for', {
  pages: {
    '/': `<label><input type=checkbox> <span>Gift wrap</span></label>
      <button><svg width=20 height=20><rect width=20 height=20 /></svg> Pack</button><input aria-label=Note autofocus>`,
    '/help': 'Help',
  },
  actions: [press('Escape'), click(text('Gift wrap')), click(css('rect')), navigate('/help')],
  async verify({ caseId }) {
    const expected = ['Press Escape in the field "Note"', 'Check the checkbox "Gift wrap"', 'Click the button "Pack"', 'Go to /help'];
    assert.deepEqual(await sentences(caseId), expected);
  },
});

const INVOICES = `<table>${['INV-7', 'INV-8'].map((id) => `<tr><td>${id}<td><button onclick="saw('${id}')">Void</button>`).join('')}</table>`;

test('an absent target, a bad selector and a bad key each say what is wrong', async (context) => {
  const { recording } = await recordOn(context, INVOICES);
  const reasonFor = async (action) => (await recording.act(action)).reason;
  assert.match(await reasonFor(click(within(row('INV-9'), button('Void')), BRIEFLY)), /nothing visible matches the row containing "INV-9"/);
  assert.equal(await reasonFor(click(css('td >> nth=1'))), '`td >> nth=1` is not a valid CSS selector.');
  assert.match(await reasonFor(press('Control+Banana')), /"Banana" is not a key/);
  assert.match(await reasonFor(fill(text('INV-7'), 'x')), /needs a field that takes text/);
});

test('a snapshot of a thousand rows is at most 8 KB, and the rest can be paged through', async (context) => {
  const rows = Array.from({ length: 1000 }, (_, index) => `<tr><td>客户 ${index}<td>已付款<td><button>编辑</button>`);
  const { recording } = await recordOn(context, `<table>${rows.join('')}</table>`);
  const first = await recording.getSnapshot();
  assert.ok(Buffer.byteLength(JSON.stringify(first)) <= 8192);
  assert.match(first.snapshot.outline, /客户 0/);
  const second = await recording.getSnapshot({ cursor: first.snapshot.next_cursor });
  assert.doesNotMatch(second.snapshot.outline, /客户 0\b/);
  const part = await recording.getSnapshot({ within: row('客户 999') });
  assert.match(part.snapshot.outline, /客户 999.*编辑/s);
});

const STATUS = `<h1 style="text-transform: uppercase">Backup</h1><p id=state role=status>Working</p><progress id=bar></progress><ul id=files></ul>
  <input id=size aria-label=Size><input id=kept type=checkbox aria-label=Kept><button id=get disabled>Download</button><p id=tick hidden>✓ Verified</p><script>
  setTimeout(() => { state.textContent = 'Finished in 12 s'; bar.remove(); files.innerHTML = '<li>a<li>b'; size.value = '4 MB';
    kept.checked = true; get.disabled = tick.hidden = false; history.pushState(null, '', '/done?n=2') }, 700)</script>`;

const CHECKS = [
  assertThat(role('status'), 'text_lacks', 'Working'), assertThat(role('status'), 'text_equals', 'Finished in 12 s'),
  assertThat(role('status'), 'text_matches', '^Finished in \\d+ s$'), assertText('BACKUP'), assertText('Backup', role('heading')),
  assertThat(role('progressbar'), 'hidden'), assertThat(role('listitem'), 'count', '2'), assertThat(label('Size'), 'value', '4 MB'),
  assertThat(label('Kept'), 'checked'), assertThat(button('Download'), 'enabled'), assertThat(text('✓ Verified'), 'visible'),
  assertThat(undefined, 'url', '/done'),
];

flow('every check retries until it holds', { pages: STATUS, actions: CHECKS });

test('an unknown variable is refused before anything is done', async (context) => {
  const { app, recording } = await recordOn(context, `<input aria-label=Reply><button onclick="saw('sent')">Send</button>`);
  await assert.rejects(recording.act(click(button('Send')), fill(label('Reply'), '{{nobody}}')), /actions\[1\]: .*nothing defines/);
  assert.deepEqual(app.events, []);
});
