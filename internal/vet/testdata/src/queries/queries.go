package queries

import (
	"context"

	"gorm.io/gorm"
)

var global *gorm.DB

type repo struct{ db *gorm.DB }

type embedding struct{ *gorm.DB }

func (r *repo) missing(c context.Context, e embedding) error {
	global.Find(1)                                     // want `this GORM query has no context`
	e.Find(1)                                          // want `this GORM query has no context`
	r.db.Transaction(func(tx *gorm.DB) { tx.Find(1) }) // want `this GORM query has no context`
	query := r.db.Where(r.db.Where(1))                 // want `this GORM query has no context`
	return query.Find(1).Error
}

func (r *repo) unfixable(_ context.Context, ctx int) {
	r.db.Find(ctx) // want `this GORM query has no context`
}

func (r *repo) fine(ctx context.Context, tx *gorm.DB) {
	r.db.WithContext(ctx).Where(r.db.Where(1).Where(2)).Find(1)
	r.db.Where(1).WithContext(ctx).Find(1)
	r.db.Use(1)
	tx.Find(1)
	go func() { r.db.Find(1) }()
}

func (r *repo) noContext() { r.db.Find(1) }
