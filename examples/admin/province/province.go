// Package province knows China's province-level divisions.
package province

//go:generate go tool weft gen

import (
	"context"
	"database/sql"

	"github.com/weft/weft"
)

// A Province is a province-level division.
type Province struct {
	Code    string `json:"code"` // of GB/T 2260
	Name    string `json:"name"`
	English string `json:"english"`
	Kind    string `json:"kind"`
}

// A Service reads provinces.
type Service struct {
	weft serviceWeft
	db   *sql.DB
}

// NewService returns a Service that is woven into app.
func NewService(app *weft.App, db *sql.DB) (*Service, error) {
	s := &Service{db: db}
	return s, s.weave(app)
}

// List returns all provinces, ordered by code.
//
//weft:cache name=provinces ttl=1h
func (s *Service) doList(ctx context.Context) ([]Province, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT code, name, english, kind FROM province ORDER BY code`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	provinces := []Province{}
	for rows.Next() {
		var p Province
		if err := rows.Scan(&p.Code, &p.Name, &p.English, &p.Kind); err != nil {
			return nil, err
		}
		provinces = append(provinces, p)
	}
	return provinces, rows.Err()
}
