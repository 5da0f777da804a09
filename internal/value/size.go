package value

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// maxDepth is how a cycle is noticed.
const maxDepth = 10_000

// Size estimates the bytes that a copy of *p takes. It fails, after work in proportion
// to limit, if that is more than limit or *p is cyclic.
func (t *Type) Size(p any, limit int) (int, error) {
	return (&scan{typ: t, limit: limit, unshared: limit}).run(p)
}

// SharedSize is [Type.Size] for a value of any type that is kept as it is. What it refers
// to twice counts once, it may be cyclic, and what is not safe to read is left out.
func (a *Args) SharedSize(p any, limit int) (int, error) {
	return (&scan{typ: a.typ, limit: limit}).run(p)
}

type address struct {
	typ    reflect.Type
	at     uintptr
	length int
}

// A scan reads all the data in a value, to weigh it and perhaps to hash it.
type scan struct {
	typ          *Type
	total, limit int
	hash         *maphash.Hash
	unshared     int             // the total past which what is met twice counts once
	seen         map[address]int // in the order of meeting
	err          error
}

func (s *scan) run(p any) (int, error) {
	s.count(int(s.typ.root.typ.Size()))
	s.add(s.typ.root, reflect.ValueOf(p).Elem(), 0)
	return s.total, s.err
}

// add counts the memory that v refers to, not v's own.
func (s *scan) add(p *plan, v reflect.Value, depth int) {
	if depth > maxDepth {
		s.err = fmt.Errorf("it is cyclic, or nested more than %d deep", maxDepth)
	}
	if s.err != nil {
		return
	}
	switch p.form {
	case scalar:
		if v.Kind() == reflect.String {
			s.count(v.Len())
			s.text(v.String())
		} else if s.hash != nil {
			s.memory(v, 1)
		}
	case instant:
		if t := at[time.Time](v); s.hash != nil {
			_, offset := t.Zone()
			maphash.WriteComparable(s.hash, [3]int64{t.Unix(), int64(t.Nanosecond()), int64(offset)})
			s.text(t.Location().String())
		}
	case zone:
		s.text(at[time.Location](v).String())
	case message, marshaled:
		s.addMarshaled(p, v)
	case structure:
		for _, f := range p.fields {
			if f.label != sizeCache {
				s.add(f.plan, fieldOf(v, f.index), depth+1)
			}
		}
	case array:
		s.addElements(p, v, depth)
	case pointer, slice, mapping, dynamic:
		if v.IsNil() {
			s.number(-1)
		} else {
			s.addReferent(p, v, depth)
		}
	}
}

func (s *scan) addMarshaled(p *plan, v reflect.Value) {
	if p.form == message && s.hash == nil {
		s.count(2 * p.message.size(v)) // the encoding is denser than the structs
		return
	}
	data, err := p.marshal(p.form, v)
	s.count(len(data))
	s.text(unsafe.String(unsafe.SliceData(data), len(data)))
	if s.hash != nil {
		s.err = cmp.Or(s.err, err)
	}
}

func (s *scan) addReferent(p *plan, v reflect.Value, depth int) {
	switch {
	case p.form == dynamic:
		held := s.typ.heldPlan(v.Elem().Type())
		s.text(held.name)
		if s.count(int(held.typ.Size())); held.form != opaque {
			s.add(held, addressable(v.Elem()), depth+1)
		}
	case s.again(p, v):
	case p.form == pointer:
		s.count(int(p.elem.typ.Size()))
		s.add(p.elem, v.Elem(), depth+1)
	case p.form == slice:
		s.count(v.Len() * int(p.elem.typ.Size()))
		s.addElements(p, v, depth)
	default:
		s.addMap(p, v, depth)
	}
}

func (s *scan) addElements(p *plan, v reflect.Value, depth int) {
	if p.elem.form == scalar && p.elem.typ.Kind() != reflect.String {
		if s.hash != nil && s.err == nil && v.Len() > 0 {
			s.memory(v.Index(0), v.Len())
		}
		return
	}
	for i := 0; i < v.Len() && s.err == nil; i++ {
		s.add(p.elem, v.Index(i), depth+1)
	}
}

func (s *scan) addMap(p *plan, v reflect.Value, depth int) {
	const header, slack = 48, 2 // a map's slots are between half and seven eighths full
	s.count(header + slack*v.Len()*int(p.key.typ.Size()+p.elem.typ.Size()))
	type entry struct {
		order     uint64
		key, elem reflect.Value
	}
	var sorted []entry // a hash needs the same order each time
	for key, elem := range entries(v) {
		if s.err != nil {
			return
		}
		if s.hash != nil {
			sorted = append(sorted, entry{maphash.Comparable(s.hash.Seed(), key.Interface()), addressable(key), addressable(elem)})
			continue
		}
		s.add(p.key, key, depth+1)
		s.add(p.elem, elem, depth+1)
	}
	slices.SortFunc(sorted, func(a, b entry) int { return cmp.Compare(a.order, b.order) })
	for _, e := range sorted {
		s.add(p.key, e.key, depth+1)
		s.add(p.elem, e.elem, depth+1)
	}
}

// again reports whether what v refers to has been counted.
func (s *scan) again(p *plan, v reflect.Value) bool {
	at := address{typ: p.typ, at: v.Pointer()}
	if p.form != pointer {
		at.length = v.Len()
	}
	if s.number(at.length); s.total <= s.unshared {
		return false
	}
	if s.seen == nil {
		s.seen = map[address]int{}
	}
	n, ok := s.seen[at]
	if s.number(n); !ok {
		s.seen[at] = len(s.seen) + 1
	}
	return ok
}

func (s *scan) count(bytes int) {
	if s.total += bytes; s.total > s.limit {
		s.err = fmt.Errorf("it takes more than %d bytes", s.limit)
	}
}

func (s *scan) number(n int) {
	if s.hash != nil {
		maphash.WriteComparable(s.hash, n)
	}
}

func (s *scan) text(text string) {
	if s.hash != nil && s.err == nil {
		s.number(len(text))
		s.hash.WriteString(text)
	}
}

// memory hashes n numbers, of which v is the first.
func (s *scan) memory(v reflect.Value, n int) {
	s.hash.Write(unsafe.Slice(at[byte](v), n*int(v.Type().Size())))
}
