package dedupe

import (
	"context"
	"errors"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/value"
	"github.com/weft/weft/key"
)

// A submitter makes the submissions of one method from its arguments.
type submitter struct {
	key, oldKey, fingerprint, oldFingerprint *key.Form
	instance                                 string
	by                                       By
	given, anyCaller                         bool
}

// A submission also has what it takes to recognise a record of the first release,
// which wrote some values as other text.
type submission struct {
	Submission
	watched        bool   // its attempt is going to call Watch
	partial        bool   // the fingerprint leaves out what is not data
	oldKey         string // empty if it is the same
	oldFingerprint func() ([]string, error)
}

func (s *submitter) of(ctx context.Context, args any) (submission, error) {
	if s.by == Tenant && weft.Tenant(ctx) == "" {
		return submission{}, errNoTenant
	}
	if s.given {
		// With replay, a key that lacks its token would silently answer with another call's result.
		if blank, all := s.key.Blanks(ctx, args); blank > 0 && (blank == all || s.fingerprint != nil) {
			return submission{}, ErrEmptyKey
		}
	}
	keys, keyErr := s.key.Keys(ctx, args)
	fingerprints, err := s.fingerprint.Keys(ctx, args)
	if err := errors.Join(keyErr, err); err != nil {
		return submission{}, err
	}
	made := submission{Submission: Submission{Key: s.instance + "\x00" + keys[0], Fingerprint: fingerprints[0], AnyCaller: s.anyCaller}}
	if s.fingerprint != nil {
		made.partial = strings.HasPrefix(made.Fingerprint, value.Skipped)
		made.oldFingerprint = func() ([]string, error) { return s.oldFingerprint.Keys(ctx, args) }
	}
	if s.oldKey != nil {
		if old, err := s.oldKey.Keys(ctx, args); err == nil && old[0] != keys[0] {
			made.oldKey = s.instance + "\x00" + old[0]
		}
	}
	return made, nil
}
