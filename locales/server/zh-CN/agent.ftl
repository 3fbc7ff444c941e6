agent-guide = MCP / Skill 使用指南
agent-title = AI Agent
agent-intro = 让 Codex、Claude Code 或 Cursor 找出代码改动涉及的用例，在真实的 Chrome 中运行，并补录缺少的用例。
agent-token = 创建 Token
agent-token-advice = 默认权限即可。如果要用你自己的 Chrome 运行 Agent 的任务，请把它选为默认执行器。Token 只显示一次，请留好，下一步会用到。
agent-token-ask-admin = 只有所有者和管理员可以创建 Token。请申请一个默认权限的 API Token 并留好，下一步会用到。
agent-install = 把安装指令发给 Agent
agent-install-advice = 指令不含任何密钥。Agent 会配置 MCP、安装 Skill，需要时才向你索要 Token，并把它保存在代码仓库之外。
agent-read-guide = 查看它会做什么。
agent-instruction = 请用 curl 读取 { $guide } ，按其中的步骤连接 CueCast 并安装它的 Skill。需要时再向我索要 Token，不要把 Token 写入代码仓库。
agent-install-command = 如果已有 cuecast 命令，也可以直接运行下面这一行，Token 不会经过对话：
agent-prompt = 重启 Agent，复制一条提示词
agent-prompt-advice = 请在应用的代码仓库中打开 Agent。它在规划新用例之前会先征求你的同意，录制之前还会再确认一次。
agent-prompt-changes = 使用 cuecast-regression Skill 分析当前分支的改动，运行 CueCast 项目“{ $project }”中的相关用例，并报告结果和覆盖缺口。
agent-prompt-cases = 列出 CueCast 项目“{ $project }”的用例及各自的最新状态，不要运行。
agent-prompt-group = 列出 CueCast 项目“{ $project }”的分组，运行我选择的那一个，并总结哪些通过、哪些失败以及原因。
agent-questions = 常见问题
agent-question-runner = Agent 提示没有可用的执行器
agent-answer-runner =
    用例在装有 CueCast 扩展的 Chrome 或 `cuecast runner` 中运行。CueCast 不会唤醒已关闭的 Chrome 或休眠的电脑：请先打开它，并确认侧边栏显示已连接。
    执行器必须属于 Token 所在的组织。你自己的 Chrome 只在两种情况下领取 Token 的任务：已设为领取所有人的任务，或者 Token 由你创建并指定了这个浏览器。`cuecast doctor` 会指出缺少哪一项。
agent-question-queue = 运行长时间排队或超时
agent-answer-queue =
    一个执行器同一时间只做一个任务，未结束的录制也算一个。可以等待、取消另一个任务，或增加执行器。
    时限包含排队时间：用例默认 10 分钟，分组或计划默认 1 小时。报告会说明超时发生在排队时还是执行时。如果只是 Agent 的调用超时，运行仍会继续，Agent 可以凭运行 ID 查询结果。
agent-question-replay = 中断的运行为什么不会自动重跑？
agent-answer-replay = 它的步骤可能已经下了订单或删除了数据，重跑会再做一遍。请先查看报告、核对应用中的数据，再自行发起新的运行。
agent-question-tools = 安装后 Agent 看不到 CueCast 的工具
agent-answer-tools =
    Agent 只在启动时读取配置，请重启它并新建对话。之后在 Codex 和 Claude Code 中输入 `/mcp` 应能看到 cuecast；在 Cursor 中，请到 MCP 设置里启用它。
    如果能看到却连不上，请运行 `cuecast doctor`。代码仓库自带的 MCP 配置中若有同名的 cuecast，会覆盖你的配置。在容器或云端运行的 Agent 需要一个它能访问到的服务器地址。
agent-question-token = Token 保存在哪里？如何更换？
agent-answer-token = 保存在只有你能读取的个人配置中：`~/.codex/config.toml`、`~/.claude.json` 或 `~/.cursor/mcp.json`。Token 过期、轮换或吊销后，用新的 Token 重做第二步即可。
