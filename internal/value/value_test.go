package value_test

import (
	"context"
	"fmt"
	"io"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/internal/value"
)

type (
	tree struct {
		name     string
		children []*tree
		index    map[string]tree
	}
	stamp  time.Time
	ref    *int
	secret struct {
		Bytes []byte `json:"-"`
		grid  [1][]int
	}
)

// copies checks that a copy is equal, and that changing it spares the original.
func copies[T any](t *testing.T, build func() T, change func(T)) {
	t.Helper()
	typ, err := value.Of(reflect.TypeFor[T]())
	if err != nil {
		t.Fatal(err)
	}
	original := build()
	clone, err := typ.Clone(&original)
	copied := *clone.(*T)
	if err != nil || !reflect.DeepEqual(copied, original) {
		t.Fatalf("the copy of %#v is %#v, with error %v", original, copied, err)
	}
	change(copied)
	if !reflect.DeepEqual(original, build()) {
		t.Errorf("a %T shares memory with its copy", original)
	}
}

func TestCopiesAreEqualAndShareNothing(t *testing.T) {
	now := time.Now()
	copies(t, func() tree {
		return tree{children: []*tree{nil, {name: "\xff"}}, index: map[string]tree{"a": {children: []*tree{{}}}}}
	}, func(v tree) { v.children[1].name, v.index["a"].children[0].name, v.index["b"] = "x", "x", tree{} })
	copies(t, func() secret { return secret{[]byte{1}, [1][]int{{1}}} }, func(v secret) { v.Bytes[0], v.grid[0][0] = 2, 2 })
	copies(t, func() *big.Int { return new(big.Int).Lsh(big.NewInt(-3), 100) }, func(v *big.Int) { v.Bits()[0]++ })
	copies(t, func() []netip.Addr {
		return []netip.Addr{{}, netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("::ffff:192.0.2.1"), netip.MustParseAddr("fe80::1%eth0")}
	}, func(v []netip.Addr) { clear(v) })
	copies(t, func() map[netip.Addr]ref { return map[netip.Addr]ref{{}: new(1)} }, func(v map[netip.Addr]ref) { *v[netip.Addr{}]++ })
	copies(t, func() *stamp { return new(stamp(now)) }, func(v *stamp) { *v = stamp{} })
	copies(t, func() [][]int { return [][]int{nil, {}} }, func(v [][]int) { v[0] = v[1] })
	copies(t, func() []map[int]int { return []map[int]int{nil, {}} }, func(v []map[int]int) { v[1][1] = 1 })
}

func refusal[T any]() string {
	_, err := value.Of(reflect.TypeFor[T]())
	return fmt.Sprint(err)
}

func TestTypesThatCannotBeKeptWholeAreRefused(t *testing.T) {
	type embedding struct {
		netip.Addr
		Inner []struct{ Extra func() }
	}
	for want, got := range map[string]string{
		"io.Reader is a stream":                 refusal[[]io.Reader](),
		"chan int is not data":                  refusal[map[int]chan int](),
		"context.Context is not data":           refusal[context.Context](),
		"hold pointers":                         refusal[map[*int]int](),
		"a lock or an atomic":                   refusal[*sync.Mutex](),
		"its own address":                       refusal[*time.Location](),
		"field Inner.Extra: func() is not data": refusal[embedding](),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestSizeGivesUpOnCyclesAndPastItsLimit(t *testing.T) {
	cyclic, doubling := &tree{}, &tree{}
	cyclic.children = []*tree{cyclic}
	for range 64 {
		doubling = &tree{children: []*tree{doubling, doubling}}
	}
	for want, v := range map[string]*tree{"cyclic": cyclic, "more than 1048576 bytes": doubling} {
		if _, err := typeOf[tree](t).Size(v, 1<<20); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got error %v, want %q in it", err, want)
		}
		if _, err := value.ArgsOf(reflect.TypeFor[tree]()).SharedSize(v, 1<<20); err != nil {
			t.Error(err)
		}
	}
	if size, _ := typeOf[tree](t).Size(&tree{name: strings.Repeat("a", 1000)}, 1<<20); size < 1000 || size > 1100 {
		t.Errorf("1000 bytes of text weigh %d", size)
	}
}
