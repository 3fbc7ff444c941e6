import { useEffect, useState } from 'react';
import { load } from '../lib/api.js';
import { formatMoney, sum } from '../lib/money.js';

export default function Dashboard() {
  const [orders, setOrders] = useState([]);
  useEffect(() => {
    load('orders').then(setOrders);
  }, []);

  return (
    <section>
      <h1>Dashboard</h1>
      <p>Revenue {formatMoney(sum(orders.map((order) => order.cents)))}</p>
    </section>
  );
}
