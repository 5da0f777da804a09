package audit

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/weft/weft"
)

// replayBatch is how many lines are held, and offered to the sink at once.
const replayBatch = 100

// Replay offers the sink the records in set-aside.jsonl again, once the cause of
// their refusal is fixed, and returns how many were stored. Those leave the file.
//
// The error wraps [ErrRefused] if some are refused again. They stay, and so does
// what Replay had not reached if the sink fails, ctx ends or the App stops, so it can be
// called again. Damaged parts of the journal stay too, and are no error.
func (t *Trail) Replay(ctx context.Context) (stored int, err error) {
	if t.config.Dir == "" {
		return 0, nil
	}
	if err := t.admit(false, false); err != nil { // so that Stop keeps the folder locked meanwhile
		return 0, err
	}
	defer t.leave()
	// A sink must see neither the caller's tenant nor its transaction.
	bare, cancel := context.WithCancel(t.running)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()

	t.aside.Lock()
	defer t.aside.Unlock()
	r := replay{trail: t}
	err = r.rewrite(bare, t.asidePath())
	if r.stopped != nil && bare.Err() != nil {
		r.stopped = cmp.Or(ctx.Err(), weft.ErrStopped)
	}
	if r.left > 0 {
		r.cause = fmt.Errorf("%d stay in %s; the first, on line %d: %w", r.left, t.asidePath(), r.firstLeft, r.cause)
	}
	if err = errors.Join(err, r.stopped, r.cause); err != nil {
		err = fmt.Errorf("audit: replay: %d records were stored: %w", r.stored, err)
	}
	return r.stored, err
}

// A replay is one pass over the file.
type replay struct {
	trail  *Trail
	kept   *bufio.Writer // the file that takes its place
	lines  int           // in that file
	stored int

	left, firstLeft int   // how many records cannot be stored, and the line of the first
	cause           error // why that one cannot
	stopped         error // why the sink is asked no more
}

// rewrite replaces the file in one step, so a crash can only send records again.
func (r *replay) rewrite(ctx context.Context, path string) error {
	old, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer old.Close()
	next, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	r.kept = bufio.NewWriter(next)
	if err := errors.Join(r.pass(ctx, bufio.NewReader(old)), r.kept.Flush(), next.Sync(), next.Close(), old.Close()); err != nil {
		return err
	}
	if r.lines == 0 {
		return os.Remove(path)
	}
	return os.Rename(next.Name(), path)
}

func (r *replay) pass(ctx context.Context, file *bufio.Reader) error {
	var batch [][]byte
	for {
		line, err := readLine(file)
		if len(line) > 0 {
			batch = append(batch, line)
		}
		if len(batch) == replayBatch || err != nil {
			r.offer(ctx, batch)
			batch = batch[:0]
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// offer delivers the lines together or, failing that, one by one.
func (r *replay) offer(ctx context.Context, lines [][]byte) {
	if r.stopped = cmp.Or(r.stopped, ctx.Err()); r.stopped != nil || len(lines) == 0 {
		r.keep(lines...)
		return
	}
	records, err := parseAside(lines)
	if err == nil {
		if err = r.trail.write(ctx, records); err != nil && !errors.Is(err, ErrRefused) {
			r.stopped = err
		}
	}
	switch {
	case err == nil:
		r.stored += len(records)
		r.trail.delivered.add(len(records))
	case len(lines) > 1:
		for i := range lines {
			r.offer(ctx, lines[i:i+1])
		}
	case r.stopped != nil, errors.Is(err, errDamage):
		r.keep(lines...)
	default:
		r.keep(lines...)
		if r.left++; r.left == 1 {
			r.firstLeft, r.cause = r.lines, err
		}
	}
}

// keep writes lines to the new file. Flush reports any error.
func (r *replay) keep(lines ...[]byte) {
	for _, line := range lines {
		_, _ = r.kept.Write(append(line, '\n'))
		r.lines++
	}
}

var errDamage = errors.New("the entry is a damaged part of the journal")

func parseAside(lines [][]byte) (records []Record, _ error) {
	for _, line := range lines {
		var entry asideEntry
		switch err := json.Unmarshal(line, &entry); {
		case err != nil:
			return nil, fmt.Errorf("%w; correct the line, or delete it", err)
		case entry.Format != asideFormat:
			return nil, fmt.Errorf("format %d is unknown; replay it with the version of weft that wrote it", entry.Format)
		case entry.Record == nil:
			return nil, errDamage
		case entry.Record.ID == ID{}:
			return nil, errors.New("the record has no ID; restore it")
		case slices.ContainsFunc(records, func(r Record) bool { return r.ID == entry.Record.ID }):
			continue // it was set aside again after a crash
		}
		record, _ := parseRecord(encodeRecord(entry.Record)) // brings edited text within what a sink is promised
		records = append(records, record)
	}
	return records, nil
}
