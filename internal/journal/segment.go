package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	extension = ".journal"
	// window is how much is read at once. It exceeds any frame.
	window = 256 << 10
)

// A segment is one file. Only the process that made it appends to it, so a torn
// tail is never written over.
type segment struct {
	path string

	// Under Journal.mu.
	size      int64
	sealed    bool
	records   int64 // that have not been delivered
	delivered int64

	// Under Journal.reading.
	reader *os.File
	next   int64   // where the next batch starts
	leases []int64 // where those that are out start, in order
}

func (j *Journal) segmentPath(number uint64) string {
	return filepath.Join(j.dir, fmt.Sprintf("%016x%s", number, extension))
}

// load finds the segments that earlier runs have left.
func (j *Journal) load() error {
	entries, err := os.ReadDir(j.dir)
	if err != nil {
		return err
	}
	var buf []byte
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), extension)
		if !ok {
			continue
		}
		if number, err := strconv.ParseUint(name, 16, 63); err == nil {
			j.number = max(j.number, number)
		}
		s := &segment{path: filepath.Join(j.dir, entry.Name()), sealed: true}
		buf = slices.Grow(buf, window)
		if err := s.inspect(buf[:window]); err != nil {
			return fmt.Errorf("read %s: %w", s.path, err)
		}
		j.segments = append(j.segments, s)
		j.bytes.Add(s.size)
		if err := j.trim(s); err != nil {
			return err
		}
	}
	return nil
}

// inspect learns the segment's size, and counts what has not been delivered.
func (s *segment) inspect(buf []byte) error {
	defer s.closeReader()
	data, err := s.read(buf[:headerSize], 0)
	if err == nil {
		s.delivered, err = parseHeader(data)
	}
	if err != nil || s.reader == nil {
		return err
	}
	if s.size, err = s.reader.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	s.next = s.delivered
	for at, last := s.next, s.next >= s.size; !last; {
		if data, err = s.read(buf, at); err != nil {
			return err
		}
		last = len(data) < len(buf)
		at += int64(split(data, last, func([]byte) bool { s.records++; return true }, func(int, int) {}))
	}
	return nil
}

// read returns less than buf at the end of the file, and nothing if that is gone.
func (s *segment) read(buf []byte, at int64) (_ []byte, err error) {
	n := 0
	if s.reader == nil {
		s.reader, err = os.OpenFile(s.path, os.O_RDWR, 0)
	}
	if err == nil {
		n, err = s.reader.ReadAt(buf, at)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return buf[:n], err
}

func (s *segment) closeReader() {
	if s.reader != nil {
		s.reader.Close()
		s.reader = nil
	}
}

// trim deletes s if all of it has been delivered. The caller holds j.reading.
func (j *Journal) trim(s *segment) error {
	j.mu.Lock()
	at := slices.Index(j.segments, s)
	spent := at >= 0 && s.sealed && s.delivered >= s.size
	if spent {
		j.segments = slices.Delete(j.segments, at, at+1)
	}
	j.mu.Unlock()
	if !spent {
		return nil
	}
	defer j.bytes.Add(-s.size)
	s.closeReader()
	if err := os.Remove(s.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
