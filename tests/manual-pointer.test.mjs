// How clicks, hovers and drags become steps. Each test checks the saved steps, and what the page sees when they replay.
import assert from 'node:assert/strict';
import { startManualRecording } from './support/manual.mjs';
import { otherSite } from './support/index.mjs';
import { antDesign, elementPlus } from './support/libraries.mjs';

const { arrived, manualFlow, testReplays, engine, untilEffects } = await startManualRecording();

const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const middle = async (locator) => locator.boundingBox().then(({ x, y, width, height }) => [x + width / 2, y + height / 2]);

async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 6 });
  await page.mouse.up();
}

manualFlow("a click on a checkbox's label, or on the span that covers it, is one step with the final state", {
  pages: `<body onchange="saw(event.target.id + ' ' + event.target.checked)"><input type=checkbox id=gift><label for=gift>Gift wrap</label>
    <label style="position: relative"><input type=checkbox id=news checked style="opacity: 0">
      <span style="position: absolute; left: 0; width: 22px; height: 22px; background: teal"></span> Newsletter</label>
    <button role=switch aria-label=Dark aria-checked=false onclick="this.ariaChecked = this.ariaChecked !== 'true'; saw('dark ' + this.ariaChecked)">◐</button>`,
  async act({ page }) {
    await page.getByText('Gift wrap').click();
    await page.locator('span').click();
    await page.getByRole('switch').click();
    await engine.until((view) => view.steps[2]?.sentence.en.startsWith('Check'));
  },
  steps: ['Check the checkbox "Gift wrap"', 'Uncheck the checkbox "Newsletter"', 'Check the switch "Dark"'],
  sees: ['gift true', 'news false', 'dark true'],
});

manualFlow('a double click is one step, and quick clicks on two buttons are two', {
  pages: `<p ondblclick="saw('renaming')">Draft</p><button onclick="saw('one')">One</button><button onclick="saw('two')">Two</button>`,
  async act({ page }) {
    await page.getByText('Draft').dblclick();
    const [one, two] = [await middle(button(page, 'One')), await middle(button(page, 'Two'))];
    await page.mouse.click(...one);
    await page.mouse.click(...two);
  },
  steps: ['Double-click the text "Draft"', 'Click the button "One"', 'Click the button "Two"'],
  sees: ['renaming', 'one', 'two'],
});

manualFlow('a select that mounts a backdrop on mousedown is recorded as the element pressed, and a native one as a choice', {
  pages: `<div role=combobox aria-label=Size onmousedown="layer.hidden = false" style="width: 200px; border: solid">Small</div>
    <label>Colour <select onchange="saw(this.value)"><option>Red<option>Green</select></label>
    <div id=layer hidden style="position: fixed; inset: 0"><ul role=listbox style="margin-top: 60px; background: white">
      <li role=option onclick="saw('large'); layer.hidden = true">Large</ul></div>`,
  async act({ page }) {
    await page.mouse.click(...(await middle(page.getByLabel('Size'))));
    await page.getByText('Large').click();
    await page.getByLabel('Colour').focus();
    await page.keyboard.press('g');
  },
  steps: ['Click the field "Size"', /^Click the option "Large"/, 'Select "Green" in the list "Colour"'],
  sees: ['large', 'Green'],
});

manualFlow('a hover that opens a menu or reveals the actions of a row is a step, by CSS or by script, and no other hover is', {
  pages: `<style>nav li { display: inline-block; position: relative; width: 120px } nav ul ul { display: none; position: absolute; padding: 0 }
      nav li:hover ul { display: block } tr button { visibility: hidden } tr:hover button { visibility: visible } td { padding: 8px 30px }</style>
    <nav><ul><li><a href=#r>Reports</a><ul><li><a href=#d>Daily</a></ul><li><a href=#s>Stock</a><ul><li><a href=#c onclick="saw('count')">Count</a></ul></ul></nav>
    <p style="margin-top: 40px">Overview</p>
    <table><tr><th>Site<th>State<th>${['Fir', 'Ash', 'Yew'].map((name) => `<tr><td>${name}<td>Live<td><button onclick="saw('retire ${name}')">Retire</button>`).join('')}</table>
    <button id=more onmouseenter="setTimeout(() => menu.hidden = false, 100)">More</button>
    <div id=menu role=menu hidden style="position: absolute"><div role=menuitem onclick="saw('export')">Export</div></div>`,
  async act({ page }) {
    await page.getByText('Reports').hover();
    await page.getByText('Stock').hover();
    await page.getByText('Count').click();
    for (const text of ['Overview', 'Fir', 'Ash']) await page.getByText(text).hover();
    await button(page, 'Retire').click();
    await button(page, 'More').hover();
    await page.getByText('Export').click();
  },
  steps: [
    'Hover over the link "Stock"', /^Click the link "Count"/, 'Hover over the row "Ash"', 'Click the button "Retire" in the row "Ash"',
    'Hover over the button "More"', /^Click the menu item "Export"/,
  ],
  sees: ['count', 'retire Ash', 'export'],
});

