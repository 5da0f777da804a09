package engine

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/cache/internal/local"
	"github.com/weft/weft/internal/value"
)

// A variant is one reader's entries in a cache, or those of its shared readers.
type variant struct {
	*Spec
	cache *Cache
	id    local.Variant
	name  string // the same on every node
	copy  string // its name in the store, for callers without a group
	sole  bool   // there is no other instance, which a handler's key would mix up with this one
}

// newVariant puts the ttl in the name, so that an entry never outlives its reader's.
func (c *Cache) newVariant(s *Spec, reader, instance string) variant {
	var handler string
	if s.Codec.Handler != nil {
		handler = s.Codec.Handler.Name
	}
	if s.Shared {
		reader = ""
	}
	name := fmt.Sprintf("%d %q %q %q %s %x %s %d", entry.FormatVersion, s.shape, reader, instance, value.Name(s.Codec.Type), s.Codec.Fingerprint, handler, s.TTL)
	if s.Stale > 0 {
		name += fmt.Sprint(" stale ", int64(s.Stale))
	}
	if s.Tags != nil {
		name += fmt.Sprintf(" tags %q", s.Tags.Shapes)
	}
	return variant{s, c, c.space.Variant(name, s.Codec.Type), name, copyName(name, ""), instance == ""}
}

func copyName(variant, group string) string {
	sum := sha256.Sum256([]byte(variant + "\n" + group))
	return base64.RawURLEncoding.EncodeToString(sum[:15])
}

// A Place is where the entries of one group of callers are. See [vary.Tracker].
type Place struct {
	*variant
	group  string
	nested bool // the caller is itself a load
	missed bool // [Reader.Hit] has found nothing there, so memory need not be asked again
}

// Cached is false for the zero Place.
func (p Place) Cached() bool { return p.variant != nil }

func (p Place) slot(key string) local.Slot {
	slot := local.Slot{Variant: p.id, Group: p.group}
	if n, ok := p.Key.ParseNumber(key); ok {
		slot.Number, slot.Numeric = n, true
	}
	return slot
}

func (p Place) lookup(key string) *entry.Entry {
	if !p.inMemory {
		return nil
	}
	return p.cache.local.Get([]byte(key), new(p.slot(key)))
}

// isBare reports whether entries are under a handler's keys, for other services to read.
func (p Place) isBare() bool { return p.ownKeys != nil && p.sole && p.group == "" }

func (p Place) refs(items []*item) []driver.Ref {
	name := p.copy
	if p.group != "" {
		name = copyName(p.name, p.group)
	}
	refs := make([]driver.Ref, len(items))
	for i, it := range items {
		if refs[i] = (driver.Ref{Key: it.key, Copy: name}); p.isBare() {
			refs[i].Plain = p.Codec.Handler.Key(it.key)
		}
	}
	return refs
}

// keep makes the entry for an answer. If it cannot, it logs why and returns nil.
func (p Place) keep(ctx context.Context, codec *entry.Codec, a entry.Answer) *entry.Entry {
	e, err := codec.Keep(a)
	if h := p.Codec.Handler; err == nil && h != nil && e.Found() && !e.NoStore {
		// The handler decides in one process too, so that tests see what a fleet does.
		err = entry.Guard(func() (err error) {
			e.Content, err = h.Encode(e.Value)
			return err
		})
		e.NoStore = len(e.Content) == 0
	}
	if err != nil {
		p.cache.warnNotCached(ctx, err)
		return nil
	}
	if e.Lifetime = p.lifetime(&e.Answer); e.Lifetime > 0 && p.isBare() && p.Refresh > 0 {
		e.Lifetime = p.TTL // the age of a bare entry is told by what is left of this
	}
	return e
}

// store writes the items' entries to the store, and keeps in memory those that it has
// accepted. For an item without one, it drops what a refresh has found to be outdated.
func (p Place) store(ctx context.Context, items []*item) {
	now := time.Now()
	var accepted []bool
	if items[0].ticket != "" {
		accepted = p.cache.store.Write(ctx, p.writes(ctx, items))
	}
	for i, it := range items {
		e := it.entry
		if it.ticket = ""; e != nil {
			e.Stored, e.Content = now, nil
		}
		switch {
		case e == nil || e.Lifetime == 0:
			it.claim.Drop(p.slot(it.key))
		case p.inMemory && (p.cache.store == nil || accepted != nil && accepted[i]):
			it.claim.Store(p.slot(it.key), e)
		}
	}
}

func (p Place) writes(ctx context.Context, items []*item) []driver.Write {
	writes := make([]driver.Write, len(items))
	for i, ref := range p.refs(items) {
		// What others keep under a handler's key is theirs, and is not dropped.
		writes[i] = driver.Write{Ref: ref, Ticket: items[i].ticket, Drop: !p.isBare()}
		e := items[i].entry
		if e == nil || e.Lifetime == 0 {
			continue
		}
		data, err := p.Codec.Encode(e, p.isBare())
		if limit := p.cache.maxEntry; err == nil && int64(len(data)) > limit {
			err = fmt.Errorf("it takes %d bytes, and the limit is %d", len(data), limit)
		}
		if err != nil {
			p.cache.warnNotCached(ctx, err)
			data, e.Lifetime = "", 0
		}
		writes[i].Data, writes[i].TTL = data, e.Lifetime
	}
	return writes
}

// decode returns the entry in an item of the store, or nil. The item was asked for at
// the given time, so the entry cannot outlive its original.
func (p Place) decode(ctx context.Context, stored driver.Item, asked time.Time) *entry.Entry {
	if stored.Data == "" || p.isBare() && stored.TTL > p.TTL+time.Millisecond { // as after a deploy that shortens the ttl
		return nil
	}
	e, err := p.Codec.Decode(stored.Data, p.isBare())
	if err != nil {
		p.cache.warn(ctx, "an entry cannot be decoded, and counts as a miss", err)
		return nil
	}
	if p.Tags != nil && !p.Tags.confirm(ctx, e) {
		return nil
	}
	if e.Stored = asked; p.isBare() {
		e.Lifetime = p.TTL
	}
	if stored.TTL >= 0 {
		e.Stored = asked.Add(min(stored.TTL-e.Lifetime, 0))
	}
	return e
}
