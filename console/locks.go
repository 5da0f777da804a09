package console

import (
	"context"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/lock"
)

// holderWait keeps a store that is down from holding up the page.
const holderWait = 2 * time.Second

type locksPage struct {
	list[lockRow]
	// Asked is the lock that name= asks for, such as one whose name depends on a call.
	Asked *holding `json:"asked,omitempty"`
}

// A lockRow counts the attempts of one method or one fixed name.
type lockRow struct {
	Name     string   `json:"name"`
	Lock     *holding `json:"lock,omitempty"` // nil if the name varies
	Acquired count    `json:"acquired"`
	Busy     count    `json:"busy"`
	Failed   count    `json:"failed"`
	Lost     count    `json:"lost"`
}

type holding struct {
	Name   string    `json:"name"`
	Holder string    `json:"holder"`          // the host; empty if the lock is free
	Since  time.Time `json:"since,omitzero"`  // if the store knows
	Error  string    `json:"error,omitempty"` // why the holder is not known
}

// declaredLocks returns none for an App that has no store for locks.
func (v *view) declaredLocks() []lock.Declaration {
	locker, err := lock.Of(v.app)
	if err != nil {
		return nil
	}
	return locker.Declared()
}

func (v *view) locks(ctx context.Context, query url.Values) (any, error) {
	const attempts = "lock.attempts"
	declared := v.declaredLocks()
	var p locksPage
	var locks []*holding
	var err error
	p.list, err = listOf(query, v.Readings.Names(attempts), itself, func(name string) lockRow {
		row := lockRow{
			Name:     name,
			Acquired: v.value(attempts, name, "acquired"), Busy: v.value(attempts, name, "busy"),
			Failed: v.value(attempts, name, "failed"), Lost: v.value(attempts, name, "lost"),
		}
		if slices.ContainsFunc(declared, func(d lock.Declaration) bool { return d.Name == name }) {
			row.Lock = &holding{Name: name}
			locks = append(locks, row.Lock)
		}
		return row
	})
	if name := typed(query, "name"); name != "" {
		p.Asked = &holding{Name: name}
	}
	v.findHolders(ctx, append(locks, p.Asked)...)
	return p, err
}

// findHolders asks the store about the locks that are not nil.
func (v *view) findHolders(ctx context.Context, locks ...*holding) {
	ctx, cancel := context.WithTimeout(ctx, holderWait)
	defer cancel()
	fourAtATime(locks, func(h *holding) {
		if h == nil {
			return
		}
		locker, err := lock.Of(v.app)
		if err == nil {
			var owner *lock.Owner
			if owner, err = locker.Holder(ctx, h.Name); owner != nil {
				h.Holder, h.Since = owner.Host, owner.Since
			}
		}
		h.Error = errorText(err)
	})
}

// fourAtATime asks a store about many items, and leaves most of a small pool to the service.
func fourAtATime[T any](items []T, ask func(T)) {
	var asking sync.WaitGroup
	for some := range slices.Chunk(items, max(1, (len(items)+3)/4)) {
		asking.Go(func() {
			for _, item := range some {
				ask(item)
			}
		})
	}
	asking.Wait()
}
