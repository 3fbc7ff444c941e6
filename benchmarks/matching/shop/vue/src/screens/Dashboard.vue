<script setup>
import { onMounted, ref } from 'vue';
import { load } from '../lib/api.js';
import { formatMoney, sum } from '../lib/money.js';

const orders = ref([]);
onMounted(async () => {
  orders.value = await load('orders');
});
</script>

<template>
  <section>
    <h1>Dashboard</h1>
    <p>Revenue {{ formatMoney(sum(orders.map((order) => order.cents))) }}</p>
  </section>
</template>
