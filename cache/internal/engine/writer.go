package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/key"
	"github.com/weft/weft/txn"
)

// A Writer evicts or replaces a cache's entries when one method has changed the source.
type Writer struct {
	Cache *Cache
	// Key is nil to evict all keys.
	Key *key.Form
	// FlatArgs says that the method cannot change its arguments.
	FlatArgs bool
	// Codec is nil unless it is a put. TTL is then zero for the reader's.
	Codec *entry.Codec
	TTL   time.Duration

	info   weft.Info
	method *txn.Method // nil for a cache.Cache
	plan   memo[plan]
}

// A plan is how a writer fits the readers, which may be woven after it.
type plan struct {
	forms    []*key.Form // the key, or that of each element, or both
	variants []variant   // of the shared readers, where a put stores its result
	err      error
}

// Init readies the writer. The site is nil for a cache.Cache. If the writer fits no
// reader, Start reports that, and so does each call before it changes anything.
func (w *Writer) Init(site *weft.Site) error {
	w.plan.compute = w.fit
	if site != nil {
		w.info, w.method = site.Info(), weft.SiteState[txn.Method](site)
		directive := site.Directive()
		w.plan.compute = func() plan {
			p := w.fit()
			if p.err != nil {
				p.err = fmt.Errorf("cache: %v: %s: %w", w.info, w.describe(directive), p.err)
			}
			return p
		}
		site.OnDone(func(woven bool) {
			if w.Cache.version.Add(1); woven { // the values' instances have changed
				w.Cache.app.AddCheck(w.info.FullName()+" "+directive.String(), w.check)
			}
		})
	}
	if w.TTL < 0 {
		return errors.Join(w.Key.Err(), errBadTTL(w.TTL))
	}
	return w.Key.Err()
}

func (w *Writer) describe(d weft.Directive) string {
	if w.Cache.name == tagCache {
		return d.Name
	}
	return d.Name + " name=" + w.Cache.name
}

func (w *Writer) check() error {
	p := w.plan.get(w.Cache)
	if p.err == nil && w.Codec != nil && len(p.variants) == 0 {
		w.Cache.app.Logger().Info("weft: cache.put only evicts, since no reader has shared=true", "method", w.info.String(), "cache", w.Cache.name)
	}
	return p.err
}

func (w *Writer) fit() (p plan) {
	if w.Cache.name == tagCache {
		return w.fitTags()
	}
	if w.Key == nil {
		return plan{err: w.Cache.CheckClearable()}
	}
	specs, forms, wanted := w.Cache.specs(), []*key.Form{w.Key}, fmt.Sprintf("key %q", w.Key.Shape())
	if w.Codec != nil {
		wanted += fmt.Sprintf(" and type %v", w.Codec.Type)
	} else if each := w.Key.Each(nil); each != nil {
		forms = append(forms, each)
	}
	for _, s := range specs {
		i := slices.IndexFunc(forms, func(f *key.Form) bool { return f.Shape() == s.shape })
		if i < 0 || w.Codec != nil && w.Codec.Type != s.Codec.Type {
			continue
		}
		if !slices.Contains(p.forms, forms[i]) {
			p.forms = append(p.forms, forms[i])
		}
		if w.Codec != nil && s.Shared && s.Tags == nil { // only a reader can tell an entry's tags
			p.addVariant(w.Cache.newVariant(s, "", w.info.Instance()))
		}
	}
	if p.forms == nil {
		p.err = errNoFit(wanted, specs)
	}
	return p
}

func (p *plan) addVariant(v variant) {
	if !slices.ContainsFunc(p.variants, func(other variant) bool { return other.id == v.id }) {
		p.variants = append(p.variants, v)
	}
}

// A keyFunc builds keys once the call has ended.
type keyFunc func() ([]string, error)

// eviction returns that of the keys which the functions give. If one fails after a
// write, all keys go: to fail the call would misreport the write, and to do nothing
// would leave its entry stale.
func (w *Writer) eviction(ctx context.Context, funcs []keyFunc, written bool) driver.Eviction {
	e := driver.Eviction{All: w.Key == nil}
	for _, build := range funcs {
		err := entry.Guard(func() error {
			keys, err := build()
			e.Keys = append(e.Keys, keys...)
			return err
		})
		if err != nil && written {
			w.Cache.warn(ctx, "a key could not be built, so the whole cache is cleared", err)
			return driver.Eviction{All: true}
		}
	}
	if w.Cache.name == tagCache {
		e.Keys = tagKeys(evictedBy(weft.Tenant(ctx)), e.Keys)
	} else if len(funcs) > 1 {
		e.Keys = slices.Compact(slices.Sorted(slices.Values(e.Keys)))
	}
	return e
}
