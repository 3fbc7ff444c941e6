// An agent records a case, replays it and reads the report.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import jpeg from 'jpeg-js';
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

test('an agent is told what a click caused on a page that drew late, and records on from a step', async (context) => {
  const { app, recording } = await recordOn(context, `<div id=root></div><template id=view><button onclick="saw('new'); box.show()">New</button>
    <dialog id=box aria-label=Order><form onsubmit="event.preventDefault(); saw('saved'); box.close(); toast.textContent = 'Saved'">
    <input placeholder=Tea required><button>Save</button></form></dialog><p id=toast role=status></p></template>
    <script>setTimeout(() => root.append(view.content), 1500)</script>`);
  assert.match(recording.snapshot.outline, /button "New"/);
  const opened = (await recording.act(click(button('New')))).caused;
  const [, ref] = opened.appeared.match(/^dialog "Order".*textbox "Tea" \[(\w+)\] name_is_placeholder/s);
  assert.equal((await recording.act(click(button('Save')))).caused.invalid_fields[0].field, 'Tea');
  const { caused } = await recording.act(fill({ ref }, 'Mate'), click(button('Save')), assertText('Saved'));
  assert.deepEqual([caused.notices, caused.gone, caused.invalid_fields], [['Saved'], ['dialog "Order"'], undefined]);
  const { content } = await cuecast.reply('get_screenshot', { recording_id: recording.recording_id });
  assert.ok(jpeg.decode(Buffer.from(content[0].data, 'base64')).width > 0);
  const { case_id } = await recording.finish({ drop_steps: [2] });

  app.takeEvents();
  const { recording_id, snapshot, later_steps } = await cuecast.call('start_recording', { case_id, from_step: 3 });
  context.after(() => cuecast.reply('cancel_recording', { recording_id }));
  assert.match(snapshot.outline, /value="Mate"/);
  assert.deepEqual([app.events, later_steps.map(({ step }) => step)], [['new'], [3, 4]]);
  await cuecast.call('record_actions', { recording_id, actions: [press('Enter', role('textbox'))] });
  assert.equal((await cuecast.call('finish_recording', { recording_id, replace_steps: [3] })).revision, 2);
  assert.equal((await cuecast.replay(case_id)).status, 'passed');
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

// Screenshots are taken beside the steps. Each must still show its own step.

const SHADE = 20;

// The page's grey tells how many inputs it has had.
const counting = (body, from = 0) => `<style>html { background: rgb(var(--grey) var(--grey) var(--grey)) } button { background: #00f; color: #00f; border: 0 }</style>
  ${body}<script>let inputs = ${from - 1};
  const count = () => document.documentElement.style.setProperty('--grey', ++inputs * ${SHADE});
  count(); addEventListener('click', count); addEventListener('input', count)</script>`;

async function screenshotsOf(run, steps) {
  const screenshots = [];
  for (const [index, step] of steps.entries()) {
    const { content } = await cuecast.reply('get_screenshot', { run_id: run.run_id, step: index + 1 });
    const { data, width } = jpeg.decode(Buffer.from(content[0].data, 'base64'));
    const at = (x, y) => [...data.subarray((Math.round(y) * width + Math.round(x)) * 4).subarray(0, 3)];
    const { target } = step.picture;
    const [red, , blue] = target ? at(target.x + target.width / 2, target.y + target.height / 2) : [];
    screenshots.push({ inputs: Math.round(at(900, 400)[0] / SHADE), marksButton: blue > 200 && red < 60 });
  }
  return screenshots;
}

flow('a click is shown before its input, and a fill or a check after it', {
  pages: counting('<label>Code <input></label><label>Note <input></label><button>One</button> <button>Two</button>'),
  actions: [
    click(button('One')), click(button('Two')), click(button('One')), fill(label('Code'), 'a'), fill(label('Note'), 'b'),
    click(button('Two')), assertText('Code'), assertText('Note'), click(button('One')), assertText('Code'),
  ],
  verify: async ({ run, steps }) => assert.deepEqual((await screenshotsOf(run, steps)).map((each) => each.inputs), [0, 1, 2, 4, 5, 5, 6, 6, 6, 7]),
});

flow('a screenshot shows its target where the box says, after a scroll, a wait and a new page', {
  pages: {
    '/': counting(`<button>Top</button><div style="height: 3000px"></div>
      <button onclick="setTimeout(() => late.hidden = false, 200)">Bottom</button> <button id=late hidden>Late</button> <a href=/next>On</a>`),
    '/next': counting('<p style="height: 200px"></p><button>Next</button>', 4),
  },
  actions: [assertText('Top', button('Top')), click(button('Bottom')), click(button('Late')), click(button('Top')), click(link('On')), click(button('Next'))],
  async verify({ run, steps }) {
    const screenshots = await screenshotsOf(run, steps);
    assert.deepEqual(screenshots.map((each) => each.inputs), [0, 0, 1, 2, 3, 4]);
    assert.deepEqual(screenshots.map((each) => each.marksButton), [true, true, true, true, false, true]);
  },
});
