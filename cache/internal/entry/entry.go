// Package entry holds what a cache keeps for one key, and its bytes in a shared store.
package entry

import (
	"math"
	"reflect"
	"sync/atomic"
	"time"
)

// An Answer is what the source said about one key.
type Answer struct {
	Value   any   // a pointer to the result
	Err     error // the source's way of saying "not found"
	Absent  bool  // a batch left the key out
	NoStore bool
}

// A Tag is something that an entry mentions.
type Tag struct {
	Key string
	// Token is what the store had for it, when the entry was stored.
	Token string
	// Claim is this node's.
	Claim interface{ Evicted() bool }
}

// Found reports whether the answer is a value, which may be a nil pointer.
func (a *Answer) Found() bool { return a.Err == nil && !a.Absent }

// IsNil reports whether the value is a nil pointer, the other way to say "not found".
func (a *Answer) IsNil() bool {
	v := reflect.ValueOf(a.Value).Elem()
	return v.Kind() == reflect.Pointer && v.IsNil()
}

// An Entry is an answer that callers share. Its value is handed out only as a copy.
type Entry struct {
	Answer
	Size     int
	Stored   time.Time
	Lifetime time.Duration
	Content  []byte // a handler's, until it is stored
	Tags     []Tag
	Holds    any // the tags' claims are released when nothing refers to it

	refreshAt atomic.Int64 // the age before which no refresh is to begin
}

// Void reports whether one of the entry's tags has been evicted.
func (e *Entry) Void() bool {
	for i := range e.Tags {
		if c := e.Tags[i].Claim; c != nil && c.Evicted() {
			return true
		}
	}
	return false
}

// BeginRefresh reports whether the entry has reached the given age. If so, the caller
// is the only one to refresh it, until [Entry.RetryRefresh].
func (e *Entry) BeginRefresh(age time.Duration) bool {
	at := e.refreshAt.Load()
	return time.Since(e.Stored) >= max(age, time.Duration(at)) && e.refreshAt.CompareAndSwap(at, math.MaxInt64)
}

// RetryRefresh allows another refresh after the pause.
func (e *Entry) RetryRefresh(pause time.Duration) {
	e.refreshAt.Store(int64(time.Since(e.Stored) + pause))
}
