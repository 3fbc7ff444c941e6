import { useEffect, useState } from 'react';
import { load } from '../lib/api.js';
import { cheapestFirst, search } from '../lib/lists.js';
import { formatMoney } from '../lib/money.js';

export default function Products() {
  const [products, setProducts] = useState([]);
  const [query, setQuery] = useState('');
  useEffect(() => {
    load('products').then(setProducts);
  }, []);

  function sort() {
    setProducts(cheapestFirst(products));
  }

  return (
    <section>
      <h1>Products</h1>
      <label>Search <input value={query} onChange={(event) => setQuery(event.target.value)} /></label>
      <button onClick={sort}>Cheapest first</button>
      <ul>
        {search(products, query).map((product) => (
          <li key={product.name}>
            {product.name} {formatMoney(product.cents)}
          </li>
        ))}
      </ul>
    </section>
  );
}