manualFlow('a link, a button that routes and a button that goes back are clicks, with the navigation as their effect', {
  pages: {
    '/': '<a href=/orders>Orders</a>',
    '/orders': `<button onclick="history.pushState(0, '', '/orders/7'); saw('routed')">Open</button>
      <button onclick="history.back()">Back</button><script>onpopstate = () => saw('back')</script>`,
  },
  async act({ page }) {
    await page.getByRole('link').click();
    await page.waitForURL(/orders/);
    await arrived(page);
    await untilEffects((effects) => effects.navigates);
    await button(page, 'Open').click();
    await untilEffects((effects) => effects.routes);
    await button(page, 'Back').click();
  },
  steps: ['Click the link "Orders"', 'Click the button "Open"', 'Click the button "Back"'],
  sees: ['routed', 'back'],
  check: ([link, ...buttons]) => assert.ok(link.effects.navigates && buttons.every((step) => step.effects.routes)),
});

manualFlow('a click on an icon is its button, and what the page clicks by itself is no step', {
  pages: `<button aria-label=Delete onclick="hidden_one.click()"><svg width=24 height=24><circle cx=12 cy=12 r=12 /></svg></button>
    <button id=hidden_one hidden onclick="saw('by the page')">Hidden</button>`,
  async act({ page }) {
    await page.locator('circle').click();
  },
  steps: ['Click the button "Delete"'],
  sees: ['by the page'],
});

manualFlow('a right click is one step, and its menu still works', {
  pages: `<p oncontextmenu="menu.hidden = false; return false">report.pdf</p>
    <div id=menu role=menu hidden><div role=menuitem onclick="saw('renamed')">Rename</div></div>`,
  async act({ page }) {
    await page.getByText('report.pdf').click({ button: 'right' });
    await page.getByText('Rename').click();
  },
  steps: ['Right-click the text "report.pdf"', /^Click the menu item "Rename"/],
  sees: ['renamed'],
});

manualFlow("Ant Design's select, cascader, tree, date picker and hover menu give the visible option, tied to its trigger", {
  pages: antDesign(5, `() => {
    const options = ['一号仓', '二号仓'].map((value) => ({ value }));
    const regions = [{ value: 'zj', label: '浙江', children: [{ value: 'nb', label: '宁波' }] }];
    return h(Form, null, h(Form.Item, { label: '调入', name: 'into' }, h(Select, { options, onChange: saw })),
      h(Form.Item, { label: '地区', name: 'region' }, h(Cascader, { options: regions, onChange: saw })),
      h(Tree, { defaultExpandAll: true, onSelect: saw, treeData: ['研发', '销售'].map((key) => ({ key, title: key, children: [{ key: key + '一组', title: '一组' }] })) }),
      h(DatePicker, { defaultValue: dayjs('2031-05-06'), onChange: (_, day) => saw(day) }),
      h(antd.Dropdown, { menu: { items: [{ key: 'export', label: '导出' }], onClick: ({ key }) => saw(key) } }, h(Button, null, '更多操作')));
  }`),
  async act({ page }) {
    // A popup stands still for some frames before it slides open, which Playwright takes for rest and no person would.
    const opened = (name) => page.locator(`.ant-${name}:not([class*=ant-slide])`);
    await page.getByLabel('调入').click();
    await opened('select-dropdown').getByTitle('二号仓').click();
    await page.getByLabel('地区').click();
    await opened('cascader-dropdown').getByText('浙江').click();
    await page.getByText('宁波').click();
    await page.getByText('一组').last().click();
    await page.getByPlaceholder('Select date').click();
    await opened('picker-dropdown').getByTitle('2031-05-02').click();
    await page.getByText('更多操作').hover();
    await opened('dropdown').getByText('导出').click();
  },
  steps: [
    'Click the field "调入"', /"二号仓" in the popup of "调入"$/, 'Click the field "地区"', /"浙江" in the popup of "地区"$/, /^Click .*"宁波".* of "地区"$/,
    /"一组" under "销售"$/, 'Click the field "Select date"', /"2" in 2031-05/, 'Hover over the button "更多操作"', /^Click the menu item "导出"/,
  ],
  sees: ['二号仓', 'zj,nb', '销售一组', '2031-05-02', 'export'],
});

