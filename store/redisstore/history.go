package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/cache"
)

// Histories returns each master's replication id, which a promotion or a restart
// changes, and the name of the stream of evictions, which its loss changes.
func (t *tier) Histories(ctx context.Context) ([]string, error) {
	ids, err := t.replicationIDs(ctx)
	if len(ids) == 0 {
		return nil, errors.Join(errors.New("no master answers INFO replication, by which a failover is noticed; "+
			"connect to a master, and allow the INFO command"), err)
	}
	if err := t.remember(ctx, ids); err != nil && t.recorded == "" {
		return nil, err
	}
	results, nameErr := t.run(ctx, call{t.identify, []string{t.logKey()}, []string{rand.Text()}})
	if name, _ := results[0].ToString(); nameErr == nil {
		ids = append(ids, name)
	}
	return ids, errors.Join(err, nameErr)
}

func (t *tier) replicationIDs(ctx context.Context) (ids []string, errs error) {
	var mu sync.Mutex
	var nodes sync.WaitGroup
	for _, client := range t.client.Nodes() {
		nodes.Go(func() {
			node := server{client: client, timeout: t.timeout}
			results, err := node.do(ctx, client.B().Info().Section("replication").Build())
			info, _ := results[0].ToString()
			_, rest, found := strings.Cut(info, "master_replid:")
			id, _, _ := strings.Cut(rest, "\r")
			mu.Lock()
			defer mu.Unlock()
			if errs = errors.Join(errs, err); found && strings.Contains(info, "role:master") {
				ids = append(ids, id)
			}
		})
	}
	nodes.Wait()
	slices.Sort(ids)
	return ids, errs
}

// remember leaves the ids in Redis. A node that finds others there as it starts
// clears all caches, as no node may have been running to see the change.
func (t *tier) remember(ctx context.Context, ids []string) error {
	key, joined := t.prefix+"histories", strings.Join(ids, " ")
	if joined == t.recorded {
		return nil
	}
	if t.recorded == "" {
		results, err := t.do(ctx, t.client.B().Get().Key(key).Build())
		if found, _ := results[0].ToString(); found != "" && found != joined {
			err = t.sweep(ctx, cache.Pattern{Prefix: t.generationKey("")}, func(string) bool { return false })
		}
		if err != nil {
			return fmt.Errorf("checking for a restart: %w", err)
		}
	}
	// If this fails, as when Redis is full, the next node to start clears once more.
	_, _ = t.do(ctx, t.client.B().Set().Key(key).Value(joined).Build())
	t.recorded = joined
	return nil
}
