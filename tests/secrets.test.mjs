// Secrets are typed, and then show nowhere: not in replies, logs, the data folder or screenshots.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ownersApi } from './support/home.mjs';
import {
  BRIEFLY, assertFailed, assertText, button, capture, click, css, fill, label, link, otherSite, press, startFlows,
} from './support/index.mjs';
import { RED, showsRed } from './support/screenshots.mjs';

const { cuecast, flow, serve, recordOn, sentences } = await startFlows();

const storedFiles = () =>
  readdirSync(cuecast.data, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)));

function assertNowhere(...forms) {
  for (const form of forms) {
    assert.ok(!JSON.stringify(cuecast.transcript).includes(form), `${form} is in a reply`);
    assert.ok(!cuecast.logs().includes(form), `${form} is in a log`);
    assert.ok(!storedFiles().some((file) => file.includes(form)), `${form} is in the data folder`);
  }
}

const screenshots = () => storedFiles().filter((file) => file[0] === 0xff && file[1] === 0xd8);

const PASSWORD = 'Ol1ve & "Fern"/9';

flow('a password stays masked when the page reveals it and echoes it in text, a frame, the console and a URL', {
  pages: (origin) => ({
    '/': `${RED}<label>口令 <input id=field class=secret type=password></label>
      <button onclick="field.type = 'text'; echo.innerHTML = '<b>' + field.value.slice(0, 4) + '</b>'; echo.append(field.value.slice(4));
        frames[0].postMessage(field.value, '*'); console.error('rejected ' + JSON.stringify(field.value));
        fetch('/missing?p=' + encodeURIComponent(field.value)); saw(field.value.length)">Reveal</button>
      <p id=echo class=secret></p><iframe src="${otherSite(origin)}/mirror" style="transform: scale(.8)"></iframe><p>End</p>`,
    '/mirror': `${RED}<p id=copy class=secret></p><script>onmessage = ({ data }) => copy.textContent = data</script>`,
  }),
  actions: [fill(label('口令'), PASSWORD), click(button('Reveal')), assertText(PASSWORD, css('#copy')), assertText('End')],
  sees: [String(PASSWORD.length)],
  async verify({ steps, caseId }) {
    assert.equal((await sentences(caseId))[0], 'Fill the field "口令" with "••••••"');
    assert.deepEqual(steps[1].console_errors, ['rejected "••••••"']);
    assert.match(steps[1].failed_requests[0].url, /\/missing\?p=••••••$/);
    assertNowhere('Ol1ve', 'Fern');
    assert.ok(steps.every((step) => step.picture));
    // Four are the recording's. In the replay, neighbours may share one. Equal ones are stored in one file.
    const stored = await (await ownersApi(cuecast))('GET', '/storage');
    assert.ok(stored.pictures >= 6);
    assert.equal(screenshots().length, stored.files);
    assert.equal(screenshots().filter(showsRed).length, 0);
  },
});

flow('a password that the page filled in is masked once it is revealed', {
  pages: `${RED}<input id=kept class=secret type=password aria-label=Saved value="cedar-Mast-4410"><button onclick="kept.type = 'text'">Show</button>`,
  actions: [click(button('Show')), assertText('Show')],
  verify() {
    assertNowhere('cedar-Mast');
    assert.equal(screenshots().filter(showsRed).length, 0);
  },
});

flow('a password field that a fill brings up in a shadow root is masked', {
  pages: `<label>Name <input oninput="host.attachShadow({ mode: 'open' }).innerHTML = field.innerHTML"></label><div id=host></div>
    <template id=field>${RED}<input class=secret type=password value="birch-Keel-7730"></template>`,
  actions: [fill(label('Name'), 'Ada')],
  verify({ steps }) {
    assert.ok(steps[0].picture);
    assert.equal(screenshots().filter(showsRed).length, 0);
  },
});

flow('no start of a password that is typed key by key is kept', {
  pages: `<input type=password aria-label=New oninput="fetch('/strength/' + value); console.error(value)">`,
  actions: [fill(label('New'), 'walnut-Quay-x', { keys: true })],
  verify: () => assertNowhere('walnu'),
});

flow("a prompt's answer can be a secret", {
  pages: `<button onclick="saw(prompt('Admin password').length)">Unlock</button>`,
  actions: [click(button('Unlock'), { sensitive: true, dialog: { accept: true, text: 'larch-Pier-903' } })],
  sees: ['14'],
  verify: () => assertNowhere('larch-Pier'),
});

test('the check for red would notice a value that is not masked', async (context) => {
  const { recording } = await recordOn(context, `${RED}<input aria-label=City class=secret>`);
  await recording.act(fill(label('City'), 'Wuhan'));
  assert.equal(screenshots().filter(showsRed).length, 1);
});

