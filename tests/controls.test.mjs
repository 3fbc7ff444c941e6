// Each kind of action, on controls that make it awkward.
import assert from 'node:assert/strict';
import {
  BRIEFLY, assertText, button, check, click, css, doubleClick, drag, fill, hover, label, link, press, rightClick, role,
  row, scroll, startFlows, text, upload, within,
} from './support/index.mjs';

const { flow, sharedFlow } = await startFlows();

sharedFlow('a checkbox under its own decoration is checked through its label, and only if it has to be', {
  pages: `<label style="position: relative"><input type=checkbox style="opacity: 0" onchange="saw(checked)">
    <i style="position: absolute; inset: 0 auto 0 0; width: 22px; background: teal"></i> 同意</label>
    <span role=switch aria-label=Alerts aria-checked=false onclick="ariaChecked = 'true'; saw('on')">◯</span>`,
  actions: [check(label('同意')), check(label('同意')), check(role('switch', 'Alerts'))],
  sees: ['true', 'on'],
});

const toggle = (isOn) =>
  `<span role=switch aria-label=Alerts aria-checked=${isOn} onclick="ariaChecked = ariaChecked !== 'true'; saw(ariaChecked)">◯</span>`;

sharedFlow('a click that turns a switch on does not turn it off at replay', {
  pages: toggle(false),
  actions: [click(role('switch', 'Alerts'))],
  sees: ['true'],
  later: toggle(true),
  laterSees: [],
});

const card = (isOn) => `<p role=radio aria-checked=${isOn} onclick="ariaChecked = 'true'; saw('next')">Express</p>`;

sharedFlow('a click on a choice that is already made is still sent', {
  pages: card(false),
  actions: [click(role('radio', 'Express'))],
  sees: ['next'],
  later: card(true),
});

sharedFlow("hovering a row reveals that row's actions", {
  pages: `<style>li a { visibility: hidden } li:hover a { visibility: visible }</style>
    <ul>${['Oak', 'Elm'].map((name) => `<li><span>${name}</span> <a href="#" onclick="saw('${name}')">Rename</a>`).join('')}</ul>`,
  actions: [hover(text('Elm')), click(link('Rename'))],
  sees: ['Elm'],
});

sharedFlow('a double click, a right click and a chord each arrive once', {
  pages: `<p ondblclick="saw('double')">Cell</p><p oncontextmenu="saw('menu')">Sheet</p>
    <textarea aria-label=Formula onkeydown="if (event.altKey && event.key === 'Enter') saw('chord')"></textarea>`,
  actions: [doubleClick(text('Cell')), rightClick(text('Sheet')), press('Alt+Enter', label('Formula'))],
  sees: ['double', 'menu', 'chord'],
});

sharedFlow('a target between sticky bars, inside a smooth scroller, is scrolled to where it is free', {
  pages: `<div style="position: fixed; inset: 25% 0 0; z-index: 1; background: #ddd" onclick="saw('bar')"></div>
    <main style="height: 95vh; overflow: auto; scroll-behavior: smooth"><div style="height: 2500px"></div>
    <button onclick="saw('far')">Far</button><div style="height: 2500px"></div></main>`,
  actions: [click(button('Far'))],
  sees: ['far'],
});

sharedFlow("a click on a row avoids the button in the row's middle", {
  pages: `<table style="width: 600px"><tr onclick="saw('row')"><td style="width: 200px">Pine
    <td><button style="width: 200px" onclick="saw('delete'); event.stopPropagation()">Delete</button><td style="width: 200px">3</table>`,
  actions: [click(row('Pine'))],
  sees: ['row'],
});

sharedFlow('a menu that covers the page as it is pressed gets the press, and its backdrop nothing', {
  pages: `<div role=button onmousedown="saw('open'); veil.hidden = false">Sort</div>
    <div id=veil hidden style="position: fixed; inset: 0" onmouseup="event.target === this && saw('backdrop')">
    <button style="margin: 90px" onclick="saw('newest')">Newest</button></div>`,
  actions: [click(button('Sort')), click(button('Newest'))],
  sees: ['open', 'newest'],
});

