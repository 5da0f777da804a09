// Package driver is what package cache asks of a store that all nodes share. It
// is for authors of stores, who pass theirs to cache.UseStore, and package
// storetest checks an implementation.
package driver

import (
	"context"
	"errors"
	"time"
)

// A Store is the tier that all nodes have in common. Each method ends within a
// deadline of its own, and takes a fixed number of round trips. It will gain no
// methods: a new ability comes as an optional interface.
//
// The cache above it keeps the local tier, merges loads, passes the store by
// while it is down, and retries the evictions that it missed.
type Store interface {
	// Read returns the item for each ref. If withTTL is false, TTL may be left out.
	Read(ctx context.Context, cache string, refs []Ref, withTTL bool) ([]Item, error)
	// Claim is Read by a node that is about to load. Each item has a Ticket, and is
	// Leased unless another ticket for its ref is, and has not yet been handed in,
	// been voided, or reached the age of [LeaseTime].
	Claim(ctx context.Context, cache string, refs []Ref) ([]Item, error)
	// Write hands in tickets, and reports which were still good: those whose key
	// has not been evicted since they were given. Only their data is stored.
	Write(ctx context.Context, cache string, writes []Write) ([]bool, error)
	// Evict drops entries and voids their tickets, then tells those who Follow.
	Evict(ctx context.Context, e Eviction) error
	// Replace is Evict of one key by a node that knows the new value. It returns a
	// ticket that is good for any Ref of that key, and a time for which the key had
	// certainly not been evicted.
	Replace(ctx context.Context, e Eviction) (ticket string, quiet time.Duration, err error)
	// Follow returns the evictions after cursor, waiting up to [FollowWait] for
	// one. It has to remember them for ten seconds. The empty cursor returns the
	// present one, at once.
	Follow(ctx context.Context, cursor string) (Changes, error)
	// Histories returns ids of the store's data. One that was not returned before
	// means that writes may have been lost, as in a failover, and the cache is
	// then cleared. With an error it returns those that it could get. Calls of it
	// do not overlap.
	Histories(ctx context.Context) ([]string, error)
}

// A Log is a store that shares only evictions. Each node keeps its own entries, in memory. Its
// methods are those of [Store], but Follow does not wait: it is called every [PollEvery].
type Log interface {
	Evict(ctx context.Context, e Eviction) error
	Follow(ctx context.Context, cursor string) (Changes, error)
}

// A Stamper is a [Store] that can keep entries with tags. A tag is a key of a cache that has no entries.
type Stamper interface {
	Store
	// Stamps returns each key's. It gives one to a key that has none, and keeps each for at least
	// the given time. If that is zero, it only reads.
	Stamps(ctx context.Context, cache string, keys []string, keep time.Duration) ([]Stamp, error)
}

// A Stamp tells whether a key has been evicted.
type Stamp struct {
	// Token changes with each eviction of the key, or of all. It is empty if the key has none.
	Token string
	// Quiet is a time for which the key has certainly not been evicted.
	Quiet time.Duration
}

// ErrFull is wrapped in the error of a Claim if the store takes no new entries for now.
// The cache goes on reading from it.
var ErrFull = errors.New("the store has no room for the cache")

// Bounds limit what an App's caches keep. Zero stands for the default.
type Bounds struct {
	// MaxBytes bounds the memory that all caches take together. Default: 256 MiB.
	MaxBytes int64
	// MaxEntryBytes is the size of the largest entry in a [Store]. Default: 4 MiB.
	MaxEntryBytes int64
}

const (
	// LeaseTime is the longest that nodes wait for another's load.
	LeaseTime = 5 * time.Second
	// FollowWait is the longest that [Store.Follow] waits for an eviction.
	FollowWait = 200 * time.Millisecond
	// PollEvery is how often a [Log] is read.
	PollEvery = 250 * time.Millisecond
)

// A Ref names one entry of a cache.
type Ref struct {
	// Key is what evictions name.
	Key string
	// Copy tells apart a key's entries for different partitions and types.
	Copy string
	// Plain, if set, is a cache.Handler's key. Others use it too, so the data is stored
	// under exactly that name, as it is.
	Plain string
}

// An Item is what the store has for a [Ref].
type Item struct {
	Data   string        // empty on a miss
	TTL    time.Duration // what is left; negative if it has no end
	Ticket string
	Leased bool
}

// A Write hands in a ticket.
type Write struct {
	// Ref has the Key and Plain that the ticket was given for. Copy may differ.
	Ref    Ref
	Ticket string
	// Data is stored for TTL. If it is empty nothing is stored, and with Drop what
	// is there is removed.
	Data string
	TTL  time.Duration
	Drop bool
}

// An Eviction drops every copy of some keys, or of all.
type Eviction struct {
	Cache string
	Keys  []string
	All   bool
	// Origin identifies the node that evicts.
	Origin string
	// Plain and Patterns are the handlers' keys to drop. Followers need neither.
	Plain    []string
	Patterns []Pattern
}

// A Pattern stands for all keys that begin with Prefix and end with Suffix.
type Pattern struct{ Prefix, Suffix string }

// Changes are what [Store.Follow] has found.
type Changes struct {
	Evictions []Eviction
	Cursor    string
	// Unreadable is true if Cursor has passed a record that the store cannot read,
	// such as a later version's, or has lost. The follower then empties its local tier.
	Unreadable bool
	// More is true if there may be further evictions that are already recorded.
	More bool
}
