package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/cache/internal/local"
	"github.com/weft/weft/internal/value"
	"github.com/weft/weft/key"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

// A Reader serves the calls of one method of one value, or of a cache.Cache.
type Reader struct {
	*registration
	cache   *Cache
	spec    *Spec
	name    string
	info    weft.Info
	variant memo[variant]
}

// NewReader registers a reader. The site is nil for a cache.Cache.
func (c *Cache) NewReader(site *weft.Site, s *Spec) (_ *Reader, err error) {
	if err := errors.Join(s.Key.Err(), s.complete(c.Engine)); err != nil {
		return nil, err
	}
	r := &Reader{cache: c, spec: s}
	if site != nil {
		r.info = site.Info()
		r.name = r.info.FullName()
	} else {
		r.name = fmt.Sprintf("cache.Cache[%s, %s] %t", s.shape, value.Name(s.Codec.Type), s.Shared)
		if s.Codec.Handler != nil {
			r.name += " " + s.Codec.Handler.Name
		}
	}
	if r.registration, err = c.register(r.name, s); err != nil {
		return nil, err
	}
	r.variant.compute = func() variant { return c.newVariant(s, r.name, r.info.Instance()) }
	if site != nil {
		site.OnDone(r.endWeave)
	} else {
		r.endWeave(true)
	}
	return r, nil
}

// Place returns where the caller's entries are. It is the zero Place if the call must
// bypass the cache, as one in a transaction does: that must see its own writes, and
// nobody else may see them.
func (r *Reader) Place(ctx context.Context) Place {
	if txn.Active(ctx) || r.changesArgs.Load() || r.spec.Tags != nil && r.spec.Tags.Cache.bypassed.any.Load() {
		return Place{}
	}
	group, err := r.tracker.Group(ctx)
	if err != nil || r.spec.catchUp && !r.cache.remote.CatchUp(ctx) {
		return Place{}
	}
	return Place{variant: r.variant.get(r.cache), group: group, nested: vary.Watched(ctx)}
}

// Hit returns the result if it is simply there in memory. Otherwise call [Reader.Get].
func (r *Reader) Hit(p *Place, values []key.Item) any {
	if !p.Cached() || !p.inMemory || p.nested || r.cache.bypassed.any.Load() {
		return nil
	}
	var text []byte
	slot := local.Slot{Variant: p.id, Group: p.group}
	if n, ok := p.Key.Number(values); ok {
		slot.Number, slot.Numeric = n, true
	} else if text, _ = p.Key.Append(make([]byte, 0, 96), values); text == nil { // Get reports the error
		return nil
	}
	e := r.cache.local.Get(text, &slot)
	if p.missed = e == nil; p.missed || !e.Found() || p.Refresh > 0 && time.Since(e.Stored) >= p.Refresh || p.checked && !p.serves(e, false) {
		return nil
	}
	result, err := p.Codec.Copy(e.Value)
	if err != nil {
		return nil
	}
	r.cache.localReads.Add(1)
	return result
}

// A Call is one call of the method.
type Call struct {
	*Method
	Args any
	Body weft.UntypedFunc
}

// A Method is what is the same for all of a method's calls.
type Method struct {
	ArgsType *value.Args
	Unless   func(ctx context.Context, args, result any) bool // or nil
}

// run runs the body, and reports whether its result must not be stored.
func (c Call) run(ctx context.Context, args, result any) (noStore bool, err error) {
	err = c.Body(ctx, args, result)
	return err == nil && c.Unless != nil && c.Unless(ctx, args, result), err
}

// Get returns the result for the key, and runs the body if it has to.
func (r *Reader) Get(ctx context.Context, p Place, values []key.Item, call Call) (any, error) {
	text, keyErr := r.spec.Key.Append(make([]byte, 0, 96), values)
	if !p.Cached() || keyErr != nil || r.cache.bypassed.any.Load() && r.cache.bypassed.hasAny(string(text)) {
		result := r.spec.Codec.Zero()
		return result, r.bypass(ctx, keyErr, call, result)
	}
	one := &struct {
		fetch
		item
		list [1]*item
	}{fetch: fetch{Reader: r, Call: call}, item: item{key: string(text)}}
	one.list[0] = &one.item
	err := one.answer(ctx, p, one.list[:])
	if one.Value == nil {
		one.Value = p.Codec.Zero()
	}
	return one.Value, cmp.Or(err, one.Err)
}

// bypass runs a call that cannot be cached. The cause is nil if that is as it should be.
func (r *Reader) bypass(ctx context.Context, cause error, call Call, result any) error {
	if cause != nil {
		r.cache.warnNotCached(ctx, cause)
	}
	return call.Body(ctx, call.Args, result)
}

// serves reports whether an entry is a hit.
func (p Place) serves(e *entry.Entry, inBatch bool) bool { return !p.isStale(e) && p.fits(e, inBatch) }

// fits reports whether the reader can use an entry, which another kind of reader or
// an earlier deploy may have written.
func (p Place) fits(e *entry.Entry, inBatch bool) bool {
	switch {
	case e.Void():
		return false
	case e.Absent && (!inBatch || e.NoStore): // that does not say how this method reports it
		return false
	case inBatch && e.Found() && e.IsNil(): // a batch may leave such an id out
		return false
	default:
		return e.Lifetime <= p.Missing || !p.isMissing(&e.Answer)
	}
}