sharedFlow('rich text is replaced, and a field can be emptied', {
  pages: `<div id=post contenteditable aria-label=正文><h2>Old</h2><ul><li>text</ul></div><input id=tag aria-label=Tag value=old>
    <textarea id=lines aria-label=Lines></textarea><button onclick="saw([post.innerText.trim(), tag.value, lines.value].join('|'))">Send</button>`,
  actions: [fill(label('正文'), '新的内容'), fill(label('Tag'), ''), fill(label('Lines'), 'one\r\ntwo'), click(button('Send'))],
  sees: ['新的内容||one\ntwo'],
});

const mask = (separator) => `<input id=code aria-label=Code value="9"><button onclick="saw(code.value)">Use</button><script>
  code.onkeydown = (event) => { event.preventDefault();
    code.value = event.key === 'Backspace' ? '' : [...code.value.replace(/\\W/g, ''), event.key.toUpperCase()].join('${separator}') }
  code.onbeforeinput = (event) => event.preventDefault()</script>`;

flow('a masked field is typed key by key, and must hold what it held at recording', {
  pages: mask('-'),
  actions: [fill(label('Code'), 'a7b', { keys: true, ...BRIEFLY }), click(button('Use'))],
  sees: ['A-7-B'],
  later: mask('/'),
  laterSees: [],
  fails: { step: 1, expected: 'A-7-B', actual: 'A/7/B' },
});

sharedFlow('dialogs get their answers, and an alert is recorded by itself', {
  pages: `<button onclick="saw(confirm('Archive?')); alert('Archived')">Archive</button>
    <button onclick="setTimeout(() => saw(prompt('Why?')), 100)">Explain</button><button onclick="alert('Hello'); saw('greeted')">Greet</button>`,
  actions: [click(button('Archive'), { dialog: { accept: true } }), click(button('Explain'), { dialog: { accept: true, text: '过期' } }), click(button('Greet'))],
  sees: ['true', '过期', 'greeted'],
});

sharedFlow("a click follows a button that a field's message pushes down as it is pressed", {
  pages: `<input aria-label=Mail onblur="hint.hidden = false"><p id=hint hidden>Checked</p><div><button onclick="saw('joined')">Join</button></div>`,
  actions: [fill(label('Mail'), 'a'), click(button('Join'))],
  sees: ['joined'],
});

sharedFlow('a double click reaches an item that its first click draws anew', {
  pages: `<ul onclick="if (event.detail === 1) innerHTML = '<li>plan.txt'" ondblclick="saw('opened')"><li>plan.txt</ul>`,
  actions: [doubleClick(text('plan.txt'))],
  sees: ['opened'],
});

const FILES = [{ name: '报表.csv', base64: btoa('1;2') }];
const REPORT_FILE = `saw([this.files[0].name, this.files[0].type, this.files[0].size].join(' '))`;

sharedFlow('files go to an input, and to one that a button makes outside the document', {
  pages: `<label>Sheet <input type=file onchange="${REPORT_FILE}"></label>
    <button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { ${REPORT_FILE} } }).click()">Import</button>`,
  actions: [upload(label('Sheet'), FILES), upload(button('Import'), FILES)],
  sees: ['报表.csv text/csv 3', '报表.csv text/csv 3'],
});

const COLLECT_GARBAGE = 'for (let round = 0; round < 40; round++) new ArrayBuffer(2 ** 24)';

sharedFlow('an input that a button makes and forgets outlives the collector, unseen by the page', {
  pages: `<button onclick="choose(); ${COLLECT_GARBAGE}; debugger">Import</button><script>onerror = () => saw('error');
    function choose() { Object.assign(document.createElement('input'), { type: 'file', onchange() { ${REPORT_FILE} } }).click() }</script>`,
  actions: [upload(button('Import'), FILES)],
  sees: ['报表.csv text/csv 3'],
  verify: ({ steps }) => assert.doesNotMatch(JSON.stringify(steps), /Uncaught/),
});

