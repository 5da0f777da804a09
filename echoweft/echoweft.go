// Package echoweft fits package web to Echo 4. Wrap the whole server with edge.Wrap, set
// its HTTPErrorHandler to [ErrorHandler], and use the rest on its routes.
package echoweft

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/web"
)

// Middleware converts net/http middleware, which then also sees the errors that handlers return.
func Middleware(middleware web.Middleware) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		wrapped := echo.WrapMiddleware(middleware)(func(c echo.Context) error {
			if err := next(c); err != nil {
				c.Error(err) // now, while the middleware can see it
			}
			return nil
		})
		return func(c echo.Context) error {
			setPathValues(c)
			return wrapped(c)
		}
	}
}

// Handler converts a handler, such as that of [web.Handle], and gives [web.Path] its values.
func Handler(h http.Handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		setPathValues(c)
		h.ServeHTTP(c.Response(), c.Request())
		return nil
	}
}

func setPathValues(c echo.Context) {
	for _, name := range c.ParamNames() {
		value := c.Param(name)
		// Echo routes by RawPath if there is one, and then leaves the values escaped.
		if plain, err := url.PathUnescape(value); err == nil && c.Request().URL.RawPath != "" {
			value = plain
		}
		c.Request().SetPathValue(name, value)
	}
}

// SetCaller puts the caller in the request's context. Login middleware calls it once it has verified
// the user.
func SetCaller(c echo.Context, caller weft.Caller) {
	c.SetRequest(c.Request().WithContext(weft.WithCaller(c.Request().Context(), caller)))
}

// ErrorHandler is an [echo.HTTPErrorHandler] that answers with each error's own status, as
// [web.Fail] does. It leaves an [echo.HTTPError] to Echo's default handler.
func ErrorHandler(err error, c echo.Context) {
	own, isOwn := errors.AsType[*echo.HTTPError](err)
	switch x := httpx.From(c.Request().Context()); {
	case isOwn && weft.CodeOf(err) == weft.CodeOf(own):
		c.Echo().DefaultHTTPErrorHandler(own, c)
	case c.Response().Committed && x == nil: // only an Edge can abort it
		c.Logger().Error(err)
	case c.Response().Committed && x.Failure() != nil && x.Failure().Err.Error() == err.Error():
		// Middleware such as RequestLogger has answered it, and returned it too. Not all errors can be compared.
	default:
		web.Fail(c.Response(), c.Request(), err)
	}
}
