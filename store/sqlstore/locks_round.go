package sqlstore

import (
	"context"
	"slices"
	"strings"
	"time"
)

// maxRound bounds the locks of one statement.
const maxRound = 32

type requestKind int

const (
	acquire requestKind = iota
	keep
	look
)

// A lockRequest is one call of a [lock.Store] method.
type lockRequest struct {
	kind        requestKind
	name, owner string
	ttl         time.Duration

	read            rowState // before its last write
	tried, answered bool     // a write has been sent; the last has had no error
	at, until       string   // of that write

	done, held bool
	holder     string
	err        error
}

// serve answers the requests in rounds of one read and up to two writes, so that they share round
// trips. If it is unknown whose writes took effect, the next round's read tells. After an error it
// may be called again.
func (r lockRows) serve(ctx context.Context, requests []*lockRequest) error {
	for {
		var round []*lockRequest
		for _, q := range requests {
			if !q.done && len(round) < maxRound && !slices.ContainsFunc(round, func(other *lockRequest) bool {
				return other.name == q.name && (other.kind != acquire || q.kind != acquire)
			}) {
				round = append(round, q)
			}
		}
		if round == nil {
			return nil
		}
		if err := r.round(ctx, round); err != nil {
			return err
		}
	}
}

func (r lockRows) round(ctx context.Context, round []*lockRequest) error {
	slices.SortStableFunc(round, func(a, b *lockRequest) int { return strings.Compare(a.name, b.name) }) // or nodes would deadlock
	rows, err := r.read(ctx, round)
	if err != nil {
		return err
	}
	var inserts, updates []*lockRequest
	written := ""
	for i, q := range round {
		// Of those who want one lock, the first tries, and the others hear of that in the next round.
		if q.done = r.decide(ctx, q, rows[i]); q.done || q.name == written {
			continue
		}
		if q.at, q.until, err = r.lease(ctx, q.ttl); err != nil {
			return err
		}
		if q.read, q.tried, q.answered, written = rows[i], true, false, q.name; rows[i].exists {
			updates = append(updates, q)
		} else {
			inserts = append(inserts, q)
		}
	}
	if err := apply(ctx, inserts, r.insert); err != nil {
		return err
	}
	return apply(ctx, updates, r.update)
}

func apply(ctx context.Context, requests []*lockRequest, write func(context.Context, []*lockRequest) (all bool, _ error)) error {
	if requests == nil {
		return nil
	}
	all, err := write(ctx, requests)
	for _, q := range requests {
		q.done, q.held, q.answered = all, all, err == nil
	}
	return err
}

// decide answers the request if it needs no write. So those who wait for a lock write nothing.
func (r lockRows) decide(ctx context.Context, q *lockRequest, row rowState) (done bool) {
	switch q.holder, q.held = row.holder, row.holder == q.owner; {
	case q.kind == look:
		return true
	case q.kind == acquire:
		if !q.held {
			q.err = r.checkPeers(ctx, row.peerAt)
		}
		return q.err != nil || row.holder != "" || row.by == q.owner
	case q.held: // MySQL does not count a row that had the value already
		return q.answered && q.ttl > 0 && (!q.read.exists || row == q.read)
	case !row.exists && q.ttl > 0: // it was deleted, and whoever had taken it since would have left a row
		return false
	case q.tried && q.ttl <= 0:
		q.held = true // until this release
		return true
	}
	if err := r.checkPeers(ctx, row.peerAt); err != nil && !row.peerAt.IsZero() {
		r.log().ErrorContext(ctx, "weft: a Java peer has taken a lock that this node holds", "lock", q.name, "error", err)
	}
	return true
}
