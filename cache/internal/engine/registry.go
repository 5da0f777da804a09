package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/vary"
)

// manyValues is how many unnamed values of a type suggest one for each request.
const manyValues = 32

var errNoReader = errors.New("nothing is cached under that name; use the name of a //weft:cache or a cache.New, and weave that into the same app")

// A registration is a method that reads a cache, with what all values of its type
// have learned. Writers check their keys against it.
type registration struct {
	tracker     vary.Tracker
	changesArgs atomic.Bool
	contextKeys contextKeys

	// Guarded by Engine.mu.
	spec    *Spec // of the latest value
	values  int
	unnamed int
}

// register adds a reader, unless it would use another's entries by accident.
func (c *Cache) register(name string, s *Spec) (*registration, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, other := range c.caches {
		if other != c && s.ownKeys == nil {
			continue
		}
		for otherName, r := range other.readers {
			if other == c && otherName == name {
				continue
			}
			fits := other == c && s.shape == r.spec.shape && s.Codec.Type == r.spec.Codec.Type && s.Shared && r.spec.Shared
			switch {
			case fits && s.Kind == r.spec.Kind && s.Kind != Plain:
				return nil, fmt.Errorf("%s has shared=true with the same name, key and type, so the two would serve each other's results; "+
					"give them different keys, or leave shared out", otherName)
			case !fits && s.ownKeys != nil && r.spec.ownKeys != nil && s.ownKeys.sample == r.spec.ownKeys.sample:
				return nil, fmt.Errorf("%s gives it the same keys as another method, in the cache %q; "+
					"give each its own, or set shared=true on both if one is the batch form of the other", s.Codec.Handler.Name, other.name)
			}
		}
	}
	if c.readers[name] == nil {
		c.readers[name] = &registration{spec: s, tracker: vary.Tracker{Name: c.name}}
	}
	c.readers[name].values++
	c.version.Add(1)
	return c.readers[name], nil
}

// endWeave keeps or undoes what register did.
func (r *Reader) endWeave(woven bool) {
	c, reg := r.cache, r.registration
	c.mu.Lock()
	if woven {
		reg.spec = r.spec
	} else if reg.values--; reg.values == 0 {
		delete(c.readers, r.name)
	}
	if woven && r.spec.Kind != Plain && r.info.InstanceName() == "" {
		reg.unnamed++
	}
	count := reg.unnamed
	c.version.Add(1) // also since the values' instances have changed
	c.mu.Unlock()
	if woven && r.spec.Tags != nil {
		r.spec.Tags.noteShapes()
	}
	if woven && count >= manyValues && r.info.InstanceName() == "" {
		c.warn(context.Background(), "a type is woven again and again, and each value starts with an empty cache", fmt.Errorf(
			"%v is woven into %d unnamed values; weave one and keep it, or give values over the same data one weft.WithInstance", r.info, count))
	}
}

// specs returns the readers' specs, in the order of their names.
func (c *Cache) specs() (specs []*Spec) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(c.readers)) {
		specs = append(specs, c.readers[name].spec)
	}
	return specs
}

// errNoFit describes a writer that fits none of the readers.
func errNoFit(what string, specs []*Spec) error {
	if len(specs) == 0 {
		return errNoReader
	}
	var have []string
	for _, s := range specs {
		have = append(have, fmt.Sprintf("key %q and type %v", s.shape, s.Codec.Type))
	}
	slices.Sort(have)
	return fmt.Errorf("nothing is cached with %s; match what is: %s", what, strings.Join(slices.Compact(have), ", or "))
}

// A memo holds a value that is computed again when a cache's readers change.
type memo[T any] struct {
	compute func() T
	last    atomic.Pointer[versioned[T]]
}

type versioned[T any] struct {
	version uint64
	value   T
}

func (m *memo[T]) get(c *Cache) *T {
	version, last := c.version.Load(), m.last.Load()
	if last == nil || last.version != version {
		last = &versioned[T]{version, m.compute()}
		m.last.Store(last)
	}
	return &last.value
}
