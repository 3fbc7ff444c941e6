import { TAX_RATE } from './rates.js';

const COUPONS = { TEA10: 0.1 };

export function withTax(cents) {
  return Math.round(cents * (1 + TAX_RATE));
}

export function applyCoupon(cents, code) {
  const share = COUPONS[code.trim().toUpperCase()];
  return share ? Math.round(cents * (1 - share)) : cents;
}
