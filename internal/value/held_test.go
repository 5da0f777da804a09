package value_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/internal/value"
)

type (
	figure interface{ area() int }
	square struct{ sides []int }
	circle struct{ radius int }
)

func (square) area() int  { return 0 }
func (*circle) area() int { return 0 }

// registry is written by another goroutine for as long as the test runs.
type registry struct {
	mu      sync.Mutex
	entries map[int]int
}

func busyRegistry(t *testing.T) *registry {
	r := &registry{entries: map[int]int{}}
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := 0; t.Context().Err() == nil; i++ {
			r.mu.Lock()
			r.entries[i%1000]++
			r.mu.Unlock()
		}
	})
	t.Cleanup(writer.Wait)
	return r
}

func (*registry) Read([]byte) (int, error) { return 0, io.EOF }

// counter has a lock, and marshals itself.
type counter struct {
	mu sync.Mutex
	n  byte
}

func (c *counter) MarshalBinary() ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return []byte{c.n}, nil
}

func (c *counter) UnmarshalBinary(data []byte) error { c.n = data[0]; return nil }

func TestAnotherNodeDecodesOrdinaryTypesInInterfaces(t *testing.T) {
	type row struct {
		Column any
		Shape  figure
		Sample *square // makes the type known
	}
	for _, v := range []any{
		nil, true, "a", int8(-1), uint64(1 << 63), float32(1.5), 2i, []byte{1}, []byte(nil), [16]byte{1}, (*int)(nil), new(new("a")),
		json.Number("1.0"), json.RawMessage(`{}`), time.Unix(1, 2).UTC(), time.Second, map[string]struct{}{"a": {}},
		map[string]any{"a": []any{1.0, nil, map[string]any{"b": 1}}}, map[any]any{1: "a", "b": 2}, map[int][]*time.Time{1: {nil}},
		[]square{{[]int{1}}}, row{Column: 1},
	} {
		want := row{Column: v, Shape: &square{[]int{2}}}
		if got := roundTrip(t, want); !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}
}

func TestANodeLearnsATypeByEncodingIt(t *testing.T) {
	want := []figure{&circle{1}, square{[]int{2}}, nil, &circle{3}}
	node, data := typeOf[[]figure](t), encode(t, want)
	if err := node.Decode(data, new([]figure)); !strings.Contains(fmt.Sprint(err), "circle, which is unknown here") {
		t.Errorf("got error %v", err)
	}
	if _, err := node.Append(nil, &[]figure{&square{}, &circle{}}); err != nil {
		t.Fatal(err)
	}
	var got []figure
	if err := node.Decode(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v and error %v", got, err)
	}
}

func TestAHeldTypeThatHasChangedIsNotDecoded(t *testing.T) {
	before := func() any { type row struct{ A, B int }; return row{1, 2} }()
	after := func() any { type row struct{ B, A int }; return row{2, 1} }()
	node := typeOf[any](t)
	if _, err := node.Append(nil, &after); err != nil {
		t.Fatal(err)
	}
	if node.Decode(encode(t, before), new(any)) == nil {
		t.Error("the old type's content was decoded as the new type")
	}
	if _, err := node.Append(nil, &before); !strings.Contains(fmt.Sprint(err), "two types have the name") {
		t.Errorf("got error %v", err)
	}
}

func TestAHeldTypeMustFitItsInterface(t *testing.T) {
	if typeOf[figure](t).Decode(encode[any](t, 1), new(figure)) == nil {
		t.Error("an int was decoded as a figure")
	}
}

func TestCopiesOfInterfacesShareNothing(t *testing.T) {
	copies(t, func() any { return map[string]any{"a": []any{1, map[any]any{netip.IPv6Loopback(): 2}}} },
		func(v any) { clear(v.(map[string]any)["a"].([]any)[1].(map[any]any)) })
	copies(t, func() []figure { return []figure{square{[]int{1}}, &circle{1}, nil} },
		func(v []figure) { v[0].(square).sides[0], v[1].(*circle).radius = 2, 2 })
}

func TestWhatCannotBeStoredFailsWhenAnInterfaceHoldsIt(t *testing.T) {
	typ := typeOf[any](t)
	for want, v := range map[string]any{
		"*errors.errorString is an error": struct{ Err error }{io.EOF},
		"deadlineExceededError is an":     []any{context.DeadlineExceeded},
		"its own address":                 time.UTC,
		"func() is not data":              map[string]any{"a": func() {}},
		"backgroundCtx is not data":       context.Background(),
		"field mu: sync.Mutex":            busyRegistry(t),
		"a map's key is a *int":           map[any]int{new(1): 1},
	} {
		_, cloneErr := typ.Clone(&v)
		_, appendErr := typ.Append(nil, &v)
		if !strings.Contains(fmt.Sprint(cloneErr), want) || !strings.Contains(fmt.Sprint(appendErr), want) {
			t.Errorf("got errors %v and %v, want %q in both", cloneErr, appendErr, want)
		}
	}
	if got := roundTrip(t, struct{ Err error }{}); got.Err != nil {
		t.Errorf("got %v", got)
	}
}

func TestWhatHasALockIsNeverRead(t *testing.T) {
	r := busyRegistry(t)
	type beside struct {
		mu      *sync.Mutex
		entries map[int]int
	}
	args := struct {
		Direct *registry
		Body   io.Reader
		Beside any
	}{r, r, beside{&r.mu, r.entries}}
	a := value.ArgsOf(reflect.TypeOf(args))
	first, _ := a.Digest(&args)
	for start := time.Now(); time.Since(start) < 50*time.Millisecond; {
		if _, err := a.SharedSize(&args, 200); err != nil {
			t.Fatal(err)
		}
		if digest, ok := a.Digest(&args); !ok || digest != first {
			t.Fatal("the digest has changed")
		}
	}
	for _, got := range []string{keyOf(r), keyOf[any](r), keyOf(args.Beside)} {
		if !strings.Contains(got, "a lock or an atomic") {
			t.Errorf("got %q, want a refusal", got)
		}
	}
}

func TestATypeWithALockMayMarshalItself(t *testing.T) {
	type stats struct {
		Name  []string
		Count [1]counter
	}
	v := &stats{Name: []string{"a"}, Count: [1]counter{{n: 7}}}
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() { // the race detector sees a copy that is made without the lock
		for range 1000 {
			v.Count[0].mu.Lock()
			v.Count[0].n = 7
			v.Count[0].mu.Unlock()
		}
	})
	copied, err := typeOf[*stats](t).Clone(&v)
	if want := (&stats{Name: []string{"a"}, Count: [1]counter{{n: 7}}}); err != nil || !reflect.DeepEqual(copied, &want) || !reflect.DeepEqual(roundTrip(t, v), want) {
		t.Errorf("got %v and error %v", copied, err)
	}
	if got := keyOf(v); got != "(1[a],1[07])" {
		t.Errorf("got key %s", got)
	}
}
