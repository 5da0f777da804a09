package scope

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

func TestOnlyEqualScopesShareAnEntry(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		distinct := map[string]bool{}
		for _, list := range []lister{s.ListCached, s.Report} {
			s.loads.Store(0)
			for range 2 {
				for user, want := range visible {
					s.expect(s.as(user), list, want)
					distinct[fmt.Sprint(want)] = true
				}
			}
			if n := s.loads.Load(); int(n) != len(distinct) {
				t.Errorf("%d loads for %d scopes", n, len(distinct))
			}
			// This user's scope equals that of noDept, whose result is cached.
			if _, err := list(s.as(noRole)); !errors.Is(err, weft.Forbidden) {
				t.Errorf("without the permission: %v", err)
			}
			if _, err := list(t.Context()); !errors.Is(err, weft.Unauthenticated) {
				t.Errorf("without a caller: %v", err)
			}
		}
	})
}

func TestChangedRolesAndTreesPassOldEntriesBy(t *testing.T) {
	eachShop(t, func(_ *testing.T, s *shop) {
		expect := func(user int64, want ...int64) {
			s.expect(s.as(user), s.ListCached, want)
			s.expect(s.as(user), s.Report, want)
		}
		expect(seesAll, everything...)
		expect(below, 10, 11, 12, 13, 14)
		expect(chosen, 2, 13, 110)
		s.exec("UPDATE sys_role SET data_scope = '3' WHERE role_id = 1",
			"UPDATE sys_dept SET ancestors = '0,1,2' WHERE dept_id = 12", "DELETE FROM sys_role_dept WHERE dept_id = 2")
		s.directory.Forget()
		expect(seesAll, 2)
		expect(below, 10, 11, 13, 14)
		expect(chosen, 13, 110)
	})
}

func TestRefreshKeepsTheEntrysScopeAndDatabase(t *testing.T) {
	shared.Each(t, func(t *testing.T, server servers.Server) {
		s := newShop(t, server)
		branch := &shop{t: t, sql: servertest.Database(t, server)}
		branch.exec(schema...)
		must(t, s.db.Add(datasource.Source{Name: "branch", DB: branch.sql.DB}))
		must(t, s.db.On(s.as(ownDept), "branch", func(ctx context.Context) error {
			for _, list := range []lister{s.ListRefreshed, s.ReportRefreshed} {
				branch.exec("DELETE FROM orders WHERE id > 2000")
				s.expect(ctx, list, []int64{10})
				branch.exec("INSERT INTO orders (id, dept_id) VALUES (2010, 10), (2011, 11)")
				for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
					if got, _ := list(ctx); !slices.Equal(got, []int64{10}) {
						break
					}
				}
				s.expect(ctx, list, []int64{10, 2010})
				s.expect(s.as(ownDept), list, []int64{10})
			}
			return nil
		}))
	})
}
