// A step waits for what the last one set off, and for nothing that never ends. Input lands once, and only on its target.
import assert from 'node:assert/strict';
import { button, click, fill, label, link, row, startFlows, within } from './support/index.mjs';

const { flow, sharedFlow } = await startFlows();

sharedFlow('a button is clicked only once it is there, enabled, uncovered and at rest', {
  pages: `<div id=spinner style="position: fixed; inset: 0" onclick="saw('spinner')"></div><script>
    const ship = Object.assign(document.createElement('button'), { textContent: 'Ship', disabled: true });
    ship.onclick = () => saw(ship.getAnimations().length ? 'moving' : 'shipped');
    setTimeout(() => document.body.append(ship), 500);
    setTimeout(() => ship.disabled = false, 700);
    setTimeout(() => { spinner.remove(); ship.animate({ marginLeft: ['300px', '0'] }, 400) }, 900)</script>`,
  actions: [click(button('Ship'))],
  sees: ['shipped'],
});

const NEXT = `<button onclick="saw('new page')">Accept</button>`;
const leaving = (how) => `<button onclick="${how}">Go on</button><button onclick="saw('old page')">Accept</button>`;

sharedFlow('a step waits for a navigation that begins late and is slower than it was', {
  pages: { '/': leaving(`setTimeout(() => location = '/hop', 200)`), '/hop': { redirect: '/next' }, '/next': NEXT },
  actions: [click(button('Go on')), click(button('Accept'))],
  sees: ['new page'],
  later: { '/hop': { redirect: '/next', delay: 900 } },
});

sharedFlow('a step that has come to open a page waits for that page to load', {
  pages: `<button onclick="save.hidden = false">Edit</button><button id=save hidden onclick="saw('saved')">Save</button>`,
  later: {
    '/': `<button onclick="location = '/edit'">Edit</button>`,
    '/edit': `<button id=save>Save</button><img src=/slow.svg><script>onload = () => save.onclick = () => saw('saved')</script>`,
    '/slow.svg': { body: '<svg xmlns="http://www.w3.org/2000/svg"/>', delay: 500 },
  },
  actions: [click(button('Edit')), click(button('Save'))],
  sees: ['saved'],
});

const SEARCH = `<input aria-label=Search oninput="clearTimeout(timer); timer = setTimeout(search, 300)"><button onclick="saw(found)">Export</button><script>
  let timer, found = 'everything';
  async function search() { await fetch('/token.json'); found = await (await fetch('/found.json')).json() }</script>`;

sharedFlow('a step waits for a debounced request, and for the one that follows it', {
  pages: { '/': SEARCH, '/token.json': '0', '/found.json': '"tea"' },
  actions: [fill(label('Search'), 'tea'), click(button('Export'))],
  sees: ['tea'],
  later: { '/token.json': { body: '0', delay: 400 }, '/found.json': { body: '"tea"', delay: 400 } },
});

sharedFlow('polling, streams, downloads and spinners do not hold a step up', {
  pages: {
    '/': `<button onclick="saw('watch'); new EventSource('/hang.json')">Watch</button><a href="/empty">Ping</a>
      <button id=pulse onclick="saw('stop')">Stop</button><script>fetch('/hang.json'); setInterval(() => fetch('/poll.json?' + Date.now()), 60);
      pulse.animate({ scale: [1, 1.1] }, { duration: 300, iterations: Infinity })</script>`,
    '/hang.json': { delay: 600_000 },
    '/poll.json': { body: '0', delay: 100 },
    '/empty': { status: 204 },
  },
  actions: [click(button('Watch')), click(link('Ping')), click(button('Stop'))],
  sees: ['watch', 'stop'],
  verify: ({ steps }) => assert.doesNotMatch(steps.flatMap((step) => step.log).join('\n'), /hang/),
});

flow('a late request is waited for although the page polls the same path', {
  pages: {
    '/': `<button onclick="setTimeout(async () => week = await (await fetch('/api.json?op=next')).json(), 150)">Next week</button>
      <button onclick="saw(week)">Print</button><script>let week = 1; setInterval(() => fetch('/api.json?op=ping&t=' + Date.now()), 80)</script>`,
    '/api.json': (request) => ({ body: '2', delay: request.url.includes('next') ? 600 : 0 }),
  },
  actions: [click(button('Next week')), click(button('Print'))],
  sees: ['2'],
});

sharedFlow('a step waits for a panel to slide away from its twin', {
  pages: `<div id=old style="position: absolute; top: 80px"><button onclick="saw('old')">Confirm</button></div>
    <button onclick="old.animate({ opacity: 0 }, 500).onfinish = () => old.innerHTML = '<button onclick=saw(&quot;new&quot;)>Confirm</button>'">Switch</button>`,
  actions: [click(button('Switch')), click(button('Confirm'))],
  sees: ['new'],
});

sharedFlow("a page's errors and failed requests are kept with their step", {
  pages: { '/': `<button onclick="fetch('/save.json', { method: 'POST' }).then(() => null.total)">Save</button>`, '/save.json': { status: 503 } },
  actions: [click(button('Save'))],
  verify({ steps: [step], app }) {
    assert.deepEqual(step.failed_requests, [{ method: 'POST', url: app.url('/save.json'), problem: '503' }]);
    assert.match(step.console_errors[0], /^Uncaught TypeError/);
  },
});

flow('input that meets another element is cancelled, and sent again', {
  pages: `<button id=keep onclick="saw('keep')" onpointerover="onpointerover = null; cover.hidden = false; setTimeout(() => cover.remove(), 200)">Keep</button>
    <button id=cover hidden style="position: fixed; inset: 0; width: 100%; height: 100%" onpointerdown="saw('cover')" onclick="saw('cover')">Purge</button>`,
  actions: [click(button('Keep'))],
  sees: ['keep'],
  verify: ({ steps }) => assert.match(steps[0].log.join('\n'), /was cancelled/),
});

flow('a row that is reused for another record as the pointer arrives gets no click', {
  pages: `<table onpointerover="if (event.target.localName === 'button') { onpointerover = null; [a.textContent, b.textContent] = ['Wren', 'Lark'] }">
    <tr><td id=a>Lark<td><button onclick="saw(a.textContent)">Remove</button>
    <tr><td id=b>Wren<td><button onclick="saw(b.textContent)">Remove</button></table>`,
  actions: [click(within(row('Lark'), button('Remove')))],
  sees: ['Lark'],
});

flow('a press whose release meets something else is not sent again', {
  pages: `<button onpointerdown="saw('press')">Order</button>`,
  actions: [click(button('Order'))],
  sees: ['press'],
  later: `<button onpointerdown="saw('press'); style.marginTop = '200px'" onclick="saw('click')">Order</button>`,
  fails: { status: 'error', kind: 'outcome_unknown', message: /not sent again/ },
});

flow('keys do not go on into another field', {
  pages: `<input aria-label=Pin><input id=other aria-label=Comment>`,
  actions: [fill(label('Pin'), '1234', { keys: true })],
  later: `<input aria-label=Pin oninput="value.length === 2 && other.focus()"><input id=other aria-label=Comment oninput="saw('comment')">`,
  fails: { message: /The focus left the field "Pin" before all of the text was typed/ },
});
