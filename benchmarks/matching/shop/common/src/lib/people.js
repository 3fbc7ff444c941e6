export function fullName({ first, last }) {
  return `${first} ${last}`;
}

export function tier(customer) {
  if (customer.spent >= 50000) return 'Gold';
  return 'Standard';
}

export function emailProblem(email) {
  if (!email.includes('@')) {
    return 'Enter a valid email';
  }
  return '';
}
