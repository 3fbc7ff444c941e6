// Frames, popups, tabs and workers.
import assert from 'node:assert/strict';
import {
  BRIEFLY, assertText, button, click, css, fill, label, link, otherSite, press, startFlows, upload, within,
} from './support/index.mjs';

const { flow, sharedFlow } = await startFlows();

const PANEL = `<button onclick="saw(location.search)">Approve</button>`;
const panels = (names) => names.map((name) => `<iframe title=${name} src="/panel?${name}"></iframe>`).join('');

sharedFlow('the frame is part of what identifies an element', {
  pages: { '/': panels(['Leave', 'Expenses']), '/panel': PANEL },
  actions: [click(within(css('iframe[title=Expenses]'), button('Approve')))],
  sees: ['?Expenses'],
  later: panels(['Expenses', 'Travel', 'Leave']),
});

flow("a frame's twin is not taken for it", {
  pages: { '/': panels(['Leave', 'Expenses']), '/panel': PANEL },
  actions: [click(within(css('iframe[title=Expenses]'), button('Approve')), BRIEFLY)],
  sees: ['?Expenses'],
  later: panels(['Leave']),
  laterSees: [],
  fails: { kind: 'not_found' },
});

sharedFlow('input reaches a scaled frame of another site inside another frame, far down the page', {
  pages: (origin) => ({
    '/': `<div style="height: 1400px"></div><iframe src="${otherSite(origin)}/outer" width=700 height=420 style="border: 9px solid; padding: 14px"></iframe>`,
    '/outer': `<iframe src="${origin}/inner" width=800 height=500 style="transform: scale(.5); transform-origin: 20% 30%"></iframe>`,
    '/inner': `<div style="margin: 700px 0 0 300px"><input aria-label=Amount id=amount><button onclick="file.click()">Receipt</button>
      <input type=file id=file hidden onchange="saw(files[0].name)"><button onclick="saw(amount.value); this.after('Sent')">Send</button></div>`,
  }),
  actions: [fill(label('Amount'), '12'), press('0'), upload(button('Receipt'), [{ name: 'a.txt', base64: '' }]), click(button('Send')), assertText('Sent')],
  sees: ['a.txt', '120'],
});

sharedFlow('blank, srcdoc and shadowed frames are part of the page', {
  pages: `<iframe title=Written id=written></iframe><iframe title=Inline srcdoc="<button onclick='parent.saw(2)'>Two</button>"></iframe><div id=host></div><script>
    written.contentDocument.write('<body contenteditable aria-label=Editor oninput="parent.saw(1)"></body>'); written.contentDocument.close();
    host.attachShadow({ mode: 'open' }).innerHTML = '<iframe srcdoc="<button onclick=parent.saw(3)>Three</button>"></iframe>'</script>`,
  actions: [fill(label('Editor'), 'x'), click(button('Two')), click(button('Three'))],
  sees: ['1', '2', '3'],
});

sharedFlow('a step waits for the frame that the one before reloaded', {
  pages: {
    '/': `<a href="/panel?new" target=main>Requests</a><iframe name=main src="/panel?old"></iframe>`,
    '/panel': (request) => ({ body: PANEL, delay: request.url.endsWith('new') ? 400 : 0 }),
  },
  actions: [click(link('Requests')), click(button('Approve'))],
  sees: ['?new'],
});

flow('something over a frame blocks input to it', {
  pages: { '/': panels(['Leave']), '/panel': PANEL },
  actions: [click(button('Approve'), BRIEFLY)],
  sees: ['?Leave'],
  later: `${panels(['Leave'])}<div role=alert style="position: fixed; inset: 0" onclick="saw('notice')">Welcome back</div>`,
  laterSees: [],
  fails: { message: /covered by .*Welcome back/ },
});

flow('keys do not go on into the next document of a frame', {
  pages: { '/': `<iframe src="/code"></iframe>`, '/code': '<input aria-label=Code>', '/other': `<input aria-label=Other oninput="window.keys = value.length"><script>
    document.querySelector('input').focus(); setInterval(() => window.keys > 1 && saw('typed on'), 20)</script>` },
  actions: [fill(label('Code'), '7'.repeat(200), { keys: true })],
  later: { '/code': `<input aria-label=Code oninput="value.length === 2 && location.assign('/other')">` },
  fails: { message: /before all of the text was typed/ },
});

