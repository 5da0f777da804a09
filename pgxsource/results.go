package pgxsource

import (
	"cmp"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weft/weft"
)

// rows have been read up to the first, and keep their connection until they are closed.
type rows struct {
	pgx.Rows
	conn   *conn // nil once they are closed
	unread bool  // the caller has yet to see the first
	err    error
	// columns are a copy, for rows that have no first. pgx's own are overwritten by the connection's next user.
	columns []pgconn.FieldDescription
}

func (r *rows) FieldDescriptions() []pgconn.FieldDescription {
	if r.columns != nil || r.err != nil {
		return r.columns
	}
	return r.Rows.FieldDescriptions()
}

func (r *rows) Next() bool {
	if r.unread {
		r.unread = false
		return true
	}
	if r.conn != nil && r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *rows) Scan(into ...any) error {
	err := r.Rows.Scan(into...)
	if err != nil {
		r.Close()
	}
	return err
}

func (r *rows) Close() {
	if c := r.conn; c != nil {
		r.Rows.Close()
		r.conn, r.unread = nil, false
		c.setOpen(nil)
	}
}

func (r *rows) Err() error { return cmp.Or(r.err, r.Rows.Err()) }

type row struct{ pgx.Rows }

func (r row) Scan(into ...any) error {
	defer r.Close()
	for _, target := range into {
		if _, borrows := target.(*pgtype.DriverBytes); borrows {
			return errors.New("pgxsource: QueryRow cannot scan into DriverBytes; use Query")
		}
	}
	if !r.Next() {
		return cmp.Or(r.Err(), pgx.ErrNoRows)
	}
	_ = r.Rows.Scan(into...) // Err has its error
	r.Close()
	return r.Err()
}

type batchResults struct {
	pgx.BatchResults
	conn   *conn // nil once they are closed
	report func(error) error
	err    error
}

func (b *batchResults) Close() (err error) {
	if c := b.conn; c != nil {
		b.conn, b.err = nil, weft.ErrPanicking
		defer func() { // also if one of the batch's callbacks panics
			c.setOpen(nil)
			b.err = b.report(b.err)
			err = b.err
		}()
		b.err = b.BatchResults.Close()
	}
	return b.err
}
