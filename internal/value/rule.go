package value

import (
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Shape is a type as [Check] sees it, so that one rule serves both reflection and
// the generator. Shapes are comparable.
type Shape interface {
	fmt.Stringer
	Traits() Traits
	// Parts returns a struct's fields, a map's key and element, or the one element.
	Parts() []Part
}

// A Part is a type within another.
type Part struct {
	Field    string // empty if it is not a field
	Shape    Shape
	Tag      reflect.StructTag
	Embedded bool
}

// Traits are what [Check] needs to know about one type.
type Traits struct {
	Kind      reflect.Kind // may be left out for slices and arrays, and be Int for any integer
	Pkg, Name string       // of a named type
	Time      bool         // it is time.Time, or is defined as it
	Context   bool         // it has the methods Done, Err and Value
	Stream    bool         // it is an interface with Read or Write
	Message   bool         // it is a struct from protoc-gen-go

	// Marshals is set if it has MarshalBinary and UnmarshalBinary, and no embedded
	// field, since that field's methods would leave out the rest.
	Marshals bool
	// Encodes and Decodes are set if it has its own methods for JSON or text.
	Encodes, Decodes bool
}

func (t Traits) zone() bool { return t.Pkg == "time" && t.Name == "Location" }

// immutable is true of types whose pointers are never written through.
func (t Traits) immutable() bool { return t.Time || t.Pkg == "net/netip" }

// lock is true of types that show that other goroutines may write to what is next to them.
func (t Traits) lock() bool {
	const protobuf = "google.golang.org/protobuf/internal/"
	return slices.Contains([]string{"sync", "sync/atomic", "internal/sync", "internal/poll", protobuf + "impl", protobuf + "filedesc"}, t.Pkg)
}

// data is the rule for what is safe to read.
func (t Traits) data() bool {
	return !t.lock() && !t.Context && t.Kind != reflect.Func && t.Kind != reflect.Chan && t.Kind != reflect.UnsafePointer &&
		(t.Kind != reflect.Struct || t.Pkg != "reflect" && t.Pkg != "weak" && (t.Pkg != "log/slog" || t.Name != "Value")) // these hide pointers
}

// A Use is something that is done with values.
type Use uint8

// The uses.
const (
	InKey    Use = iota // written by a [Key]
	Stored              // copied and encoded by a [Type]
	storedV1            // the same, before interfaces and messages could be
	detached            // copied by [Args]
)

// Check says why no value of a type is fit for a use. What an interface holds is
// checked later, when there is a value.
func Check(s Shape, use Use) error {
	if use != detached && s.Traits().Marshals {
		return nil
	}
	return use.check(s, "", map[Shape]bool{})
}

// needsMarshal reports whether a type is fit for the use only because it marshals itself.
func (use Use) needsMarshal(s Shape) bool {
	return s.Traits().Marshals && use.check(s, "", map[Shape]bool{}) != nil
}

func (use Use) check(s Shape, path string, seen map[Shape]bool) error {
	seen[s] = true
	t := s.Traits()
	if why := use.objection(s, t, seen); why != "" && path != "" {
		return fmt.Errorf("field %s: %v %s", strings.Trim(path, "."), s, why)
	} else if why != "" {
		return fmt.Errorf("%v %s", s, why)
	}
	if t.Time || t.Message || t.zone() || t.immutable() && use == detached {
		return nil
	}
	for _, part := range s.Parts() {
		if part.Field == "_" || seen[part.Shape] || use != detached && part.Shape.Traits().Marshals {
			continue
		}
		if err := use.check(part.Shape, strings.TrimSuffix(path+"."+part.Field, "."), seen); err != nil {
			return err
		}
	}
	return nil
}

func (use Use) objection(s Shape, t Traits, seen map[Shape]bool) string {
	switch {
	case t.lock():
		return "is a lock or an atomic, so other goroutines may be changing what holds it"
	case !t.data():
		return "is not data"
	case t.Stream:
		return "is a stream, not data"
	case use == InKey:
		return ""
	case t.Kind == reflect.Uintptr, t.zone(), t.Pkg == "unique":
		return "has a meaning only at its own address"
	case use == storedV1 && (t.Kind == reflect.Interface || t.Message),
		use == detached && (t.Kind == reflect.Pointer || t.Message || !t.immutable() && storedV1.needsMarshal(s)):
		return "cannot be copied field by field"
	case t.Kind == reflect.Map:
		key := s.Parts()[0].Shape
		marshaled := key.Traits().Marshals && storedV1.check(key, "", maps.Clone(seen)) != nil
		if key.Traits().Kind != reflect.Interface && use.holdsPointer(key) && !marshaled {
			return "has keys that hold pointers, and a copy of one is another key"
		}
	}
	return ""
}

func (use Use) holdsPointer(s Shape) bool {
	t := s.Traits()
	if t.Kind == reflect.Pointer || t.Kind == reflect.Interface {
		return true
	}
	return !t.Time && (!t.immutable() || use == storedV1) &&
		slices.ContainsFunc(s.Parts(), func(p Part) bool { return p.Field != "_" && use.holdsPointer(p.Shape) })
}

// guarded reports whether a struct has a lock or an atomic in it, or points to a mutex or
// to an owner that has one. nested is true for such an owner.
func guarded(s Shape, nested bool) bool {
	t := s.Traits()
	switch {
	case t.lock():
		return true
	case t.Kind != reflect.Struct && t.Kind != reflect.Array, t.Time, t.Message, t.Marshals:
		return false
	}
	return slices.ContainsFunc(s.Parts(), func(p Part) bool {
		if p.Shape.Traits().Kind == reflect.Pointer {
			return !nested && (strings.HasPrefix(p.Shape.String(), "*sync.") || !token.IsExported(p.Field) && guarded(p.Shape.Parts()[0].Shape, true))
		}
		return p.Field != "_" && guarded(p.Shape, nested)
	})
}
