package incident

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
)

const (
	// Errors are kept by code, so that a flood of refusals does not hide a fault. No more are
	// described in a second than are kept, since masking them takes time.
	keptFailures = 10
	maxCodes     = 16
)

type failures struct {
	masking masking

	mu     sync.Mutex
	byCode map[weft.Code][]Call
}

func (l *Log) addFailure(ctx context.Context, e weft.Event) {
	f := entryOf(&l.methods, e.Of, func() *failures { return &failures{masking: maskingOf(l.app, e.Of), byCode: map[weft.Code][]Call{}} })
	code, wanted := f.place(weft.CodeOf(e.Err))
	if !wanted {
		return
	}
	c := l.callOf(ctx, e.Err)
	c.Error, c.Route = f.masking.apply(e, c.Route)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.byCode[code] = push(f.byCode[code], c, keptFailures)
}

// place returns the list for an error, and whether that takes one now.
func (f *failures) place(code weft.Code) (_ weft.Code, wanted bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byCode[code] == nil && len(f.byCode) >= maxCodes {
		code = weft.Internal
	}
	kept := f.byCode[code]
	return code, len(kept) < keptFailures || time.Since(kept[len(kept)-1].Time) >= time.Second
}

// Failures returns a method's recent errors, in no order.
func (l *Log) Failures(method string) (all []Call) {
	entry, ok := l.methods.Load(method)
	if !ok {
		return nil
	}
	f := entry.(*failures)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, calls := range f.byCode {
		all = append(all, calls...)
	}
	return all
}

// LatestOfEachCode cuts the failures of several nodes to as many as one keeps, the latest first.
func LatestOfEachCode(calls []Call) []Call {
	counts := map[weft.Code]int{}
	return slices.DeleteFunc(latest(calls), func(c Call) bool {
		counts[c.Code]++
		return counts[c.Code] > keptFailures
	})
}
