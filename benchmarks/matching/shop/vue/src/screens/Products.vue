<script setup>
import { onMounted, ref } from 'vue';
import { load } from '../lib/api.js';
import { cheapestFirst, search } from '../lib/lists.js';
import { formatMoney } from '../lib/money.js';

const products = ref([]);
const query = ref('');
onMounted(async () => {
  products.value = await load('products');
});

function sort() {
  products.value = cheapestFirst(products.value);
}
</script>

<template>
  <section>
    <h1>Products</h1>
    <label>Search <input v-model="query" /></label>
    <button @click="sort">Cheapest first</button>
    <ul>
      <li v-for="product in search(products, query)" :key="product.name">
        {{ product.name }} {{ formatMoney(product.cents) }}
      </li>
    </ul>
  </section>
</template>
