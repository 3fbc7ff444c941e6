// The page is tested as it is: its workers and worklets run, at recording and at replay.
import { assertText, button, click, otherSite, startFlows } from './support/index.mjs';

const { sharedFlow } = await startFlows();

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
