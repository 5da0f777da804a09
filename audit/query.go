package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weft/weft"
)

// The sizes of a [Page].
const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// A Query selects the records that match all its fields. A field that is left
// empty matches every record. All text but Text matches exactly, letter case included.
type Query struct {
	From, To time.Time // From is included, To is not

	User     string
	UserName string
	Tenant   string
	Title    string

	// Text matches a part of the title, the arguments, the result or the request id, in any
	// letter case. No character in it is a wildcard. To bound its time, a [Reader] may end a
	// page early, even with no records: go on until [Page.Next] is zero.
	Text string

	Kinds    []Kind // any one of them, as below
	Actions  []Action
	Statuses []Status

	// Cursor is the [Page.Next] of the page before.
	Cursor ID
	// Limit is the most records in the page, up to [MaxLimit]. Default: [DefaultLimit].
	Limit int
}

// A Page is part of a query's result.
type Page struct {
	Records []Record
	// Next is the [Query.Cursor] of the following page, or zero if this is the last.
	Next ID
}

// Resolve checks the query, and returns it with its default limit and the tenant
// of the context's caller. It is for those who write a [Reader].
func (q Query) Resolve(ctx context.Context) (Query, error) {
	tenant := weft.Tenant(ctx)
	switch {
	case q.Limit < 0 || q.Limit > MaxLimit:
		return q, weft.Errorf(weft.Invalid, "the limit is %d; give one from 1 to %d", q.Limit, MaxLimit)
	case !q.To.IsZero() && q.To.Before(q.From):
		return q, weft.Errorf(weft.Invalid, "the period ends before it begins; swap its times")
	case len(q.Text) > MaxTextBytes:
		return q, weft.Errorf(weft.Invalid, "the text to find is too long; give at most %d bytes", MaxTextBytes)
	case exceeds(q.Kinds, KindLogout) || exceeds(q.Actions, ActionClean) || exceeds(q.Statuses, StatusFailure):
		return q, weft.Errorf(weft.Invalid, "a kind, action or status is unknown; use the constants of package audit")
	case tenant != "" && q.Tenant != "" && q.Tenant != tenant:
		return q, weft.Errorf(weft.Forbidden, "the records of another tenant cannot be read; leave the tenant out")
	}
	q.Tenant, q.Limit = cmp.Or(tenant, q.Tenant), cmp.Or(q.Limit, DefaultLimit)
	return q, nil
}

func exceeds[T ~uint8](values []T, last T) bool { return len(values) > 0 && slices.Max(values) > last }

// Span returns the ids that From, To and Cursor leave: low is included, high is
// not. It lets a [Reader] use one index for ids and for time.
func (q Query) Span() (low, high ID) {
	high = ID{0xff}
	if !q.To.IsZero() {
		high = firstIDAt(q.To)
	}
	if q.Cursor != (ID{}) && slices.Compare(q.Cursor[:], high[:]) < 0 {
		high = q.Cursor
	}
	return firstIDAt(q.From), high
}

// firstIDAt returns what lies between the ids of records before t and all others.
func firstIDAt(t time.Time) ID {
	switch {
	case t.Unix() < 0:
		return ID{}
	case t.Year() > 9999:
		return ID{0xff}
	}
	id := NewID(t.Add(time.Microsecond - 1).Truncate(time.Microsecond))
	clear(id[8:])
	return id
}
