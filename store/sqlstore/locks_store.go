package sqlstore

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/batch"
	"github.com/weft/weft/lock"
)

// locks is the [lock.Store] in ShedLock's table.
type locks struct {
	database
	table                   string
	columns                 lockColumns
	spell                   func(statement string) string // fills in the names that a statement leaves in braces
	zone                    *time.Location
	sessionZone             string
	zoneStated, tableStated bool
	lastPeerCheck           atomic.Pointer[peerCheck]
	app                     string
	log                     func() *slog.Logger
	marks                   *schema
	seen                    atomic.Pointer[timeColumn] // nil until the table has been found

	// Only for [Use].
	reserved *reserved
	queue    *batch.Queue[*lockRequest, struct{}]
}

func (l *locks) Acquire(ctx context.Context, name string, owner lock.Owner, ttl time.Duration) (bool, error) {
	q := &lockRequest{kind: acquire, name: rowName(name), owner: lockedBy(owner), ttl: ttl}
	err := l.ask(ctx, q)
	return q.held && err == nil, err
}

func (l *locks) Keep(ctx context.Context, name string, owner lock.Owner, ttl time.Duration) (bool, error) {
	q := &lockRequest{kind: keep, name: rowName(name), owner: lockedBy(owner), ttl: ttl}
	err := l.ask(ctx, q)
	return q.held && err == nil, err
}

func (l *locks) Holder(ctx context.Context, name string) (*lock.Owner, error) {
	q := &lockRequest{kind: look, name: rowName(name)}
	err := l.ask(ctx, q)
	return ownerOf(q.holder), err
}

func (l *locks) ask(ctx context.Context, q *lockRequest) (err error) {
	if l.queue != nil {
		_, err = l.queue.Ask(q)
	} else {
		err = l.serve(ctx, q)
	}
	if q.err != nil {
		return l.failed(ctx, q.err)
	}
	return err
}

func (l *locks) send(ctx context.Context, waiting []*batch.Request[*lockRequest, struct{}]) {
	requests := make([]*lockRequest, len(waiting))
	for i, w := range waiting {
		requests[i] = w.Question
	}
	err := l.serve(ctx, requests...)
	if half := len(waiting) / 2; half > 0 && isRefusal(err) { // find the requests that have caused it
		l.send(ctx, waiting[:half])
		l.send(ctx, waiting[half:])
		return
	}
	for _, w := range waiting {
		if !w.Question.done {
			w.Err = err
		}
	}
}

func (l *locks) serve(ctx context.Context, requests ...*lockRequest) error {
	return l.onRows(ctx, func(ctx context.Context, r lockRows) error { return r.serve(ctx, requests) })
}

func (l *locks) Now(ctx context.Context) (now time.Time, err error) {
	err = l.request(ctx, func(ctx context.Context, c lockConn) (err error) {
		now, err = c.clock(ctx)
		return err
	})
	return now, err
}
