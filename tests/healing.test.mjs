// The page changes between recording and replay. Replay gets past what a person would, and stops where they would.
import assert from 'node:assert/strict';
import {
  BRIEFLY, button, click, css, fill, label, link, role, row, select, startFlows, within,
} from './support/index.mjs';

const { cuecast, flow } = await startFlows();

/** Healing holds back for half of a step's wait. */
const SOON = { timeout_ms: 4000 };

const says = (name, more = '') => `<button ${more} onclick="saw('${name}')">${name}</button>`;
const form = (submit) => `<form onsubmit="return false"><label>Title <input name=title></label>${says('Back', 'type=button')}${says(submit)}</form>`;

flow("a form's only submit button is healed to its new label, and the case is not rewritten", {
  pages: form('Create'),
  actions: [click(button('Create'), SOON)],
  sees: ['Create'],
  later: form('Add this note'),
  laterSees: ['Add this note'],
  healed: 1,
  async verify({ steps: [{ repairs: [repair] }], caseId }) {
    assert.match(JSON.stringify(repair.old), /Create/);
    assert.match(JSON.stringify(repair.new), /Add this note/);
    assert.match((await cuecast.call('get_case', { case_id: caseId })).steps[0].sentence, /"Create"/);
  },
});

for (const [level, options] of Object.entries({ run: { runOptions: { healing: false } }, step: { step: { healing: false } } })) {
  flow(`healing can be turned off for a ${level}`, {
    pages: form('Create'),
    actions: [click(button('Create'), { ...BRIEFLY, ...options.step })],
    sees: ['Create'],
    later: form('Add this note'),
    laterSees: [],
    runOptions: options.runOptions,
    fails: { kind: 'not_found' },
  });
}

flow('the page gets its chance to show the exact match first', {
  pages: form('Create'),
  actions: [click(button('Create'))],
  sees: ['Create'],
  later: `${form('Add this note')}<script>setTimeout(() => document.forms[0].insertAdjacentHTML('beforeend', \`${says('Create')}\`), 1200)</script>`,
});

const profile = (lang, [heading, nickname, clear, keep]) => `<html lang=${lang}><h1>${heading}</h1>
  <form onsubmit="saw(this.nick.value); return false"><label>${nickname} <input name=nick></label><button type=reset>${clear}</button><button>${keep}</button></form>`;

flow('a page that has changed language is followed', {
  pages: profile('zh-CN', ['个人资料', '昵称', '清空', '保存']),
  actions: [fill(label('昵称'), 'Yun', SOON), click(button('保存'), SOON)],
  sees: ['Yun'],
  later: profile('en', ['Profile', 'Nickname', 'Clear', 'Save']),
  healed: 2,
});

flow('a button that became a link, and a count that changed, are the same controls', {
  pages: `<nav>${says('Reports')}<a href="#todo" onclick="saw('todo')">待办 (4)</a><a href="#done">已办 (9)</a></nav>`,
  actions: [click(button('Reports'), SOON), click(link('待办 (4)'), SOON)],
  sees: ['Reports', 'todo'],
  later: `<nav><a href="#reports" onclick="saw('Reports')">Reports</a><a href="#todo" onclick="saw('todo')">待办 (17)</a><a href="#done">已办 (4)</a></nav>`,
  healed: 2,
});

const staff = (names, attributes = '') => `<table><tr><th>#<th>姓名<th>状态<th>操作${names.map((name, index) =>
  `<tr><td>${index + 1}<td>${name}<td>在职<td><button ${attributes} onclick="saw('${name}')">停用</button>`).join('')}</table>`;

flow('a row is followed through sorting and lost attributes, with no repair', {
  pages: staff(['张伟', '王芳', '李娜'], 'data-testid=suspend class=css-1x9fq2'),
  actions: [click(within(row('王芳'), button('停用')))],
  sees: ['王芳'],
  later: staff(['李娜', '王芳芳', '张伟', '王芳']),
});

