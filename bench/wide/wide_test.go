package wide

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers/servertest"
)

// An op is the ith use of a feature, and checks its result. No i comes twice.
type op func(ctx context.Context, i int) error

// A sweep is one feature, timed for every store, interface and size.
type sweep struct {
	name   string
	stores []store
	vias   []via
	axis   axis
	setUp  func(*rig) op
}

// A via is an interface to a feature.
type via string

const (
	directive  via = "directive"
	plain      via = "plain"
	middleware via = "middleware"
	bare       via = "bare" // the same work without weft
)

var (
	inCode     = []via{directive, plain}
	everywhere = []via{directive, plain, middleware}
)

// An axis is what grows in a sweep.
type axis struct {
	unit  unit
	sizes []int
}

type unit string

const (
	inBytes unit = "bytes" // of a value, argument or body
	inKeys  unit = "keys"  // that the operations take turns with
	inItems unit = "items" // that one operation works on
)

var (
	byBytes   = axis{inBytes, []int{100, 10_000, 100_000, 1_000_000}}
	byKeys    = axis{inKeys, []int{100, 10_000, 1_000_000}}
	fewerKeys = axis{inKeys, []int{100, 10_000, 100_000}}
	byItems   = axis{inItems, []int{100, 1000, 10_000}}
)

func sweeps() []sweep {
	return slices.Concat(cacheSweeps(), guardSweeps(), auditSweeps(), taskSweeps(), dataSweeps(), writeSweeps(), resilienceSweeps(), webSweeps())
}

var shared servertest.Shared

func TestMain(m *testing.M) {
	defer shared.Close()
	m.Run()
}

func BenchmarkWide(b *testing.B) {
	for _, s := range sweeps() {
		s.each(s.axis.sizes, func(name string, c cell) {
			b.Run(name, func(b *testing.B) {
				r := s.warm(b, c)
				for _, callers := range r.callers {
					b.Run(fmt.Sprint("callers=", callers), func(b *testing.B) { r.time(b, callers) })
				}
			})
		})
	}
}

func TestEverySweepWorksAtItsSmallestSize(t *testing.T) {
	for _, s := range sweeps() {
		s.each(s.axis.sizes[:1], func(name string, c cell) {
			t.Run(name, func(t *testing.T) {
				r := s.warm(t, c)
				r.run(t, 2, r.callers[len(r.callers)-1])
			})
		})
	}
}

// A cell is one point of a sweep.
type cell struct {
	store store
	via   via
	unit  unit
	size  int
}

func (s sweep) each(sizes []int, visit func(name string, c cell)) {
	for _, store := range s.stores {
		for _, via := range s.vias {
			for _, size := range sizes {
				if s.axis.unit == inBytes || size <= store.most {
					visit(fmt.Sprintf("%s/%s/%s/%s=%d", s.name, store.name, via, s.axis.unit, size), cell{store, via, s.axis.unit, size})
				}
			}
		}
	}
}

// warm sets a cell up, and uses each of its keys once.
func (s sweep) warm(tb testing.TB, c cell) *rig {
	r := newRig(tb, c)
	r.op = s.setUp(r)
	if r.app != nil {
		r.check(r.app.Start(tb.Context()))
	}
	if _, timed := tb.(*testing.B); timed && c.unit == inKeys {
		before := liveHeap()
		defer func() { r.heapPerKey = max(liveHeap()-before, 0) / float64(c.size) }()
	}
	r.run(tb, r.keys(), r.callers[len(r.callers)-1])
	r.warmed = true
	return r
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}

func (r *rig) time(b *testing.B, callers int) {
	b.ReportAllocs()
	r.run(b, b.N, callers)
	switch r.unit {
	case inBytes:
		b.SetBytes(int64(r.size))
	case inKeys:
		if r.size >= 10_000 { // fewer are lost among what the process keeps anyway
			b.ReportMetric(r.heapPerKey, "heap-B/key")
		}
	case inItems:
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*r.size), "ns/item")
	}
}

// run deals the next n operations out to the callers, and waits for their effects.
func (r *rig) run(tb testing.TB, n, callers int) {
	ctx := weft.WithCaller(tb.Context(), r.caller)
	first, made := r.done, r.source.made.Load()
	r.done += n
	var group errgroup.Group
	for caller := range min(callers, n) {
		group.Go(func() error {
			for i := first + caller; i < first+n; i += callers {
				if err := r.op(ctx, i); err != nil {
					return fmt.Errorf("operation %d: %w", i, err)
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		tb.Fatal(err)
	}
	if err := r.settle(ctx); err != nil {
		tb.Fatal(err)
	}
	if made = r.source.made.Load() - made; r.warmed && r.onlyHits && made > 0 {
		tb.Fatalf("%d bodies ran in %d operations that should all have been hits", made, n)
	}
}
