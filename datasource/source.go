package datasource

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/receipt"
)

// A Source is a database with a name.
type Source struct {
	// Name is what directives refer to. It also stands for the data in cache
	// keys, so it means the same database on every node. Replicas of one primary
	// may share a name, and are then balanced.
	Name string
	DB   *sql.DB
	// ReplicaOf is the name of the primary, if this is a replica.
	ReplicaOf string
	// NoReceipts keeps the table weft_receipt out of this database. Audit records, evictions
	// and dedupe keys are then stored after the commit, and a crash between the two loses
	// them. A replica has no receipts anyway.
	NoReceipts bool
}

// A source is what one name stands for: a primary, or a set of its replicas.
type source struct {
	name    string
	primary *source // itself, for a primary
	pools   atomic.Pointer[[]*pool]
	turn    atomic.Uint32

	holds   atomic.Int64 // routes and transactions under way
	removed atomic.Bool
	idle    chan struct{} // closed once it is removed and has no holds
	signal  sync.Once
}

func (s *source) isReplica() bool { return s.primary != s }

func (s *source) hold() { s.holds.Add(1) }

func (s *source) release() {
	if s.holds.Add(-1) == 0 && s.removed.Load() {
		s.signal.Do(func() { close(s.idle) })
	}
}

func (db *DB) lookup(name string) *source {
	found, _ := db.sources.Load(name)
	s, _ := found.(*source)
	return s
}

func (db *DB) all() (sources []*source) {
	for _, s := range db.sources.Range {
		sources = append(sources, s.(*source))
	}
	return sources
}

// Add adds a source, or one more replica to those of the same name. If the App is running,
// it sets up a primary's table of receipts, and fails as [weft.App.Start] would.
func (db *DB) Add(s Source) error {
	if strings.TrimSpace(s.Name) == "" || s.DB == nil {
		return fmt.Errorf("datasource %q is incomplete; set its Name and DB", s.Name)
	}
	db.changing.Lock()
	defer db.changing.Unlock()
	var primary *source
	if s.ReplicaOf != "" {
		if primary = db.lookup(s.ReplicaOf); primary == nil || primary.isReplica() {
			return fmt.Errorf("datasource %q is a replica of %q, which is not a primary here; add that first", s.Name, s.ReplicaOf)
		}
	}
	named := db.lookup(s.Name)
	var pools []*pool
	switch {
	case named == nil:
		named = &source{name: s.Name, primary: primary, idle: make(chan struct{})}
		if primary == nil {
			named.primary = named
		}
	case named.isReplica() && named.primary == primary:
		pools = slices.Clone(*named.pools.Load())
	default:
		return fmt.Errorf("datasource %q exists already; only replicas of one primary may share a name", s.Name)
	}
	var table *receipt.Table
	if primary == nil && !s.NoReceipts {
		var err error
		if table, err = db.outbox.Open(context.Background(), s.Name, s.DB); err != nil {
			return err
		}
	}
	named.pools.Store(new(append(pools, db.newPool(s, table))))
	db.sources.Store(s.Name, named)
	return nil
}

// Remove refuses new work for the named source, and waits until the methods and
// transactions that are using it have ended, or ctx has. After that its sql.DB
// can be closed. The default source stays, and a primary goes after its replicas.
func (db *DB) Remove(ctx context.Context, name string) error {
	s, err := db.unlist(name)
	if err != nil {
		return err
	}
	s.hold()
	s.removed.Store(true)
	s.release()
	for _, p := range *s.pools.Load() {
		p.stopProbing()
	}
	select {
	case <-s.idle:
		return s.closeTable(ctx)
	case <-ctx.Done():
		_ = s.closeTable(ctx) // which fails in the same way
		return fmt.Errorf("datasource %q is removed, but still in use: %w", name, ctx.Err())
	}
}

func (db *DB) unlist(name string) (*source, error) {
	db.changing.Lock()
	defer db.changing.Unlock()
	s := db.lookup(name)
	switch {
	case s == nil:
		return nil, unknown(name)
	case s == db.defaultSource:
		return nil, fmt.Errorf("datasource %q is the default, which cannot be removed", name)
	case slices.ContainsFunc(db.all(), func(other *source) bool { return other != s && other.primary == s }):
		return nil, fmt.Errorf("datasource %q has replicas; remove them first", name)
	}
	db.sources.Delete(name)
	return s, nil
}

// RemoveReplica takes one replica out of those that share a name. Statements and
// transactions that it is running go on; the rest go to the others or, when none
// is left, to the primary.
func (db *DB) RemoveReplica(name string, replica *sql.DB) error {
	db.changing.Lock()
	defer db.changing.Unlock()
	s := db.lookup(name)
	if s == nil {
		return unknown(name)
	}
	pools := slices.Clone(*s.pools.Load())
	i := slices.IndexFunc(pools, func(p *pool) bool { return p.db == replica })
	if i < 0 || !s.isReplica() {
		return fmt.Errorf("datasource %q has no such replica; pass the sql.DB that it was added with", name)
	}
	pools[i].stopProbing()
	s.pools.Store(new(slices.Delete(pools, i, i+1)))
	return nil
}
