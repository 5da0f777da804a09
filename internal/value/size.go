package value

import (
	"fmt"
	"reflect"
)

// maxDepth is how a cycle is noticed.
const maxDepth = 10_000

// Size estimates the bytes that a copy of *p takes. It fails, after work in
// proportion to limit, if that is more than limit or *p is cyclic.
func Size(p any, limit int) (int, error) {
	return (&scale{limit: limit}).weigh(reflect.ValueOf(p))
}

// SharedSize is [Size] for a value that is kept as it is: what it refers to
// twice counts once, and it may be cyclic.
func SharedSize(p any, limit int) (int, error) {
	return (&scale{limit: limit, seen: map[address]bool{}}).weigh(reflect.ValueOf(p))
}

type address struct {
	typ    reflect.Type
	at     uintptr
	length int
}

type scale struct {
	total, limit int
	seen         map[address]bool
	err          error
}

func (s *scale) weigh(v reflect.Value) (int, error) {
	s.add(v, 0)
	return s.total, s.err
}

// add counts the memory that v refers to, not v's own.
func (s *scale) add(v reflect.Value, depth int) {
	if depth > maxDepth {
		s.err = fmt.Errorf("it is cyclic, or nested more than %d deep", maxDepth)
	}
	if s.err != nil {
		return
	}
	switch v.Kind() {
	case reflect.String:
		s.count(v.Len())
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() && (v.Kind() == reflect.Interface || s.first(v, 0)) {
			s.count(int(v.Elem().Type().Size()))
			s.add(v.Elem(), depth+1)
		}
	case reflect.Slice:
		if s.first(v, v.Len()) {
			s.count(v.Len() * int(v.Type().Elem().Size()))
			s.addElements(v, depth)
		}
	case reflect.Array:
		s.addElements(v, depth)
	case reflect.Map:
		if s.first(v, 0) {
			s.addMap(v, depth)
		}
	case reflect.Struct:
		if !isTime(v.Type()) {
			for i := range v.NumField() { //nolint:modernize // Fields also builds each field's description
				s.add(v.Field(i), depth+1)
			}
		}
	}
}

func (s *scale) addElements(v reflect.Value, depth int) {
	if v.Type().Elem().Kind() <= reflect.Complex128 { // numbers refer to nothing
		return
	}
	for i := 0; i < v.Len() && s.err == nil; i++ {
		s.add(v.Index(i), depth+1)
	}
}

func (s *scale) addMap(v reflect.Value, depth int) {
	const header, slack = 48, 2 // a map's slots are between half and seven eighths full
	s.count(header + slack*v.Len()*int(v.Type().Key().Size()+v.Type().Elem().Size()))
	for entry := v.MapRange(); s.err == nil && entry.Next(); {
		s.add(entry.Key(), depth+1)
		s.add(entry.Value(), depth+1)
	}
}

func (s *scale) count(bytes int) {
	if s.total += bytes; s.total > s.limit {
		s.err = fmt.Errorf("it takes more than %d bytes", s.limit)
	}
}

// first reports whether what v refers to is to be counted.
func (s *scale) first(v reflect.Value, length int) bool {
	if s.seen == nil {
		return true
	}
	at := address{v.Type(), v.Pointer(), length}
	seen := s.seen[at]
	s.seen[at] = true
	return !seen
}
