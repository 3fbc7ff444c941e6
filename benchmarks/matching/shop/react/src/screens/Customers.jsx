import { useEffect, useState } from 'react';
import { load } from '../lib/api.js';
import { fullName, tier } from '../lib/people.js';

export default function Customers() {
  const [customers, setCustomers] = useState([]);
  useEffect(() => {
    load('customers').then(setCustomers);
  }, []);

  return (
    <section>
      <h1>Customers</h1>
      {customers.map((customer) => (
        <p key={customer.last}>{fullName(customer)} is {tier(customer)}</p>
      ))}
    </section>
  );
}
