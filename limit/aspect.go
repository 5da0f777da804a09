package limit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// Stage is where limits are checked: after auth, and before any work.
const Stage = weft.StageLimit

// Options are the arguments of //weft:limit.
type Options[A any] struct {
	_     struct{}      `weft:",repeatable"`
	Count int           `weft:",required"`
	Per   time.Duration `weft:",required"`
	By    By
	// Key gives each of its values a count of its own, within the caller's tenant.
	Key key.Template[A]
	// Name lets methods with equal rules share a count. Default: each has its own.
	Name string
}

// Aspect is //weft:limit. A method's rules are asked from the narrowest to the
// widest, so that a client who is refused does not use up everyone's allowance.
func Aspect[A, R any](m *weft.Method[A, R], o Options[A]) error {
	info := m.Info()
	own := fmt.Sprintf("%s %q %s", info.FullName(), info.InstanceName(), info.Directives[len(info.Directives)-1].Args)
	l, err := newLimiter(m.App(), Rule{Name: cmp.Or(o.Name, own), Count: o.Count, Per: o.Per, By: o.By})
	if err := errors.Join(err, o.Key.Err()); err != nil {
		return err
	}
	weaving := &weft.Ensure(m.App(), "", &gates{}).byMethod
	found, _ := weaving.LoadOrStore(m, &gate[A]{buffers: sync.Pool{New: func() any { return new(make([]byte, 0, 128)) }}})
	g := found.(*gate[A])
	g.add(keyedRule[A]{l, o.Key, o.Key.Given()})
	m.Around(Stage, func(next weft.Func[A, R]) weft.Func[A, R] {
		if _, first := weaving.LoadAndDelete(m); !first {
			return next // one layer asks all the rules
		}
		return func(ctx context.Context, args A) (none R, _ error) {
			if err := g.pass(ctx, args); err != nil {
				return none, err
			}
			return next(ctx, args)
		}
	})
	return nil
}

// gates collects the rules of the methods that are being woven.
type gates struct{ byMethod sync.Map }

type gate[A any] struct {
	rules   []keyedRule[A]
	buffers sync.Pool // of *[]byte
}

type keyedRule[A any] struct {
	*Limiter
	key   key.Template[A]
	keyed bool
}

// width is greater the more clients share a count.
func (r keyedRule[A]) width() int {
	switch {
	case r.rule.By != Global:
		return 0
	case r.keyed:
		return 1
	default:
		return 2
	}
}

func (g *gate[A]) add(rule keyedRule[A]) {
	g.rules = append(g.rules, rule)
	slices.SortStableFunc(g.rules, func(a, b keyedRule[A]) int {
		return cmp.Or(cmp.Compare(a.width(), b.width()), cmp.Compare(a.rule.Per, b.rule.Per))
	})
}

func (g *gate[A]) pass(ctx context.Context, args A) (err error) {
	buf := g.buffers.Get().(*[]byte)
	for i := 0; i < len(g.rules) && err == nil; i++ {
		r := &g.rules[i]
		if *buf, err = r.key.Append(ctx, (*buf)[:0], args); err == nil {
			_, err = r.allow(ctx, *buf, r.keyed)
		}
	}
	g.buffers.Put(buf)
	return err
}
