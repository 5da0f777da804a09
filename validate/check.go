package validate

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxDepth bounds slices of slices, as a type may be a slice of itself.
const maxDepth = 8

// A check adds what is wrong with a value to the findings.
type check func(context.Context, reflect.Value, place, *findings)

// A place is where a value is among the arguments.
type place struct {
	name      string
	isElement bool // so the names of its fields begin with its own
}

func (p place) element(key string) place { return place{p.name + "[" + key + "]", true} }

func (p place) field(name string) string {
	if !p.isElement {
		return name
	}
	return strings.TrimSuffix(p.name+"."+name, ".")
}

// checkFor returns nil if the type has nothing to check.
func checkFor(t reflect.Type, general Func, depth int) (check, error) {
	if t == nil || depth > maxDepth {
		return nil, nil
	}
	switch t.Kind() {
	case reflect.Interface:
		return interfaceCheck(t, general, depth), nil
	case reflect.Pointer:
		return pointerCheck(t, general, depth)
	}
	own, err := ownCheck(t, general)
	if err != nil || t.Kind() != reflect.Slice && t.Kind() != reflect.Array && t.Kind() != reflect.Map {
		return own, err
	}
	each, err := checkFor(t.Elem(), general, depth+1)
	if each == nil {
		return own, err
	}
	return func(ctx context.Context, v reflect.Value, at place, found *findings) {
		if own != nil {
			own(ctx, v, at, found)
		}
		checkElements(ctx, each, v, at, found)
	}, nil
}

func checkElements(ctx context.Context, each check, v reflect.Value, at place, found *findings) {
	if v.Kind() != reflect.Map {
		for i := 0; i < v.Len() && !found.done(); i++ {
			each(ctx, v.Index(i), at.element(strconv.Itoa(i)), found)
		}
		return
	}
	first := len(found.fields)
	for entry := v.MapRange(); entry.Next() && !found.done(); {
		each(ctx, entry.Value(), at.element(fmt.Sprint(entry.Key())), found)
	}
	slices.SortStableFunc(found.fields[first:], byField)
}

// pointerCheck takes nil for the zero value of a struct, so that a body of "null" avoids no rule.
// Any other nil is a value that was left out.
func pointerCheck(t reflect.Type, general Func, depth int) (check, error) {
	inner, err := checkFor(t.Elem(), general, depth+1)
	if inner == nil {
		return nil, err
	}
	return func(ctx context.Context, v reflect.Value, at place, found *findings) {
		if v.IsNil() && t.Elem().Kind() == reflect.Struct {
			v = reflect.New(t.Elem())
		}
		if !v.IsNil() {
			inner(ctx, v.Elem(), at, found)
		}
	}, nil
}

// interfaceCheck goes by the type of each value. Most interfaces, such as io.Reader, are no input.
func interfaceCheck(t reflect.Type, general Func, depth int) check {
	_, validates := t.MethodByName("Validate")
	_, isMessage := t.MethodByName("ProtoReflect")
	if !validates && (general == nil || !isMessage && t.NumMethod() > 0) {
		return nil
	}
	return func(ctx context.Context, v reflect.Value, at place, found *findings) {
		if v.IsNil() {
			if validates {
				found.add(at.name, fmt.Sprintf(msgMissing, at.name))
			}
			return
		}
		switch inner, err := checkFor(v.Elem().Type(), general, depth+1); {
		case err != nil:
			found.failure = err
		case inner != nil:
			inner(ctx, v.Elem(), at, found)
		}
	}
}

type (
	validator        interface{ Validate() error }
	contextValidator interface{ Validate(context.Context) error }
	// protoc-gen-validate's Validate stops at the first field.
	wholeValidator interface{ ValidateAll() error }
)

// ownCheck calls the general function and the type's own method, on a pointer to the value.
func ownCheck(t reflect.Type, general Func) (check, error) {
	if t.Kind() != reflect.Struct || t.ConvertibleTo(reflect.TypeFor[time.Time]()) {
		general = nil
	}
	pointer := reflect.PointerTo(t)
	method, hasMethod := pointer.MethodByName("Validate")
	switch {
	case !hasMethod && general == nil:
		return nil, nil
	case hasMethod && !pointer.Implements(reflect.TypeFor[validator]()) && !pointer.Implements(reflect.TypeFor[contextValidator]()):
		return nil, fmt.Errorf("the method Validate of %v is a %v; make it Validate() error or Validate(context.Context) error", t, method.Type)
	}
	return func(ctx context.Context, v reflect.Value, at place, found *findings) {
		if !v.CanAddr() {
			copied := reflect.New(t).Elem()
			copied.Set(v)
			v = copied
		}
		value, before := v.Addr().Interface(), len(found.fields)
		if general != nil {
			found.read(general(ctx, value), t, at, false)
		}
		if len(found.fields) > before || found.done() {
			return // the method may rely on those rules, as on a pointer that is required
		}
		// Validate runs even so, as ValidateAll may be that of an embedded message.
		if whole, ok := value.(wholeValidator); ok {
			if found.read(whole.ValidateAll(), t, at, true); len(found.fields) > before || found.done() {
				return
			}
		}
		switch value := value.(type) {
		case validator:
			found.read(value.Validate(), t, at, true)
		case contextValidator:
			found.read(value.Validate(ctx), t, at, false)
		}
	}, nil
}
