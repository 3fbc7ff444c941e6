join-comma = { $first }、{ $second }
join-and = { $first }和{ $second }
join-clauses = { $first }；{ $second }
join-sentences = { $first }{ $second }
format-too-new = 的格式版本是 { $version }，此服务器最高只支持 { $known }，请升级 CueCast
