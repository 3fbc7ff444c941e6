export default function Notice({ text }) {
  return <p className="notice" role="status">{text}</p>;
}
