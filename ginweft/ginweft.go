// Package ginweft fits package web to Gin. Wrap the whole engine with edge.Wrap, and use
// these on its routes. Pass c.Request.Context() to your services, never c.
package ginweft

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/weft/weft"
	"github.com/weft/weft/web"
)

// Middleware converts net/http middleware. A refusal stops the handlers after it, and
// middleware such as [web.Dedupe] sees their response.
func Middleware(middleware web.Middleware) gin.HandlerFunc {
	return func(c *gin.Context) {
		outer, passed := c.Writer, false
		defer func() { c.Writer = outer }()
		setPathValues(c)
		middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			c.Request, c.Writer = r, writer{outer, w}
			c.Next()
			if passed = true; outer.Status() != http.StatusOK {
				w.WriteHeader(outer.Status()) // a status without a body
			}
		})).ServeHTTP(outer, c.Request)
		if !passed {
			c.Abort() // or Gin would run the handler after a refusal
		}
	}
}

// writer sends a handler's output through the middleware's writer.
type writer struct {
	gin.ResponseWriter
	through http.ResponseWriter
}

func (w writer) Write(p []byte) (int, error) {
	w.through.WriteHeader(w.Status())
	return w.through.Write(p)
}

func (w writer) WriteString(s string) (int, error) { return w.Write([]byte(s)) }

// Handler converts a handler, such as that of [web.Handle], and gives [web.Path] its values.
func Handler(h http.Handler) gin.HandlerFunc {
	return func(c *gin.Context) {
		setPathValues(c)
		h.ServeHTTP(c.Writer, c.Request)
	}
}

func setPathValues(c *gin.Context) {
	for _, p := range c.Params {
		c.Request.SetPathValue(p.Key, p.Value)
	}
}

// SetCaller puts the caller in the request's context. Login middleware calls it once it has verified
// the user.
func SetCaller(c *gin.Context, caller weft.Caller) {
	c.Request = c.Request.WithContext(weft.WithCaller(c.Request.Context(), caller))
}

// Fail answers with the error's own status, as [web.Fail] does, and stops the handlers that follow.
func Fail(c *gin.Context, err error) {
	c.Abort()
	web.Fail(c.Writer, c.Request, err)
}
