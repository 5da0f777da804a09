package limit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// Stage is where limits are checked: after auth, and before any work.
const Stage = weft.StageLimit

// Options are the arguments of //weft:limit.
type Options[A any] struct {
	_     struct{} `weft:",repeatable"`
	Count int      `weft:",required"`
	// CountFromCall is a count= that depends on the call.
	CountFromCall func(context.Context, A) int `weft:"count"`
	// Cost is how many calls this one counts as. Default: 1.
	Cost func(context.Context, A) int
	Per  time.Duration `weft:",required"`
	By   By
	// Key gives each of its values a count of its own, within the caller's tenant.
	Key key.Template[A]
	// Name lets methods with the same per and by share a count. Default: each has its own.
	Name string
}

// Aspect is //weft:limit. A method's rules are asked from the narrowest to the
// widest, so that a client who is refused does not use up everyone's allowance.
func Aspect[A, R any](site *weft.Site, o Options[A]) error {
	g, err := addRule(site, Rule{o.Name, o.Count, o.Per, o.By}, o.Key.Form, o.CountFromCall, o.Cost)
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
			r := &g.rules[i]
			charge := Charge{Cost: 1, Count: r.rule.Count}
			if r.count != nil {
				charge.Count = r.count.(func(context.Context, A) int)(ctx, args)
			}
			if r.cost != nil {
				charge.Cost = r.cost.(func(context.Context, A) int)(ctx, args)
			}
			if err := r.pass(ctx, values, charge); err != nil {
				return none, err
			}
		}
		return next(ctx, args)
	}, &next)
	return nil
}

// A ruleSet holds all of a method's rules.
type ruleSet struct{ rules []keyedRule }

type keyedRule struct {
	*Limiter
	key         *key.Form
	count, cost any    // the options, or nil
	stored      string // the name of its count
}

// addRule returns the ruleSet only for the first rule, whose advice asks all of them.
func addRule(site *weft.Site, rule Rule, form *key.Form, count, cost any) (*ruleSet, error) {
	g, r := weft.SiteState[ruleSet](site), keyedRule{key: form, stored: rule.Name}
	shown := strconv.Itoa(rule.Count)
	if !reflect.ValueOf(count).IsNil() {
		r.count, rule.Count, shown = count, math.MaxInt32, "varies"
	}
	if !reflect.ValueOf(cost).IsNil() {
		r.cost = cost
	}
	if rule.Name == "" {
		rule.Name, r.stored = g.nameFor(site.Info(), rule, shown, form.Given())
	}
	var err error
	r.Limiter, err = newLimiter(site.App(), rule, r.stored)
	if err := errors.Join(err, form.Err()); err != nil {
		return nil, err
	}
	g.rules = append(g.rules, r)
	slices.SortStableFunc(g.rules, func(a, b keyedRule) int {
		return cmp.Or(cmp.Compare(a.width(), b.width()), cmp.Compare(a.rule.Per, b.rule.Per))
	})
	if len(g.rules) > 1 {
		site.Around(Stage, nil) // so that the chain lists the rule
		return nil, nil
	}
	return g, nil
}

func (r *keyedRule) pass(ctx context.Context, values []key.Item, c Charge) error {
	subject, err := r.key.Append(make([]byte, 0, 96), values)
	if err == nil {
		_, err = r.allow(ctx, subject, r.key.Given(), c)
	}
	return err
}

// width is greater the more clients share a count.
func (r keyedRule) width() int {
	switch {
	case r.rule.By == IP || r.rule.By == User:
		return 0
	case r.key.Given():
		return 1
	case r.rule.By == Tenant:
		return 2
	default:
		return 3
	}
}

// nameFor makes up the names of a rule that has none. They come from the rule's values, so that its
// counts survive a change of spelling. The name in the store leaves the count out, so that they
// survive a change of that too.
func (g *ruleSet) nameFor(method weft.Info, r Rule, count string, keyed bool) (shown, stored string) {
	name, rest := method.FullName(), fmt.Sprintf(" per=%v by=%v", r.Per, r.By)
	if instance := method.InstanceName(); instance != "" {
		name += fmt.Sprintf(" instance=%q", instance)
	}
	if keyed {
		rest += " keyed"
	}
	shown, stored = name+" count="+count+rest, name+rest
	for slices.ContainsFunc(g.rules, func(other keyedRule) bool { return other.rule.Name == shown }) {
		shown += " again"
	}
	for slices.ContainsFunc(g.rules, func(other keyedRule) bool { return other.stored == stored }) {
		stored += " again"
	}
	return shown, stored
}
