// Package province knows China's province-level divisions and their areas.
package province

//go:generate go tool weft gen

import (
	"context"
	"strconv"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/examples/admin/database"
)

var errNoProvince = weft.Errorf(weft.NotFound, "no province has this code; /provinces lists them")

// A Province is a province-level division.
type Province struct {
	Code    string `json:"code"` // of GB/T 2260
	Name    string `json:"name"`
	English string `json:"english"`
	Kind    string `json:"kind"`
}

func (p *Province) columns() []any { return []any{&p.Code, &p.Name, &p.English, &p.Kind} }

// An Area is a city or district directly under a province.
type Area struct {
	Code string `json:"code"`
	Name string `json:"name"`
}

func (a *Area) columns() []any { return []any{&a.Code, &a.Name} }

// A Service reads provinces.
type Service struct {
	weft serviceWeft
	db   *datasource.DB
}

// NewService returns a Service that is woven into app, which needs a
// [ListHandler] and an [AreasHandler].
func NewService(app *weft.App, db *datasource.DB) (*Service, error) {
	s := &Service{db: db}
	return s, s.weave(app)
}

// List returns all provinces, ordered by code.
//
//weft:cache name=provinces type=gateway ttl=1h
func (s *Service) doList(ctx context.Context) ([]Province, error) {
	return database.All(ctx, s.db, (*Province).columns, `SELECT code, name, english, kind FROM province ORDER BY code`)
}

// Areas returns a province's areas, ordered by code.
//
//weft:cache name=areas type=gateway key="{code}" ttl=1h
func (s *Service) doAreas(ctx context.Context, code string) ([]Area, error) {
	if _, err := strconv.Atoi(code); err != nil {
		return nil, errNoProvince
	}
	var exists bool
	if err := s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM province WHERE code = $1)`, code).Scan(&exists); err != nil {
		return nil, err
	}
	if !exists {
		return nil, errNoProvince
	}
	return database.All(ctx, s.db, (*Area).columns, `SELECT code, name FROM area WHERE province = $1 ORDER BY code`, code)
}
