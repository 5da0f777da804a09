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
func Aspect[A, R any](site *weft.Site, o Options[A]) error {
	g, err := addRule(site, o.Name, o.Count, o.Per, o.By, o.Key.Form)
	if g == nil {
		return err
	}
	var next weft.Func[A, R]
	site.Intercept(Stage, func(ctx context.Context, args A) (none R, _ error) {
		for i := range g.rules {
			values := make([]key.Item, 0, 2)
			for _, get := range g.rules[i].key.Getters() {
				values = append(values, get.(func(context.Context, A) key.Item)(ctx, args))
			}
			if err := g.pass(ctx, &g.rules[i], values); err != nil {
				return none, err
			}
		}
		return next(ctx, args)
	}, &next)
	return nil
}

// A gate holds all of a method's rules.
type gate struct {
	rules   []keyedRule
	buffers sync.Pool // of *[]byte
}

type keyedRule struct {
	*Limiter
	key *key.Form
}

// addRule returns the gate only for the first rule, whose advice asks all of them.
func addRule(site *weft.Site, name string, count int, per time.Duration, by By, form *key.Form) (*gate, error) {
	g, rule := weft.SiteState[gate](site), Rule{Name: name, Count: count, Per: per, By: by}
	if name == "" {
		rule.Name = g.nameFor(site.Info(), rule, form.Given())
	}
	l, err := newLimiter(site.App(), rule)
	if err := errors.Join(err, form.Err()); err != nil {
		return nil, err
	}
	g.buffers.New = func() any { return new(make([]byte, 0, 128)) }
	g.rules = append(g.rules, keyedRule{l, form})
	slices.SortStableFunc(g.rules, func(a, b keyedRule) int {
		return cmp.Or(cmp.Compare(a.width(), b.width()), cmp.Compare(a.rule.Per, b.rule.Per))
	})
	if len(g.rules) > 1 {
		site.Around(Stage, nil) // so that the chain lists the rule
		return nil, nil
	}
	return g, nil
}

func (g *gate) pass(ctx context.Context, r *keyedRule, values []key.Item) (err error) {
	buf := g.buffers.Get().(*[]byte)
	if *buf, err = r.key.Append((*buf)[:0], values); err == nil {
		_, err = r.allow(ctx, *buf, r.key.Given())
	}
	g.buffers.Put(buf)
	return err
}

// width is greater the more clients share a count.
func (r keyedRule) width() int {
	switch {
	case r.rule.By != Global:
		return 0
	case r.key.Given():
		return 1
	default:
		return 2
	}
}

// nameFor goes by the rule's values, so that its counts outlast a change of spelling.
func (g *gate) nameFor(method weft.Info, r Rule, keyed bool) string {
	name := method.FullName()
	if instance := method.InstanceName(); instance != "" {
		name += fmt.Sprintf(" instance=%q", instance)
	}
	name += fmt.Sprintf(" count=%d per=%v by=%v", r.Count, r.Per, r.By)
	if keyed {
		name += " keyed"
	}
	for slices.ContainsFunc(g.rules, func(other keyedRule) bool { return other.rule.Name == name }) {
		name += " again"
	}
	return name
}
