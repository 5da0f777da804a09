package cache

import (
	"fmt"
	"reflect"
	"strings"
)

// terms say how a reader's entries are kept.
type terms struct {
	life    lifetime
	local   bool // in this process too
	shared  bool // it serves what others wrote
	method  *Method
	handler Handler
	custom  bool       // handler is not the default
	plain   *plainKeys // nil if weft names the entries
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
	t := &terms{life: spec.life, shared: spec.shared, method: m, handler: handler, custom: !isDefault, plain: probeKeys(handler, m)}
	// Others may change a handler's entries, and no eviction would tell of it.
	if t.local = t.plain == nil; spec.local != nil {
		t.local = *spec.local
	}
	t.local = t.local || e.link == nil
	switch {
	case e.link != nil && isDefault && spec.noCopy && binary.err != nil:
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
