run-unsupported-step = “{ $title }”的第 { $step } 步是导入的 `{ $command }`，没有对应的步骤。请在控制台中替换或删除这一步，用例才能运行。
revision-imported = 从文件导入
case-blocked = 有 { $count } 个导入的步骤没有对应的操作，替换或删除之后用例才能运行：
step-unsupported-hint = CueCast 不运行脚本，也没有循环和条件。请在下方保存另一个步骤来替换它，或从它的菜单中删除。
step-selectors-hint = 这些选择器来自导入的文件，必须指向同一个元素。首次运行通过后，它们会换成完整的定位证据。
step-must-move-hint = 导入的文件断言这一步会引起页面跳转。如果标签页停在原处，这一步就会失败。
step-dialog-says = 对话框内容为“{ $text }”
step-kind-title = 页面标题为
