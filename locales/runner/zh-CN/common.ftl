join-comma = { $first }、{ $second }
join-and = { $first }和{ $second }
join-clauses = { $first }；{ $second }
join-sentences = { $first }{ $second }
