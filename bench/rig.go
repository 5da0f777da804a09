package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft"
)

// A rig holds what a case has set up, until the case is over.
type rig struct{ closers []func() error }

func (r *rig) onClose(closer func() error) { r.closers = append(r.closers, closer) }

func (r *rig) close() (err error) {
	for _, closer := range slices.Backward(r.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// start returns a running App with the given values woven into it.
func (r *rig) start(store weft.Option, weavers ...func(*weft.App, ...weft.WeaveOption) error) (*weft.App, error) {
	app, err := weft.New("bench", store)
	if err != nil {
		return nil, err
	}
	r.onClose(func() error { return app.Stop(context.Background()) })
	for _, weave := range weavers {
		if err := weave(app); err != nil {
			return nil, err
		}
	}
	return app, app.Start(context.Background())
}

func wrongResult(id int64, err error) error {
	return errors.Join(fmt.Errorf("wrong result for %d", id), err)
}