const icons = (names) => names.map((name) => `<button onclick="saw('${name}')"><i class="fa fa-${name}" style="display: block; width: 14px; height: 14px"></i></button>`).join('');

flow('a nameless icon button is followed to its new place', {
  pages: icons(['print', 'copy', 'ban']),
  actions: [click(css('button:has(.fa-copy)'))],
  sees: ['copy'],
  later: icons(['copy', 'ban', 'link', 'print']),
});

flow('a twin that appears in another section is passed over', {
  pages: `<section><h2>Members</h2>${says('Invite')}</section>`,
  actions: [click(button('Invite'))],
  sees: ['Invite'],
  later: `<section><h2>Guests</h2><button onclick="saw('guest')">Invite</button></section><section><h2>Members</h2>${says('Invite')}</section>`,
});

const captioned = (names) => names.map((name) => `<div><span>${name}</span><div><input oninput="saw('${name}')"></div></div>`).join('');

flow('a field with no label is known by its caption', {
  pages: captioned(['长', '宽', '高']),
  actions: [fill(css('div:nth-of-type(2) > div > input'), '5')],
  sees: ['宽'],
  later: captioned(['重量', '高', '长', '宽']),
});

/** The run must fail at its last step, and the page must see nothing of that step. */
function refuses(name, { before = [], action, message = /./, ...rest }) {
  flow(name, { ...rest, actions: [...before, { ...action, ...BRIEFLY }], laterSees: rest.sees.slice(0, -1), fails: { step: before.length + 1, message } });
}

refuses('a row that is gone is not replaced by its neighbour', {
  pages: staff(['张伟', '王芳', '李娜']),
  action: click(within(row('王芳'), button('停用'))),
  sees: ['王芳'],
  later: staff(['张伟', '李娜']),
  message: /there is no row "王芳"/,
});

refuses('the only row is still a particular row', {
  pages: staff(['张伟']),
  action: click(button('停用')),
  sees: ['张伟'],
  later: staff(['李娜']),
});

refuses('the button that slid into its place is not taken', {
  pages: `<footer>${says('Preview', 'class=action')}${says('Send', 'class=action')}</footer>`,
  action: click(button('Preview')),
  sees: ['Preview'],
  later: `<footer>${says('Send', 'class=action')}</footer>`,
});

refuses('the same id does not outweigh the opposite meaning', {
  pages: says('启用', 'id=state'),
  action: click(button('启用')),
  sees: ['启用'],
  later: says('禁用', 'id=state'),
});

refuses('a submit button that now destroys is not healed', { pages: form('Update'), action: click(button('Update')), sees: ['Update'], later: form('Remove') });

refuses('a wider action is not healed', { pages: form('Archive'), action: click(button('Archive')), sees: ['Archive'], later: form('Archive all') });

const transfer = (opens) => `<button onclick="saw('asked'); sheet.hidden = ${!opens}">Transfer</button><button onclick="saw('page')">OK</button>
  <div id=sheet role=dialog aria-label="Confirm transfer" hidden><button onclick="saw('dialog')">OK</button></div>`;

refuses("a dialog's button is not found outside the dialog", {
  pages: transfer(true),
  before: [click(button('Transfer'))],
  action: click(within(role('dialog'), button('OK'))),
  sees: ['asked', 'dialog'],
  later: transfer(false),
});

const sizes = (last) => `<select aria-label=Size onchange="saw(value)"><option>1 kg<option>${last}</select>`;

refuses('an option that is gone is not replaced by a like one', {
  pages: sizes('5 kg'),
  action: select(label('Size'), '5 kg'),
  sees: ['5 kg'],
  later: sizes('50 kg'),
  message: /no such option/,
});

const phones = (kinds) => kinds.map((kind) => `<label>${kind} phone <input type=tel oninput="saw('${kind}')"></label>`).join('');

refuses('a field that is gone is not replaced by its sibling', {
  pages: phones(['Home', 'Work']),
  action: fill(label('Home phone'), '1'),
  sees: ['Home'],
  later: phones(['Work']),
});
