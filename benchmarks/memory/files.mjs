// Files of about a given size: valid ones of each format, and ones that are shaped to cost as much as possible.
import { SHOP } from '../load/stage.mjs';

/** Leaves room for what surrounds the part that is repeated. */
const MARGIN = 20_000;
const OPEN = { type: 'navigate', url: SHOP };

const times = (count, make) => Array.from({ length: Math.floor(count) }, (_, index) => make(index));
const project = (fields) => ({ format: 'cuecast-project', version: 1, ...fields });
const entry = (index, steps) => ({ key: `Case ${index}`, name: `Case ${index}`, base_url: SHOP, start_url: '/', steps });
const recording = (steps) => ({ title: 'A flow', steps: [OPEN, ...steps] });
const side = (tests) => ({ id: 'p', name: 'Shop', url: SHOP, tests, suites: [] });
const test = (index, commands) => ({ id: `${index}`, name: `Test ${index}`, commands: [{ command: 'open', target: '/' }, ...commands] });

/** As many of `item` as fit in `size`, in place of the `'…'` in `file`. */
function filled(size, file, item) {
  const text = JSON.stringify(item);
  return JSON.stringify(file).replace('"…"', `${text},`.repeat((size - MARGIN) / (text.length + 1)) + text);
}

/** `make` gives a file of so many items. */
function fitted(size, make, indent) {
  const length = (count) => JSON.stringify(make(count), null, indent).length;
  const each = (length(20) - length(10)) / 10;
  return JSON.stringify(make((0.99 * size - MARGIN) / each), null, indent);
}

/** A click with as much evidence as the recorder keeps of a button in a table. @param {number} index */
export function recordedStep(index) {
  const kinds = ['test_id', 'id', 'class', 'class', 'icon', 'column', 'heading', 'landmark', 'container', 'near', 'neighbour'];
  const scopes = [{ kind: 'row', key: [{ text: `Order ${index}`, column: 'Number' }], width: 6 }];
  const clues = kinds.map((kind) => [kind, `${kind} of the button`]);
  const element = { kind: 'command', tag: 'button', role: 'button', name: 'Refund', scopes, clues, box: [910, 340, 72, 32] };
  const outcome = { requests: [{ method: 'POST', path: '/api/orders/*/refund', role: 'write', status: 200 }], notices: ['Refunded'] };
  return { action: 'click', target: { locator: { element } }, effects: { outcome }, context: { url: `${SHOP}/orders`, title: 'Orders' } };
}

/** @param {number} cases @param {number} steps @param {object} [more] */
export const exportOf = (cases, steps, more) => project({ cases: times(cases, (index) => entry(index, times(steps, recordedStep))), ...more });

function recordedCommand(index) {
  const targets = times(6, (way) => [`css=#orders > tr:nth-child(${index}) .way-${way}`, 'css:finder']);
  return { id: crypto.randomUUID(), comment: '', command: 'click', target: targets[0][0], targets, value: '' };
}

const words = (size, seed) => times(size / 8, (index) => (36 ** 6 + seed * 20_000 + index).toString(36).replace(/\d/g, 'x')).join(' ');
const upload = (size) => ({ action: 'upload', target: { locator: { element: {} } }, files: [{ name: 'a.bin', base64: 'AAAA'.repeat(size / 4) }] });
const press = () => ({ action: 'press', key: 'a' });

/** @type {Record<string, (size: number) => string | Buffer>} */
export const VALID = {
  export: (size) => fitted(size, (count) => exportOf(count, 20), 2),
  'export, not indented': (size) => fitted(size, (count) => exportOf(count, 20)),
  'export in UTF-16': (size) => Buffer.from(`\ufeff${VALID.export(size / 2)}`, 'utf16le'),
  'export of short steps': (size) => fitted(size, (count) => project({ cases: times(count, (index) => entry(index, times(1000, press))) })),
  'export of one case of uploads': (size) => JSON.stringify(project({ cases: [entry(0, times(6, () => upload((size - MARGIN) / 6)))] })),
  'export of one long title': (size) => JSON.stringify(project({ cases: [entry(0, [{ ...press(), context: { title: 'a'.repeat(size - MARGIN) } }])] })),
  'Recorder, long values and a password': (size) => {
    const fill = (index) => ({ type: 'change', selectors: [`#note-${index}`], value: words(size / 1000, index) });
    return JSON.stringify(recording([...times(990, fill), { type: 'change', selectors: ['#password'], value: 'quince-Lantern-47' }]));
  },
  'Recorder, a long title': (size) => JSON.stringify({ ...recording([]), title: 'a'.repeat(size - MARGIN) }),
  'Recorder, an unknown field': (size) => filled(size, { ...recording([]), extra: ['…'] }, { a: 0 }),
  'Selenium IDE': (size) => fitted(size, (count) => side(times(count, (index) => test(index, times(20, recordedCommand)))), 2),
};

/** @type {Record<string, (size: number) => string | Buffer>} */
export const HOSTILE = {
  'unrelated objects': (size) => filled(size, { rows: ['…'] }, { a: 0 }),
  'unrelated numbers': (size) => filled(size, ['…'], 0),
  'deep nesting': (size) => '['.repeat(size),
  'bad UTF-8': (size) => Buffer.concat([Buffer.from('["'), Buffer.alloc(size - 4, 0xff), Buffer.from('"]')]),
  'a string for a number': (size) => JSON.stringify(recording([{ type: 'scroll', y: '\x7f'.repeat(size - MARGIN) }])),
  'a long key': (size) => JSON.stringify(project({ environments: [{ name: 'a', variables: { ['"'.repeat(size / 2 - MARGIN)]: 0 } }] })),
  'export, empty evidence': (size) =>
    filled(size, project({ cases: [entry(0, ['…'])] }), { action: 'click', target: { locator: { element: {}, frames: times(2000, () => ({})) } } }),
  'export, short cases': (size) => fitted(0.9 * size, (count) => project({ cases: times(count, (index) => entry(index, [press()])) })),
  'export, groups': (size) => fitted(0.7 * size, (count) => project({ groups: times(count, (index) => [`Group ${index}`]) })),
  'export, unsupported steps': (size) => filled(size, project({ cases: [entry(0, ['…'])] }), { action: 'unsupported', command: 'a' }),
  'Recorder, selectors': (size) => filled(size, recording([{ type: 'click', selectors: ['…'] }]), 'a'),
  'Recorder, steps': (size) => filled(size, recording(['…']), { type: 'a' }),
  'Selenium IDE, commands': (size) => filled(size, side([test(0, ['…'])]), { command: 'echo' }),
  'Selenium IDE, copied variables': (size) => {
    const copy = (index) => ({ command: 'store', target: '${a}', value: `v${index}`, comment: 'a'.repeat(size / 10_000) });
    return JSON.stringify(side([test(0, [{ command: 'store', target: 'a'.repeat(8000), value: 'a' }, ...times(9000, copy)])]));
  },
};
