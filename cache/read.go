package cache

import (
	"context"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/engine"
	"github.com/weft/weft/key"
)

// Options are the arguments of //weft:cache.
type Options[A, R any] struct {
	_ struct{} `weft:",stores"`
	// Name is what cache.put, cache.evict and cache.batch refer to. Default: the
	// method's, as "Users.Get".
	Name string
	// Key tells calls apart. Default: all parameters.
	Key key.Template[A] `weft:",params"`
	// TTL is the longest that an entry is served.
	TTL time.Duration `weft:",required"`
	// When, if false, makes a call bypass the cache.
	When func(context.Context, A) bool
	// Unless, if true, keeps a result from being stored.
	Unless func(context.Context, A, R) bool
	// Missing is how long "not found" is remembered. That is an error with the
	// code [weft.NotFound], sql.ErrNoRows, GORM's ErrRecordNotFound or NotFound, or
	// a nil pointer. Default: the errors are not remembered, and nil is a value like
	// any other.
	Missing time.Duration
	// NotFound is one more error that means "not found".
	NotFound error
	// Refresh is the age from which a hit also reloads the entry. It is less than
	// TTL. Default: never.
	Refresh time.Duration
	// Stale is how long after TTL an entry is served while the source fails. It is never served after
	// an eviction, or in place of a refusal.
	Stale time.Duration
	// Tags is a list of what a result mentions, with commas, for [EvictOptions.Tag]. A slice
	// gives a tag for each element. It is a key over weft.Return[A, R], without that type,
	// which every cached method would have to compile.
	Tags *key.Form
	// Shared states that the body never checks who is calling. The method then also
	// serves what was stored by a put, or by another shared reader with the same name,
	// key, type and TTL. Default: it serves only what it has loaded itself.
	Shared bool
	// NoCopy gives all callers one value, which none may change, in place of a
	// copy each.
	NoCopy bool `weft:",nostore"`
	// Local says whether entries of a shared store are kept in this process too.
	// Default: true, unless the handler names the keys, which others may change.
	Local *bool
	// Type is for a [Handler] to recognise, such as "json".
	Type string
}

// Aspect is //weft:cache. It serves a method's result from the cache, and runs
// the method on a miss. Errors are not cached.
func Aspect[A, R any](site *weft.Site, o Options[A, R]) error {
	when := o.When
	r, err := newSingle(site, o.Key.Form, o.Tags, o.Unless, &Config{o.Name, o.TTL, o.Missing, o.NotFound, o.Refresh, o.Stale, o.Shared, o.NoCopy, o.Local, o.Type})
	if err != nil {
		return err
	}
	site.Intercept(Stage, func(ctx context.Context, args A) (R, error) {
		var place engine.Place
		values := make([]key.Item, 0, 2)
		if when == nil || when(ctx, args) {
			place = r.Place(ctx)
		}
		for i := 0; place.Cached() && i < len(r.getters); i++ {
			values = append(values, r.getters[i].(func(context.Context, A) key.Item)(ctx, args))
		}
		var err error
		result := r.Hit(&place, values)
		if result == nil {
			result, err = r.miss(ctx, place, values, new(args))
		}
		return *result.(*R), err
	}, &r.body)
	return nil
}

// BatchOptions are the arguments of //weft:cache.batch. Those without a comment
// are as in [Options].
type BatchOptions[A, R any] struct {
	_    struct{} `weft:",stores"`
	Name string
	// Key is the key of one id. In it the slice of ids stands for each id in
	// turn, so "user:{ids}" names the same entries as "user:{id}".
	Key    key.Template[A] `weft:",params"`
	TTL    time.Duration   `weft:",required"`
	When   func(context.Context, A) bool
	Unless func(context.Context, A, R) bool
	// Missing is how long to remember an id that the result leaves out.
	Missing time.Duration
	Refresh time.Duration
	Stale   time.Duration
	Shared  bool
	NoCopy  bool `weft:",nostore"`
	Local   *bool
	Type    string
}

// Batch is //weft:cache.batch, for a method from a slice of ids to a map of
// their values. The method gets only the ids that are not cached, each once.
func Batch[A any, R map[K]V, K comparable, V any](site *weft.Site, o BatchOptions[A, R]) error {
	return adviseBatch(site, o.Key.Form, o.When, o.Unless, &Config{o.Name, o.TTL, o.Missing, nil, o.Refresh, o.Stale, o.Shared, o.NoCopy, o.Local, o.Type})
}
