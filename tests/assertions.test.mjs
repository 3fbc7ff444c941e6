// Assertions and variables.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  BRIEFLY, assertText, assertThat, button, capture, click, css, fill, label, navigate, role, row, startFlows, text, within,
} from './support/index.mjs';

const { cuecast, flow, recordOn } = await startFlows();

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

test('every check fails while it does not hold, and says what it found', async (context) => {
  const { recording } = await recordOn(context, STATUS.replace('700', '1e8'));
  const findings = [];
  for (const action of CHECKS) {
    const { reason } = await recording.act({ ...action, timeout_ms: 200 });
    findings.push(reason?.replace(/^Waited .*, but /, '').replace(/http:\S+\//, '/'));
  }
  const working = 'it reads "Working".';
  assert.deepEqual(findings, [
    working, working, working, undefined, undefined, '1 is visible.', '0 are visible.', 'it holds "".', 'it is unchecked.',
    'it is disabled.', 'nothing visible matches.', 'it is at "/".',
  ]);
});

const balances = (mine, theirs) => `<table><tr><th>Account<th>Balance<tr><td>Savings<td id=c${mine}>${mine}<tr><td>Current<td>${theirs}</table>`;

flow('an asserted element is found by what it is, not by the value that is expected', {
  pages: balances(120, 75),
  actions: [assertText('120', css('#c120'), BRIEFLY)],
  later: balances(75, 120),
  fails: { kind: 'assertion', expected: '120', actual: '75' },
});

const tickets = (number) => ({
  '/': `<p role=status>Ticket T-${number} is open</p><input aria-label=Reply id=reply><button onclick="saw(reply.value)">Send</button>`,
  [`/tickets/${number}`]: `<script>saw('page ${number}')</script><p>Thread`,
});

flow('a captured text is used in later steps, and braces can stay literal', {
  pages: tickets(31),
  actions: [capture(role('status'), '编号', { pattern: 'T-(\\d+)' }), fill(label('Reply'), '{{{{name}} {{编号}}'), click(button('Send')), navigate('/tickets/{{编号}}')],
  sees: ['{{name}} 31', 'page 31'],
  later: tickets(58),
  laterSees: ['{{name}} 58', 'page 58'],
});

test('a row made with a unique value is found again under the next one', async (context) => {
  const names = ['Sample'];
  const list = () => `<form><input name=add aria-label=Name><button>Add</button></form>
    <table>${names.map((name) => `<tr><td>${name}<td><button onclick="saw('${name}')">Edit</button>`).join('')}</table>`;
  const { app, recording } = await recordOn(context, {
    '/': (request) => {
      names.push(...new URL(request.url, 'http://app').searchParams.getAll('add'));
      return list();
    },
  });
  await recording.act(fill(label('Name'), 'Team {{$unique}}'), click(button('Add')), click(within(row('Team {{$unique}}'), button('Edit'))));
  const run = await cuecast.replay((await recording.finish()).case_id);
  assert.equal(run.status, 'passed');
  assert.equal(new Set(names).size, 3);
  assert.deepEqual(app.events, names.slice(1));
});

test('an unknown variable is refused before anything is done', async (context) => {
  const { app, recording } = await recordOn(context, tickets(1));
  await assert.rejects(recording.act(click(button('Send')), fill(label('Reply'), '{{nobody}}')), /actions\[1\]: .*nothing defines/);
  assert.deepEqual(app.events, []);
});
