// Grids, calendars, editors and selects of real libraries, whose DOM is not what a person sees.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  BRIEFLY, button, check, click, css, fill, label, placeholder, role, row, select, startFlows, text, within,
} from './support/index.mjs';
import { elementPlus } from './support/libraries.mjs';

const { flow, recordOn } = await startFlows();

const load = (...files) => files.map((file) =>
  (file.endsWith('.css') ? `<link rel=stylesheet href="/npm/${file}">` : `<script src="/npm/${file}"></script>`)).join('');

const layui = (html, script) => `${load('layui/dist/css/layui.css', 'layui/dist/layui.js')}<div style="width: 700px">${html}</div>
  <script>layui.use(() => { ${script} })</script>`;

const stock = (names) => layui('<table id=stock></table>', `
  layui.table.render({ elem: '#stock', data: ${JSON.stringify(names.map((name) => ({ name, count: 5 })))}, cols: [[
    { type: 'numbers', fixed: 'left' }, { field: 'name', title: '品名', width: 400 }, { field: 'count', title: '数量', width: 400, edit: 'text' },
    { title: '操作', fixed: 'right', width: 100, templet: ({ name }) => \`<button onclick="saw('\${name}')">报废</button>\` }]] })`);
const SCRAP_NUTS = click(within(row('螺母'), button('报废')), BRIEFLY);

flow('a row with columns fixed on both sides is followed', {
  pages: stock(['螺栓', '螺母', '垫片']),
  actions: [{ ...SCRAP_NUTS, timeout_ms: undefined }],
  sees: ['螺母'],
  later: stock(['铆钉', '垫片', '螺母']),
});

test('a snapshot shows such a row whole, with a ref for its editable cell', async (context) => {
  const { recording } = await recordOn(context, stock(['螺栓', '螺母']));
  await recording.act({ action: 'assert_text', value: '螺母' });
  const { snapshot } = await recording.getSnapshot();
  const rows = snapshot.outline.split('\n').filter((line) => line.includes('报废')).map((line) => line.split(': ')[1].replace(/\[\w+\]/g, '[]'));
  assert.deepEqual(rows, ['"1" | "螺栓" | "5" [] | button "报废" []', '"2" | "螺母" | "5" [] | button "报废" []']);
});

const takings = (days) => elementPlus('new', `<el-table :data="rows"><el-table-column prop="day" label="日期"></el-table-column><el-table-column label="操作">
  <template #default="{ row }"><el-button @click="saw(row.day)">退款</el-button></template></el-table-column></el-table>`,
`{ rows: ${JSON.stringify(days.map((day) => ({ day: `2031-03-0${day}` })))} }`);

flow("a row that has only a date is not taken for another day's", {
  pages: takings([1, 2, 3]),
  actions: [click(within(row('2031-03-02'), button('退款')), BRIEFLY)],
  sees: ['2031-03-02'],
  later: takings([1, 3, 4]),
  laterSees: [],
  fails: { message: /there is no row "2031-03-02"/ },
});

const picker = (month) => elementPlus('new',
  '<el-date-picker v-model="day" placeholder="到期日" value-format="YYYY-MM-DD" :default-value="opens" @change="saw"></el-date-picker>',
  `{ day: '', opens: new Date(2031, ${month - 1}, 1) }`);

flow('a calendar that opens on another month is turned to the recorded one', {
  pages: picker(11),
  actions: [click(placeholder('到期日')), click(text('15'))],
  sees: ['2031-11-15'],
  later: picker(14),
});

const CODE = '{\n  "name": "茶",\n  "tags": ["a", "b"]\n}';
const EDITORS = {
  CodeMirror: [load('codemirror/lib/codemirror.css', 'codemirror/lib/codemirror.js'), `editor = CodeMirror(box, { value: 'old' })`, '.CodeMirror'],
  Ace: [load('ace-builds/src-min/ace.js'), `editor = ace.edit(box, { value: 'old' })`, '.ace_editor'],
  Monaco: [load('monaco-editor/min/vs/loader.js'), `require.config({ paths: { vs: '/npm/monaco-editor/min/vs' } });
    require(['vs/editor/editor.main'], () => editor = monaco.editor.create(box, { value: 'old' }))`, '.monaco-editor'],
};

for (const [name, [scripts, start, selector]] of Object.entries(EDITORS)) {
  flow(`a fill replaces all the text of ${name}, and nothing is indented or closed for it`, {
    pages: `${scripts}<h1>Rule</h1><div id=box style="height: 320px; width: 600px"></div><button onclick="saw(editor.getValue())">Run</button>
      <script>let editor; ${start}</script>`,
    actions: [fill(css(selector), CODE), click(button('Run'))],
    sees: [CODE],
  });
}

const people = (fields) => `${load('jquery/dist/jquery.min.js', 'select2/dist/css/select2.min.css', 'select2/dist/js/select2.min.js')}
  ${fields.map((name) => `<p><label for=${name}>${name}</label> <select id=${name}><option></option><option>Kim<option>Lee</select>`).join('')}
  <script>$('select').select2({ width: 200 }).on('change', ({ target }) => saw(target.id + ' ' + target.value))</script>`;

flow('a select works through the widget that replaces it', {
  pages: people(['Author', 'Editor']),
  actions: [select(label('Editor'), 'Lee')],
  sees: ['Editor Lee'],
  later: people(['Editor', 'Author']),
});

flow('a checkbox that is only drawn can be checked', {
  pages: layui('<form class=layui-form><input type=checkbox title=加急 checked><input type=checkbox title=保价></form>',
    `layui.form.on('checkbox', ({ elem }) => saw(elem.title))`),
  actions: [check(role('checkbox', '加急')), check(role('checkbox', '保价'))],
  sees: ['保价'],
});