flow('a popup that opens late, or that its opener writes, takes the next steps', {
  pages: `<button onclick="setTimeout(() => window.open('').document.write(answer.innerHTML), 700)">Ask</button>
    <template id=answer><button onclick="opener.saw('yes')">Yes</button></template>`,
  actions: [click(button('Ask')), click(button('Yes'))],
  sees: ['yes'],
});

const SIGN = { body: `<button onclick="saw('popup'); window.close()">Done</button>`, delay: 200 };

sharedFlow('a popup is current until it closes, and then its opener again', {
  pages: { '/': `<button onclick="window.open('/sign', '', 'width=420,height=320')">Sign</button><button onclick="saw('opener')">Done</button>`, '/sign': SIGN },
  actions: [click(button('Sign')), click(button('Done')), click(button('Done'))],
  sees: ['popup', 'opener'],
});

flow('a link opens a tab of another site, which takes the next steps', {
  pages: (origin) => ({
    '/': `<a href="${otherSite(origin)}/print" target=_blank>Preview</a><button onclick="saw('first tab')">Print</button>`,
    '/print': `<button onclick="saw('new tab')">Print</button>`,
  }),
  actions: [click(link('Preview')), click(button('Print'))],
  sees: ['new tab'],
  verify: ({ steps }) => assert.ok(steps[1].picture),
});

flow('when the popup does not open, its look-alike in the opener is left alone', {
  pages: { '/': `<button onclick="window.open('/sign')">Sign</button><button onclick="saw('opener')">Done</button>`, '/sign': SIGN },
  actions: [click(button('Sign')), click(button('Done'), BRIEFLY)],
  sees: ['popup'],
  later: `<button>Sign</button><button onclick="saw('opener')">Done</button>`,
  laterSees: [],
  fails: { step: 2 },
});

// The page is tested as it is: its workers and worklets run, at recording and at replay.

const page = (script) => `<button onclick="run().then((answer) => document.body.append(answer))">Run</button><script>
  const reply = (port) => new Promise((resume) => port.onmessage = ({ data }) => resume(data));
  async function run() { ${script} }</script>`;
const ANSWER = `'Answer ' + 6 * 7`;

const KINDS = {
  'a dedicated worker': { '/': page(`return reply(new Worker('/w.js'))`), '/w.js': `postMessage(${ANSWER})` },
  'a module worker from a blob': page(`return reply(new Worker(URL.createObjectURL(new Blob(["postMessage(${ANSWER})"], { type: 'text/javascript' })), { type: 'module' }))`),
  'a worker that a worker starts': {
    '/': page(`return reply(new Worker('/outer.js'))`),
    '/outer.js': `new Worker('/w.js').onmessage = ({ data }) => postMessage(data)`,
    '/w.js': `postMessage(${ANSWER})`,
  },
  "a worker in another site's frame": (origin) => ({
    '/': `<iframe src="${otherSite(origin)}/inner"></iframe>`,
    '/inner': page(`return reply(new Worker('/w.js'))`),
    '/w.js': `postMessage(${ANSWER})`,
  }),
  'a shared worker': { '/': page(`return reply(new SharedWorker('/w.js').port)`), '/w.js': `onconnect = ({ ports }) => ports[0].postMessage(${ANSWER})` },
  'a service worker': {
    '/': page(`await navigator.serviceWorker.register('/w.js');
      if (!navigator.serviceWorker.controller) await new Promise((resume) => navigator.serviceWorker.oncontrollerchange = resume);
      return (await fetch('/answer')).text()`),
    '/w.js': `onactivate = (event) => event.waitUntil(clients.claim());
      onfetch = (event) => event.request.url.endsWith('/answer') && event.respondWith(new Response(${ANSWER}))`,
  },
  'an audio worklet': {
    '/': page(`const audio = new OfflineAudioContext(1, 128, 44100); await audio.audioWorklet.addModule('/w.js');
      return reply(new AudioWorkletNode(audio, 'answer').port)`),
    '/w.js': `registerProcessor('answer', class extends AudioWorkletProcessor { constructor() { super(); this.port.postMessage(${ANSWER}) } process() {} })`,
  },
  'a paint worklet': {
    '/': page(`await CSS.paintWorklet.addModule('/w.js'); return ${ANSWER}`),
    '/w.js': `registerPaint('plain', class { paint() {} })`,
  },
};

for (const [kind, pages] of Object.entries(KINDS)) {
  sharedFlow(`${kind} answers`, { pages, actions: [click(button('Run')), assertText('Answer 42', undefined, { timeout_ms: 5000 })] });
}
