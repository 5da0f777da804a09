package scope

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/wefttest"
)

func TestLoadThatChangesTheCallerIsReusedAndLeaksNothing(t *testing.T) {
	for name, change := range map[string]func(context.Context) context.Context{
		"system":          weft.AsSystem,
		"detached system": func(ctx context.Context) context.Context { return weft.AsSystem(weft.Detach(ctx)) },
		"chosen":          func(ctx context.Context) context.Context { return weft.WithCaller(ctx, weft.Caller{User: "2"}) },
		"derived": func(ctx context.Context) context.Context {
			return weft.WithCaller(ctx, weft.Caller{User: weft.CallerFrom(ctx).User + "0"})
		},
		"system for some": func(ctx context.Context) context.Context {
			if slices.Contains(weft.CallerFrom(ctx).Roles, "auditor") {
				return weft.AsSystem(ctx)
			}
			return weft.WithCaller(ctx, weft.Caller{User: "2"})
		},
	} {
		callers := []weft.Caller{{User: "1", Roles: []string{"auditor"}}, {User: "1"}, {User: "10"}, {}, {System: true}}
		for first := range callers {
			rule, _ := ruleOver(t, Everyone(OwnRows), anyRole)
			rows := func(ctx context.Context) (string, error) {
				ctx = change(ctx)
				s, err := rule.Resolve(ctx)
				return fmt.Sprint(s.Values(), auth.RequireRole(ctx, "auditor")), err
			}
			get, loads := cached(t, rows)
			for i := range 2 * len(callers) {
				ctx := weft.WithCaller(t.Context(), callers[(first+i)%len(callers)])
				if want, _ := rows(ctx); get(ctx) != want {
					t.Errorf("%s: %+v got another's rows", name, weft.CallerFrom(ctx))
				}
			}
			if *loads != len(callers) {
				t.Errorf("%s: %d loads for %d callers", name, *loads, len(callers))
			}
		}
	}
}

func TestDerivedCallersEntryEndsWithTheScope(t *testing.T) {
	d := &fixed{member: Member{1, []Role{{Kind: OwnDept}}}}
	rule, ctx := ruleOver(t, d, anyRole)
	get, _ := cached(t, func(ctx context.Context) (string, error) {
		s, err := rule.Resolve(weft.WithCaller(ctx, weft.Caller{User: weft.CallerFrom(ctx).User, Name: "on behalf"}))
		return s.Values().Depts.JSON(), err
	})
	before := get(ctx)
	d.member.Dept = 2
	if after := get(ctx); before != "[1]" || after != "[2]" {
		t.Errorf("got %s, then %s", before, after)
	}
}

func TestGuardInDetachedWorkKeepsCallersApart(t *testing.T) {
	rule, _ := ruleOver(t, Everyone(OwnRows), anyRole)
	get, loads := cached(t, func(ctx context.Context) (string, error) {
		s, err := rule.Resolve(weft.Detach(ctx))
		return s.Values().User.String, err
	})
	for _, user := range []string{"1", "2", "1", "2"} {
		if got := get(weft.WithCaller(t.Context(), weft.Caller{User: user})); got != user {
			t.Errorf("user %s got the rows of %s", user, got)
		}
	}
	if *loads != 2 {
		t.Errorf("%d loads for 2 scopes", *loads)
	}
}

func TestEveryRoleCannotBeListedAmongPermissions(t *testing.T) {
	if _, err := newNeeds(auth.Required{{"a", AnyPerm}}); err == nil {
		t.Error("perm=a,* is accepted")
	}
}

func cached(t *testing.T, load func(context.Context) (string, error)) (get func(context.Context) string, loads *int) {
	c, err := cache.New[int, string](wefttest.New(t), cache.Config{Name: "page", TTL: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	loads = new(int)
	return func(ctx context.Context) string {
		got, err := c.Get(ctx, 0, func(ctx context.Context, _ int) (string, error) { *loads++; return load(ctx) })
		if err != nil {
			t.Error(err)
		}
		return got
	}, loads
}

func TestNestedLoadsAroundAChangedCallerAreReused(t *testing.T) {
	rule, ctx := ruleOver(t, Everyone(OwnRows), anyRole)
	inner, _ := cached(t, func(ctx context.Context) (string, error) {
		s, err := rule.Resolve(ctx)
		return fmt.Sprint(s.Values()), err
	})
	outer, loads := cached(t, func(ctx context.Context) (string, error) { return inner(weft.AsSystem(ctx)), nil })
	for range 3 {
		outer(ctx)
	}
	if *loads != 1 {
		t.Errorf("%d loads for one caller", *loads)
	}
}
