flow-call-failed = 流程“{ $flow }”在第 { $step } 步（{ $sentence }）失败：{ $failure } 这次调用没有被录制，之前的步骤在应用中所做的操作不会撤销。
flow-made-value = 这一步依赖流程生成的值“{ $value }”。该值每次运行都不同，这一步却会一直操作本次录制的那条记录。请把该值作为输入传给流程，或把整段文本提取为流程的输出。
flow-call-withdrawn = 录制已不再等待这次调用，流程没有运行。
flow-call-under-way = 此浏览器中已有一个录制正在进行。

## The side panel

flow-panel-call = 调用流程
flow-panel-flow = 流程
flow-panel-none = 此项目还没有流程。请在控制台打开一个用例，把其中几步提取为流程。
flow-panel-output = 把输出 { $name } 存为
flow-panel-run = 运行并添加
flow-panel-add = 只添加，不运行
flow-panel-run-hint = 流程会在新窗口中从当前页面的网址开始运行，之后在那个页面上继续录制。
flow-panel-awaits = 已添加调用，录制已暂停。请手动完成该流程的操作，然后继续录制。
flow-panel-type = { $name } 请输入：{ $value }
flow-panel-made-value = 请先删除第 { $step } 步再保存。{ $reason }
flow-panel-gone = 该流程已不在此项目中。
flow-panel-cannot-run = 无法从当前页面或在无痕录制中运行流程。请选择只添加，不运行。
