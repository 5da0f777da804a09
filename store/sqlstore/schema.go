package sqlstore

import (
	"context"
	"database/sql"
	"sync/atomic"

	"github.com/weft/weft/internal/sqlrun"
)

// ErrNewerSchema is returned for tables that a later release of weft has set up.
var ErrNewerSchema = sqlrun.ErrNewerSchema

// A schema is a component in one database.
type schema struct {
	component sqlrun.Component
	database
	current atomic.Bool
}

// SetUp creates or upgrades the tables now, rather than at their first use.
func (s *schema) SetUp(ctx context.Context) error {
	s.current.Store(false)
	return s.use(ctx, func() error { return nil })
}

// Schema returns the statements that set up the tables, for those who migrate by
// hand. They are safe to repeat, and to run on an older version.
func (s *schema) Schema() string { return s.component.Script(s.db.Dialect) }

// DB returns the pool. It implements audit.DatabaseSink.
func (s *schema) DB() *sql.DB { return s.db.Pool }

// use is whenCurrent, with an error that is fit for the store's caller.
func (s *schema) use(ctx context.Context, work func() error) error {
	if err := s.whenCurrent(ctx, work); err != nil {
		return s.failed(ctx, err)
	}
	return nil
}

// whenCurrent runs work on tables that are current. A failure has them checked again,
// as the database may have been replaced.
func (s *schema) whenCurrent(ctx context.Context, work func() error) (err error) {
	if !s.current.Load() {
		err = s.db.SetUp(ctx, s.component, "if the account may not create tables, apply the result of Schema, or for locks of LockSchema, by hand")
	}
	if err == nil {
		err = work()
	}
	s.current.Store(err == nil)
	return err
}
