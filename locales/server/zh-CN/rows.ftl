# What is wrong with a table.
rows-too-many = 数据表最多 { $rows } 行、{ $columns } 列。
rows-too-large = 数据表的文本最多 { $most } MB。
rows-too-many-secrets = 数据表最多有 { $most } 个密文单元格。
rows-no-columns = 数据表至少要有一列。
rows-bad-column = 第 { $number } 列的名称是“{ $column }”。列名只能包含文字、数字、“_”、“-”和“.”。
rows-repeated-column = 有两列都叫“{ $column }”，请改掉其中一个。
rows-no-such-column = 没有“{ $column }”这一列。
rows-cell-missing = 第 { $row } 行缺少“{ $column }”列。空单元格请写 ""。
rows-cell-extra = 第 { $row } 行有“{ $column }”列，而第一行没有。
rows-cell-not-text = 第 { $row } 行“{ $column }”列：单元格只能是文本或数字。
rows-cell-too-long = 第 { $row } 行“{ $column }”列：单元格最多 { $most } KB。
rows-mask-unknown = 第 { $row } 行“{ $column }”列是掩码，但不对应这个密文列的任何值。请输入值本身。
rows-column-is-stored = “{ $column }”列的值已经以明文保存。请使用“设为密文”，它还会把这些值从以前的版本和报告中清除。

rows-secret-missing = 第 { $row } 行的密文列“{ $column }”没有值。请在“数据行”中填写。
rows-in-case = “{ $name }”无法运行。{ $problem }
rows-run-too-large = 一次运行最多包含 { $most } 个用例和数据行。请分批运行。
rows-import-lacks-secrets = 文件不含密文列“{ $column }”的值。请在“数据行”中填写。
