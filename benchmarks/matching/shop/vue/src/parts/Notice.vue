<script setup>
defineProps({ text: String });
</script>

<template>
  <p class="notice" role="status">{{ text }}</p>
</template>
