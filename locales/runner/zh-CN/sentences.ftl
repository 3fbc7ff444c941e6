sentence-navigate = 打开 { $url }
sentence-click = 点击{ $target }
sentence-double-click = 双击{ $target }
sentence-right-click = 右键点击{ $target }
sentence-hover = 将鼠标移到{ $target }上
sentence-check = 勾选{ $target }
sentence-uncheck = 取消勾选{ $target }
sentence-fill = 在{ $target }中填写“{ $value }”
sentence-select = 在{ $target }中选择“{ $option }”
sentence-press = 按 { $key }
sentence-press-in = 在{ $target }中按 { $key }
sentence-scroll = 将{ $target }滚动到 { $top } 像素处
sentence-drag = 将{ $target }拖到{ $to }上
sentence-upload = 通过{ $target }上传 { $files }
sentence-assert = 断言{ $expectation }
sentence-capture = 将{ $target }的文本存为 { $variable }
sentence-request = 发送请求 { $method } { $url }
sentence-call = 运行流程“{ $flow }”
sentence-unsupported = 导入的 `{ $command }`，没有对应的步骤

expect-text-contains = { $target }包含“{ $text }”
expect-text-equals = { $target }的文本为“{ $text }”
expect-text-lacks = { $target }不包含“{ $text }”
expect-text-matches = { $target }匹配 /{ $pattern }/
expect-value = { $target }的值为“{ $value }”
expect-visible = { $target }可见
expect-hidden = { $target }不可见
expect-checked = { $target }已勾选
expect-unchecked = { $target }未勾选
expect-enabled = { $target }可用
expect-disabled = { $target }不可用
expect-count = { $target }出现 { $count } 次
expect-url = { $target }的地址为 { $url }
expect-title = { $target }的标题为“{ $title }”
expect-sent = 页面已向 { $url } 发送请求
expect-sent-method = 页面已向 { $url } 发送 { $method } 请求

the-page = 页面
element-plain = { $noun }
element-named = “{ $name }”{ $noun }
element-with-icon = 带 { $icon } 图标的{ $noun }
element-with-selector = {" "}{ $selector } { $noun }
element-by-ref = 元素 { $reference }
element-by-label = “{ $label }”字段
element-by-text = 文本“{ $text }”
element-by-placeholder = 提示为“{ $text }”的输入框
element-by-test-id = 测试 ID 为“{ $id }”的元素
element-by-selector = 匹配 `{ $selector }` 的元素
element-containing = 含有“{ $text }”的{ $element }
element-placed = { $places }的{ $element }
join-inside = { $second }内的{ $first }
join-places = { $second }{ $first }

place-under = “{ $label }”下
place-beside = “{ $label }”旁
place-month = “{ $label }”月份中
place-day = “{ $label }”当天
place-in-a = { $container }中
place-in-the = { $container }中

container-named = “{ $label }”{ $kind }
container-row = 行
container-item = 项
container-card = 卡片
container-branch = 分支
container-dialog = 对话框
container-popup = 弹层
container-popup-of = 弹层
container-month = 月份
container-day = 日期
container-line = 行

element-noun = { $role ->
    [button] 按钮
    [day] 日期
    [link] 链接
    [field] 输入框
    [textbox] 输入框
    [searchbox] 输入框
    [spinbutton] 输入框
    [list] 列表
    [listbox] 列表
    [combobox] 下拉框
    [checkbox] 复选框
    [radio] 单选框
    [switch] 开关
    [slider] 滑块
    [option] 选项
    [tab] 标签页
    [menu] 菜单
    [menu-item] 菜单项
    [menuitem] 菜单项
    [item] 项
    [listitem] 项
    [treeitem] 项
    [table] 表格
    [grid] 表格
    [row] 行
    [cell] 单元格
    [gridcell] 单元格
    [column-header] 列标题
    [columnheader] 列标题
    [heading] 标题
    [dialog] 对话框
    [alertdialog] 对话框
    [alert] 提示
    [status] 提示
    [icon] 图标
    [img] 图标
    [frame] 框架
    [form] 表单
    [area] 区域
    [region] 区域
    [group] 区域
    [value-of] 的内容
    [text] 文本
   *[other] 元素
}
