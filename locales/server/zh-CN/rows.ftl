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
rows-no-plain-column = 用例中没有尚未设为密文的“{ $column }”列。
rows-overtaken = 你打开之后有人修改了数据行，因此没有保存。请重新打开，再修改一次。
rows-other-columns = 追加的数据行必须与数据表的列相同：{ $columns }。
rows-unnamed-column = 第 { $number } 列需要一个名称。
rows-need-a-row = 请至少填写一行。

# What is wrong with a file or with pasted cells. Blank lines of a CSV file are not counted.
rows-file-unknown = 文件不是 CSV 或 XLSX。请另存为不带密码的“Excel 工作簿 (.xlsx)”或“CSV UTF-8”。
rows-file-too-large = 文件最大 { $most } MB。
rows-file-empty = 没有数据行。第一行是列名，其下每一行是一条数据。
rows-file-sheets = 工作簿中有多个工作表可能是数据表。请填写要读取的工作表序号。
rows-file-encoding = 第 { $line } 行有无法识别的字符。请把文件另存为“CSV UTF-8”或 XLSX。
rows-file-rounded = 第 { $line } 行有“{ $value }”：表格软件把长数字舍入了。请把该列设为文本格式，再重新输入数字。
rows-file-open-quote = 第 { $line } 行有一个引号没有闭合。
rows-file-no-heading = 第 { $line } 行的第 { $column } 列有值，但该列没有列名。请补上列名，或给含逗号的值加上引号。
rows-file-not-data = 第 { $line } 行像是单位或合计，却会被当作一条数据运行。请删除这一行；如果它确实是数据，请把它移到其他行之间。
rows-file-no-headings = 第一行必须是列名，但其中有数字 { $value }。

# The Rows tab.
rows-tab = 数据行
rows-none = 用多组数据运行此用例
rows-advice = 粘贴或上传一张表，也可以在下方直接填写。第一行请用录制时的值：含有这些值的步骤会随每一行变化。
rows-count = { $count } 行
rows-about = 每一行运行一次用例。在步骤中用 {"{{列名}}"} 引用一列。
rows-one-record = 无论运行哪一行，第 { $step } 步操作的都是同一条记录。如果每一行各有自己的记录，请用某一列来描述该步骤的元素。
rows-pinned = 未保存：第 { $step } 步对每一行都会使用记录“{ $record }”。请先只保存录制时的那一行，再对该步骤使用“重新选择元素”，或提取记录的编号并在该步骤中使用。如果这些记录已经存在，请添加一列来指明每一行的记录，第一行填“{ $record }”。
rows-pinned-new-step = 未保存：第 { $step } 步对每一行都会使用记录“{ $record }”。请删除该步骤，改用某一列或前面步骤提取的编号来指明记录。
rows-pinned-in-flow = 未保存：流程中的第 { $step } 步对每一行都会使用记录“{ $record }”。请让该流程用输入或它提取的编号来指明记录。
rows-unused = 没有步骤用到这些列：{ $columns }。
rows-row = 第 { $row } 行
rows-more-changes = 数据行还有 { $count } 处改动
rows-new-column = 新列
rows-column-name = 第 { $number } 列的名称
rows-cell-label = 第 { $row } 行第 { $column } 列
rows-blanks-hint = 填写空白的行或列即可添加。密文单元格留空则保持原值。
rows-secret = 密文
rows-secret-column = 数据行的密文列
rows-enter-secret = 请输入值
rows-make-secret = 设为密文：{ $column }
rows-make-secret-question = 要加密“{ $column }”列吗？它的值会从以前的版本和报告中清除，用例的截图也会删除。此操作无法撤销，本页未保存的修改会丢失。
rows-delete-column = 删除 { $column } 列
rows-delete-column-question = 要从每一行中删除“{ $column }”列吗？
rows-delete-row = 删除第 { $row } 行
rows-paste = 粘贴单元格
rows-cells = 单元格
rows-cells-hint = 从表格软件中复制，要包含列名所在的行。
rows-upload = 上传文件
rows-file = CSV 或 XLSX 文件
rows-file-hint = 第一行是列名。
rows-sheet = 工作表序号（可选）
rows-sheet-hint = 工作簿中有多个工作表含有表格时需要填写。
rows-secret-columns = 密文列（可选）
rows-secret-columns-hint = 填写列名，用逗号分隔。“密码”这类列总是密文。
rows-append = 追加到现有数据行之后
rows-append-hint = 否则会替换现有数据行。

case-duplicate = 复制用例
case-copy-name = { $name }（副本）
case-duplicated = 这是复制出的用例。
