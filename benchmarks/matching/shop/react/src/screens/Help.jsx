export default function Help() {
  return (
    <section>
      <h1>Help</h1>
      <p>Call us on weekdays</p>
    </section>
  );
}
