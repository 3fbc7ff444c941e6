import { useEffect, useState } from 'react';
import { load } from '../lib/api.js';
import { isLow } from '../lib/lists.js';

export default function Stock() {
  const [products, setProducts] = useState([]);
  useEffect(() => {
    load('products').then(setProducts);
  }, []);

  return (
    <section>
      <h1>Stock</h1>
      {products.filter(isLow).map((product) => (
        <p key={product.name}>Reorder {product.name}</p>
      ))}
    </section>
  );
}
