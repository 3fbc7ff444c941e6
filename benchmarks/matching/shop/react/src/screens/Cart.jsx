import { useState } from 'react';
import { formatMoney } from '../lib/money.js';
import { applyCoupon, withTax } from '../lib/pricing.js';

export default function Cart() {
  const [cents, setCents] = useState(2000);
  const [code, setCode] = useState('');

  function addTea() {
    setCents(cents + 1000);
  }

  function redeem() {
    setCents(applyCoupon(cents, code));
  }

  return (
    <section>
      <h1>Cart</h1>
      <button onClick={addTea}>Add tea</button>
      <label>Coupon <input value={code} onChange={(event) => setCode(event.target.value)} /></label>
      <button onClick={redeem}>Redeem</button>
      <p>Total {formatMoney(withTax(cents))}</p>
    </section>
  );
}
