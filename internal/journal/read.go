package journal

import (
	"errors"
	"io/fs"
	"os"
	"slices"
)

// maxBatch is the most records that are read from the disk at once.
const maxBatch = 1000

// A Batch is records that have been handed out. It can be used again after
// [Journal.Done], and what it holds is valid until then.
type Batch struct {
	Records [][]byte
	Damage  []Damage
	// More says that the next batch is waiting already.
	More bool

	buf     []byte
	segment *segment
	start   int64
	held    []*heldFrames
}

// A Damage is a part of a segment that holds no sound record.
type Damage struct {
	Path   string
	Offset int64
	Data   []byte // empty if the file is gone, or shorter than it was
	// Torn says that it is an unfinished last record, as a crash leaves.
	Torn bool
}

// Next fills b with the oldest records that are not out, and reports whether
// there was anything. An error may come with a batch.
func (j *Journal) Next(b *Batch) (found bool, err error) {
	*b = Batch{Records: b.Records[:0], buf: b.buf}
	j.reading.Lock()
	defer j.reading.Unlock()
	if j.closed {
		return false, nil
	}
	defer func() {
		if b.More {
			j.announce()
		}
	}()
	if j.leaseHeld(b) {
		return true, nil
	}
	// A segment that cannot be read does not hold up the others.
	for _, s := range j.snapshot() {
		found, readErr := j.lease(b, s)
		if err = errors.Join(err, readErr, j.trim(s)); found {
			return true, err
		}
	}
	return false, err
}

func (j *Journal) snapshot() []*segment {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.segments)
}

// leaseHeld hands out what is in memory, so that it is delivered even if the disk stays broken.
func (j *Journal) leaseHeld(b *Batch) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, h := range j.held {
		if !h.leased && len(b.Records) < maxBatch {
			h.leased, b.More = true, true
			b.held, b.Records = append(b.held, h), payloads(b.Records, h.frames)
		}
	}
	return b.More
}

func (j *Journal) lease(b *Batch, s *segment) (bool, error) {
	j.mu.Lock()
	left, sealed := s.size-s.next, s.sealed
	j.mu.Unlock()
	if left <= 0 {
		return false, nil
	}
	want := int(min(left, window))
	b.buf = slices.Grow(b.buf[:0], want)
	data, err := s.read(b.buf[:want], s.next)
	if err != nil {
		return false, err
	}
	last := len(data) < want || left <= window
	used := int64(split(data, last, func(payload []byte) bool {
		b.Records = append(b.Records, payload)
		return len(b.Records) < maxBatch
	}, func(from, to int) {
		_, short := parseFrame(data[from:to])
		b.Damage = append(b.Damage, Damage{s.path, s.next + int64(from), data[from:to], short && last && to == len(data)})
	}))
	if len(data) == 0 {
		b.Damage, used = append(b.Damage, Damage{Path: s.path, Offset: s.next}), left
		j.abandon(s)
	} else if !sealed && isGone(s.path) { // so that later records outlast a crash
		j.abandon(s)
	}
	b.segment, b.start, b.More = s, s.next, used < left || sealed
	s.leases, s.next = append(s.leases, s.next), s.next+used
	return true, nil
}

func isGone(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// abandon stops writes to a segment whose file someone has deleted or cut.
func (j *Journal) abandon(s *segment) {
	j.writing.Lock()
	defer j.writing.Unlock()
	if j.active == s {
		j.seal()
	}
}

// Done says that b has been delivered. After an error, a restart may hand it out again.
func (j *Journal) Done(b *Batch) error {
	s := b.segment
	if s == nil {
		j.forget(b.held)
		return nil
	}
	j.reading.Lock()
	defer j.reading.Unlock()
	if j.closed {
		return nil
	}
	s.leases = slices.DeleteFunc(s.leases, func(start int64) bool { return start == b.start })
	delivered := s.next
	if len(s.leases) > 0 {
		delivered = s.leases[0]
	}
	var err error
	if s.reader != nil && delivered >= headerSize {
		_, err = s.reader.WriteAt(header(delivered), 0)
	}
	j.mu.Lock()
	s.delivered, s.records = delivered, s.records-int64(len(b.Records))
	j.mu.Unlock()
	return errors.Join(err, j.trim(s))
}