sharedFlow('an HTML drag carries its data to a column that has to be scrolled to', {
  pages: `<h3 draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'T-4')">Task four</h3><div style="height: 1500px"></div>
    <section aria-label=Review style="height: 90px" ondragover="event.preventDefault()" ondrop="saw(event.dataTransfer.getData('text/plain'))"></section>`,
  actions: [drag(text('Task four'), role('region', 'Review'))],
  sees: ['T-4'],
});

sharedFlow('a list that sorts itself during an HTML drag needs no drop', {
  pages: `<ul id=queue>${['Wash', 'Dry', 'Fold'].map((name) => `<li draggable=true style="padding: 12px" ondragstart="window.held = this"
    ondragover="held === this || this.after(held)" ondragend="saw([...queue.children].map((item) => item.innerText))">${name}`).join('')}</ul>`,
  actions: [drag(text('Wash'), text('Fold'))],
  sees: ['Dry,Fold,Wash'],
});

const board = (onStart) => `<p draggable=true ondragstart="${onStart}">Note</p><p style="padding: 40px" ondragover="event.preventDefault()" ondrop="saw('filed')">Folder</p>
  <div id=bin hidden style="position: fixed; inset: 50px 0 0" ondragover="event.preventDefault()" ondrop="saw('binned')">Drop here to discard</div>`;

flow('nothing is dropped on what comes to cover the destination', {
  pages: board(''),
  actions: [drag(text('Note'), text('Folder'), BRIEFLY)],
  sees: ['filed'],
  later: board('setTimeout(() => bin.hidden = false)'),
  laterSees: [],
  fails: { message: /covered by .*Drop here to discard/ },
});

sharedFlow('a pointer drag moves in steps, with a ghost under the pointer', {
  pages: `<b id=knob style="user-select: none">Knob</b><p id=end style="margin: 120px; width: 80px">Max</p>
    <i id=ghost style="position: fixed; width: 40px; height: 40px"></i><script>let moves = 0;
    knob.onpointerdown = (down) => { knob.setPointerCapture(down.pointerId);
      knob.onpointermove = ({ x, y }) => { moves++; ghost.style.left = x - 20 + 'px'; ghost.style.top = y - 20 + 'px' };
      knob.onpointerup = ({ x, y }) => saw(moves > 3 && document.elementsFromPoint(x, y).includes(end)) }</script>`,
  actions: [drag(text('Knob'), text('Max'))],
  sees: ['true'],
});

const virtualList = (first) => `<div id=view aria-label=Parts role=list style="height: 160px; overflow-y: scroll"><div id=tall style="height: 8000px; position: relative"></div></div>
  <script>view.onscroll = () => { const top = Math.floor(view.scrollTop / 40);
    tall.innerHTML = [0, 1, 2, 3, 4].map((n) => \`<div role=listitem style="position: absolute; height: 40px; top: \${(top + n) * 40}px">Part \${top + n + ${first}}
      <button onclick="saw(\${top + n + ${first}})">Pick</button></div>\`).join('') }; view.onscroll()</script>`;

sharedFlow('an item that has moved in a virtual list is found by scrolling', {
  pages: virtualList(500),
  actions: [scroll(2000, role('list', 'Parts')), click(within(role('listitem', undefined, { has_text: 'Part 551' }), button('Pick')))],
  sees: ['551'],
  later: virtualList(530),
});

sharedFlow('controls in nested shadow roots, and text passed into a slot, take input', {
  pages: `<x-card id=card></x-card><script>
    const outer = card.attachShadow({ mode: 'open' });
    outer.innerHTML = '<label>Zip <input></label><x-button>Look up</x-button><output></output>';
    const inner = outer.querySelector('x-button').attachShadow({ mode: 'open' });
    inner.innerHTML = '<button><slot></slot></button>';
    inner.firstChild.onclick = () => saw(outer.querySelector('output').value = 'Zip ' + outer.querySelector('input').value)</script>`,
  actions: [fill(label('Zip'), '310000'), click(button('Look up')), assertText('Zip 310000', css('output'))],
  sees: ['Zip 310000'],
});
