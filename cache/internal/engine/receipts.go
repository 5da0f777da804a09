package engine

import (
	"context"
	"fmt"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/receipt"
)

const (
	// An entry of receiptKind has five fields: the cache's name; "all" or nothing; and, each
	// as fields again, the keys, the handlers' keys, and their patterns' prefixes and suffixes.
	receiptKind = "evict1"
	// maxOwedKeys is how many keys an entry lists. Beyond it, the cache is cleared.
	maxOwedKeys = 10_000
)

// encode includes the handlers' keys, as the node that delivers may not have this cache.
func (c *Cache) encode(e driver.Eviction) []byte {
	if len(e.Keys) > maxOwedKeys {
		e = driver.Eviction{All: true}
	}
	c.addHandlerKeys(&e)
	var all string
	if e.All {
		all = "all"
	}
	var patterns []string
	for _, p := range e.Patterns {
		patterns = append(patterns, p.Prefix, p.Suffix)
	}
	data := fields.Append(fields.Append(nil, c.name), all)
	for _, list := range [...][]string{e.Keys, e.Plain, patterns} {
		var packed []byte
		for _, text := range list {
			packed = fields.Append(packed, text)
		}
		data = fields.Append(data, packed)
	}
	return data
}

func decode(data []byte) (e driver.Eviction, ok bool) {
	parts, _ := fields.Split(data)
	if len(parts) != 5 {
		return e, false
	}
	var patterns []string
	for i, list := range [...]*[]string{&e.Keys, &e.Plain, &patterns} {
		texts, ok := fields.Split(parts[2+i])
		if !ok {
			return e, false
		}
		for _, text := range texts {
			*list = append(*list, string(text))
		}
	}
	for i := 0; i+1 < len(patterns); i += 2 {
		e.Patterns = append(e.Patterns, driver.Pattern{Prefix: patterns[i], Suffix: patterns[i+1]})
	}
	e.Cache, e.All = string(parts[0]), len(parts[1]) > 0
	return e, true
}

// deliverEntries is the engine's [receipt.Deliverer].
func (e *Engine) deliverEntries(ctx context.Context, entries [][]byte) error {
	for _, data := range entries {
		eviction, ok := decode(data)
		if !ok {
			return fmt.Errorf("%w: cache: the eviction is damaged", receipt.ErrRefused)
		}
		if e.remote != nil {
			if err := e.remote.Evict(ctx, eviction); err != nil {
				return fmt.Errorf("cache: evict from %q: %w", eviction.Cache, err)
			}
		}
		if c := e.Find(eviction.Cache); c != nil {
			c.space.Evict(eviction.All, eviction.Keys)
		}
	}
	return nil
}

// save keeps an eviction that the store has missed, and that no transaction has stored.
func (c *Cache) save(ctx context.Context, data []byte) {
	if table := c.outbox.TableFor(ctx); table != nil && table.Add(ctx, receiptKind, data) == nil {
		return
	}
	if c.unsaved.Store(true); c.stopped.Load() {
		c.app.Logger().ErrorContext(ctx, "weft: an eviction came after Stop, and is lost; the old value may be served until it expires", "cache", c.name)
	}
}
