package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Histories returns each master's replication id, and the name of the stream of
// evictions, which its loss changes.
func (t *tier) Histories(ctx context.Context) ([]string, error) {
	masters, err := t.answeringMasters(ctx)
	if errors.Is(err, errReplica) {
		t.leaveReplica()
		return nil, fmt.Errorf("redisstore: %w", err)
	}
	switch {
	case len(masters) > 0:
	case errors.Is(err, errNoReplicationID):
		return nil, fmt.Errorf("redisstore: %w", err)
	case hungUp(err):
		return nil, fmt.Errorf("redisstore: the server has hung up at INFO: %w; bypass any proxy that lacks this command", err)
	default:
		return nil, errors.Join(errors.New("redisstore: no master answers INFO replication, by which a failover is noticed; "+
			"connect to a master, and allow the INFO command"), err)
	}
	t.onReplica.Store(false)
	var ids []string
	for _, m := range masters {
		ids = append(ids, m.replicationID)
	}
	slices.Sort(ids)
	name, nameErr := t.streamName(ctx)
	if nameErr != nil && t.recorded == "" {
		return nil, fmt.Errorf("redisstore: cannot run a script with EVALSHA, EVAL and XINFO: %w; allow the commands that the manual lists, also in any proxy", nameErr)
	}
	if err := t.remember(ctx, strings.Join(ids, " ")); err != nil {
		return nil, fmt.Errorf("redisstore: checking for a restart: %w", err)
	}
	if nameErr == nil {
		ids = append(ids, name)
	}
	return ids, errors.Join(err, nameErr)
}

// leaveReplica stops using a master that has been demoted, since it may receive no more evictions.
func (t *tier) leaveReplica() {
	t.onReplica.Store(true)
	if own, ok := t.client.(ownClient); ok {
		own.hangUp()
	}
}

// remember leaves the ids in Redis. A node that finds others there as it starts
// clears all caches, as no node may have been running to see the change.
func (t *tier) remember(ctx context.Context, ids string) error {
	if ids == t.recorded {
		return nil
	}
	if t.recorded == "" {
		results, err := t.do(ctx, t.client.B().Get().Key(t.historiesKey()).Build())
		if found, _ := results[0].ToString(); found != "" && found != ids {
			err = t.scan(ctx, literal(t.generationKey(""))+"*", t.unlink)
		}
		if err != nil {
			return err
		}
	}
	// If this fails, as when Redis is full, the next node to start clears once more.
	_, _ = t.do(ctx, t.client.B().Set().Key(t.historiesKey()).Value(ids).Build())
	t.recorded = ids
	return nil
}

func (t *tier) streamName(ctx context.Context) (string, error) {
	results, _ := t.run(ctx, call{identifyScript, []string{t.streamKey()}, []string{rand.Text()}})
	return results[0].ToString()
}
