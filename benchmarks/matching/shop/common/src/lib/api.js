const DATA = {
  products: [
    { name: 'Teapot', cents: 2400, stock: 3 },
    { name: 'Kettle', cents: 5200, stock: 14 },
    { name: 'Cup', cents: 600, stock: 40 },
  ],
  orders: [
    { id: 101, customer: 'Mei Lin', cents: 3000, status: 'paid' },
    { id: 102, customer: 'Omar Aziz', cents: 5200, status: 'shipped' },
  ],
  customers: [
    { first: 'Mei', last: 'Lin', spent: 90000 },
    { first: 'Omar', last: 'Aziz', spent: 5200 },
  ],
};

export async function load(kind) {
  return structuredClone(DATA[kind]);
}
