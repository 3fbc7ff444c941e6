import { useState } from 'react';
import { emailProblem } from '../lib/people.js';
import Notice from '../parts/Notice.jsx';

export default function Team() {
  const [email, setEmail] = useState('');
  const [notice, setNotice] = useState('');

  function invite() {
    setNotice(emailProblem(email) || `Invited ${email}`);
  }

  return (
    <section>
      <h1>Team</h1>
      <label>Email <input value={email} onChange={(event) => setEmail(event.target.value)} /></label>
      <button onClick={invite}>Invite</button>
      {notice && <Notice text={notice} />}
    </section>
  );
}
