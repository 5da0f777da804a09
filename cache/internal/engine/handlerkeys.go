package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/entry"
)

// handlerKeys is what can be told about the names that a handler gives to entries.
type handlerKeys struct {
	sample  string
	fixed   bool            // it is the only one
	pattern *driver.Pattern // all the others have this form; nil if that is unknown
}

// probeKeys asks for the names of two keys that no template gives.
func probeKeys(h *entry.Handler) *handlerKeys {
	const one, other = "%one\x00K", "%other\x00k"
	if h == nil || h.Key(one) == "" {
		return nil
	}
	keys := &handlerKeys{sample: h.Key(one), fixed: h.Key(one) == h.Key(other)}
	if prefix, suffix, ok := strings.Cut(keys.sample, one); ok && prefix != "" && h.Key(other) == prefix+other+suffix {
		keys.pattern = &driver.Pattern{Prefix: prefix, Suffix: suffix}
	}
	return keys
}

func (s *Spec) checkHandlerKeys(app string) error {
	_, constant := s.Key.Constant()
	switch keys, h := s.ownKeys, s.Codec.Handler; {
	case keys == nil:
	case keys.fixed && !constant && s.shape != "{struct {}}":
		return fmt.Errorf("%s gives every call the key %q; build it from the key that it is given", h.Name, keys.sample)
	case strings.HasPrefix(keys.sample, app+":weft:"):
		return fmt.Errorf("%s gives keys that begin with %s:weft:, as the store's own do; change the cache's name or the handler", h.Name, app)
	case s.Missing > 0:
		return fmt.Errorf(`%s's keys hold only results, so "not found" cannot be remembered; leave missing out`, h.Name)
	case s.Kind == Plain:
		return keys.checkClearable()
	}
	return nil
}

func (k *handlerKeys) checkClearable() error {
	if k != nil && !k.fixed && k.pattern == nil {
		return errors.New("the cache cannot be cleared, as its handler's keys cannot be listed; make each a fixed prefix followed by the key")
	}
	return nil
}

// CheckClearable reports why the cache cannot be cleared, if so.
func (c *Cache) CheckClearable() error {
	specs := c.specs()
	if len(specs) == 0 {
		return errNoReader
	}
	for _, s := range specs {
		if err := s.ownKeys.checkClearable(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cache) addHandlerKeys(e *driver.Eviction) {
	for _, s := range c.specs() {
		switch keys := s.ownKeys; {
		case keys == nil:
			continue
		case e.All && keys.fixed:
			e.Plain = append(e.Plain, keys.sample)
		case e.All && keys.pattern != nil && !slices.Contains(e.Patterns, *keys.pattern):
			e.Patterns = append(e.Patterns, *keys.pattern)
		}
		for _, key := range e.Keys {
			e.Plain = append(e.Plain, s.Codec.Handler.Key(key))
		}
	}
	slices.Sort(e.Plain)
	e.Plain = slices.Compact(e.Plain)
}
