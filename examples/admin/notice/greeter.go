package notice

import (
	"context"
	"html"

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

// Welcome has a notice posted later, in the caller's name. That happens once, even if nodes die.
//
//weft:job name=user.welcome timeout=10s
//weft:audit title="Welcome user" action=insert
//weft:tx
func (g *Greeter) doWelcome(ctx context.Context, nickName string) error {
	_, err := insert(ctx, g.db, Draft{Title: "Welcome", Content: "Please welcome <b>" + html.EscapeString(nickName) + "</b>."})
	return err
}