manualFlow("Element Plus's select, cascader, date picker and slider do the same", {
  pages: elementPlus('new', `<el-form><el-form-item label="楼层"><el-select v-model="floor" @change="saw">
      <el-option v-for="name in ['一层', '二层']" :value="name"></el-option></el-select></el-form-item>
    <el-form-item label="地区"><el-cascader v-model="region" :options="regions" @change="saw"></el-cascader></el-form-item>
    <el-date-picker v-model="day" value-format="YYYY-MM-DD" placeholder="Due" @change="saw"></el-date-picker>
    <el-slider v-model="share" aria-label="Share" :step="10" style="width: 400px" @change="saw"></el-slider></el-form>`,
  `{ floor: '', region: [], day: '2031-05-06', share: 0, regions: [{ value: 'zj', label: '浙江', children: [{ value: 'nb', label: '宁波' }] }] }`),
  async act({ page }) {
    const [x, y] = await middle(page.getByRole('slider'));
    await drag(page, [x, y], [x + 280, y + 25]);
    await page.locator('.el-select').click();
    await page.getByText('二层').click();
    await page.locator('.el-cascader').click();
    await page.getByText('浙江').click();
    await page.getByText('宁波').click();
    await page.getByPlaceholder('Due').click();
    await page.getByText('14', { exact: true }).click();
  },
  steps: [
    /^Drag the .*"Share"/, 'Click the field "楼层"', /"二层" in the popup of "楼层"$/, 'Click the field "地区"', /"浙江" in the popup/, /"宁波"/,
    'Click the field "Due"', /"14" in 2031-05/,
  ],
  sees: ['70', '二层', 'zj,nb', '2031-05-14'],
});

let visits = 0;
manualFlow('Edit in a row or a card is known by its record, and not by its position, status or date', {
  pages: {
    '/'() {
      const [names, status, date] = visits++ ? [['Yew', 'Fir', 'Ash'], 'Paid', '2031-06-01'] : [['Fir', 'Ash', 'Yew'], 'Open', '2031-05-06'];
      const edit = (what) => `<button onclick="saw('${what}')">Edit</button>`;
      return `<table><tr><th>Status<th>Customer<th>Date<th>${names.map((name) => `<tr><td>${status}<td>${name}<td>${date}<td>${edit(`row ${name}`)}`).join('')}</table>
        <div>${names.map((name) => `<div class=card><h3>${name} Street</h3><p>${status}</p>${edit(`card ${name}`)}</div>`).join('')}</div>`;
    },
  },
  async act({ page }) {
    await page.locator('tr button').nth(1).click();
    await page.locator('.card button').first().click();
  },
  steps: ['Click the button "Edit" in the row "Ash"', 'Click the button "Edit" in the card "Fir Street"'],
  sees: ['row Ash', 'card Fir'],
});

manualFlow('dragging a card, by HTML or by pointer events, is a drag, and a range is its value', {
  pages: `<style>section { display: inline-block; width: 200px; height: 160px; border: solid; vertical-align: top }</style>
    <section aria-label=Open><p draggable=true ondragstart="event.dataTransfer.setData('text', 'Invoice')">Invoice</p>
      <p style="cursor: grab; user-select: none" onpointerdown="window.onpointerup = (up) => { window.onpointerup = null; saw('Refund in ' + up.target.ariaLabel) }">Refund</p></section>
    <section aria-label=Done ondragover="return false" ondrop="saw(event.dataTransfer.getData('text') + ' in Done')"></section>
    <input type=range aria-label=Volume max=4 value=0 onchange="saw('volume ' + this.value)">`,
  async act({ page }) {
    const done = await middle(page.getByLabel('Done'));
    await drag(page, await middle(page.getByText('Invoice')), done);
    await drag(page, await middle(page.getByText('Refund')), done);
    const [x, y] = await middle(page.getByLabel('Volume'));
    await drag(page, [x - 56, y], [x, y]);
  },
  steps: [/^Drag the text "Invoice".* onto the .*"Done"$/, /^Drag the text "Refund".* onto the .*"Done"$/, 'Fill the field "Volume" with "2"'],
  sees: ['Invoice in Done', 'Refund in Done', 'volume 2'],
});

