// Package notice keeps the notice board.
package notice

//go:generate go tool weft gen

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/examples/admin/database"
)

const (
	maxTitle   = 50
	maxContent = 20_000
)

// A Draft is what the form sends.
type Draft struct {
	Title   string `json:"title"`
	Content string `json:"content"` // HTML, from which the edge has taken any script
}

// A Notice is a draft that has been posted.
type Notice struct {
	ID     int64  `json:"id"`
	Author string `json:"author"`
	Draft
}

func (n *Notice) columns() []any { return []any{&n.ID, &n.Author, &n.Title, &n.Content} }

// A Service reads and posts notices.
type Service struct {
	weft serviceWeft
	db   *datasource.DB
}

// NewService returns a Service that is woven into app.
func NewService(app *weft.App, db *datasource.DB) (*Service, error) {
	s := &Service{db: db}
	return s, s.weave(app)
}

// Latest returns up to 20 notices, newest first.
//
//weft:auth
func (s *Service) doLatest(ctx context.Context) ([]Notice, error) {
	return database.All(ctx, s.db, (*Notice).columns, `SELECT id, author, title, content FROM notice ORDER BY id DESC LIMIT 20`)
}

// Post adds a notice in the caller's name.
//
//weft:audit title="Post notice" action=insert omit=content
//weft:auth perm=system:notice:add
func (s *Service) doPost(ctx context.Context, d Draft) (Notice, error) {
	if strings.TrimSpace(d.Title) == "" || utf8.RuneCountInString(d.Title) > maxTitle {
		return Notice{}, weft.Errorf(weft.Invalid, "title does not fit; give 1 to %d characters", maxTitle)
	}
	if utf8.RuneCountInString(d.Content) > maxContent {
		return Notice{}, weft.Errorf(weft.Invalid, "content is too long; give at most %d characters", maxContent)
	}
	if strings.ContainsRune(d.Title+d.Content, 0) {
		return Notice{}, weft.Errorf(weft.Invalid, "the text has a NUL character; take it out")
	}
	return insert(ctx, s.db, d)
}

func insert(ctx context.Context, db *datasource.DB, d Draft) (Notice, error) {
	n := Notice{Author: weft.CallerFrom(ctx).Name, Draft: d}
	err := db.QueryRowContext(ctx, `INSERT INTO notice (author, title, content) VALUES ($1, $2, $3) RETURNING id`,
		n.Author, n.Title, n.Content).Scan(&n.ID)
	return n, err
}
