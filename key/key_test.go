package key_test

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/key"
)

func text[T any](v T) string {
	buf, err := new(key.Of[T]()).Append(context.Background(), nil, v)
	if err != nil {
		return err.Error()
	}
	return string(buf)
}

type pair [2]string

func half(i int) key.Part {
	return key.Value(func(_ context.Context, p pair) string { return p[i] })
}

func render(template key.Template[pair], p pair) string {
	buf, _ := template.Append(context.Background(), nil, p)
	return string(buf)
}

func TestTextIsPinned(t *testing.T) {
	type id int64
	type node struct{ next *node }
	cyclic := &node{}
	cyclic.next = cyclic
	for i, c := range [][2]string{
		{text(id(-42)), "-42"},
		{text(uint8(7)), "7"},
		{text(true), "true"},
		{text(1.5), "1.5"},
		{text("张 100%\n"), "张%20100%25%0A"},
		{text(new("a")), "a"},
		{text((*int)(nil)), "%nil"},
		{text([]byte{1, 255}), "01ff"},
		{text([]string{}), "0[]"},
		{text([]string{"a,b", ""}), "2[a%2Cb,]"},
		{text(map[string]int{"b": 2, "a": 1}), "[a=1,b=2]"},
		{text(struct{ A, b int }{1, 2}), "(1,2)"},
		{text[any](int8(1)), "int8(1)"},
		{text(time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC)), "20200102T030405.000000006Z@UTC"},
		{text(time.FixedZone("", 3600)), "+010000@"},
		{text(strings.Repeat("a", 257)), strings.Repeat("a", 128) + "%#6NlcwrS8GYxUtAvSFN-Vivtl9ec9LC6v4Fk89cY1wfA"},
		{text(cyclic), "key: *key_test.node cannot be part of a key: it is cyclic, or nested more than 100 deep"},
		{text[any](func() {}), "key: interface {} cannot be part of a key: func() is not data"},
		{render(key.Params[pair](half(0), half(1)), pair{"a:b", "c"}), "a%3Ab:c"},
		{render(key.New[pair](key.Text("u:"), half(0), key.Text("-"), half(1)), pair{"a", "b"}), "u:a:-b"},
		{key.New[pair](key.Text("{u}:"), half(0)).Form.Shape(), "{{u}}:{string}"},
		{key.Of[*id]().Form.Shape(), "{int}"},
		{text(int32(-1)) + text(uint32(2)) + text(uint(3)) + text(uint64(1<<63)) + text(-4), "-1239223372036854775808-4"},
		{render(key.New[pair](half(0), key.Text("-end")), pair{"a"}), "a-end"},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %q, want %q", i, c[0], c[1])
		}
	}
}

func TestEachElementHasTheKeyOfASingleValue(t *testing.T) {
	all := key.Of[[]string]()
	each := all.Form.Each(nil)
	keys, err := each.Keys(t.Context(), &[]string{"a:b", ""})
	if err != nil || !slices.Equal(keys, []string{text("a:b"), text("")}) || each.Shape() != key.Of[string]().Form.Shape() {
		t.Errorf("got keys %q of shape %s, and error %v", keys, each.Shape(), err)
	}
}

func TestDifferentValuesNeverGiveOneKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "", "a", "1", ":", "-", ",", "=", "%", "%3A", "%nil", "(", ")", "[", "]", "\xff", strings.Repeat("x", 256)}
	word := func() string { return pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] }
	var value func(depth int) any
	value = func(depth int) any {
		switch random.IntN(3 + 5*min(depth, 1)) {
		case 0:
			return word()
		case 1:
			return []any{nil, 1, "1", int8(1), []byte(nil), []byte{}, (*any)(nil), []any(nil), map[string]any{}}[random.IntN(9)]
		case 2:
			return []string{word(), word()}[:random.IntN(3)]
		case 3:
			return new(value(depth - 1))
		case 4:
			return []any{value(depth - 1), value(depth - 1)}[:random.IntN(3)]
		case 5:
			return map[string]any{word(): value(depth - 1), word(): nil}
		case 6:
			return struct{ a, b any }{value(depth - 1), value(depth - 1)}
		default:
			return []*string{nil, new(word())}[random.IntN(2)]
		}
	}
	distinct := func(seen map[string]any, k string, v any) {
		if old, ok := seen[k]; ok && !reflect.DeepEqual(old, v) {
			t.Fatalf("%#v and %#v both give %q", old, v, k)
		}
		seen[k] = v
	}
	values, pairs, dashed := map[string]any{}, map[string]any{}, key.New[pair](half(0), key.Text("-"), half(1))
	for range 20_000 {
		v, p := value(3), pair{word(), word()}
		distinct(values, text(v), v)
		distinct(pairs, render(dashed, p), p)
	}
}

func TestTheZeroTemplateGivesTheEmptyKey(t *testing.T) {
	var zero key.Template[pair]
	form := zero.Form
	constant, ok := form.Constant()
	if form.Each(nil) != nil || !ok || zero.Given() || zero.Err() != nil || constant+form.Shape()+render(zero, pair{"a"}) != "" {
		t.Error("the zero Template is not empty")
	}
}

func TestAContextIsNotPartOfAKey(t *testing.T) {
	type request struct{ Ctx context.Context }
	for _, err := range []error{key.Of[context.Context]().Form.Err(), key.Of[*request]().Form.Err()} {
		if err == nil || !strings.Contains(err.Error(), "context.Context is not data") {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}
