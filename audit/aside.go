package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/journal"
	"github.com/weft/weft/internal/redact"
)

const (
	asideFile   = "set-aside.jsonl"
	asideFormat = 1
)

// An asideEntry is one line of asideFile.
type asideEntry struct {
	Format int
	Reason string
	Record *Record `json:",omitempty"`
	Data   []byte  `json:",omitempty"` // what could not be read as a record
}

// asidePath returns the path of asideFile, or "" if the trail has no folder.
func (t *Trail) asidePath() string {
	if t.config.Dir == "" {
		return ""
	}
	return filepath.Join(t.journal.Dir(), asideFile)
}

func (t *Trail) setDamageAside(d journal.Damage) {
	reason := "is damaged"
	switch {
	case d.Torn:
		reason = "ends in an unfinished record"
	case len(d.Data) == 0:
		reason = "has been deleted or cut"
	}
	t.putAside(asideEntry{Reason: fmt.Sprintf("%s %s at byte %d", filepath.Base(d.Path), reason, d.Offset), Data: d.Data})
}

// putAside writes an entry to the file, for a person and for [Trail.Replay], or else to the log.
func (t *Trail) putAside(entry asideEntry) {
	entry.Format, entry.Reason = asideFormat, redact.Text(entry.Reason, MaxDataBytes)
	line, _ := json.Marshal(entry) // it has nothing that JSON cannot hold
	path := t.asidePath()
	if err := t.appendLine(path, line); err != nil {
		t.log().Error("weft: this part of the audit trail can neither be stored nor set aside", "entry", string(line), "error", err)
	} else {
		t.log().Error("weft: a part of the audit trail is set aside", "file", path, "reason", entry.Reason)
	}
	t.setAside.Add(1)
}

func (t *Trail) appendLine(path string, line []byte) error {
	if path == "" {
		return errors.New("the trail has no Dir")
	}
	t.aside.Lock()
	defer t.aside.Unlock()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() >= t.config.MaxBytes {
		return fmt.Errorf("%s has reached MaxBytes; replay it, or move it away", path)
	}
	// A crash or an editor may have left the last line without its end.
	last := []byte{'\n'}
	if _, _ = file.ReadAt(last, info.Size()-1); last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	if err := t.waiting.add(file, append(line, '\n')); err != nil {
		return errors.Join(err, file.Truncate(info.Size()))
	}
	return file.Sync()
}
