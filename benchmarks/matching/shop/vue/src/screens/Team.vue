<script setup>
import { ref } from 'vue';
import { emailProblem } from '../lib/people.js';
import Notice from '../parts/Notice.vue';

const email = ref('');
const notice = ref('');

function invite() {
  notice.value = emailProblem(email.value) || `Invited ${email.value}`;
}
</script>

<template>
  <section>
    <h1>Team</h1>
    <label>Email <input v-model="email" /></label>
    <button @click="invite">Invite</button>
    <Notice v-if="notice" :text="notice" />
  </section>
</template>
