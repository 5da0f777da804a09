package riverjob

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/weft/weft/internal/sqlfacade"
)

// withTextArrays returns the pool as River is to see it on PostgreSQL. River passes each column of
// a batch as a [driver.Valuer] whose value is an array's text. pgx would parse that text and encode
// it again, which costs more than the rest of the batch. A string it sends as it is.
func withTextArrays(pool *sql.DB) *sql.DB {
	return sqlfacade.Open(textPool{textRunner{pool}, pool}, nil)
}

type textPool struct {
	textRunner
	pool *sql.DB
}

func (p textPool) Ping(ctx context.Context) error { return p.pool.PingContext(ctx) }

func (p textPool) Begin(ctx context.Context, options sql.TxOptions) (sqlfacade.Tx, error) {
	tx, err := p.pool.BeginTx(ctx, &options)
	return struct {
		textRunner
		driver.Tx
	}{textRunner{tx}, tx}, err
}

type textRunner struct{ inner sqlfacade.Runner }

func (r textRunner) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return r.inner.ExecContext(ctx, query, asText(args)...)
}

func (r textRunner) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return r.inner.QueryContext(ctx, query, asText(args)...) //nolint:sqlclosecheck // the facade does
}

// asText leaves a Valuer that fails, so that the driver reports it.
func asText(args []any) []any {
	for i, arg := range args {
		if valuer, ok := arg.(driver.Valuer); ok {
			if value, err := valuer.Value(); err == nil {
				args[i] = value
			}
		}
	}
	return args
}
