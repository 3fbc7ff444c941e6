// A step that turns out worse than at recording fails, with no assertion, before a later step acts. Noise never fails one.
import assert from 'node:assert/strict';
import { BRIEFLY, assertText, button, click, fill, label, link, otherSite, startFlows } from './support/index.mjs';
import { antDesign, elementPlus } from './support/libraries.mjs';

const { flow, sharedFlow } = await startFlows();

const post = (path) => `fetch('${path}', { method: 'POST', body: '{}' })`;
const json = (body, more) => ({ body: JSON.stringify(body), ...more });
const form = (save, more = '') => `<h1>Order</h1><button onclick="save()">Save</button><button onclick="saw('published')">Publish</button>
  <p id=note></p><script>async function save() { ${save} } ${more}</script>`;
const SAVE = click(button('Save'), BRIEFLY);
const SAVE_AND_PUBLISH = { actions: [SAVE, click(button('Publish'))], sees: ['published'] };
const failsAt = (step, message) => ({ laterSees: [], fails: { kind: 'regression', step, message } });
const warnsOf = (...patterns) => ({ steps }) => {
  const messages = steps.flatMap((step) => step.warnings ?? []).map(({ message }) => message);
  for (const pattern of patterns) assert.ok(messages.some((message) => pattern.test(message)), `${pattern} in ${messages}`);
};

flow('an error inside a 200 is read though the page leaves without reading it', {
  pages: { '/': form(`await ${post('/save.json')}; location = '/list'`), '/save.json': json({ retCode: '0000', retMsg: '成功' }), '/list': 'Orders' },
  actions: [SAVE],
  later: { '/save.json': json({ retCode: 'E17', retMsg: '账户已冻结' }) },
  ...failsAt(1, /answered 200 with the error code E17 "账户已冻结"/),
});

const CORS = { headers: { 'access-control-allow-origin': '*' } };
const GRAPHQL = `method: 'POST', body: JSON.stringify({ operationName: 'Order', query: 'mutation Order { order }' })`;

flow("GraphQL's errors fail a step in a frame, with the API on another origin", {
  pages: (origin) => ({
    '/': `<iframe src="${otherSite(origin)}/inner"></iframe>`,
    '/inner': form(`fetch('${origin}/graphql.json', { ${GRAPHQL} })`),
    '/graphql.json': json({ data: { order: 1 } }, CORS),
  }),
  ...SAVE_AND_PUBLISH,
  later: { '/graphql.json': json({ data: null, errors: [{ message: 'No stock' }] }, CORS) },
  ...failsAt(1, /graphql.json \(Order\), which answered 200 with an error "No stock"/),
});

flow('a form whose connection is dropped fails its step', {
  pages: { '/': `<form method=post action=/orders><button>Save</button></form>`, '/orders': { redirect: '/list' }, '/list': 'Orders' },
  actions: [SAVE],
  later: { '/orders': (request) => request.socket.destroy() },
  ...failsAt(1, /^Step 1 sent POST \/orders, which lost its connection \(net::.*\). At recording it answered 302.$/),
});

flow('a write that a worker sends is judged too', {
  pages: {
    '/': form(`worker.postMessage(0)`, `const worker = new Worker('/worker.js')`),
    '/worker.js': `onmessage = () => ${post('/save.json')}`,
    '/save.json': json({ success: true }),
  },
  ...SAVE_AND_PUBLISH,
  later: { '/save.json': json({ success: false }) },
  ...failsAt(1, /POST \/save.json, which answered 200 with an error/),
});

const nameForm = (rule) => `<form method=post action=/save><label>Name <input ${rule}></label><button>Save</button></form>`;

flow("the browser's own validation names the field and its message", {
  pages: { '/': nameForm(''), '/save': 'Saved' },
  actions: [fill(label('Name'), 'Acme'), SAVE],
  later: nameForm('pattern="[0-9]+"'),
  ...failsAt(2, /^Step 2 left a field invalid: "Name" \(Please match the requested format.\)/),
});

const antForm = (rules) => antDesign(5, `() => h(Form, { onFinish: () => ${post('/save.json')} },
  h(Form.Item, { label: '客户名称', name: 'name', rules: ${rules} }, h(antd.Input)), h(Button, { htmlType: 'submit' }, 'Save'))`);
const REQUIRED = `[{ required: true, message: '请输入名称' }]`;

flow('a form that Ant Design rejects names its field and message', {
  pages: { '/': antForm('[]'), '/save.json': '{}' },
  actions: [SAVE],
  later: antForm(REQUIRED),
  ...failsAt(1, 'Step 1 left a field invalid: "客户名称" (请输入名称). At recording there was no error.'),
});

flow('a field that turns invalid as it is typed fails the step that sends its form', {
  pages: { '/': antForm('[]'), '/save.json': '{}' },
  actions: [fill(label('客户名称'), '茶'), SAVE],
  later: antForm(`[{ min: 2, message: '至少两个字' }]`),
  ...failsAt(2, /^Step 2 left a field invalid: "客户名称" \(至少两个字\)/),
});

sharedFlow('a form that was rejected on purpose passes', { pages: antForm(REQUIRED), actions: [SAVE] });

flow('a form that was rejected on purpose, and now goes through, fails', {
  pages: { '/': antForm(REQUIRED), '/save.json': '{}' },
  actions: [SAVE],
  later: antForm('[]'),
  ...failsAt(1, /sent POST \/save.json, which answered 200. At recording the app refused it: it left a field invalid: "客户名称"/),
});

const toast = (kind, text) => elementPlus('new', `<el-button @click="later(() => $message.${kind}('${text}'), 200)">Save</el-button>
  <el-button @click="saw('published')">Publish</el-button>`, `{ later: (work, delay) => setTimeout(work, delay) }`);

