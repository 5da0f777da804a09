package cache

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// Options are the arguments of //weft:cache.
type Options[A, R any] struct {
	// Name is what cache.put, cache.evict and cache.batch refer to. Default: the
	// method's, as "Users.Get".
	Name string
	// Key tells calls apart. Default: all parameters.
	Key key.Template[A] `weft:",params"`
	// TTL is the longest that an entry is served.
	TTL time.Duration `weft:",required"`
	// When, if false, makes a call pass the cache by.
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
	// Refresh is the age from which a hit also reloads the entry, in the
	// background. It is less than TTL. Default: never.
	Refresh time.Duration
	// Shared states that the body checks nobody. The method then also serves what
	// a put or another shared reader has stored. Default: only what it has loaded.
	Shared bool
	// NoCopy gives all callers one value, which none may change, in place of a
	// copy each.
	NoCopy bool
	// Local says whether entries of a shared store are kept in this process too.
	// Default: true, unless the handler names the keys, which others may change.
	Local *bool
	// Type is for a [Handler] to recognise, such as "json".
	Type string
}

// Aspect is //weft:cache. It serves a method's result from the cache, and runs
// the method on a miss. Errors are not cached. If the method panics, all who
// wait for it get a [*weft.PanicError].
func Aspect[A, R any](m *weft.Method[A, R], o Options[A, R]) error {
	if reflect.TypeFor[R]() == reflect.TypeFor[struct{}]() {
		return errors.New("the method has no result, so a hit would only skip its work; to refuse repeats, use //weft:dedupe")
	}
	_, constant := formOf(o.Key).Constant()
	t, err := newTable[R](m.App(), readerSpec{
		cache: cmp.Or(o.Name, m.Info().String()), method: m.Info(), role: singleRole,
		shape: formOf(o.Key).Shape(), life: lifetime{o.TTL, o.Missing, o.Refresh}, noCopy: o.NoCopy, shared: o.Shared,
		params: paramsOf[A](), keyVaries: !constant, notFound: o.NotFound, local: o.Local, handlerType: o.Type,
	}, checkKey[A](o.Key))
	if err != nil {
		return err
	}
	s := newSingle(t, o.Key)
	s.unless = o.Unless
	when := o.When
	m.Around(Stage, func(next weft.Func[A, R]) weft.Func[A, R] {
		return func(ctx context.Context, args A) (R, error) {
			if when != nil && !when(ctx, args) {
				return next(ctx, args)
			}
			v, err := s.find(ctx, args, next)
			return *v, err
		}
	})
	return nil
}
