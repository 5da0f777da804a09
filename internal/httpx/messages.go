package httpx

// The built-in messages. Each is also the key of its replacement, and has a
// translation in [Chinese].
const (
	MsgOK     = "ok"
	MsgListed = "listed"

	MsgInternal        = "something went wrong on the server"
	MsgInvalid         = "the request is not valid"
	MsgUnauthenticated = "you are not logged in"
	MsgForbidden       = "you may not do this"
	MsgNotFound        = "not found"
	MsgConflict        = "this conflicts with the present state"
	MsgTooLarge        = "the request is too large"
	MsgRateLimited     = "too many requests"
	MsgUnavailable     = "the service is unavailable"
	MsgBusy            = "the service is busy"
	MsgTimeout         = "the request took too long"
	MsgCanceled        = "the request was canceled"

	MsgWrongMethod = "this path does not take this method"
	MsgReadOnly    = "this is a read-only demo; nothing can be changed"
	MsgReferer     = "this may not be linked from other sites"
	MsgBadKey      = "the Idempotency-Key is not valid; send one key of 1 to 255 printable ASCII characters"

	MsgBodyTooLarge = "the body is too large; send at most {limit} bytes"
	MsgBodyBroken   = "the body was cut short or is malformed; send it again"
	MsgBodyEmpty    = "the body is empty; send a JSON value"
	MsgNotJSON      = "the body is not declared as JSON; send Content-Type: application/json"
	MsgNotUTF8      = "the body is not UTF-8; send it in that encoding"
	MsgBadJSON      = "the body is not valid JSON; check it near byte {limit}"
	MsgBadQuery     = "the query is malformed; percent-encode its values"
	MsgTooDeep      = "the body is nested too deeply; use at most {limit} levels"
	MsgEncoded      = "the body is compressed or encoded, so it cannot be checked; send it as it is"
	MsgTooManyParts = "the form has too many parts; send at most {limit}"

	MsgMissing       = "{field} is missing"
	MsgRepeated      = "{field} is given more than once; give one value"
	MsgBadValue      = "{field} is not valid"
	MsgWantInteger   = "{field} must be a whole number within its range"
	MsgWantDigits    = "{field} must be a whole number, without a point or an exponent"
	MsgWantUnquoted  = "{field} must be a number, without quotes"
	MsgWantNumber    = "{field} must be a number"
	MsgWantBool      = "{field} must be true or false"
	MsgWantText      = "{field} must be text"
	MsgWantList      = "{field} must be a list"
	MsgWantObject    = "{field} must be an object"
	MsgWantRange     = "{field} must be from 1 to {limit}"
	MsgActiveContent = "{field} holds markup that could run as a script; remove it"
)

