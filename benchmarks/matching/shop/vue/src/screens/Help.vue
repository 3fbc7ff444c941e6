<template>
  <section>
    <h1>Help</h1>
    <p>Call us on weekdays</p>
  </section>
</template>
