// Real component libraries, upgraded between recording and replay.
import { button, check, click, css, fill, label, placeholder, row, select, startFlows, text, within } from './support/index.mjs';
import { antDesign, elementPlus } from './support/libraries.mjs';

const { flow } = await startFlows();

const onAnt = (name, app, rest) => flow(`Ant Design 4 to 5: ${name}`, { pages: antDesign(4, app), later: antDesign(5, app), ...rest });
const onElement = (name, template, state, rest) =>
  flow(`Element Plus 2.3 to 2.9: ${name}`, { pages: elementPlus('old', template, state), later: elementPlus('new', template, state), ...rest });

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

flow('Element Plus 2.3: a select whose search box lies over its display is pressed on its frame', {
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
