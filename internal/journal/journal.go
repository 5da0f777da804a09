// Package journal is a queue of records on the local disk, which survives a restart.
//
// Write-ahead logs such as tidwall/wal are made for replication: at damage in the
// middle of a log they refuse to go on. Here the records after it must still be
// delivered, and a write that fails must lose nothing.
package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	maxSegment = 4 << 20
	// maxHeld bounds the memory for records that the disk does not take.
	maxHeld = 16 << 20
)

// ErrFull is what [Journal.Check] returns at the bound.
var ErrFull = errors.New("the journal is full")

// Options set up a Journal.
type Options struct {
	// MaxBytes is the size at which [Journal.Check] fails.
	MaxBytes int64
	// Sync makes Append wait for the disk.
	Sync bool
	// Overflow gets each record that can be neither written nor held.
	Overflow func(payload []byte)
}

// A Journal takes records, and hands them out in batches until they are delivered.
// Each is handed out once, and again after a restart if it may not have been delivered.
// It is safe for concurrent use.
type Journal struct {
	dir     string
	options Options
	ready   chan struct{}

	bytes atomic.Int64          // of all segments
	fault atomic.Pointer[error] // why the last write failed

	// The locks are taken in this order.
	reading sync.Mutex
	writing sync.Mutex
	lock    *flock.Flock
	locked  fs.FileInfo // its file
	file    *os.File    // the active segment's, or nil
	active  *segment
	number  uint64 // of the last segment
	spare   []byte
	probed  time.Time

	mu        sync.Mutex
	queue     []byte        // frames to write
	queued    int64         // records in queue, the first of whose callers writes it
	written   chan struct{} // what the others wait for
	segments  []*segment
	held      []*heldFrames
	heldBytes int
	closed    bool // changed under all three locks
}

// Open opens the journal in dir, which it creates if need be, and locks. If dir is
// empty, all records are held in memory.
func Open(dir string, o Options) (*Journal, error) {
	if dir == "" {
		return &Journal{options: o, ready: make(chan struct{}, 1)}, nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	j := &Journal{dir: dir, options: o, ready: make(chan struct{}, 1)}
	if err := j.lockFolder(); err != nil {
		return nil, err
	}
	if err := j.load(); err != nil {
		return nil, errors.Join(err, j.lock.Unlock())
	}
	j.probe() // a full disk is no error here, since delivering the backlog may fix it
	return j, nil
}

// lockFolder makes the folder and locks it, unless it is locked already. That is repeated,
// as someone may delete it.
func (j *Journal) lockFolder() error {
	path := filepath.Join(j.dir, "lock")
	if now, err := os.Stat(path); err == nil && os.SameFile(now, j.locked) {
		return nil
	}
	lock, locked := flock.New(path), false
	err := os.MkdirAll(j.dir, 0o700)
	if err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return fmt.Errorf("%w; give a folder that the service may write to", err)
	} else if !locked {
		return fmt.Errorf("the journal in %s is in use; give each process, and each App, a folder of its own", j.dir)
	}
	if j.lock != nil {
		_ = j.lock.Unlock() // of a file that is gone
	}
	j.lock = lock
	j.locked, _ = lock.Stat() // without it, the next call reports the folder as in use
	return nil
}

// Dir returns the folder's absolute path.
func (j *Journal) Dir() string { return j.dir }

// Ready receives when [Journal.Next] may have something.
func (j *Journal) Ready() <-chan struct{} { return j.ready }

func (j *Journal) announce() {
	select {
	case j.ready <- struct{}{}:
	default:
	}
}

// Check returns why no new work should begin: the journal is full, or cannot be
// written. In the second case it tries the disk again now and then.
func (j *Journal) Check() error {
	if j.fault.Load() != nil {
		j.probe()
		if fault := j.fault.Load(); fault != nil {
			return *fault
		}
	}
	if j.bytes.Load() >= j.options.MaxBytes {
		return ErrFull
	}
	return nil
}

// A Backlog is what has not been delivered.
type Backlog struct {
	Records int64
	Bytes   int64 // that the segments take
	Empty   bool  // not even damage is left to hand out
}

// Backlog returns what has not been delivered.
func (j *Journal) Backlog() Backlog {
	j.mu.Lock()
	defer j.mu.Unlock()
	b := Backlog{Bytes: j.bytes.Load(), Empty: len(j.held) == 0}
	for _, s := range j.segments {
		b.Records += max(s.records, 0)
		b.Empty = b.Empty && s.delivered >= s.size
	}
	for _, h := range j.held {
		b.Records += h.records
	}
	return b
}

// Close releases the folder. Records that are held in memory, and any that are
// appended later, go to Overflow unless the disk takes them now.
func (j *Journal) Close() error {
	j.reading.Lock()
	defer j.reading.Unlock()
	j.writing.Lock()
	defer j.writing.Unlock()
	if j.closed {
		return nil
	}
	var err error
	if j.Backlog().Records > 0 && j.dir != "" {
		if err = j.writeHeld(); err == nil && j.file != nil {
			err = j.file.Sync()
		}
	}
	j.seal()

	j.mu.Lock()
	held := j.held
	j.closed, j.held = true, nil
	j.mu.Unlock()
	for _, h := range held {
		j.overflow(h.frames)
		close(h.safe)
	}
	for _, s := range j.snapshot() {
		err = errors.Join(err, j.trim(s))
		s.closeReader()
	}
	if j.lock != nil {
		err = errors.Join(err, j.lock.Unlock())
	}
	return err
}

func (j *Journal) overflow(frames []byte) {
	for _, payload := range payloads(nil, frames) {
		j.options.Overflow(payload)
	}
}
