import { Suspense, lazy, useEffect, useState } from 'react';
import Dashboard from './screens/Dashboard.jsx';
import Products from './screens/Products.jsx';
import Customers from './screens/Customers.jsx';
import Help from './screens/Help.jsx';

const SCREENS = {
  dashboard: Dashboard,
  products: Products,
  cart: lazy(() => import('./screens/Cart.jsx')),
  orders: lazy(() => import('./screens/Orders.jsx')),
  customers: Customers,
  stock: lazy(() => import('./screens/Stock.jsx')),
  team: lazy(() => import('./screens/Team.jsx')),
  help: Help,
};

export default function App() {
  const [route, setRoute] = useState(location.hash.slice(2));
  useEffect(() => addEventListener('hashchange', () => setRoute(location.hash.slice(2))), []);
  const Screen = SCREENS[route];

  return (
    <Suspense>
      <nav>
        {Object.keys(SCREENS).map((name) => (
          <a key={name} href={`#/${name}`}>Open {name}</a>
        ))}
      </nav>
      {Screen && <Screen />}
    </Suspense>
  );
}
