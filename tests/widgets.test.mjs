// Grids, calendars, editors and selects of real libraries, whose DOM is not what a person sees.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  BRIEFLY, button, check, click, css, fill, label, placeholder, role, row, select, startFlows, text, within,
} from './support/index.mjs';
import { antDesign, elementPlus } from './support/libraries.mjs';

const { flow, sharedFlow, recordOn } = await startFlows();

const load = (...files) => files.map((file) =>
  (file.endsWith('.css') ? `<link rel=stylesheet href="/npm/${file}">` : `<script src="/npm/${file}"></script>`)).join('');

const layui = (html, script) => `${load('layui/dist/css/layui.css', 'layui/dist/layui.js')}<div style="width: 700px">${html}</div>
  <script>layui.use(() => { ${script} })</script>`;

const stock = (names) => layui('<table id=stock></table>', `
  layui.table.render({ elem: '#stock', data: ${JSON.stringify(names.map((name) => ({ name, count: 5 })))}, cols: [[
    { type: 'numbers', fixed: 'left' }, { field: 'name', title: '品名', width: 400 }, { field: 'count', title: '数量', width: 400, edit: 'text' },
    { title: '操作', fixed: 'right', width: 100, templet: ({ name }) => \`<button onclick="saw('\${name}')">报废</button>\` }]] })`);
const SCRAP_NUTS = click(within(row('螺母'), button('报废')), BRIEFLY);

