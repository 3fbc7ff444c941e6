export function search(items, text) {
  const wanted = text.toLowerCase();
  return items.filter((item) => item.name.toLowerCase().includes(wanted));
}

export function cheapestFirst(items) {
  return [...items].sort((a, b) => a.cents - b.cents);
}

export const isLow = (product) => product.stock < 5;
