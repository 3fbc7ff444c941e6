//! General English and Chinese words of user interfaces, by what they mean.
//!
//! In the lists of meanings, commas separate meanings and spaces separate the words for one. A phrase is written
//! without its spaces, so `signin` stands for "Sign in", "Sign-in" and "signin".

use std::collections::HashMap;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Adds nothing.
    Filler,
    /// Goes on with whatever the page is about.
    Neutral,
    /// Does something that is easily undone.
    Action,
    /// Destroys, commits, spends, or turns back.
    Grave,
    /// Negates, widens, or picks one of a set of opposites.
    Qualifier,
    /// A word that any application might use, and so no record's name.
    Common,
    Number,
    Unknown,
}

const FILLERS: &str = "the a an my your our me you this these that its please really now here to for of in at is are \
    be will do want would like with by as changes required optional 的 了 请 吗 吧 我 我的 您 你 此 该 这 \
    这个 一个 立即 马上 现在 去 要 是否 必填 选填";

const NEUTRAL: &str = "ok okay confirm yes sure gotit confirmation 确定 确认 好 好的 是 知道了, submit 提交, \
    continue proceed next nextstep go letsgo doit 继续 下一步, done finish complete 完成";

const ACTIONS: &str = "save apply store update keep saveedits 保存 应用 更新 存储 储存 保存修改 保存更改, \
    add create new addnew createnew plus insert 添加 新增 新建 创建 增加 加入 新, \
    edit modify change pencil pen 编辑 修改 更改 变更, rename 重命名, \
    search find lookup query magnifier 搜索 查询 查找 检索 搜寻, filter 筛选 过滤, sort 排序, \
    login signin logon signon 登录 登陆 登入, register signup join createaccount createanaccount enroll 注册, \
    view open show see display eye 查看 打开 显示 浏览, preview 预览, expand 展开, \
    export 导出, download 下载, import 导入, upload attach 上传, copy duplicate clone 复制 克隆 拷贝, paste 粘贴, \
    print 打印, refresh reload 刷新, retry tryagain 重试, select choose pick 选择 选取, \
    invite invitation 邀请, reply respond 回复, assign 分配 指派, verify validate 验证 校验, \
    favorite favourite star bookmark 收藏, pin 置顶, start begin getstarted launch 开始 启动, \
    send 发送 寄出, calculate compute 计算, generate 生成, manage 管理, learnmore readmore findoutmore 了解更多";

const GRAVE: &str = "delete remove erase trash bin del 删除 移除 删掉 supprimer löschen eliminar borrar excluir 削除, \
    destroy purge wipe drop shred truncate nuke obliterate expunge prune flush 销毁 抹除 擦除 粉碎 格式化, \
    clear empty 清空 清除 清理, reset 重置 复位, discard abandon forget 放弃 丢弃 舍弃 废弃, \
    cancel abort nevermind 取消 中止 annuler abbrechen cancelar, close dismiss 关闭, \
    back goback previous prev return 返回 上一步 上一页 后退, skip ignore later 跳过 忽略 稍后, \
    undo revert rollback 撤销 撤消 回滚 回退, redo 重做, restore recover 恢复 还原, void invalidate 作废, \
    withdraw recall retract 撤回 提现, revoke 吊销 收回, terminate kill 终止 解散 解除, \
    stop halt shutdown poweroff 停止 关机, pause hold 暂停, resume, restart reboot 重启, expire, \
    disable deactivate turnoff 禁用 停用, enable activate turnon 启用 激活 开启, suspend freeze 冻结 挂起, \
    block ban blacklist 封禁 拉黑 屏蔽, lock 锁定, unlock 解锁 解冻 解封, hide 隐藏, collapse 收起 折叠, mute 静音, \
    archive 归档 存档, retire decommission deprecate, logout signout logoff signoff 退出 登出 退出登录, 注销, \
    leave quit exit 离开, disconnect detach 断开 解绑, connect 连接 绑定, \
    approve 批准 通过 同意 审批 核准, accept agree allow 接受 允许, reject decline deny refuse disagree 拒绝 驳回 退回, \
    publish release golive 发布 发表 上线 上架, 下线 下架, deploy 部署, resend 重发, \
    broadcast 群发 推送, forward 转发, share 分享 共享, notify 提醒, \
    pay charge 支付 付款 扣款 充值, buy purchase checkout placeorder submitorder ordernow 购买 下单 结算 结账 提交订单, \
    sell 卖出 出售, refund reimburse 退款 退货, transfer 转账 转让 转移, donate 捐赠, ship dispatch 发货, \
    subscribe follow 订阅 关注, 退订, upgrade 升级, downgrade demote 降级, promote, renew 续费, install 安装, 卸载, \
    overwrite replace override 覆盖 替换, merge 合并, split 拆分, move 移动, cut 剪切, run execute 运行 执行, \
    grant authorize authorise 授权, escalate, finalize finalise commit, sign 签署, regenerate rotate, \
    increase increment, decrease decrement minus 减少, kick evict 踢出, flag spam 举报, migrate 迁移, sync 同步";

