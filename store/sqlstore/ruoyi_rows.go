package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mileusna/useragent"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/sqlrun"
)

// A cell is a value for a column of RuoYi's. Numbers and times go as text too,
// which each database converts.
type cell struct {
	column string
	width  int // in characters; 0 if the column is not text
	value  string
}

func operationRow(r *audit.Record, zone *time.Location) []cell {
	method := r.Method
	if method != "" && !strings.Contains(method, " ") && method[0] != '/' { // not a route
		method += "()"
	}
	return []cell{
		{"title", 50, r.Title},
		{"business_type", 0, decimal(r.Action)},
		{"method", 200, method},
		{"request_method", 10, r.HTTPMethod},
		{"operator_type", 0, decimal(r.Operator)},
		{"oper_name", 50, cmp.Or(r.UserName, r.User)},
		{"dept_name", 50, r.Department},
		{"oper_url", 255, r.Path},
		{"oper_ip", 128, addrText(r.Addr)},
		{"oper_location", 255, r.Location},
		{"oper_param", 2000, r.Args},
		{"json_result", 2000, r.Result},
		{"status", 0, decimal(r.Status)},
		{"error_msg", 2000, r.Error},
		{"oper_time", 0, r.Time.In(zone).Format(time.DateTime)},
		{"cost_time", 0, strconv.FormatInt(r.Duration.Milliseconds(), 10)},
	}
}

func loginRow(r *audit.Record, zone *time.Location) []cell {
	message := r.Error
	switch {
	case r.Status == audit.StatusFailure:
	case r.Kind == audit.KindLogout:
		message = "退出成功"
	default:
		message = "登录成功"
	}
	agent := useragent.Parse(r.UserAgent)
	return []cell{
		{"user_name", 50, cmp.Or(r.UserName, r.User)},
		{"ipaddr", 128, addrText(r.Addr)},
		{"login_location", 255, r.Location},
		{"browser", 50, withMajor(agent.Name, agent.VersionNo)},
		{"os", 50, withMajor(agent.OS, agent.OSVersionNo)},
		{"status", 1, decimal(r.Status)},
		{"msg", 255, message},
		{"login_time", 0, r.Time.In(zone).Format(time.DateTime)},
	}
}

func withMajor(name string, version useragent.VersionNo) string {
	if name == useragent.Windows && version.Major < 10 || version.Major == 0 {
		return name // the NT version of an older Windows is not the one that people know
	}
	return name + " " + strconv.Itoa(version.Major)
}

func (r *RuoYi) insert(ctx context.Context, tx sqlrun.Session, table string, rows [][]cell, fix func(string) string) error {
	if len(rows) == 0 {
		return nil
	}
	var names, marks []string
	for _, c := range rows[0] {
		mark := "?"
		if c.width > 0 {
			mark = r.dialect.textMark()
		}
		names, marks = append(names, c.column), append(marks, mark)
	}
	args := make([]any, 0, len(rows)*len(names))
	for _, row := range rows {
		for _, c := range row {
			if c.width > 0 {
				text := fmt.Sprintf("%.*s", c.width, storable(c.value, c.width*utf8.UTFMax)) // the precision counts characters
				c.value = r.dialect.textValue(fix(text))
			}
			args = append(args, c.value)
		}
	}
	_, err := r.db.Exec(ctx, tx, "INSERT INTO "+table+" ("+strings.Join(names, ", ")+")"+valuesOf(len(rows), marks), args...)
	return markRefusal(err)
}
