package cache

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/internal/localcache"
	"github.com/weft/weft/internal/reflectx"
)

// terms say how a reader's entries are kept.
type terms struct {
	life    lifetime
	local   bool // in this process too
	method  *Method
	handler Handler
	custom  bool       // handler is not the default
	plain   *plainKeys // nil if weft names the entries
}

// plainKeys is what can be told about the names that a handler gives.
type plainKeys struct {
	sample  string
	fixed   bool     // it is the only one
	pattern *Pattern // all the others have this form; nil if that is unknown
	// public is set once the reader has loaded a result that is the same for everyone.
	public atomic.Bool
}

func newTerms[V any](e *engine, spec readerSpec) (*terms, error) {
	binary := newBinary[V](e.local.MaxValue())
	m := &Method{
		App: e.app.Name(), Cache: spec.cache, Type: strings.ToLower(spec.handlerType),
		Params: spec.params, Result: reflect.TypeFor[V](), binary: binary,
	}
	handler, err := chooseHandler(e.app, m)
	if err != nil {
		return nil, err
	}
	_, isDefault := handler.(DefaultHandler)
	t := &terms{life: spec.life, method: m, handler: handler, custom: !isDefault, plain: probeKeys(handler, m)}
	// Others may change a handler's entries, and no eviction would tell of it.
	if t.local = t.plain == nil; spec.local != nil {
		t.local = *spec.local
	}
	t.local = t.local || e.link == nil
	switch {
	case e.link != nil && isDefault && spec.shared && binary.err != nil:
		return nil, fmt.Errorf("%v cannot be sent to other nodes whole: %w; use a type made of data, or a handler such as type=json", m.Result, binary.err)
	case t.plain != nil && t.plain.fixed && spec.keyVaries:
		return nil, fmt.Errorf("%T gives every call the key %q; build it from the key that it is given", handler, t.plain.sample)
	case t.plain != nil && strings.HasPrefix(t.plain.sample, m.App+":weft:"):
		return nil, fmt.Errorf("%T gives keys that begin with %s:weft:, as the store's own do; change the cache's name or the handler", handler, m.App)
	case t.plain != nil && spec.life.missing > 0:
		return nil, fmt.Errorf(`%T's keys hold only results, so "not found" cannot be remembered; leave missing out`, handler)
	case spec.role == plainRole:
		return t, t.clearable()
	}
	return t, nil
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
		keys.pattern = &Pattern{prefix, suffix}
	}
	return keys
}

func (t *terms) clearable() error {
	if t.plain != nil && !t.plain.fixed && t.plain.pattern == nil {
		return errors.New("the cache cannot be cleared, as its handler's keys cannot be listed; make each a fixed prefix followed by the key")
	}
	return nil
}

// A binding is where one value's reader or put has its entries.
type binding struct {
	*terms
	variant localcache.Variant
	name    string // the variant's, which is the same on every node
	copy    string // for callers without a partition
	sole    bool   // there is no other instance, which a handler's key would mix up with this one
}

func (s *space) bind(k kin, owner, instance string, t *terms) binding {
	name := fmt.Sprintf("%d %q %q %q %s %x %s", formatVersion, k.shape, owner, instance,
		reflectx.Name(k.typ), t.method.binary.fingerprint(), reflectx.Name(reflect.TypeOf(t.handler)))
	return binding{t, s.local.Variant(name, k.typ), name, copyName(name, ""), instance == ""}
}

func copyName(variant, partition string) string {
	sum := sha256.Sum256([]byte(variant + "\n" + partition))
	return base64.RawURLEncoding.EncodeToString(sum[:15])
}

// A place is where one caller's entries are.
type place struct {
	*binding
	partition string
}

func (p place) slot() localcache.Slot {
	return localcache.Slot{Variant: p.variant, Partition: p.partition}
}

func (p place) isPlain() bool { return p.plain != nil && p.sole && p.partition == "" }

// refs returns the names in the shared tier of the keys at the given positions.
func (p place) refs(keys []string, positions []int) []Ref {
	name := p.copy
	if p.partition != "" {
		name = copyName(p.name, p.partition)
	}
	refs := make([]Ref, len(positions))
	for i, position := range positions {
		if refs[i] = (Ref{Key: keys[position], Copy: name}); p.isPlain() {
			refs[i].Plain = p.handler.Key(p.method, keys[position])
		}
	}
	return refs
}
