package cache

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/cache/driver"
)

// plainKeys is what can be told about the names that a handler gives.
type plainKeys struct {
	sample  string
	fixed   bool            // it is the only one
	pattern *driver.Pattern // all the others have this form; nil if that is unknown
}

// probeKeys asks for the names of two keys that no template gives.
func probeKeys(h Handler, m *Method) *plainKeys {
	const one, other = "%one\x00K", "%other\x00k"
	sample := h.Key(m, one)
	if sample == "" {
		return nil
	}
	keys := &plainKeys{sample: sample, fixed: sample == h.Key(m, other)}
	if prefix, suffix, ok := strings.Cut(sample, one); ok && prefix != "" && h.Key(m, other) == prefix+other+suffix {
		keys.pattern = &driver.Pattern{Prefix: prefix, Suffix: suffix}
	}
	return keys
}

func (t *terms) clearable() error {
	if t.plain != nil && !t.plain.fixed && t.plain.pattern == nil {
		return errors.New("the cache cannot be cleared, as its handler's keys cannot be listed; make each a fixed prefix followed by the key")
	}
	return nil
}

// A plainOwner is who has a handler's keys: in each role, one reader.
type plainOwner struct {
	cache   string
	kin     kin
	readers [roleCount]string
}

// reservePlain refuses a second method whose handler gives it the same keys.
func (e *engine) reservePlain(t *terms, k kin, role role, name string) error {
	if t.plain == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	owner, taken := e.plainOwners[t.plain.sample]
	if taken && (owner.cache != t.method.Cache || owner.kin != k || cmp.Or(owner.readers[role], name) != name) {
		return fmt.Errorf("%T gives it the same keys as another method, in the cache %q; give each its own", t.handler, owner.cache)
	}
	owner.cache, owner.kin, owner.readers[role] = t.method.Cache, k, name
	e.plainOwners[t.plain.sample] = owner
	return nil
}
