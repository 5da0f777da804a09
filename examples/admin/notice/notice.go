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
	ID       int64  `json:"id"`
	AuthorID int64  `json:"authorId"`
	Author   string `json:"author,omitempty"` // their nickname, on the board
	Draft
}

func (n *Notice) columns() []any { return []any{&n.ID, &n.AuthorID, &n.Title, &n.Content} }

// Authors knows users' nicknames.
type Authors interface {
	NickNames(ctx context.Context, ids []int64) (map[int64]string, error)
}

// A Service reads and posts notices.
type Service struct {
	weft    serviceWeft
	db      *datasource.DB
	authors Authors
}

// NewService returns a Service that is woven into app.
func NewService(app *weft.App, db *datasource.DB, authors Authors) (*Service, error) {
	s := &Service{db: db, authors: authors}
	return s, s.weave(app)
}

// Latest returns up to 20 notices, newest first.
//
//weft:auth
func (s *Service) doLatest(ctx context.Context) ([]Notice, error) {
	notices, err := database.All(ctx, s.db, (*Notice).columns, `SELECT id, author, title, content FROM notice ORDER BY id DESC LIMIT 20`)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, n := range notices {
		ids = append(ids, n.AuthorID)
	}
	nickNames, err := s.authors.NickNames(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		notices[i].Author = nickNames[id]
	}
	return notices, nil
}

// Post adds a notice in the caller's name. Its audit record, and the key of the route's
// duplicate guard, commit with it.
//
//weft:audit title="Post notice" action=insert omit=content
//weft:auth perm=system:notice:add
//weft:tx
func (s *Service) doPost(ctx context.Context, draft Draft) (Notice, error) {
	if strings.TrimSpace(draft.Title) == "" || utf8.RuneCountInString(draft.Title) > maxTitle {
		return Notice{}, weft.Errorf(weft.Invalid, "title does not fit; give 1 to %d characters", maxTitle)
	}
	if utf8.RuneCountInString(draft.Content) > maxContent {
		return Notice{}, weft.Errorf(weft.Invalid, "content is too long; give at most %d characters", maxContent)
	}
	if strings.ContainsRune(draft.Title+draft.Content, 0) {
		return Notice{}, weft.Errorf(weft.Invalid, "the text has a NUL character; take it out")
	}
	return insert(ctx, s.db, draft)
}

func insert(ctx context.Context, db *datasource.DB, draft Draft) (Notice, error) {
	n := Notice{Draft: draft}
	err := db.QueryRowContext(ctx, `INSERT INTO notice (author, title, content) VALUES ($1, $2, $3) RETURNING id, author`,
		weft.CallerFrom(ctx).User, n.Title, n.Content).Scan(&n.ID, &n.AuthorID)
	return n, err
}
