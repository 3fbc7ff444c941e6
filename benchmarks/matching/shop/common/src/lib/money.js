export function formatMoney(cents) {
  return `$${(cents / 100).toFixed(2)}`;
}

export function sum(amounts) {
  let total = 0;
  for (const amount of amounts) total += amount;
  return total;
}
