package datasource

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/internal/sqlerr"
)

// A failed statement may take its transaction with it. PostgreSQL then refuses what
// follows, but MySQL and SQLite would commit each later statement alone.

// usable fails once the database may have rolled the transaction back by itself.
func (s *session) usable() error {
	for _, err := range s.lateErrors() {
		s.observe(context.Background(), err)
	}
	if cause := s.broken.Load(); cause != nil {
		return fmt.Errorf("%w: %w", ErrRolledBack, *cause)
	}
	return nil
}

// observe notes what a statement's error, or nil, says about the transaction.
func (s *session) observe(ctx context.Context, err error) {
	if err == nil {
		s.aborted.Store(nil) // it has rolled back to a savepoint, if it was
		return
	}
	reply, ended := sqlerr.Of(err), false
	if reply.ReadOnly() && !s.options.ReadOnly {
		s.demoted.Store(true)
	}
	switch {
	case ctx.Err() != nil || interrupted(err) || sqlerr.Down(err):
		ended = true
	case reply.From == dialect.Postgres:
		s.aborted.CompareAndSwap(nil, new(err))
	case reply.From == dialect.SQLite: // any constraint may be ON CONFLICT ROLLBACK
		ended = s.hasEnded("BEGIN")
	case reply.From == dialect.MySQL && !reply.Refused(): // for some, it depends on the server's settings
		ended = reply.Clashed() || s.hasEnded("SET TRANSACTION READ WRITE")
	}
	if ended {
		s.broken.CompareAndSwap(nil, new(markDown(ctx, err)))
	}
}

func interrupted(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// hasEnded asks the database whether the transaction has ended. probe is a statement that it
// refuses inside one.
func (s *session) hasEnded(probe string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	_, err := s.tx.ExecContext(ctx, probe)
	return sqlerr.Of(err).From == 0
}

// watch keeps rows, since a query's error may come only when they are read.
func (s *session) watch(rows *sql.Rows) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watched = append(s.watched, rows)
}

// closeRows frees the connection of rows that were left open, as the commit would.
func (s *session) closeRows() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.native != nil {
		s.native.CloseRows()
	}
	for _, rows := range s.watched {
		_ = rows.Close() // lateErrors has their errors
	}
}

// lateErrors returns those of the rows that have been closed since it was last called.
func (s *session) lateErrors() (errs []error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watched = slices.DeleteFunc(s.watched, func(rows *sql.Rows) bool {
		// Once they are closed, this gives what Err does. Unlike Err, it is safe beside Next.
		_, err := rows.Columns()
		if sqlerr.Of(err).From != 0 || interrupted(err) {
			errs = append(errs, err)
		}
		return err != nil
	})
	return errs
}

// refusal returns why a commit that failed is known to have rolled back, or nil.
func (s *session) refusal(err error) error {
	if cause := s.aborted.Load(); cause != nil {
		return fmt.Errorf("%w: %w", ErrRolledBack, *cause)
	}
	if errors.Is(err, native.ErrAborted) {
		return fmt.Errorf("%w: %w", ErrRolledBack, err)
	}
	if reply := sqlerr.Of(err); reply.Refused() || reply.Clashed() || reply.ReadOnly() {
		return err
	}
	return nil
}
