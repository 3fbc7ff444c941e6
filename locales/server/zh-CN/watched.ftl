watched-title = 改动的代码行
watched-file = 文件
watched-ran = 已执行
watched-threw = 抛出异常
watched-never-ran = 未执行
watched-not-observable = 无法观测
watched-note = 执行过的代码行不一定经过断言检查。
watched-warning = 应用提供的 { $path }{ $others ->
    [0] {" "}
   *[other] {" "}及另外 { $others } 个文件
    }与工作区不一致。在过期的构建上通过不能说明问题，请重新构建或重启应用后再运行。
watched-stale = 应用提供的文件与工作区不一致。
watched-unverified = 无法将应用提供的文件与工作区比对。
watched-deleted = 文件已删除，也没有页面加载它。
watched-not-script = 它不是浏览器运行的脚本。
watched-unheard = 还没有用例报告执行过的代码。
watched-no-maps = 应用没有提供 source map。
watched-inlined = 它被其他文件导入，但不在任何 source map 中，可能已在构建时内联。
watched-unreadable = 它可能位于某个 source map 无法使用的脚本中。
watched-elsewhere = 它和所在目录都不在 source map 中，可能是后端代码。
watched-server = 没有页面把它作为脚本加载，它可能由服务端渲染。
watched-not-loaded = 本次运行没有页面加载它。
watched-build-unverified = 无法确认应用是由当前工作区构建的。
watched-line = 第 { $line } 行
watched-lines = 第 { $lines } 行
