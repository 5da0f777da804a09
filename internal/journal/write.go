package journal

import (
	"os"
	"runtime"
	"slices"
	"time"
)

const probeEvery = 250 * time.Millisecond

// heldFrames are those of a write that failed, or of a journal without a folder.
type heldFrames struct {
	frames  []byte
	records int64
	leased  bool
	safe    chan struct{} // closed when they are held no more
}

// Append adds a record of at most [maxPayload] bytes, even past the bound. When it
// returns, the record is written, or else held in memory, or else has gone to
// Overflow.
//
// Callers that arrive together share a write, which costs more than all else
// here. If more are expected, the first lets those that are ready to run join it.
//
// Without a folder it returns a channel that is closed when the record has left memory.
func (j *Journal) Append(payload []byte, moreExpected bool) (safe <-chan struct{}) {
	if j.dir == "" {
		defer j.announce()
		safe = j.hold(appendFrame(nil, payload), 1)
	}
	if len(payload) > maxPayload || j.dir == "" {
		if safe == nil {
			j.options.Overflow(payload)
		}
		return safe
	}
	j.mu.Lock()
	j.queue = appendFrame(j.queue, payload)
	if j.queued++; j.queued > 1 {
		if j.written == nil {
			j.written = make(chan struct{})
		}
		written := j.written
		j.mu.Unlock()
		<-written
		return nil
	}
	j.mu.Unlock()
	if moreExpected {
		runtime.Gosched()
	}
	j.writeQueue()
	return nil
}

func (j *Journal) writeQueue() {
	j.writing.Lock()
	defer j.writing.Unlock()
	j.mu.Lock()
	frames, records, written := j.queue, j.queued, j.written
	j.queue, j.queued, j.written = j.spare[:0], 0, nil
	j.mu.Unlock()
	if written != nil {
		defer close(written)
	}
	if j.closed || j.write(frames, records) != nil && j.hold(frames, records) == nil {
		j.overflow(frames)
	}
	if j.spare = frames; cap(frames) > maxSegment {
		j.spare = nil
	}
	j.announce()
}

// hold keeps frames in memory. It returns nil if there is no room.
func (j *Journal) hold(frames []byte, records int64) (safe chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed || j.heldBytes+len(frames) > maxHeld {
		return nil
	}
	safe = make(chan struct{})
	j.held = append(j.held, &heldFrames{frames: slices.Clone(frames), records: records, safe: safe})
	j.heldBytes += len(frames)
	return safe
}

// forget drops held frames that are safe elsewhere.
func (j *Journal) forget(safe []*heldFrames) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, h := range safe {
		if h.frames != nil && !j.closed {
			j.heldBytes -= len(h.frames)
			h.frames = nil
			close(h.safe)
		}
	}
	j.held = slices.DeleteFunc(j.held, func(h *heldFrames) bool { return h.frames == nil })
}

// probe tries whether the disk can be written, unless it has just been tried.
func (j *Journal) probe() {
	if !j.writing.TryLock() {
		return
	}
	defer j.writing.Unlock()
	if !j.closed && time.Since(j.probed) >= probeEvery {
		j.probed = time.Now()
		if j.writeHeld() == nil {
			j.fault.Store(nil)
		}
		j.announce()
	}
}

// writeHeld moves what is held, which may be nothing, to the disk.
func (j *Journal) writeHeld() error {
	var frames []byte
	var records int64
	j.mu.Lock()
	held := slices.Clone(j.held)
	for _, h := range held {
		frames, records = append(frames, h.frames...), records+h.records
	}
	j.mu.Unlock()
	err := j.write(frames, records)
	if err == nil {
		j.forget(held)
	}
	return err
}

// write appends to the active segment. The caller holds j.writing.
func (j *Journal) write(frames []byte, records int64) error {
	var err error
	if j.file == nil {
		err = j.begin()
	}
	if err == nil {
		_, err = j.file.Write(frames)
	}
	if err == nil && j.options.Sync {
		err = j.file.Sync()
	}
	if err != nil {
		return j.fail(err)
	}
	j.mu.Lock()
	j.active.size += int64(len(frames))
	j.active.records += records
	j.mu.Unlock()
	j.bytes.Add(int64(len(frames)))
	// Small segments let a small journal be trimmed in time.
	if j.active.size >= min(maxSegment, j.options.MaxBytes/8) {
		j.seal()
	}
	return nil
}

func (j *Journal) fail(err error) error {
	j.fault.Store(&err)
	if j.file != nil {
		_ = j.file.Truncate(j.active.size) // else a restart finds a torn tail
		j.seal()
	}
	return err
}

// begin starts a new active segment.
func (j *Journal) begin() error {
	if err := j.lockFolder(); err != nil {
		return err
	}
	j.number++
	path := j.segmentPath(j.number)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(header(headerSize)); err == nil && j.options.Sync {
		err = syncDir(j.dir)
	}
	if err != nil {
		file.Close()
		os.Remove(path)
		return err
	}
	reader, _ := os.OpenFile(path, os.O_RDWR, 0) // now, so that it can be read even if it is deleted
	j.file, j.active = file, &segment{path: path, reader: reader, size: headerSize, delivered: headerSize, next: headerSize}
	j.bytes.Add(headerSize)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.segments = append(j.segments, j.active)
	return nil
}

// seal ends the active segment.
func (j *Journal) seal() {
	if j.file == nil {
		return
	}
	j.file.Close()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.active.sealed = true
	j.file, j.active = nil, nil
}

// syncDir makes a new file's name outlast a power cut. Windows has no such call.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
