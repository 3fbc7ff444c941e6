must-be-absent = 这种步骤不需要此项
must-be-timeout = 须为 1 到 { $most } 之间的整数
must-be-replayable-target = 数量和不可见断言按原样回放，不能使用 ref。请改用 role、text 或 css
must-be-free-of-refs = ref 只能在录制时使用。请改用 role、text 或 css
must-be-shallow-target = 嵌套过深：目标最多 { $most } 层
must-be-small-evidence = 目标和效果合计不能超过 { $most } KB
must-be-some-files = 须有 1 到 { $most } 个文件
must-be-base64 = 须为带填充的标准 base64
must-be-small-files = 使该步骤的文件合计超过了 { $most } MB
must-be-method = 须为以下之一：{ $methods }
must-be-status = 须为 200 到 599 之间的 HTTP 状态码
must-be-above-minimum = 不能小于最小大小
must-be-few-pairs = 最多 { $most } 项
must-be-pairs = 每行须为“名称 = 值”，且名称不能重复。第 { $line } 行不符合
must-have-target = 仅适用于需要某个元素的步骤，不适用于 `hidden` 和 `count`
must-be-check = 仅适用于断言
