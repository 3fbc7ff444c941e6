hand-needs-own-browser = Recording by hand needs your own browser. Install the CueCast extension, and sign in to the console there.