// Chinese returns the built-in messages in Simplified Chinese.
func Chinese() map[string]string {
	return map[string]string{
		MsgOK:     "操作成功",
		MsgListed: "查询成功",

		MsgInternal:        "服务器内部错误",
		MsgInvalid:         "请求无效",
		MsgUnauthenticated: "尚未登录，请先登录",
		MsgForbidden:       "没有权限执行此操作",
		MsgNotFound:        "资源不存在",
		MsgConflict:        "操作与当前状态冲突",
		MsgTooLarge:        "请求过大",
		MsgRateLimited:     "请求过于频繁，请稍后再试",
		MsgUnavailable:     "服务暂不可用，请稍后再试",
		MsgBusy:            "服务繁忙，请稍后再试",
		MsgTimeout:         "请求超时",
		MsgCanceled:        "请求已取消",

		MsgWrongMethod: "该路径不支持此请求方法",
		MsgReadOnly:    "当前为只读演示，无法修改数据",
		MsgReferer:     "禁止从其他站点引用此资源",
		MsgBadKey:      "Idempotency-Key 无效，请提供一个由 1 至 255 个可打印 ASCII 字符组成的键",

		MsgBodyTooLarge: "请求体过大，最多 {limit} 字节",
		MsgBodyBroken:   "请求体不完整或格式有误，请重新发送",
		MsgBodyEmpty:    "请求体为空，请发送 JSON 数据",
		MsgNotJSON:      "请求体未声明为 JSON，请使用 Content-Type: application/json",
		MsgNotUTF8:      "请求体不是 UTF-8 编码，请改用该编码",
		MsgBadJSON:      "请求体不是有效的 JSON，请检查第 {limit} 字节附近",
		MsgBadQuery:     "查询字符串格式有误，请对参数值进行百分号编码",
		MsgTooDeep:      "请求体嵌套过深，最多 {limit} 层",
		MsgEncoded:      "请求体经过压缩或编码，无法检查，请发送原始内容",
		MsgTooManyParts: "表单的字段和文件过多，最多 {limit} 个",

		MsgMissing:       "缺少 {field}",
		MsgRepeated:      "{field} 重复出现，请只提供一个值",
		MsgBadValue:      "{field} 的值无效",
		MsgWantInteger:   "{field} 必须是取值范围内的整数",
		MsgWantDigits:    "{field} 必须是整数，不能带小数点或指数",
		MsgWantUnquoted:  "{field} 必须是数字，不能带引号",
		MsgWantNumber:    "{field} 必须是数字",
		MsgWantBool:      "{field} 必须是 true 或 false",
		MsgWantText:      "{field} 必须是文本",
		MsgWantList:      "{field} 必须是数组",
		MsgWantObject:    "{field} 必须是对象",
		MsgWantRange:     "{field} 必须在 1 到 {limit} 之间",
		MsgActiveContent: "{field} 含有可能作为脚本执行的内容，请删除后重试",

		// Other packages' messages. A test reads their source, so that none is missed.
		"the service is stopping":     "服务正在停止，请稍后再试",
		"the service has not started": "服务尚未启动",
		"the database is busy":        "数据库繁忙，请稍后再试",

		"%s is missing":                "缺少 %s",
		"%s does not meet the rule %s": "%s 不符合规则 %s",

		"others are changing the same data; try again": "数据正被他人修改，请重试",

		"the key of this submission is empty":                   "提交标识不能为空",
		"too many of your submissions are on record; try later": "提交次数过多，请稍后再试",
		"this was submitted already":                            "请勿重复提交",
		"this is still being processed":                         "请求正在处理中，请勿重复提交",
		"this key was used for a different request":             "该幂等键已用于其他请求",
		"this is being done elsewhere":                          "该操作正在别处执行，请稍后再试",
		"the work was interrupted":                              "操作被中断",

		"there is no cache %q":                                       "缓存 %q 不存在",
		"this cache cannot be cleared":                               "此缓存无法清空",
		"the eviction has not reached the store yet, and is retried": "缓存清除尚未同步到存储，正在重试",
		"a service that this needs is failing; try again later":      "依赖的服务出现故障，请稍后重试",
		"too many calls are running; try again later":                "当前请求过多，请稍后重试",
		"there is no such job any more":                              "该任务已不存在",
		"there is no job %q; use its whole name, as it is listed":    "任务 %q 不存在；请使用列表中的完整名称",
		"the job is running":                                         "任务正在运行",

		"there is no such audit record":                                           "审计记录不存在",
		"the limit is %d; give one from 1 to %d":                                  "条数 %d 无效，必须在 1 到 %d 之间",
		"the text to find is too long; give at most %d bytes":                     "关键字过长，最多 %d 字节",
		"the period ends before it begins; swap its times":                        "结束时间早于开始时间，请调换两者",
		"a kind, action or status is unknown; use the constants of package audit": "类别、操作或状态无效，请使用 audit 包中的常量",
		"the records of another tenant cannot be read; leave the tenant out":      "无法读取其他租户的记录，请勿指定租户",
	}
}