const QUALIFIERS: &str = "not no dont never without non cannot 不 否 未 非 反 勿 不要 禁止, \
    all every everything everyone everywhere entire whole 全部 所有 全体 全选 一键, bulk batch 批量, \
    selected checked 所选 选中 已选, others other another 其他 其它, and then 并 并且 且 然后, only 仅, \
    permanently forever permanent 永久 彻底, force anyway 强制, draft 草稿, again repeat retype reenter 再次 重复, \
    billing 账单, shipping delivery 收货 配送, first given 首页, last family surname 末页 尾页, middle, \
    from sender origin source departure 出发 发件 来源, recipient destination target arrival 到达 收件 目标, \
    end until 结束 截止, min minimum 最小 最低, max maximum 最大 最高, old current 旧 原 当前, \
    on, off, out, up 上移 向上, down 下移 向下, left 左, right 右, ascending asc 升序, descending desc 降序, \
    public 公开, private 私有 私密, internal 内部, external 外部, personal 个人, work business 工作, \
    primary 主要, secondary backup alternate alternative 备用, emergency 紧急, \
    production prod live 生产 正式, staging sandbox 沙箱, daily 每日, weekly 每周, monthly 每月, yearly annual 每年, \
    net, gross, credit, debit, inbound incoming 入库, outbound outgoing 出库, include, exclude, cc, bcc";

const SYNONYMS: &str = "email emailaddress mail 邮箱 电子邮件 邮箱地址 电子邮箱 邮件, \
    phone telephone tel mobile phonenumber mobilenumber telephonenumber mobilephone 电话 手机 手机号 手机号码 电话号码 联系电话, \
    username userid loginname 用户名 账号 帐号, password passcode 密码, name fullname 名称 姓名 名字, \
    postcode postalcode zip zipcode 邮编 邮政编码, city town 城市, country 国家, address 地址, street 街道, \
    company organisation organization 公司 组织 企业 单位, quantity qty 数量, cart basket bag shoppingcart 购物车, \
    setting preference option configuration config gear cog 设置 配置 选项 偏好, account 账户 帐户, profile 资料, \
    detail info information 详情 详细 信息 明细, note comment remark 备注 评论, description 描述 说明, title subject 标题, \
    user member people person 用户 成员 人员, customer client 客户 顾客, order 订单, product goods 商品 产品, \
    item entry record 记录 条目, file document 文件 文档, image picture photo 图片 照片, message 消息, \
    notification alert 通知, help support 帮助, home homepage 主页, dashboard overview summary 概览 仪表盘 总览 工作台, \
    report 报表 报告, invoice 发票, total 合计 总计 总额, subtotal 小计, price 价格 单价, amount 金额, date 日期, \
    time 时间, status state 状态, type category kind 类型 分类 类别, group team 分组 团队, role 角色, \
    permission 权限, project 项目, task 任务, list 列表, page 页面, more 更多, contact 联系 联系人, \
    keyword 关键词 关键字, result 结果, history log 历史 日志, inbox 收件箱, department 部门, supplier vendor 供应商, \
    employee staff 员工, payment, inventory stock 库存, warning caution notice tip 提示 警告 注意, system 系统, \
    admin administration console backoffice 后台 控制台, general basic 基本 基础 常规, center centre 中心, data 数据, \
    shop storefront 商店 商城, form 表单, menu 菜单, action operation 操作, number 编号 号码, \
    advanced 高级, security 安全, service 服务, tool 工具, content 内容, statistic 统计, welcome 欢迎, feedback 反馈";

const COMMON: &str = "about access activity analytic app application area article available board \
    browse button calendar catalog catalogue danger directory editor event faq feature field \
    folder guide language latest library link mailing main management manager method module navigation news \
    newsletter panel plan policy portal post privacy quick recent region request resource review sale schedule \
    section setup site step subscription tab table tag template term text ticket \
    value website workspace zone 中 页 表";

/// The meaning of a word or phrase, named by its first word.
pub fn look_up(word: &str) -> Option<(&'static str, Class)> {
    static WORDS: OnceLock<HashMap<&str, (&str, Class)>> = OnceLock::new();
    WORDS.get_or_init(index).get(word).copied()
}

