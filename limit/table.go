package limit

import "time"

const shardBits = 6

// A table holds this process's windows, by a seeded 64-bit hash of their keys.
//
// When it is full, a new key replaces a little-used one. It never replaces a
// client that is being refused: if it finds only those, it is refused itself.
type table struct {
	shards   [1 << shardBits]shard
	perShard int
}

func newTable(maxKeys int) *table {
	t := &table{perShard: max(maxKeys>>shardBits, longSearch)}
	for i := range t.shards {
		t.shards[i].buckets = make([]*entry, longSearch)
	}
	return t
}

// shard goes by the high bits, as buckets go by the low.
func (t *table) shard(id uint64) *shard { return &t.shards[id>>(64-shardBits)] }

func (t *table) take(id uint64, c Charge, per, now time.Duration) Decision {
	s := t.shard(id)
	s.mu.Lock()
	e := *s.link(id)
	if e == nil {
		e = s.open(id, now, t.perShard)
	}
	d := Decision{Reset: min(per, time.Second)}
	if e != nil {
		d = e.take(c, now, per)
	}
	s.mu.Unlock()
	return d
}

// blocked returns how long a refusal still holds.
func (t *table) blocked(id uint64, c Charge, now time.Duration) time.Duration {
	s := t.shard(id)
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := *s.link(id); e != nil && c.room() <= e.refusedRoom {
		return e.blockedUntil - now
	}
	return 0
}

// note records a shared store's decision, so that this node can go on from it
// if the store fails.
func (t *table) note(id uint64, c Charge, per, asked time.Duration, d Decision) {
	s := t.shard(id)
	s.mu.Lock()
	defer s.mu.Unlock()
	e := *s.link(id)
	if e == nil {
		e = s.open(id, asked, t.perShard)
	}
	switch {
	case e == nil:
	case d.Allowed:
		e.expire(asked)
		e.add(c, asked, per)
	default:
		e.blockedUntil, e.refusedRoom = asked+d.Reset, c.room()
	}
}
