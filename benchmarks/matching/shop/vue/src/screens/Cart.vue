<script setup>
import { ref } from 'vue';
import { formatMoney } from '../lib/money.js';
import { applyCoupon, withTax } from '../lib/pricing.js';

const cents = ref(2000);
const code = ref('');

function addTea() {
  cents.value = cents.value + 1000;
}

function redeem() {
  cents.value = applyCoupon(cents.value, code.value);
}
</script>

<template>
  <section>
    <h1>Cart</h1>
    <button @click="addTea">Add tea</button>
    <label>Coupon <input v-model="code" /></label>
    <button @click="redeem">Redeem</button>
    <p>Total {{ formatMoney(withTax(cents)) }}</p>
  </section>
</template>
