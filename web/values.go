package web

import (
	"encoding"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

// A Scalar is a type that a path or query value can have. One with an
// UnmarshalText method is read by that.
type Scalar interface {
	~string | ~bool | ~float32 | ~float64 |
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Path returns a value of [http.Request.PathValue], decoded, or an error that names it.
func Path[T Scalar](r *http.Request, name string) (none T, _ error) {
	text := r.PathValue(name)
	if text == "" {
		return none, httpx.BadField(httpx.MsgMissing, name)
	}
	// chi routes by RawPath if there is one, and then leaves the values escaped.
	if plain, err := url.PathUnescape(text); err == nil && strings.Contains(r.URL.RawPath, text) && !strings.Contains(r.URL.Path, text) {
		text = plain
	}
	return parseScalar[T](name, text)
}

// Query returns a value of the query, the fallback if it is absent or empty, or
// an error that names it.
func Query[T Scalar](r *http.Request, name string, fallback T) (none T, _ error) {
	switch values, err := queryValues(r, name); {
	case err != nil:
		return none, err
	case len(values) > 1:
		return none, httpx.BadField(httpx.MsgRepeated, name)
	case len(values) == 0 || values[0] == "":
		return fallback, nil
	default:
		return parseScalar[T](name, values[0])
	}
}

// queryValues returns the values of a name. It fails for any malformed pair, since that pair may have
// been one of them.
func queryValues(r *http.Request, name string) ([]string, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err == nil {
		return query[name], nil
	}
	refusal := &httpx.Refusal{Code: weft.Invalid, Message: httpx.MsgBadQuery, Cause: err}
	for pair := range strings.SplitSeq(r.URL.RawQuery, "&") {
		if _, err := url.ParseQuery(pair); err != nil {
			refusal.Field, _, _ = strings.Cut(pair, "=")
			break
		}
	}
	return nil, refusal
}

func parseScalar[T Scalar](name, text string) (value T, _ error) {
	var none T
	if u, ok := any(&value).(encoding.TextUnmarshaler); ok {
		if err := u.UnmarshalText([]byte(text)); err != nil {
			return none, &httpx.Refusal{Code: weft.Invalid, Message: httpx.MsgBadValue, Field: name, Cause: err}
		}
		return value, nil
	}
	if v := reflect.ValueOf(&value).Elem(); !setScalar(v, text) {
		return none, httpx.BadField(wanted(v.Type()), name)
	}
	return value, nil
}

func setScalar(v reflect.Value, text string) (ok bool) {
	switch trimmed := strings.TrimSpace(text); {
	case v.CanInt():
		n, err := strconv.ParseInt(trimmed, 10, v.Type().Bits())
		v.SetInt(n)
		return err == nil
	case v.CanUint():
		n, err := strconv.ParseUint(trimmed, 10, v.Type().Bits())
		v.SetUint(n)
		return err == nil
	case v.CanFloat():
		n, err := strconv.ParseFloat(trimmed, v.Type().Bits())
		v.SetFloat(n)
		return err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	case v.Kind() == reflect.Bool:
		b, err := strconv.ParseBool(strings.ToLower(trimmed))
		v.SetBool(b)
		return err == nil
	default:
		v.SetString(text)
		return utf8.ValidString(text)
	}
}

// wanted returns the message for a value that is not of type t.
func wanted(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()), t.Kind() == reflect.String:
		return httpx.MsgWantText
	case zero.CanInt(), zero.CanUint():
		return httpx.MsgWantInteger
	case zero.CanFloat():
		return httpx.MsgWantNumber
	case t.Kind() == reflect.Bool:
		return httpx.MsgWantBool
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return httpx.MsgWantList
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return httpx.MsgWantObject
	default:
		return httpx.MsgBadValue
	}
}
