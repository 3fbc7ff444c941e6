hand-needs-own-browser = Manual recording needs your own browser. Install the CueCast extension, and sign in to the console there.