manualFlow('steps in a frame that closes on the click, a shadow root, a popup and a modal dialog replay', {
  pages: (origin) => ({
    '/': `<iframe id=frame title=Payment src="${otherSite(origin)}/pay"></iframe><div id=host></div>
      <button onclick="window.open('/consent')">Connect</button><button onclick="modal.showModal()">Close account</button>
      <dialog id=modal><h2>Sure?</h2><button onclick="saw('closed'); modal.close()">Yes</button></dialog>
      <script>onmessage = ({ data }) => { frame.remove(); saw(data) };
        host.attachShadow({ mode: 'open' }).innerHTML = '<button onclick="saw(\\'shadow\\')">Redeem</button>'</script>`,
    '/pay': `<input id=field aria-label=Amount><button onclick="parent.postMessage('paid ' + field.value, '*')">Pay</button>`,
    '/consent': `<button onclick="saw('allowed'); window.close()">Allow</button>`,
  }),
  async act({ page, app }) {
    await page.frameLocator('iframe').getByLabel('Amount').click();
    await page.keyboard.type('12');
    await button(page.frameLocator('iframe'), 'Pay').click();
    await app.waitFor('paid 12');
    await button(page, 'Redeem').click();
    const [popup] = await Promise.all([page.waitForEvent('popup'), button(page, 'Connect').click()]);
    await arrived(popup);
    const allow = await middle(button(popup, 'Allow'));
    await Promise.all([popup.waitForEvent('close'), popup.mouse.click(...allow).catch(() => {})]);
    await untilEffects((effects) => effects.closes_tab);
    await button(page, 'Close account').click();
    await button(page, 'Yes').click();
  },
  steps: [
    'Fill the field "Amount" in the frame "Payment" with "12"', 'Click the button "Pay" in the frame "Payment"', 'Click the button "Redeem"',
    'Click the button "Connect"', 'Click the button "Allow"', 'Click the button "Close account"', 'Click the button "Yes" in the dialog "Sure?"',
  ],
  sees: ['paid 12', 'shadow', 'allowed', 'closed'],
  check: (steps) => assert.ok(steps[3].effects.opens_tab && steps[4].effects.closes_tab),
});

manualFlow('a scroll is a step where it loads more, and closing a tab is one', {
  pages: {
    '/': `<div role=region aria-label=Feed style="height: 100px; overflow: auto"
        onscroll="if (this.scrollTop > 190 && this.children.length < 2) { this.append(more.content); saw('loaded') }"><div style="height: 300px">Today</div></div>
      <template id=more><p><a href=/older target=_blank>Older</a></template><button onclick="saw('done')">Done</button>`,
    '/older': `<button onclick="saw('read')">Read</button>`,
  },
  async act({ page, app }) {
    await page.getByLabel('Feed').hover();
    await page.mouse.wheel(0, 200);
    await app.waitFor('loaded');
    const [tab] = await Promise.all([page.context().waitForEvent('page'), page.getByText('Older').click()]);
    await tab.waitForURL(/older/);
    await arrived(tab);
    await button(tab, 'Read').click();
    await tab.close({ runBeforeUnload: true });
    const { steps } = await engine.until((view) => view.steps.at(-1)?.sentence.en.startsWith('Press'));
    assert.deepEqual(steps.flatMap((step) => step.warnings), []);
    await button(page, 'Done').click();
  },
  steps: [/^Scroll the .*"Feed" to 200 px$/, 'Click the link "Older"', 'Click the button "Read"', 'Press Control+w', 'Click the button "Done"'],
  sees: ['loaded', 'read', 'done'],
});

testReplays();
