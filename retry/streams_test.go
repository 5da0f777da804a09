package retry_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestAStreamIsRewoundOrNotSentAgain(t *testing.T) {
	seekable := strings.NewReader("..whole")
	_, _ = seekable.Seek(2, io.SeekStart)
	for name, c := range map[string]struct {
		file io.Reader
		want string
		err  error
	}{
		"a file":   {seekable, "whole", nil},
		"a socket": {io.MultiReader(strings.NewReader("whole")), "", errDown},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(r *rig) {
				failures := []error{errDown, nil}
				r.answer = func(context.Context) (err error) {
					err, failures = failures[0], failures[1:]
					return err
				}
				if got, err := r.Upload(r.ctx, c.file); got != c.want || !errors.Is(err, c.err) {
					t.Errorf("got %q and %v, want %q and %v", got, err, c.want, c.err)
				}
			})
		})
	}
}
