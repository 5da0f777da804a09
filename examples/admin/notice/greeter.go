package notice

import (
	"context"
	"html"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
)

// A Greeter welcomes new users on the board.
type Greeter struct {
	weft greeterWeft
	db   *datasource.DB
}

// NewGreeter returns a Greeter that is woven into app.
func NewGreeter(app *weft.App, db *datasource.DB) (*Greeter, error) {
	g := &Greeter{db: db}
	return g, g.weave(app)
}

// Welcome posts a notice in the background, in the caller's name. A failure is logged.
//
//weft:async
//weft:audit title="Welcome user" action=insert
//weft:tx
func (g *Greeter) doWelcome(ctx context.Context, nickName string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second) // a task has no deadline of its own
	defer cancel()
	_, err := insert(ctx, g.db, Draft{Title: "Welcome", Content: "Please welcome <b>" + html.EscapeString(nickName) + "</b>."})
	return err
}
