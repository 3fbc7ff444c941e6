// How typing, URLs, files and dialogs become steps. Each test checks the saved steps and their replay.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chooseFile, startManualRecording } from './support/manual.mjs';
import { STRICT_CSP, scratch } from './support/index.mjs';

const { arrived, manualFlow, testReplays, engine, untilEffects } = await startManualRecording();

const devTools = (page) => page.context().newCDPSession(page);
const button = (scope, name) => scope.getByRole('button', { name, exact: true });

manualFlow('Chinese typed through an IME is one fill, and the Enter that accepts a candidate is no step', {
  pages: `<label>客户 <input id=field onkeydown="event.key === 'Enter' && !event.isComposing && saw('enter')"></label>
    <button onclick="saw(field.value)">保存</button>`,
  async act({ page }) {
    const ime = await devTools(page);
    await page.getByLabel('客户').click();
    for (const [spelling, word] of [['zhang', '张'], ['san', '三']]) {
      for (let length = 1; length <= spelling.length; length++) {
        await ime.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Process', windowsVirtualKeyCode: 229 });
        await ime.send('Input.imeSetComposition', { text: spelling.slice(0, length), selectionStart: length, selectionEnd: length });
      }
      await ime.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
      await ime.send('Input.insertText', { text: word });
    }
    await button(page, '保存').click();
  },
  steps: ['Fill the field "客户" with "张三"', 'Click the button "保存"'],
  sees: ['张三'],
});

manualFlow('typing with corrections, a paste and a character that needs Alt is one fill with the final value', {
  pages: `<label>Email <input id=field value=".test"></label><button onclick="saw(field.value)">Save</button>`,
  async act({ page }) {
    await page.getByLabel('Email').click();
    for (const key of ['ControlOrMeta+a', 'ControlOrMeta+x', 'l', 'i', 'm', 'Backspace', 'n']) await page.keyboard.press(key);
    // Windows reports AltGr as Control and Alt, and then inserts the character.
    const keyboard = await devTools(page);
    await keyboard.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: '@', code: 'KeyQ', modifiers: 3 });
    await keyboard.send('Input.insertText', { text: '@' });
    await page.keyboard.type('sop');
    await page.keyboard.press('ControlOrMeta+v');
    await page.getByLabel('Email').click();
    for (const key of ['Home', ...Array(5).fill('ArrowRight'), 'h']) await page.keyboard.press(key);
    await button(page, 'Save').click();
  },
  steps: ['Fill the field "Email" with "lin@shop.test"', 'Click the button "Save"'],
  sees: ['lin@shop.test'],
});

manualFlow('a fill comes before the Enter that navigates at once, and is kept when Save follows it, under a strict policy', {
  pages: {
    '/': { headers: STRICT_CSP, body: '<form action=/found><input name=q aria-label=Search></form>' },
    '/found': { headers: STRICT_CSP, body: '<label>Note <input></label><script src=/found.js></script>' },
    '/found.js': `saw(location.search); oninput = ({ target }) => target.value === 'last' && saw('last')`,
  },
  async act({ page }) {
    await page.getByLabel('Search').click();
    await page.keyboard.type('tea\n');
    await page.waitForURL(/found/);
    await arrived(page);
    await untilEffects((effects) => effects.navigates);
    await page.getByLabel('Note').click();
    await page.keyboard.type('last');
  },
  steps: ['Fill the field "Search" with "tea"', 'Press Enter in the field "Search"', 'Fill the field "Note" with "last"'],
  sees: ['?q=tea', 'last'],
  check: (steps) => assert.deepEqual(steps.map((step) => step.effects?.navigates), [undefined, true, undefined]),
});

manualFlow('a password that is typed on after input in another frame stays in its own field', {
  pages: `<input type=password aria-label=PIN oninput="this.value.length === 4 && saw(this.value)">
    <iframe title=Card srcdoc="<input aria-label=Holder>"></iframe>`,
  async act({ page }) {
    await page.getByLabel('PIN').click();
    await page.keyboard.type('47');
    await page.frameLocator('iframe').getByLabel('Holder').click();
    await page.keyboard.type('Lin');
    await page.getByLabel('PIN').focus();
    await page.keyboard.type('11');
  },
  steps: ['Fill the field "PIN" with "••••••"', 'Fill the field "Holder" in the frame "Card" with "Lin"', 'Fill the field "PIN" with "••••••"'],
  sees: ['4711'],
});

manualFlow('typing a URL, reloading and going back are each a step', {
  pages: { '/': '<p>Home</p>', '/stock': `<script>onpageshow = () => saw('stock')</script>` },
  async act({ page, app }) {
    await page.goto(app.url('/stock?page=2'));
    await app.waitFor('stock');
    await page.reload();
    await page.goBack({ waitUntil: 'commit' });
  },
  steps: ['Go to /stock?page=2', 'Go to /stock?page=2', 'Go to /'],
  sees: ['stock', 'stock'],
});

manualFlow('a password typed into a URL is left out of the case', {
  pages: { '/': '<p>Home</p>', '/stock': '<p>Stock</p>' },
  async act({ page, app }) {
    await page.goto(app.url('/stock').replace('//', '//mei:plum-Tiger-7@'));
    await engine.until((view) => view.steps.length === 1);
  },
  steps: ['Go to /stock'],
  check: (steps) => assert.doesNotMatch(JSON.stringify(steps), /plum-Tiger/),
});

