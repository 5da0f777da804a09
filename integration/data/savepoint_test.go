package data

import (
	"context"
	"testing"
)

func TestASavepointSetBySQLDecidesAPut(t *testing.T) {
	each(t, func(w *world) {
		save := func(ctx context.Context) error {
			_, err := w.notes.Save(ctx, 0, "undone", w.set("undone"))
			return err
		}
		w.run(call(w.Required, w.exec("SAVEPOINT step"), save, w.exec("ROLLBACK TO SAVEPOINT step")), w.at("primary"))
		if got, err := w.notes.Get(w.ctx, 0); got != "primary" || err != nil {
			w.Errorf("the cache has %q and %v, but the row is %q", got, err, "primary")
		}
	})
}
