package scope

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/scope"
)

func TestEveryKindOfQueryGivesOnlyRowsInScope(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for user, want := range visible {
			for _, list := range []lister{s.List, s.ListGorm, s.ListFixed, s.ListByRow} {
				s.expect(s.as(user), list, want)
			}
			if n, err := s.Count(s.as(user)); n != len(want) || err != nil {
				t.Errorf("user %d counts %d, %v; want %d", user, n, err, len(want))
			}
		}
		s.expect(weft.AsSystem(t.Context()), s.List, everything)
	})
}

func TestDoubtfulCallersGetAnErrorOrNoRows(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		claiming := func(user any) context.Context {
			return weft.WithCaller(t.Context(), weft.Caller{User: fmt.Sprint(user), Perms: []string{"*:*:*"}})
		}
		refused := func(ctx context.Context, list lister, want weft.Code) {
			t.Helper()
			if got, err := list(ctx); got != nil || weft.CodeOf(err) != want {
				t.Errorf("user %q got %v, %v; want %s", weft.CallerFrom(ctx).User, got, err, want)
			}
		}
		for _, user := range []int64{noRole, disabled, deleted, 0, 999} {
			s.expect(claiming(user), s.List, nil)
		}
		refused(t.Context(), s.List, weft.Unauthenticated)
		refused(t.Context(), s.ListGorm, weft.Unauthenticated)
		refused(s.as(noRole), s.List, weft.Forbidden)
		refused(s.as(unknownKind), s.List, weft.Internal)
		refused(claiming("01"), s.List, weft.Internal)
		s.exec("DROP TABLE sys_role_dept")
		refused(s.as(chosen), s.List, weft.Internal)
	})
}

func TestCallerHasTheEnabledRolesAndPermissions(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for user, want := range map[int64]string{
			admin:    "若依 [admin] [*:*:*]",
			narrowed: "若依 [dept hidden other] [order:edit order:list order:list:other]",
		} {
			if c := weft.CallerFrom(s.as(user)); fmt.Sprint(c.Name, " ", c.Roles, c.Perms) != want {
				t.Errorf("got %+v, want %s", c, want)
			}
		}
		s.exec("UPDATE sys_user SET status = '1' WHERE user_id = 1")
		s.directory.Forget()
		for _, user := range []int64{admin, disabled, deleted, 999} {
			if _, err := s.directory.Caller(t.Context(), user); !errors.Is(err, weft.Unauthenticated) {
				t.Errorf("user %d: got %v", user, err)
			}
		}
		if c, err := s.directory.Caller(t.Context(), 3); c.Department != "研发部" {
			t.Errorf("got the department %q, %v", c.Department, err)
		}
	})
}

func TestUpdatingARowOutOfScopeChangesNothing(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for _, id := range everything {
			_, err := s.Rename(s.as(below), id)
			must(t, err)
			_, err = s.RenameGorm(s.as(mixed), id)
			must(t, err)
		}
		s.expect(t.Context(), s.renamed, []int64{2, 10, 11, 12, 13, 14, 110, 1008})
	})
}

func TestIgnoringTheScopeFailsAndLeavesNothing(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		for _, user := range []int64{ownDept, ownDept, admin} {
			if got, err := s.ListCarelessly(s.as(user)); got != nil || !errors.Is(err, scope.ErrUnused) {
				t.Errorf("got %v, %v", got, err)
			}
		}
		if n := s.loads.Load(); n != 3 {
			t.Errorf("%d loads, want 3", n)
		}
		if err := s.RenameCarelessly(s.as(ownDept)); !errors.Is(err, scope.ErrUnused) {
			t.Errorf("got %v", err)
		}
		s.expect(t.Context(), s.renamed, nil)
	})
}

func TestAScopeStaysWithItsOwnBodyAndCaller(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		must(t, s.Scoped(s.as(ownDept), func(ctx context.Context) error {
			if got, err := s.Unscoped(ctx); !errors.Is(err, scope.ErrNoScope) {
				t.Errorf("an inner method got %v, %v", got, err)
			}
			other, tenant := weft.WithCaller(ctx, weft.CallerFrom(s.as(chosen))), weft.CallerFrom(ctx)
			tenant.Tenant = "other"
			for i, ctx := range []context.Context{weft.Detach(ctx), weft.AsSystem(ctx), other, weft.WithCaller(ctx, tenant)} {
				if got, err := s.list(ctx); err == nil {
					t.Errorf("context %d got %v", i, got)
				}
			}
			for _, list := range []lister{s.List, s.ListCached, s.Report} {
				s.expect(weft.AsSystem(ctx), list, everything)
				s.expect(weft.Detach(ctx), list, visible[ownDept])
				s.expect(other, list, visible[chosen])
			}
			s.expect(ctx, s.list, visible[ownDept])
			return nil
		}))
		err := s.Scoped(s.as(ownDept), func(ctx context.Context) error { _, err := s.List(ctx); return err })
		if !errors.Is(err, scope.ErrUnused) {
			t.Errorf("an inner method's use of its own scope gives %v", err)
		}
	})
}

func TestConcurrentScopedAndExemptCallsNeverCross(t *testing.T) {
	eachShop(t, func(_ *testing.T, s *shop) {
		var calls sync.WaitGroup
		for user, want := range visible {
			ctx := s.as(user)
			calls.Go(func() {
				for range 3 {
					for _, list := range []lister{s.Report, s.ListCached, s.List} {
						s.expect(ctx, list, want)
						s.expect(weft.AsSystem(ctx), list, everything)
					}
				}
			})
		}
		calls.Wait()
	})
}
