// A long list is described only in part at first. What is left out must never change which element gets the input.
import { BRIEFLY, assertText, button, click, fill, label, link, row, select, startFlows, within } from './support/index.mjs';

const { flow, sharedFlow } = await startFlows();

const numbers = Array.from({ length: 120 }, (_, index) => index + 100);
const lots = (name = (n) => `Lot ${n}`, action = 'Bid') =>
  `<table><tr><th>Lot<th>Note<th></th>${numbers.map((n) => `<tr><td>${name(n)}<td><input aria-label=Note><td><button onclick="saw(${n})">${action}</button>`).join('')}</table>`;
const inLot = (n, target) => within(row(`Lot ${n}`), target);

sharedFlow('rows are found in a long table whose order has changed', {
  pages: lots(),
  actions: [click(inLot(160, button('Bid'))), fill(inLot(101, label('Note')), '加急'), assertText('Lot 219'), click(inLot(219, button('Bid')))],
  sees: ['160', '219'],
  later: lots((n) => `Lot ${319 - n}`),
  laterSees: ['159', '100'],
});

flow('a second row with the key stops the step, however it is spelt and wherever it is', {
  pages: lots(),
  actions: [click(inLot(120, button('Bid')), BRIEFLY)],
  sees: ['120'],
  later: lots((n) => (n === 190 ? 'L<b>OT</b>&nbsp;1&shy;20' : `Lot ${n}`)),
  laterSees: [],
  fails: { kind: 'ambiguous' },
});

flow('a renamed button in a long table is healed in its own row', {
  pages: lots(),
  actions: [click(inLot(170, button('Bid')), BRIEFLY)],
  sees: ['170'],
  later: lots(undefined, 'Bid now'),
  healed: 1,
});

const tiles = (odd) => `<div>${numbers.map((n) => `<div>${(n === 130 && odd[0]) || (n === 180 && odd[1]) || '<p><b></b><i></i></p>'}</div>`).join('')}</div>`;
const ARCHIVE = `<p><button onclick="saw('archived')">Archive</button></p>`;

for (const [where, rival] of Object.entries({
  'a label': `<p><button aria-label=Archive onclick="saw('rival')">&nbsp;</button></p>`,
  'a shadow root': `<p><template shadowrootmode=open><button onclick="saw('rival')">Archive</button></template></p>`,
})) {
  flow(`a rival whose name is only in ${where} is seen`, {
    pages: tiles([ARCHIVE]),
    actions: [click(button('Archive'), BRIEFLY)],
    sees: ['archived'],
    later: tiles([ARCHIVE, rival]),
    laterSees: [],
    fails: { kind: 'ambiguous' },
  });
}

sharedFlow('a long select keeps all of its options', {
  pages: `<label>Branch <select onchange="saw(this.value)">${[1, 2, 3].flatMap((hundred) => numbers.map((n) => `<option>${hundred}-${n}`)).join('')}</select></label>`,
  actions: [select(label('Branch'), '2-150')],
  sees: ['2-150'],
});

flow('a row that was left out still counts as part of the page that a step failed to leave', {
  pages: { '/': `<a href=/sale>Sale</a>${lots()}`, '/sale': lots() },
  actions: [click(link('Sale'), BRIEFLY), click(inLot(160, button('Bid')), BRIEFLY)],
  sees: ['160'],
  later: { '/': `<a href=/sale onclick="return false">Sale</a>${lots()}` },
  laterSees: [],
  fails: { step: 2, kind: 'navigation' },
});