manualFlow('a rich text, a code editor and masked fields give the resulting text, in a way that replays', {
  pages: `<div id=rich contenteditable role=textbox aria-label=Notes style="min-height: 40px"></div>
    <textarea aria-label=Code oninput="code.textContent += this.value; this.value = ''"
      onkeydown="if (event.key === 'Enter') { code.textContent += '|'; return false }"></textarea><pre id=code></pre>
    <input id=card aria-label=Card oninput="this.value = this.value.replace(/\\D/g, '').replace(/(\\d{4})(?=\\d)/g, '$1 ')">
    <input id=time aria-label=Time onkeydown="if (/^\\d$/.test(event.key)) this.value += (this.value.length === 2 ? ':' : '') + event.key; return false" oninput="this.value = ''">
    <button onclick="saw([rich.innerText, code.textContent, card.value, time.value].join(' / '))">Save</button>`,
  async act({ page }) {
    for (const [name, text] of Object.entries({ Notes: 'one\ntwo', Code: 'if x\ngo', Card: '12345678', Time: '0930' })) {
      await page.getByLabel(name).click();
      await page.keyboard.type(text);
    }
    await button(page, 'Save').click();
  },
  steps: [
    'Fill the field "Notes" with "one\ntwo"', 'Fill the field "Code" with "if x"', 'Press Enter in the field "Code"', 'Fill the field "Code" with "go"',
    'Fill the field "Card" with "1234 5678"', 'Fill the field "Time" with "09:30"', 'Click the button "Save"',
  ],
  sees: ['one\ntwo / if x|go / 1234 5678 / 09:30'],
});

manualFlow('an upload stores its bytes, also through an input that is never in the document', {
  pages: `<script>const read = async ({ target: { files: [file] } }) => saw(file.name + ' ' + await file.text())</script>
    <label>Contract <input type=file onchange="read(event)"></label>
    <button onclick="(window.detached = Object.assign(document.createElement('input'), { type: 'file', onchange: read })).click()">Import</button>`,
  async act({ page, app }) {
    for (const [opener, name] of [[page.getByLabel('Contract'), '合同.txt'], [button(page, 'Import'), 'rows.csv']]) {
      const path = join(scratch(), name);
      writeFileSync(path, 'a,b');
      await chooseFile(page, opener, path);
      await app.waitFor(`${name} a,b`);
      await engine.until((view) => view.steps.at(-1)?.sentence.en.includes(name));
    }
  },
  steps: [/^Upload 合同.txt through the .*"Contract"$/, 'Upload rows.csv through the button "Import"'],
  sees: ['合同.txt a,b', 'rows.csv a,b'],
  check: (steps) => assert.deepEqual(steps[1].files, [{ name: 'rows.csv', base64: btoa('a,b') }]),
});

manualFlow("the person's answers to a confirm and a prompt are their step's, and so is the request that follows", {
  pages: {
    '/': `<button onclick="confirm('Delete?') && fetch('/delete').then(() => saw('deleted'))">Delete</button>
      <button onclick="saw(prompt('Name?'))">Rename</button>`,
    '/delete': { body: 'ok', delay: 100 },
  },
  async act({ page, app }) {
    page.on('dialog', (dialog) => dialog.accept('Birch'));
    await button(page, 'Delete').click();
    await app.waitFor('deleted');
    await untilEffects(({ requests }) => requests?.some(({ path, finishes }) => path === '/delete' && finishes));
    await button(page, 'Rename').click();
  },
  steps: ['Click the button "Delete"', 'Click the button "Rename"'],
  sees: ['deleted', 'Birch'],
  check([deletion, renaming]) {
    assert.deepEqual([deletion.dialog, renaming.dialog], [{ accept: true }, { accept: true, text: 'Birch' }]);
    assert.ok(deletion.effects.requests.some(({ path, finishes }) => path === '/delete' && finishes));
  },
});

manualFlow('a refusal that comes after the person has pressed Save in the panel is kept, with its secret masked', {
  pages: {
    '/': `<label>Password <input id=field type=password></label><p id=note class=error></p>
      <button onclick="saw('sent'); fetch('/in.json', { method: 'POST' }).then(() => note.textContent = field.value + ' is wrong')">Go</button>`,
    '/in.json': { body: '{"code": 401, "msg": "fig-Harbour-12 is wrong"}', delay: 900 },
  },
  async act({ page }) {
    await page.getByLabel('Password').pressSequentially('fig-Harbour-12');
    await button(page, 'Go').click();
  },
  steps: [/^Fill the field "Password"/, 'Click the button "Go"'],
  sees: ['sent'],
  check([, { effects }]) {
    const { problem, code, message } = effects.outcome.requests.find(({ path }) => path === '/in.json');
    assert.deepEqual([problem, code, message], ['body', '401', '•••••• is wrong']);
    assert.deepEqual(effects.outcome.errors.map((error) => error.message), ['•••••• is wrong']);
  },
});

testReplays();
