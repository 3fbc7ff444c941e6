<script setup>
import { defineAsyncComponent, ref } from 'vue';
import Dashboard from './screens/Dashboard.vue';
import Products from './screens/Products.vue';
import Customers from './screens/Customers.vue';
import Help from './screens/Help.vue';

const SCREENS = {
  dashboard: Dashboard,
  products: Products,
  cart: defineAsyncComponent(() => import('./screens/Cart.vue')),
  orders: defineAsyncComponent(() => import('./screens/Orders.vue')),
  customers: Customers,
  stock: defineAsyncComponent(() => import('./screens/Stock.vue')),
  team: defineAsyncComponent(() => import('./screens/Team.vue')),
  help: Help,
};
const route = ref(location.hash.slice(2));
addEventListener('hashchange', () => (route.value = location.hash.slice(2)));
</script>

<template>
  <nav>
    <a v-for="(_, name) in SCREENS" :key="name" :href="`#/${name}`">Open {{ name }}</a>
  </nav>
  <component :is="SCREENS[route]" v-if="route" />
</template>
