package key

import (
	"context"
	"reflect"
	"slices"
)

// Each returns a form that gives one key for each element of a slice in f, as if a call that
// takes many ids were many calls that take one. If elem is not nil, only slices of that type
// count. Each returns nil unless f has exactly one such slice.
func (f *Form) Each(elem reflect.Type) *Form {
	fits := func(s slot) bool { return s.typ.Kind() == reflect.Slice && (elem == nil || s.typ.Elem() == elem) }
	each := f.orEmpty()
	i := slices.IndexFunc(each.slots, fits)
	if i < 0 || slices.ContainsFunc(each.slots[i+1:], fits) {
		return nil
	}
	each.slots = slices.Clone(each.slots)
	each.slots[i] = newSlot(each.slots[i].Part, each.slots[i].typ.Elem())
	each.slots[i].each = true
	return &each
}

// Input returns the template's In, or nil if its key does not depend on that.
func (f *Form) Input() reflect.Type {
	for _, s := range f.orEmpty().slots {
		if s.get != nil {
			return reflect.TypeOf(s.get).In(1)
		}
	}
	return nil
}

// Slice returns a call's slice, for a form from [Form.Each]. in points to the template's
// input.
func (f *Form) Slice(ctx context.Context, in any) reflect.Value {
	return reflect.ValueOf(*f.slots[slices.IndexFunc(f.slots, func(s slot) bool { return s.each })].item(ctx, in).pointer).Elem()
}

// Key is [Form.Keys] for a form that gives one key.
func (f *Form) Key(ctx context.Context, in any) (string, error) {
	if text, ok := f.Constant(); ok {
		return text, nil
	}
	keys, err := f.Keys(ctx, in)
	if err != nil {
		return "", err
	}
	return keys[0], nil
}

// Keys returns a call's key or, for a form from [Form.Each], the key of each element. in
// points to the template's input.
func (f *Form) Keys(ctx context.Context, in any) ([]string, error) {
	return f.prepare(ctx, in, false)()
}

// Freeze evaluates the values that are not [Late] now, before a call changes its
// arguments. The result is [Form.Keys] with those values.
func (f *Form) Freeze(ctx context.Context, in any) func() ([]string, error) {
	return f.prepare(ctx, in, true)
}

func (f *Form) prepare(ctx context.Context, in any, freeze bool) func() ([]string, error) {
	slots := f.orEmpty().slots
	texts := make([][]string, len(slots)) // of each slot, or of each of its elements
	for i := range slots {
		if freeze && !slots[i].late {
			texts[i], _ = slots[i].texts(slots[i].item(ctx, in)) // after an error it is evaluated again
		}
	}
	return func() (keys []string, err error) {
		count := 1
		for i := range slots {
			if texts[i] == nil {
				if texts[i], err = slots[i].texts(slots[i].item(ctx, in)); err != nil {
					return nil, err
				}
			}
			if slots[i].each {
				count = len(texts[i])
			}
		}
		keys = make([]string, count)
		var buf []byte
		for n := range keys {
			buf = buf[:0]
			for _, text := range texts {
				buf = append(buf, text[min(n, len(text)-1)]...)
			}
			keys[n] = string(f.finish(buf, 0))
		}
		return keys, nil
	}
}

func (s *slot) item(ctx context.Context, in any) Item {
	if s.get == nil {
		return Ref(in)
	}
	item, _ := reflect.TypeAssert[Item](reflect.ValueOf(s.get).Call([]reflect.Value{reflect.ValueOf(&ctx).Elem(), reflect.ValueOf(in).Elem()})[0])
	return item
}

func (s *slot) texts(item Item) ([]string, error) {
	if !s.each {
		text, err := s.append(nil, &item)
		if err != nil {
			return nil, err
		}
		return []string{string(text)}, nil
	}
	slice := reflect.ValueOf(*item.pointer).Elem()
	texts := make([]string, slice.Len())
	var buf [64]byte
	for i := range texts {
		text, err := s.append(buf[:0], new(itemOf(slice.Index(i))))
		if err != nil {
			return nil, err
		}
		texts[i] = string(text)
	}
	return texts, nil
}

// Blanks returns how many of a call's values are blank, and how many values there are. A value
// is blank if it is nil, only white space, or otherwise empty. A number or a bool is never
// blank.
func (f *Form) Blanks(ctx context.Context, in any) (blank, all int) {
	slots := f.orEmpty().slots
	for i := range slots {
		switch s := &slots[i]; {
		case s.isInteger && s.kind != reflect.Pointer:
		case s.item(ctx, in).isBlank(s.kind):
			blank++
		}
	}
	return blank, len(slots)
}
