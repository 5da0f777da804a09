package limit_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/limit/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestAQuotaFollowsTheTenantsPlan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plans := map[string]int{"acme": 10}
		q, err := fixture.WeaveQuota(wefttest.New(t), plans)
		if err != nil {
			t.Fatal(err)
		}
		for i, step := range []struct {
			tenant, user string
			plan, cost   int
			want         error
			wait         time.Duration
		}{
			{"acme", "ann", 10, 4, nil, 0}, {"acme", "bob", 10, 4, nil, 0},
			{"acme", "ann", 10, 3, weft.RateLimited, 50 * time.Minute}, {"acme", "ann", 10, 7, weft.RateLimited, 50 * time.Minute},
			{"acme", "ann", 10, 2, nil, 0}, {"acme", "ann", 10, 0, nil, 0}, {"acme", "ann", 10, 11, weft.RateLimited, 0},
			{"acme", "ann", 12, 2, nil, 0}, {"acme", "ann", 12, -1, weft.Invalid, 0}, {"free", "cat", 12, 1, weft.RateLimited, 0},
			{"", "", 12, 1, weft.Unauthenticated, 0}, {"", "ann", 12, 1, weft.Forbidden, 0},
		} {
			plans["acme"] = step.plan
			err := q.Send(weft.WithCaller(t.Context(), weft.Caller{Tenant: step.tenant, User: step.user}), step.cost)
			if !errors.Is(err, step.want) || weft.RetryAfter(err) != step.wait {
				t.Errorf("step %d got %v, want %v and the wait %v", i, err, step.want, step.wait)
			}
			time.Sleep(5 * time.Minute)
		}
	})
}
