package audit

import (
	"context"
	"database/sql"
	"errors"
)

// A Sink is where records are stored.
type Sink interface {
	// Write stores a batch, and returns nil only when all of it is safe. It is
	// called from several goroutines, must return when ctx ends, and must not keep
	// the slice.
	//
	// Records come again after an error or a crash, in any grouping, so Write must
	// skip those whose ID it has stored.
	//
	// An error counts as an outage, and the batch is tried until it is stored, unless
	// the error wraps [ErrRefused].
	Write(ctx context.Context, batch []Record) error
}

// ErrRefused is wrapped in a [Sink]'s error to say that some record of the batch
// can never be stored, because of what it holds. The batch is then written in
// smaller parts, and a record that is refused alone is set aside.
var ErrRefused = errors.New("the record is refused")

// A SinkFunc is a function that is a [Sink].
type SinkFunc func(ctx context.Context, batch []Record) error

// Write calls f.
func (f SinkFunc) Write(ctx context.Context, batch []Record) error { return f(ctx, batch) }

// A DatabaseSink is a [Sink] that can name its database. [Trail.Flush] also delivers the receipts in
// that database, even if the App has no datasource.
type DatabaseSink interface {
	Sink
	DB() *sql.DB
}
