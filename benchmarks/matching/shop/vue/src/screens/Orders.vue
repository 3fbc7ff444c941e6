<script setup>
import { onMounted, ref } from 'vue';
import { load } from '../lib/api.js';
import Notice from '../parts/Notice.vue';

const orders = ref([]);
const notice = ref('');
onMounted(async () => {
  orders.value = await load('orders');
});

function refund(order) {
  notice.value = `Refunded order ${order.id}`;
}

function ship(order) {
  notice.value = `Shipped to ${order.customer}`;
}
</script>

<template>
  <section>
    <h1>Orders</h1>
    <ul>
      <li v-for="order in orders" :key="order.id">
        <button @click="refund(order)">Refund {{ order.id }}</button>
        <button v-if="order.status === 'paid'" @click="ship(order)">Ship {{ order.id }}</button>
      </li>
    </ul>
    <Notice v-if="notice" :text="notice" />
  </section>
</template>