test('a sensitive value and a field that is a password by its name are masked in snapshots and failures', async (context) => {
  const page = `<input aria-label=Token oninput="note.textContent = 'Saved ' + value"><p id=note></p><input aria-label=Old name=old_passwd>`;
  const { recording } = await recordOn(context, page);
  const result = await recording.act(
    fill(label('Token'), 'tok-5581-quartz', { sensitive: true }), fill(label('Old'), 'maple-Rope-20'), assertText('Revoked', css('#note'), BRIEFLY),
  );
  assert.match(result.reason, /it reads "Saved ••••••"/);
  assert.match((await recording.act(capture(css('#note'), 'token', { pattern: 'Saved (.+)' }))).reason, /holds a secret/);
  await recording.finish();
  assertNowhere('quartz', 'maple-Rope');
});

flow('a secret that its field reformats is masked in that form too', {
  pages: `<input aria-label=Card oninput="value = value.replace(/(\\d{4})(?=\\d)/g, '$1-')"><button onclick="saw(document.querySelector('input').value.length)">Pay</button>`,
  actions: [fill(label('Card'), '400012345678', { sensitive: true }), click(button('Pay'))],
  sees: ['14'],
  verify: () => assertNowhere('400012345678', '4000-1234'),
});

flow('a password that is also the user name is a secret only in its own field', {
  pages: {
    '/': `<h1>Shop</h1><form action="/home"><input aria-label=User><input aria-label=Password type=password><button>Enter</button></form>`,
    '/home': `<p>Welcome, <b>tulip</b></p><a href="#me" onclick="saw('me')">tulip</a> <a href="#other" onclick="saw('other')">editor</a>`,
  },
  actions: [fill(label('User'), 'tulip'), fill(label('Password'), 'tulip'), click(button('Enter')), assertText('Welcome, tulip'), click(link('tulip'))],
  sees: ['me'],
  async verify({ caseId }) {
    assert.deepEqual((await sentences(caseId)).map((sentence) => /tulip/.test(sentence)), [true, false, false, true, true]);
  },
});

flow('a screenshot from before a secret was typed is dropped if it shows the secret, and kept otherwise', {
  pages: `${RED}<button>Begin</button> <button onclick="code.innerText = 'Your code is 731905'">Send</button><p id=code class=secret></p>
    <button>Next</button> <label>One-time code <input></label>`,
  actions: [click(button('Begin')), click(button('Send')), click(button('Next')), fill(label('One-time code'), '731905')],
  verify() {
    assertNowhere('731905');
    assert.equal(screenshots().filter(showsRed).length, 0);
  },
});

flow('a token that the page makes and shows is masked, and can be captured and used', {
  pages: `${RED}<title>Tokens</title><p class=secret>4d55aa019f8a77c2e1b04d55</p><button onclick="made.innerText = 'tk_9fA3kQ7zLm2XpW8r' + Date.now()">New token</button><p>Copy it now:</p><p id=made class=secret></p>
    <button>Next</button><input aria-label=Header><button onclick="saw(document.querySelector('input').value === made.innerText)">Use</button>`,
  actions: [click(button('New token')), click(button('Next')), capture(css('#made'), 'made'), fill(label('Header'), '{{made}}'), click(button('Use'))],
  sees: ['true'],
  verify({ steps }) {
    assertNowhere('9fA3kQ7z');
    assert.doesNotMatch(JSON.stringify(cuecast.transcript), /9f8a77c2/);
    assert.ok(steps.every((step) => step.picture));
    assert.equal(screenshots().filter(showsRed).length, 0);
  },
});

flow('data that holds a common password is stored as it was typed', {
  pages: `<input aria-label=Password type=password><input aria-label=Phone><input aria-label=Order><p id=said></p>
    <button onclick="said.innerText = [...document.querySelectorAll('input')].slice(1).map((each) => each.value).join(' ')">Save</button>`,
  actions: [fill(label('Password'), '12345678'), fill(label('Phone'), '13812345678'), fill(label('Order'), '12345678'), click(button('Save')), assertText('13812345678 12345678')],
  async verify({ caseId }) {
    assert.deepEqual((await sentences(caseId)).map((sentence) => sentence.includes('••••••')), [true, false, false, false, false]);
  },
});

test('a paste is sent only after the case has copied something itself', async (context) => {
  const { app, recording } = await recordOn(context, `<input aria-label=From value=Wuhan><div tabindex=0 id=grid>Grid</div>
    <script>document.onpaste = (event) => saw(event.clipboardData.getData('text'))</script>`);
  const command = process.platform === 'darwin' ? 'Meta' : 'Control';
  const paste = press(`${command}+v`, css('#grid'));
  assert.match((await recording.act(paste)).reason, /whatever is on the runner's clipboard/);
  assert.equal((await recording.act(press(`${command}+a`, label('From')), press(`${command}+c`), paste)).status, 'ok');
  assert.deepEqual(app.events, ['Wuhan']);
});

test('base_url cannot send a secret to another origin', async (context) => {
  const page = `<input aria-label=Password type=password oninput="saw('typed')">`;
  const [home, elsewhere] = [await serve(context, page), await serve(context, page)];
  const caseId = await cuecast.record(home.url(), [fill(label('Password'), 'birch-Anvil-77')]);
  assertFailed(await cuecast.replay(caseId, { base_url: elsewhere.origin }), { step: 1, kind: 'not_allowed', message: /was saved for/ });
  assert.deepEqual(elsewhere.events, []);
});