fn index() -> HashMap<&'static str, (&'static str, Class)> {
    let mut words = HashMap::new();
    for word in COMMON.split_ascii_whitespace() {
        words.insert(word, (word, Class::Common));
    }
    let lists = [
        (SYNONYMS, Class::Common),
        (FILLERS, Class::Filler),
        (NEUTRAL, Class::Neutral),
        (ACTIONS, Class::Action),
        (QUALIFIERS, Class::Qualifier),
        (GRAVE, Class::Grave),
    ];
    for (list, class) in lists {
        for meaning in list.split(',') {
            let first = meaning.split_ascii_whitespace().next().unwrap_or_default();
            for word in meaning.split_ascii_whitespace() {
                words.insert(word, (first, class));
            }
        }
    }
    words
}

/// The meanings, besides the grave ones, of actions that are done to one record.
pub const RECORD_ACTIONS: &str = "edit rename view preview download copy select assign reply favorite pin detail print retry manage send start verify";

/// The meanings of actions that take something away from a record.
pub const HARMS: &str = "delete destroy terminate revoke void refund disable suspend block archive";

/// The meanings of controls that do the same whichever record the page is about.
pub const AMBIENT: &str = "refresh search filter sort logout help home menu";

/// Sets of meanings that one button may go by in different releases, though they are no synonyms.
pub const AKIN: [&str; 8] = [
    "save add register",
    "add post",
    "send post",
    "send invite",
    "send reply",
    "search filter view result",
    "export download",
    "import upload",
];

/// Words that make an action a rehearsal.
pub const REHEARSALS: &str = "test trial sample demo dry mock simulated 测 试 模 拟";

/// What a page is for, as its heading says. A page for one of these is not the page for another.
pub const PURPOSES: [&str; 7] = ["login", "add register", "edit", "delete", "reset", "import", "export"];

/// What a placeholder says before it names its field.
pub const PROMPTS: [&str; 9] =
    ["please ", "enter ", "select ", "choose ", "your ", "请", "输入", "选择", "填写"];

/// How a notice says that a record has just been made.
pub const CREATED: &str =
    "created added placed submitted 创建成功 新建成功 新增成功 添加成功 提交成功 下单成功 已创建 已添加";

/// The grave meanings that concern the page or the session, and no one record.
pub const PAGE_ACTIONS: &str = "logout back skip undo redo clear";

/// What a cell says about a record's present state.
pub const STATES: &str = "active inactive enabled disabled on off yes no true false none null n/a unknown new open \
    closed pending processing inprogress running stopped paused queued waiting scheduled done complete completed \
    finished failed error success successful succeeded passed ok paid unpaid overdue due refunded cancelled canceled \
    shipped delivered returned packed sent received draft published unpublished archived deleted approved rejected \
    declined accepted submitted confirmed verified unverified invited suspended blocked banned locked unlocked \
    expired online offline away busy idle available unavailable instock outofstock lowstock soldout onhold todo \
    inreview review resolved read unread ready healthy degraded trial live low medium high urgent normal \
    正常 异常 启用 停用 禁用 开启 关闭 是 否 无 成功 失败 完成 草稿 在线 离线 有效 无效 通过 驳回 在职 离职 上架 下架 \
    在售 缺货 锁定 冻结 过期 暂停 高 中 低 紧急";

/// Words in the headers of columns that change while the record stays the same.
pub const CHANGING_COLUMNS: &str = "status state date time created updated modified last since due age amount \
    total price cost balance qty quantity count stock progress size score rating views action actions operation \
    operations priority rank position active 状态 时间 日期 金额 价格 单价 总价 余额 数量 库存 进度 操作 次数 排序 排名 序号 \
    大小 评分 优先级";

/// Words in the headers of columns that name the record.
pub const NAMING_COLUMNS: &str = "name username title subject filename 名称 姓名 标题 用户名 名字 账号 昵称";

/// Words in the headers of columns that number the record.
pub const NUMBERING_COLUMNS: &str =
    "id no number code sku ref reference key order invoice ticket email 编号 编码 单号 工号 学号 代码 邮箱";

pub const MONTHS: &str =
    "january february march april may june july august september october november december";

/// Words that, with numbers, make up a date, a time or a duration.
pub const TIME_WORDS: &str = "am pm a m p t z utc gmt at on in ago just now today yesterday tomorrow an s sec \
    second min minute h hr hour d day week month year st nd rd th updated created edited modified last seen due mon \
    tue wed thu fri sat sun 年 月 日 号 时 分 秒 钟 小 天 周 前 后 今 昨 明 刚 上 下 午 个 更 新 创 建 于";

/// What follows a number that counts or measures.
pub const UNITS: &str = "new unread left selected more kb mb gb tb b kg g km ms usd eur gbp cny rmb \
    个 条 项 件 次 人 元 万 份 张 笔 台 天";

/// Units of size, money and time.
pub const MEASURES: &str =
    "kb mb gb tb kg g km usd eur gbp cny rmb second minute min hour day week month year 元 万 天 周 年";

/// Things whose name is followed by how many they hold.
pub const TRAYS: &str = "inbox cart notification message 待办 未读";
