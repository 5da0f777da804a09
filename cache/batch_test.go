package cache_test

import (
	"context"
	"database/sql"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestBatchLoadsWhatIsMissingAndSharesWithTheSingleMethod(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		ctx := t.Context()
		must(users.Get(ctx, 1))
		equal(t, second(users.Get(ctx, 8)), sql.ErrNoRows)
		for range 2 {
			equal(t, must(users.GetMany(ctx, []int{2, 1, 2, 8, 9, 1})), map[int]user{1: db.rows[1], 2: db.rows[2]})
		}
		equal(t, must(users.Get(ctx, 2)).Name, "bob")
		db.wantReads(t, "1 8 [2 9]")
		equal(t, second(users.Get(ctx, 9)), sql.ErrNoRows)
	})
}

func TestBatchOfNoIDsRunsNoBody(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		equal(t, must(users.GetMany(t.Context(), nil)), map[int]user{})
		db.wantReads(t, "")
	})
}

func TestOverlappingBatchesLoadEachIDOnce(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		db.afterReadMany = slowly(time.Second)
		var wg sync.WaitGroup
		for _, ids := range [][]int{{1, 2}, {2, 3}, {4, 3, 1}} {
			wg.Go(func() { equal(t, len(must(users.GetMany(t.Context(), ids))), len(ids)) })
			synctest.Wait()
		}
		equal(t, must(users.Get(t.Context(), 3)).Name, "cy")
		wg.Wait()
		db.wantReads(t, "[1 2] [3] [4]")
	})
}

func TestBatchBodiesMayCallTheSingleMethod(t *testing.T) {
	for _, needs := range []map[int]int{{1: 1, 3: 3}, {1: 4, 3: 2}} { // an id of their own, or of each other
		withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			db.afterReadMany = func(ctx context.Context, ids ...int) error {
				time.Sleep(time.Second)
				return second(users.Get(ctx, needs[ids[0]]))
			}
			var wg sync.WaitGroup
			for _, ids := range [][]int{{1, 2}, {3, 4}} {
				wg.Go(func() { equal(t, second(users.GetMany(ctx, ids)), nil) })
			}
			wg.Wait()
		})
	}
}

func TestBatchAnsweredUnderAnotherSpellingIsNotTakenForMissing(t *testing.T) {
	c := must(cache.New[string, int](wefttest.New(t), cache.Config{Name: "c", TTL: time.Hour, Missing: time.Hour}))
	load := func(context.Context, []string) (map[string]int, error) { return map[string]int{"Ann": 1}, nil }
	for range 2 {
		equal(t, must(c.GetMany(t.Context(), []string{"ann"}, load)), map[string]int{"Ann": 1})
	}
}
