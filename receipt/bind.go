package receipt

import (
	"strconv"
	"strings"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
)

// bind fills in each ? of a statement. Only PostgreSQL gets parameters: for those, MySQL's
// driver takes a second round trip, and SQLite's gain nothing. All text travels as hex.
// It may change args.
func bind(d dialect.Dialect, statement string, args ...any) (_ string, params []any) {
	text := make([]byte, 0, 512)
	if d == dialect.Postgres {
		params = args[:0]
	}
	for _, arg := range args {
		var before string
		before, statement, _ = strings.Cut(statement, "?")
		if text = append(text, before...); d != dialect.Postgres {
			text = appendLiteral(text, d, arg)
			continue
		}
		opening, closing := "$", ""
		switch v := arg.(type) {
		case id:
			arg = v[:]
		case []byte:
			if v == nil {
				arg = nil
			}
		case ids:
			list := append(make([]byte, 0, 1+36*len(v)), '{')
			for _, one := range v {
				list = sqlrun.AppendElement(list, one[:])
			}
			list[len(list)-1] = '}'
			arg, opening, closing = string(list), "= ANY($", "::bytea[])"
		}
		params = append(params, arg)
		text = append(strconv.AppendInt(append(text, opening...), int64(len(params)), 10), closing...)
	}
	return string(append(text, statement...)), params
}

func appendLiteral(text []byte, d dialect.Dialect, arg any) []byte {
	switch v := arg.(type) {
	case int64:
		return strconv.AppendInt(text, v, 10)
	case id:
		return appendLiteral(text, d, v[:])
	case string:
		if text = appendLiteral(text, d, append([]byte{}, v...)); d == dialect.SQLite {
			return append(text, " || ''"...) // which makes it text
		}
		return text
	case ids:
		text = append(text, "IN ("...)
		for _, one := range v {
			text = append(appendLiteral(text, d, one), ',')
		}
		text[len(text)-1] = ')'
		return text
	}
	if data := arg.([]byte); data != nil {
		return sqlrun.AppendBytes(text, data)
	}
	return append(text, "NULL"...)
}