sharedFlow('a row with columns fixed on both sides is followed', {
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

sharedFlow('a calendar that opens on another month is turned to the recorded one', {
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
  sharedFlow(`a fill replaces all the text of ${name}, and nothing is indented or closed for it`, {
    pages: `${scripts}<h1>Rule</h1><div id=box style="height: 320px; width: 600px"></div><button onclick="saw(editor.getValue())">Run</button>
      <script>let editor; ${start}</script>`,
    actions: [fill(css(selector), CODE), click(button('Run'))],
    sees: [CODE],
  });
}

const people = (fields) => `${load('jquery/dist/jquery.min.js', 'select2/dist/css/select2.min.css', 'select2/dist/js/select2.min.js')}
  ${fields.map((name) => `<p><label for=${name}>${name}</label> <select id=${name}><option></option><option>Kim<option>Lee</select>`).join('')}
  <script>$('select').select2({ width: 200 }).on('change', ({ target }) => saw(target.id + ' ' + target.value))</script>`;

sharedFlow('a select works through the widget that replaces it', {
  pages: people(['Author', 'Editor']),
  actions: [select(label('Editor'), 'Lee')],
  sees: ['Editor Lee'],
  later: people(['Editor', 'Author']),
});

sharedFlow('a checkbox that is only drawn can be checked', {
  pages: layui('<form class=layui-form><input type=checkbox title=加急 checked><input type=checkbox title=保价></form>',
    `layui.form.on('checkbox', ({ elem }) => saw(elem.title))`),
  actions: [check(role('checkbox', '加急')), check(role('checkbox', '保价'))],
  sees: ['保价'],
});

// These libraries are upgraded between recording and replay.

const onAnt = (name, app, rest) => sharedFlow(`Ant Design 4 to 5: ${name}`, { pages: antDesign(4, app), later: antDesign(5, app), ...rest });
const onElement = (name, template, state, rest) =>
  sharedFlow(`Element Plus 2.3 to 2.9: ${name}`, { pages: elementPlus('old', template, state), later: elementPlus('new', template, state), ...rest });

onAnt('two selects with the same options, and a cascader', `() => {
  const options = ['一号仓', '二号仓', '三号仓'].map((value) => ({ value }));
  const regions = [{ value: 'zj', label: '浙江', children: [{ value: 'hz', label: '杭州' }, { value: 'nb', label: '宁波' }] }];
  return h(Form, { onFinish: (values) => saw(Object.values(values).join()) },
    h(Form.Item, { label: '调出', name: 'out', initialValue: '一号仓' }, h(Select, { options })),
    h(Form.Item, { label: '调入', name: 'into' }, h(Select, { options })),
    h(Form.Item, { label: '地区', name: 'region' }, h(Cascader, { options: regions })), h(Button, { htmlType: 'submit' }, '保存'));
}`, {
  actions: [select(label('调出'), '三号仓'), select(label('调入'), '二号仓'), click(label('地区')), click(text('浙江')), click(text('宁波')), click(button('保存'))],
  sees: ['三号仓,二号仓,zj,nb'],
});

onAnt("a table row's checkbox, and its confirmation dialog", `() => h(Table, {
  rowSelection: { onChange: (keys) => saw('picked ' + keys) }, dataSource: ['Fir', 'Ash', 'Yew'].map((key) => ({ key, state: 'Live' })),
  columns: [{ title: 'Site', dataIndex: 'key' }, { title: 'State', dataIndex: 'state' }, { title: '', render: ({ key }) =>
    h(Button, { onClick: () => Modal.confirm({ title: 'Retire ' + key + '?', onOk: () => saw('retired ' + key) }) }, 'Retire') }] })`, {
  actions: [check(within(row('Yew'), css('input'))), click(within(row('Ash'), button('Retire'))), click(button('OK'))],
  sees: ['picked Yew', 'retired Ash'],
});

onAnt('a leaf with a twin under another branch, and a day of a calendar', `() => [
  h(Tree, { defaultExpandAll: true, onSelect: ([key]) => saw(key),
    treeData: ['研发', '销售'].map((key) => ({ key, title: key, children: [{ key: key + '一组', title: '一组' }] })) }),
  h(DatePicker, { defaultValue: (antd.version < '5' ? moment : dayjs)('2031-05-06'), onChange: (_, day) => saw(day) })]`, {
  actions: [click(within(css('.ant-tree-treenode:nth-child(4)'), text('一组'))), click(placeholder('Select date')), click(css('td[title="2031-05-02"]'))],
  sees: ['销售一组', '2031-05-02'],
});

onElement('a select and a checkbox in a dialog that a table row opens', `
  <el-table :data="rows"><el-table-column prop="name" label="名称"></el-table-column><el-table-column label="操作">
    <template #default="{ row }"><el-button @click="editing = row.name">编辑</el-button></template></el-table-column></el-table>
  <el-dialog :model-value="Boolean(editing)" title="编辑设备"><el-form>
    <el-form-item label="楼层"><el-select v-model="floor"><el-option v-for="name in ['一层', '二层']" :value="name"></el-option></el-select></el-form-item>
    <el-checkbox v-model="shared">共享</el-checkbox><el-button @click="saw([editing, floor, shared].join())">确定</el-button></el-form></el-dialog>`,
`{ rows: [{ name: '打印机' }, { name: '投影仪' }], editing: '', floor: '', shared: false }`, {
  actions: [click(within(row('投影仪'), button('编辑'))), select(label('楼层'), '二层'), check(label('共享')), click(button('确定'))],
  sees: ['投影仪,二层,true'],
});

sharedFlow('Element Plus 2.3: a select whose search box lies over its display is pressed on its frame', {
  pages: elementPlus('old', `<el-select v-model="skills" multiple filterable style="width: 240px" @change="saw">
    <el-option v-for="name in ['Rust', 'SQL']" :value="name"></el-option></el-select>`, '{ skills: [] }'),
  actions: [click(css('.el-select')), click(text('SQL'))],
  sees: ['SQL'],
});

onElement('a tree and a date picker', `<el-tree :data="tree" @node-click="(node) => node.id && saw(node.id)"></el-tree>
  <el-date-picker v-model="day" value-format="YYYY-MM-DD" placeholder="Due" @change="saw"></el-date-picker><el-input v-model="note" placeholder="Note" @input="saw"></el-input>`,
`{ day: '2031-05-06', note: '', tree: ['North', 'South'].map((label) => ({ label, children: [{ label: 'Depot', id: label + ' depot' }] })) }`, {
  actions: [click(text('South')), click(text('Depot')), click(placeholder('Due')), click(text('14')), fill(placeholder('Note'), 'ok')],
  sees: ['South depot', '2031-05-14', 'ok'],
});
