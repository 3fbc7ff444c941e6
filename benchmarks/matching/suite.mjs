// The cases, and the changes that break them. Both frameworks' apps show the same words.
import { assertText, assertThat, button, click, css, fill, label, link } from '../../tests/support/actions.mjs';

const open = (screen) => click(link(`Open ${screen}`));

export const CASES = {
  Revenue: [open('dashboard'), assertText('Revenue $82.00')],
  Search: [open('products'), fill(label('Search'), 'KET'), assertThat(css('ul'), 'text_equals', 'Kettle $52.00')],
  Sort: [open('products'), click(button('Cheapest first')), assertThat(css('ul'), 'text_matches', '^\\s*Cup')],
  'Add to cart': [open('cart'), click(button('Add tea')), assertText('Total $33.00')],
  Coupon: [open('cart'), fill(label('Coupon'), 'tea10'), click(button('Redeem')), assertText('Total $19.80')],
  Refund: [open('orders'), click(button('Refund 102')), assertText('Refunded order 102')],
  Ship: [open('orders'), click(button('Ship 101')), assertText('Shipped to Mei Lin')],
  Tiers: [open('customers'), assertText('Mei Lin is Gold')],
  'Low stock': [open('stock'), assertText('Reorder Teapot')],
  Invite: [open('team'), fill(label('Email'), 'a@b.test'), click(button('Invite')), assertText('Invited a@b.test')],
  'Bad email': [open('team'), fill(label('Email'), 'ab'), click(button('Invite')), assertText('Enter a valid email')],
  Help: [open('help'), assertText('Call us on weekdays')],
};

/** A file under `src`, its text, and what replaces that. `*` is the framework's extension. */
export const CHANGES = [
  ['lib/money.js', 'toFixed(2)', 'toFixed(0)'],
  ['lib/money.js', 'total += amount', 'total = amount'],
  ['lib/rates.js', '0.1', '0.2'],
  ['lib/pricing.js', 'TEA10: 0.1', 'TEA10: 0.5'],
  ['lib/pricing.js', '.toUpperCase()', ''],
  ['lib/lists.js', 'text.toLowerCase()', 'text'],
  ['lib/lists.js', 'a.cents - b.cents', 'b.cents - a.cents'],
  ['lib/lists.js', 'stock < 5', 'stock < 3'],
  ['lib/people.js', "  if (customer.spent >= 50000) return 'Gold';\n", ''],
  ['lib/people.js', "  return '';", "  if (email.endsWith('.test')) return 'No test addresses';\n  return '';"],
  ['lib/api.js', 'structuredClone(DATA[kind])', 'structuredClone(DATA[kind]).slice(1)'],
  ['lib/api.js', "last: 'Lin'", "last: 'Ling'"],
  ['screens/Cart.*', '+ 1000', '+ 100'],
  ['screens/Orders.*', 'Refunded order ${order.id}', 'Refunded order ${order.cents}'],
  ['screens/Orders.*', "=== 'paid'", "=== 'shipped'"],
  ['screens/Dashboard.*', 'order.cents', 'order.id'],
  ['screens/Help.*', 'weekdays', 'Sundays'],
  ['screens/Team.*', '>Invite<', ' disabled>Invite<'],
  ['parts/Notice.*', 'role="status"', 'role="status" hidden'],
  ['style.css', 'color: #146c3a', 'display: none'],
];
