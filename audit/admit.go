package audit

import (
	"fmt"

	"github.com/weft/weft"
)

// admit counts a new call, or refuses it. After a success the caller must call leave.
func (t *Trail) admit(nested, needsReceipt bool) error {
	t.run()
	t.calls.Add(1)
	if nested { // part of work that has begun
		return nil
	}
	if t.stopping.Load() {
		t.leave()
		return weft.ErrStopped
	}
	if needsReceipt { // a receipt needs no sink
		return nil
	}
	err := t.check()
	if err != nil {
		t.leave()
	}
	return err
}

// check returns the error for a call whose record could not be kept, and logs each change of that.
func (t *Trail) check() error {
	err := t.refusal()
	if refusing := err != nil; t.refusing.Load() != refusing && t.refusing.Swap(refusing) != refusing {
		if refusing {
			t.log().Error("weft: audited calls are refused", "dir", t.journal.Dir(), "error", err)
		} else {
			t.log().Info("weft: audited calls are admitted again")
		}
	}
	if err != nil {
		return weft.Wrap(weft.Unavailable, "", fmt.Errorf("audit: %w", err))
	}
	return nil
}

func (t *Trail) leave() {
	if t.calls.Add(-1) == 0 && t.stopping.Load() {
		t.progress.fire()
	}
}

// refusal returns why a new call's record could not be kept, or nil.
func (t *Trail) refusal() error {
	if outage := t.outage.Load(); outage != nil && t.config.Dir == "" {
		return *outage
	}
	return t.journal.Check()
}
