package value

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// maxHeld is how many types in interfaces a [Type] remembers.
const maxHeld = 1024

// A Type copies and encodes values of one type.
type Type struct {
	root  *plan
	use   Use
	held  sync.Map // from reflect.Type to *plan, for what interfaces have held
	count atomic.Int64
	names sync.Map // from Name to reflect.Type, for what interfaces can be decoded to
	zones zones
}

// Of examines typ, and says why if its values cannot be stored whole.
func Of(typ reflect.Type) (*Type, error) {
	if err := Check(shape{typ}, Stored); err != nil {
		return nil, err
	}
	return newType(typ, Stored), nil
}

// OfV1 is [Of] as the first release had it, for reading what that stored. It used a
// type's own methods more often. It returns nil if that release refused the type.
func OfV1(typ reflect.Type) *Type {
	if Check(shape{typ}, storedV1) != nil {
		return nil
	}
	return newType(typ, storedV1)
}

// ordinary lists, as its parameters, the types that a node can decode in an
// interface without having seen them.
type ordinary func(bool, string, int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64, float32, float64,
	complex64, complex128, any, struct{}, [16]byte, time.Time, time.Duration, time.Month, time.Weekday, json.Number, json.RawMessage)

func newType(typ reflect.Type, use Use) *Type {
	known := newPlanner(use)
	t := &Type{root: known.plan(typ), use: use}
	for _, p := range known.plans {
		if use == Stored && p.stored == dynamic {
			for typ := range reflect.TypeFor[ordinary]().Ins() {
				known.plan(typ)
			}
			t.learn(known)
			break
		}
	}
	return t
}

func (t *Type) learn(known planner) {
	for typ := range known.plans {
		t.names.LoadOrStore(Name(typ), typ)
	}
}

// heldPlan returns the plan for a type that an interface holds. Its err says
// whether the value is fit for t's use, before any of the value is read.
func (t *Type) heldPlan(typ reflect.Type) *plan {
	if p, ok := t.held.Load(typ); ok {
		return p.(*plan)
	}
	known := newPlanner(t.use)
	p := known.plan(typ)
	p.name, p.err = Name(typ), Check(shape{typ}, t.use)
	if t.use == Stored && p.err == nil {
		p.fingerprint = fingerprint(p)
		if implements[error](typ) {
			p.err = fmt.Errorf("%v is an error, and a copy of it may not equal it", typ)
		}
	}
	if t.count.Add(1) > maxHeld {
		return p
	}
	// Types that are declared in functions can have one name.
	if first, _ := t.names.LoadOrStore(p.name, typ); first != typ {
		p.err = fmt.Errorf("two types have the name %s", p.name)
	}
	if t.use == Stored {
		t.learn(known)
	}
	t.held.Store(typ, p)
	return p
}

// named returns the type with a [Name], or nil if it is not made of known types.
func (t *Type) named(name string) reflect.Type {
	if typ, ok := t.names.Load(name); ok {
		return typ.(reflect.Type)
	}
	const maxName = 1024 // reflect never frees the types that are made here
	if len(name) > maxName {
		return nil
	}
	if rest, ok := strings.CutPrefix(name, "*"); ok {
		if elem := t.named(rest); elem != nil {
			return reflect.PointerTo(elem)
		}
	} else if start, rest, ok := strings.Cut(name, "]"); ok {
		elem := t.named(rest)
		if elem != nil && start == "[" {
			return reflect.SliceOf(elem)
		}
		if start, ok = strings.CutPrefix(start, "map["); ok && elem != nil {
			if key := t.named(start); key != nil && key.Comparable() {
				return reflect.MapOf(key, elem)
			}
		}
	}
	return nil
}

// checkKey is the part of the rule for a map's keys that needs a value.
func (t *Type) checkKey(key reflect.Value) error {
	if key.Kind() != reflect.Interface || key.IsNil() {
		return nil
	}
	p := t.heldPlan(key.Elem().Type())
	if p.err == nil && p.deep {
		return fmt.Errorf("a map's key is a %v, and a copy of it is another key", p.typ)
	}
	return p.err
}
