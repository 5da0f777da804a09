package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/cache/internal/local"
)

// A tag is a key of a cache that has no entries, and is evicted like any other. An entry counts only
// while none of its tags has been evicted: by a claim in memory, and by a token in the store.
const (
	tagCache = "weft:tags"
	// maxTags bounds those of one entry. One that has more is not stored.
	maxTags = 10_000
	tagSize = 256 // in memory, besides its key
	// anyShape stands for tags that are made by a function.
	anyShape = ""
)

// OpenTags returns the App's cache of tags.
func OpenTags(app *weft.App) (*Cache, error) {
	c, err := Open(app, tagCache)
	if err == nil && c.HasStore() && !c.remote.CanStamp() {
		return nil, errors.New("the app's store cannot keep tags; make it a driver.Stamper")
	}
	return c, err
}

// A tenant's eviction reaches its own entries, and those of no tenant, which may mention the rows of any.
// An eviction without a tenant reaches all. Each function gives the prefixes of the keys.
const ofNoTenant, ofAllTenants = "-:", "*:"

func heldBy(tenant string) []string {
	if tenant == "" {
		return []string{ofNoTenant}
	}
	return []string{strconv.Quote(tenant) + ":", ofAllTenants}
}

func evictedBy(tenant string) []string {
	if tenant == "" {
		return []string{ofNoTenant, ofAllTenants}
	}
	return []string{strconv.Quote(tenant) + ":", ofNoTenant}
}

func tagKeys(prefixes, tags []string) (keys []string) {
	for _, tag := range slices.Compact(slices.Sorted(slices.Values(tags))) {
		for _, prefix := range prefixes {
			keys = append(keys, prefix+tag)
		}
	}
	return keys
}

// A moment is one before the source or the store is read.
type moment struct {
	mark local.Mark
	time time.Time
}

func (s *Spec) now() moment {
	if s.Tags == nil {
		return moment{}
	}
	return moment{s.Tags.Cache.space.Now(), time.Now()}
}

// Tags says what a reader's entries mention.
type Tags struct {
	Cache  *Cache
	Shapes []string // nil if a function makes them
	// Of gets pointers. found is false if the result says that there is no such thing.
	Of func(ctx context.Context, args, result any, found bool) ([]string, error)
}

// hold gives the entry's tags their claims, for as long as it exists. It reports whether none can
// have been evicted on this node since the moment.
func (t *Tags) hold(e *entry.Entry, since moment) bool {
	claims, quiet := make([]*local.Claim, len(e.Tags)), true
	for i := range e.Tags {
		claim, ok := t.Cache.space.Hold(e.Tags[i].Key, since.mark)
		claims[i], e.Tags[i].Claim, quiet = claim, claim, quiet && ok
		e.Size += tagSize + len(e.Tags[i].Key)
	}
	e.Holds = new(claims)
	runtime.AddCleanup(e.Holds.(*[]*local.Claim), func(claims []*local.Claim) {
		for _, claim := range claims {
			claim.Release()
		}
	}, claims)
	return quiet
}

func keysOf(tags []entry.Tag) []string {
	keys := make([]string, len(tags))
	for i := range tags {
		keys[i] = tags[i].Key
	}
	return keys
}

// attach tags an entry that has been loaded. It reports false if that may be out of date already.
// Its tags were unknown when the load began, so it asks how long ago each was evicted.
func (f *fetch) attach(ctx context.Context, it *item, began moment) bool {
	t, e, args := f.spec.Tags, it.entry, f.Args
	if f.batch != nil { // of a cache.Cache, whose one argument is the key
		args = f.batch.ids(f.Args).Index(it.index).Addr().Interface()
	}
	var tags []string
	err := entry.Guard(func() (err error) {
		tags, err = t.Of(ctx, args, e.Value, e.Found() && !e.IsNil())
		return err
	})
	if err == nil && len(tags) > maxTags {
		err = fmt.Errorf("it has %d tags, and the limit is %d", len(tags), maxTags)
	}
	if err != nil {
		f.cache.warnNotCached(ctx, err)
		return false
	}
	keys := tagKeys(heldBy(weft.Tenant(ctx)), tags)
	for _, key := range keys {
		e.Tags = append(e.Tags, entry.Tag{Key: key})
	}
	quiet := t.hold(e, began)
	if t.Cache.store == nil || keys == nil {
		return quiet
	}
	stamps := t.Cache.store.Stamps(ctx, keys, e.Lifetime+time.Second)
	took := time.Since(began.time)
	for i, stamp := range stamps {
		if e.Tags[i].Token = stamp.Token; stamp.Quiet <= took {
			return false
		}
	}
	return stamps != nil
}

// confirm reports whether the tags of an entry from the store are as they were.
func (t *Tags) confirm(ctx context.Context, e *entry.Entry) bool {
	if len(e.Tags) == 0 {
		return true
	}
	t.hold(e, moment{}) // first, so that no eviction falls between the two
	stamps := t.Cache.store.Stamps(ctx, keysOf(e.Tags), 0)
	for i, stamp := range stamps {
		if stamp.Token != e.Tags[i].Token {
			return false
		}
	}
	return stamps != nil
}

// noteShapes lets writers check their tags.
func (t *Tags) noteShapes() {
	c := t.Cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tagShapes = append(c.tagShapes, t.Shapes...); t.Shapes == nil {
		c.tagShapes = append(c.tagShapes, anyShape)
	}
	slices.Sort(c.tagShapes)
	c.tagShapes = slices.Compact(c.tagShapes)
	c.version.Add(1)
}

func (w *Writer) fitTags() plan {
	w.Cache.mu.Lock()
	defer w.Cache.mu.Unlock()
	p, have := plan{forms: w.Key.Split()}, w.Cache.tagShapes
	for _, form := range p.forms {
		if !slices.Contains(have, form.Shape()) && !slices.Contains(have, anyShape) {
			p.err = fmt.Errorf("nothing is cached with the tag %q; give it to a //weft:cache in tags=, or match one of %q", form.Shape(), have)
		}
	}
	return p
}
