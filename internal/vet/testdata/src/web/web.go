package web

import (
	"context"

	"github.com/gin-gonic/gin"
	"github.com/weft/weft"

	"users"
)

type getter interface {
	Get(context.Context, int) error
}

type other interface {
	Get(context.Context) error
}

func handle(c *gin.Context, u *users.Users, g getter, o other) {
	u.Get(c, 1)                 // want `Get gets a \*gin.Context.*; pass c.Request.Context\(\)`
	(*users.Users).Get(u, c, 1) // want `Get gets a \*gin.Context`
	g.Get(c, 1)                 // want `Get gets a \*gin.Context`
	weft.Detach(c)              // want `Detach gets a \*gin.Context`

	u.Get(c.Request.Context(), 1)
	weft.Carry(context.Background(), c)
	u.Plain(c)
	o.Get(c)
}
