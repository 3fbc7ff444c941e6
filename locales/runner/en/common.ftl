# Reports store the keys of this folder, except the panel's. Never rename or remove one, or change what its arguments mean.

## Ways to join a list

join-comma = { $first }, { $second }
join-and = { $first } and { $second }
join-clauses = { $first }; { $second }
join-sentences = { $first } { $second }
format-too-new = has version { $version } of the format, and this server reads up to { $known }. Upgrade CueCast
