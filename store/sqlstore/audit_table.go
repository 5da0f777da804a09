package sqlstore

import (
	_ "embed"
	"strings"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
)

var (
	//go:embed schema/audit_1_postgres.sql
	audit1Postgres string
	//go:embed schema/audit_1_mysql.sql
	audit1MySQL string
	//go:embed schema/audit_1_sqlite.sql
	audit1SQLite string
)

var auditTables = sqlrun.Component{Name: "audit", Versions: func(d dialect.Dialect) [][]string {
	return [][]string{split(pick(d, audit1Postgres, audit1MySQL, audit1SQLite))}
}}

func split(script string) (statements []string) {
	for statement := range strings.SplitSeq(script, ";") {
		if statement = strings.TrimSpace(statement); statement != "" {
			statements = append(statements, statement)
		}
	}
	return statements
}

// plainColumns come before the textColumns in every statement.
const plainColumns = "id, occurred_at, duration_ns, kind, action, operator, status, address"

var textColumns = [...]struct {
	name     string
	maxBytes int
	of       func(*audit.Record) *string
}{
	{"title", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.Title }},
	{"method", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.Method }},
	{"user_id", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.User }},
	{"user_name", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.UserName }},
	{"department", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.Department }},
	{"tenant", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.Tenant }},
	{"http_method", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.HTTPMethod }},
	{"path", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.Path }},
	{"location", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.Location }},
	{"user_agent", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.UserAgent }},
	{"request_id", audit.MaxTextBytes, func(r *audit.Record) *string { return &r.RequestID }},
	{"args", audit.MaxDataBytes, func(r *audit.Record) *string { return &r.Args }},
	{"result", audit.MaxDataBytes, func(r *audit.Record) *string { return &r.Result }},
	{"error", audit.MaxDataBytes, func(r *audit.Record) *string { return &r.Error }},
}
