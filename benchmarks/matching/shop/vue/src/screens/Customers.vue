<script setup>
import { onMounted, ref } from 'vue';
import { load } from '../lib/api.js';
import { fullName, tier } from '../lib/people.js';

const customers = ref([]);
onMounted(async () => {
  customers.value = await load('customers');
});
</script>

<template>
  <section>
    <h1>Customers</h1>
    <p v-for="customer in customers" :key="customer.last">{{ fullName(customer) }} is {{ tier(customer) }}</p>
  </section>
</template>
