hand-needs-own-browser = Manual recording needs your own browser. Install the CueCast extension, and sign in to the console there.

browser-revoked = An admin revoked this browser. Its side panel can connect it again, as a new runner.