flow('an error toast that comes late in place of a success fails its step by its severity', {
  pages: toast('success', '保存成功'),
  ...SAVE_AND_PUBLISH,
  later: toast('error', '请联系管理员'),
  ...failsAt(1, 'Step 1 showed the error "请联系管理员". At recording there was no error.'),
});

flow('an error that shows while the next step waits is put down to the step that caused it', {
  pages: form(`note.textContent = 'Order 7'`),
  actions: [click(button('Save')), assertText('Order'), assertText('Order 7'), click(button('Publish'))],
  sees: ['published'],
  later: form(`setTimeout(() => note.attachShadow({ mode: 'open' }).innerHTML = '<b role=alert style="color: red">Ask Mei</b>', 500)`),
  ...failsAt(1, /^Step 1 showed the error "Ask Mei"/),
  verify: ({ steps }) => assert.deepEqual(steps.map((step) => step.status), ['failed', 'passed']),
});

const opening = (page) => ({ '/': '<a href=/report>Report</a>', '/report': page, '/login': '<input type=password><button>登 录</button>' });

for (const [what, page, message] of [
  ['a blank page', '<div id=app></div><footer>© Shop</footer>', /left the page blank/],
  ['the sign-in page', { redirect: '/login' }, /ended at a sign-in page/],
]) {
  flow(`a last step that lands on ${what} fails`, {
    pages: opening('<h1>Report</h1>'),
    actions: [click(link('Report'), BRIEFLY)],
    later: opening(page),
    ...failsAt(1, message),
  });
}

flow('a frame that is back at sign-in fails the step in it', {
  pages: { ...opening('<h1>Report</h1>'), '/': '<h1>Admin</h1><iframe src=/inner width=600 height=300></iframe>', '/inner': '<a href=/report>Report</a>' },
  actions: [click(link('Report'), BRIEFLY)],
  later: { '/report': { redirect: '/login' } },
  ...failsAt(1, /ended at a sign-in page/),
});

flow('the last step is followed to a write that a timer sends', {
  pages: { '/': form(`setTimeout(() => ${post('/save.json')}, 600)`), '/save.json': '{}' },
  actions: [SAVE],
  later: { '/save.json': { status: 500 } },
  ...failsAt(1, /POST \/save.json, which answered 500/),
});

const popup = (kind) => form(`note.outerHTML = '<div class="swal2-popup swal2-icon-${kind}" aria-live=assertive style="position: fixed">' +
  '<h2 class=swal2-title>Ask Mei</h2><input class=swal2-input hidden><button>OK</button><button hidden>No</button></div>'`);

flow('a popup with fields that it does not use is an error by its icon', {
  pages: popup('success'),
  actions: [SAVE],
  later: popup('error'),
  ...failsAt(1, /showed the error "Ask Mei"/),
});

const FILE = { body: 'id\n7', headers: { 'content-type': 'text/csv', 'content-disposition': 'attachment; filename=orders.csv' } };
const blob = `Object.assign(document.createElement('a'), { href: URL.createObjectURL(new Blob(['7'])), download: 'a.csv' }).click()`;

flow('downloads by a link, a new tab and a blob pass while they come', {
  pages: { '/': `<a href=/file>Same</a> <a href=/file target=_blank>New</a>${form(blob)}`, '/file': FILE },
  actions: [click(link('Same')), click(link('New')), SAVE],
});

for (const [how, page] of [['a new tab', `<a href=/file target=_blank><button>Save</button></a>`], ['a blob', form(blob)]]) {
  flow(`a download by ${how} that no longer comes fails its step`, {
    pages: { '/': page, '/file': FILE },
    actions: [SAVE],
    later: form(''),
    ...failsAt(1, 'Step 1 brought no download. At recording it did.'),
  });
}

const POLLS = `setInterval(() => ${post('/unread.json')}, 900);
  (function poll() { fetch('/news.json').finally(() => setTimeout(poll, 120)) })()`;
const noisy = (origin, save) => ({
  '/': `<a href="${otherSite(origin)}/order">Order</a>`,
  '/order': form(`await ${post('/save.json')}; ${save}`, POLLS),
});

flow('polls, analytics, images, aborted requests and exceptions only warn', {
  pages: (origin) => ({ ...noisy(origin, `fetch('/cached.json'); fetch('/save.json')`), '/save.json': { delay: 1000 }, '/unread.json': '{}', '/news.json': '{}', '/cached.json': '{}' }),
  actions: [click(link('Order')), click(button('Save')), click(button('Publish'))],
  sees: ['published'],
  later: (origin) => ({
    ...noisy(origin, `${post('/collect')}; navigator.sendBeacon('/seen'); new Image().src = '/logo.png';
      fetch('/save.json', { signal: AbortSignal.timeout(20) }).catch(() => {}); chat.open()`),
    '/unread.json': { status: 503 },
    '/news.json': { status: 503 },
  }),
  verify: warnsOf(/unread.json answered 503/, /news.json answered 503/, /collect answered 404/, /logo.png/, /chat is not defined/, /cached.json was sent at recording/),
});

sharedFlow('red data, a question and a reworded success are no errors', {
  pages: form(`note.innerHTML = '<b role=status class=alert-success>Saved</b>'`),
  ...SAVE_AND_PUBLISH,
  later: form(`note.innerHTML = '<b role=status class=alert-success>Done, 0 failed</b> <span class="tag tag-error">Unpaid</span>' +
    '<table><tr><td class=failed>Payment failed</table><button class=btn-danger>Delete</button><i class=text-danger>-88.50</i>' +
    '<ul><li>Order 7<li>Order 8 <span style="color: red">支付失败</span></ul>'`),
  verify: warnsOf(/^A notice said "Done, 0 failed". At recording it said "Saved".$/),
});
