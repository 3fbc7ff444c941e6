// The flows that both tools replay. Targets keep to what Playwright's getByRole and getByLabel can say.
import { button, click, fill, label, link, row, within } from '../../tests/support/index.mjs';
import { antDesign } from '../../tests/support/libraries.mjs';
import { range } from './measure.mjs';

/** @typedef {{pages: Record<string, string>, actions: object[]}} Flow */

const KEYPAD = range(10).map((digit) => `<button onclick="entry.textContent += ${digit}; tick()">${digit}</button>`).join('') + '<p id=entry></p>';
const DIGITS = range(30).map((index) => click(button(String((index * 7) % 10))));

/**
 * A table with five elements in each row.
 * @param {number} rows
 * @param {string} action what each row's button says
 */
export const invoices = (rows, action = 'Settle') =>
  `<table><tr><th>Invoice<th>Customer<th></th>${range(rows).map((n) => `<tr><td>INV-${10_000 + n}<td>客户 ${n % 37}<td><button onclick="tick()">${action}</button>`).join('')}</table>`;

/** @param {number} n */
export const invoiceButton = (n) => within(row(`INV-${10_000 + n}`), button('Settle'));

/** @type {Record<string, Flow>} */
export const FLOWS = {
  buttons: { pages: { '/': KEYPAD }, actions: DIGITS },
  'buttons after a password': {
    pages: { '/': `<label>Password <input type=password></label><a href=/keypad>Sign in</a>`, '/keypad': KEYPAD },
    actions: [fill(label('Password'), 'correct horse battery'), click(link('Sign in')), ...DIGITS],
  },
  'Ant Design form': {
    pages: {
      '/': antDesign(5, `() => h(Form, { layout: 'inline' }, [...Array(8).keys()].flatMap((n) => [
        h(Form.Item, { key: n, label: 'Price ' + n, name: 'price' + n }, h(antd.Input)), h(Button, { key: -n - 1, onClick: tick }, 'Apply ' + n)]))`),
    },
    actions: range(8).flatMap((n) => [fill(label(`Price ${n}`), `${n}.50`), click(button(`Apply ${n}`))]),
  },
  'table of 1,000 rows': { pages: { '/': invoices(1000) }, actions: range(12).map((n) => click(invoiceButton((n * 379) % 1000))) },
  'page loads': {
    pages: Object.fromEntries(range(11).map((n) => [`/${n || ''}`, `<h1>Chapter ${n}</h1><a href=/${n + 1}>Next</a><script>tick()</script>`])),
    actions: range(10).map(() => click(link('Next'))),
  },
};

/** @type {Flow} */
export const THREE_STEPS = {
  pages: { '/': `<label>Note <input></label><button onclick="tick()">Save</button><button onclick="tick()">Close</button>` },
  actions: [fill(label('Note'), 'Call back'), click(button('Save')), click(button('Close'))],
};
