package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/internal/tasks"
)

const (
	memoryEvery = 250 * time.Millisecond
	// cachePercent of maxmemory is where the cache stops storing. The rest is for locks,
	// limits and dedupe records.
	cachePercent = 75
	// writerShare is the part of that room which one node may fill before it looks again.
	writerShare   = 4
	entryOverhead = 512 // of an entry's keys, its stamp and its lease
)

var errNoRoom = fmt.Errorf("redisstore: %w, which may fill %d%% of maxmemory; raise that, or shorten the ttl", driver.ErrFull, cachePercent)

// A memory is what is known of the memory of the fullest master.
type memory struct {
	mayEvict bool // the application has accepted that
	usage    atomic.Pointer[usage]
	room     atomic.Int64 // that this node's cache may still fill
}

type usage struct {
	used, limit int64  // limit is zero if there is none
	evicts      string // the policy of a master that may drop keys, or ""
}

// watchMemory polls Redis's use of memory. It is no error if Redis does not report that, as some
// proxies do not.
func (s *server) watchMemory(app *weft.App) error {
	s.memory.usage.Store(&usage{})
	s.readMemory(context.Background())
	var watching tasks.Group
	watching.Go(context.Background(), func(ctx context.Context) {
		for ticks := 1; tasks.Sleep(ctx, memoryEvery); ticks++ {
			if s.memory.usage.Load().limit > 0 || ticks%8 == 0 {
				s.readMemory(ctx)
			}
		}
	})
	return app.AddHook(context.Background(), weft.Hook{Name: "redis", Stop: watching.Stop})
}

func (s *server) readMemory(ctx context.Context) {
	var mu sync.Mutex
	var nodes sync.WaitGroup
	var fullest *usage
	for _, node := range s.client.Nodes() {
		nodes.Go(func() {
			reply := s.ask(ctx, node, node.B().Info().Section("memory").Build())
			info, err := reply.ToString()
			if err != nil {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			fullest = fuller(fullest, parseUsage(info))
		})
	}
	if nodes.Wait(); fullest != nil {
		s.memory.usage.Store(fullest)
		s.memory.room.Store((fullest.limit/100*cachePercent - fullest.used) / writerShare)
	}
}

func infoField(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func parseUsage(info string) *usage {
	var u usage
	u.used, _ = strconv.ParseInt(infoField(info, "used_memory"), 10, 64)
	u.limit, _ = strconv.ParseInt(infoField(info, "maxmemory"), 10, 64)
	if policy := infoField(info, "maxmemory_policy"); u.limit > 0 && policy != "noeviction" {
		u.evicts = policy
	}
	return &u
}

func fuller(a, b *usage) *usage {
	if a == nil {
		return b
	}
	evicts := max(a.evicts, b.evicts)
	if a.limit == 0 || b.limit > 0 && b.limit-b.used < a.limit-a.used {
		a = b
	}
	a.evicts = evicts
	return a
}

// spend reports whether the cache may add so many bytes. A Redis that evicts makes its own room.
func (m *memory) spend(bytes int) bool {
	u := m.usage.Load()
	return u.limit == 0 || u.evicts != "" || m.room.Add(-int64(bytes)) >= 0
}

// Check implements dedupe.Checker and lock.Checker.
func (s *server) Check() error {
	if policy := s.memory.usage.Load().evicts; policy != "" && !s.memory.mayEvict {
		return errors.New("redisstore: Redis has maxmemory-policy " + policy + ", so it may drop a lock or the record of a submission; " +
			"set noeviction, or accept that with redisstore.AllowEviction()")
	}
	return nil
}

// Usage implements dedupe.Bounded.
func (s *server) Usage() (used, capacity int64) {
	if u := s.memory.usage.Load(); u.evicts == "" {
		return u.used, u.limit
	}
	return 0, 0
}
