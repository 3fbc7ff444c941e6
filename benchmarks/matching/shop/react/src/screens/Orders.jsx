import { useEffect, useState } from 'react';
import { load } from '../lib/api.js';
import Notice from '../parts/Notice.jsx';

export default function Orders() {
  const [orders, setOrders] = useState([]);
  const [notice, setNotice] = useState('');
  useEffect(() => {
    load('orders').then(setOrders);
  }, []);

  function refund(order) {
    setNotice(`Refunded order ${order.id}`);
  }

  function ship(order) {
    setNotice(`Shipped to ${order.customer}`);
  }

  return (
    <section>
      <h1>Orders</h1>
      <ul>
        {orders.map((order) => (
          <li key={order.id}>
            <button onClick={() => refund(order)}>Refund {order.id}</button>
            {order.status === 'paid' && <button onClick={() => ship(order)}>Ship {order.id}</button>}
          </li>
        ))}
      </ul>
      {notice && <Notice text={notice} />}
    </section>
  );
}
