package weft

import (
	"strconv"
	"sync/atomic"

	"github.com/weft/weft/internal/wiring"
)

// A WeaveOption is an argument of the generated weave method.
type WeaveOption func(*wiring.Options)

// WithInstance names one of several values of a type, such as one per region.
// Values of one name share cached results, on every node. Unnamed values of a
// type that is woven more than once share them with nobody.
func WithInstance(name string) WeaveOption { return func(o *wiring.Options) { o.Instance = name } }

// instances counts the unnamed values of one type in an App.
type instances struct {
	prefix string
	begun  atomic.Int64 // weaves, also those that failed
	sole   atomic.Int64 // the ordinal of the only woven value: 0 before it, and -1 after another
}

type instance struct {
	name    string
	ofType  *instances // nil if named
	ordinal int64
}

func (a *App) newInstance(typeName, name string) instance {
	if name != "" {
		return instance{name: name}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	ofType := a.instances[typeName]
	if ofType == nil {
		ofType = &instances{prefix: a.id + "." + strconv.Itoa(len(a.instances)) + "."}
		a.instances[typeName] = ofType
	}
	return instance{ofType: ofType, ordinal: ofType.begun.Add(1)}
}

// count notes that the value is woven.
func (i instance) count() {
	if i.ofType != nil && !i.ofType.sole.CompareAndSwap(0, i.ordinal) {
		i.ofType.sole.Store(-1)
	}
}

// label cannot be the ordinal alone: nodes may weave in different orders.
func (i instance) label() string {
	if i.ofType == nil || i.ofType.sole.Load() == i.ordinal {
		return i.name
	}
	return i.ofType.prefix + strconv.FormatInt(i.ordinal, 10)
}
