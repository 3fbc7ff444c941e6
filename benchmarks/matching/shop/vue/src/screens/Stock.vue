<script setup>
import { onMounted, ref } from 'vue';
import { load } from '../lib/api.js';
import { isLow } from '../lib/lists.js';

const products = ref([]);
onMounted(async () => {
  products.value = await load('products');
});
</script>

<template>
  <section>
    <h1>Stock</h1>
    <p v-for="product in products.filter(isLow)" :key="product.name">Reorder {{ product.name }}</p>
  </section>
</template>
