package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

// JSON decodes the body as encoding/json does. Its errors are for the client, and
// name the field at fault. A body that is not declared as JSON is refused with
// 415, since any site can make a browser send one.
func JSON[T any](r *http.Request) (none T, _ error) {
	if httpx.KindOf(r) != httpx.JSON && httpx.HasBody(r) {
		return none, &httpx.Refusal{Code: weft.Invalid, Status: http.StatusUnsupportedMediaType, Message: httpx.MsgNotJSON, Field: "Content-Type"}
	}
	body, err := httpx.Body(r)
	if err != nil {
		return none, err
	}
	body = httpx.TrimBOM(body)
	if text := bytes.TrimSpace(body); len(text) == 0 || string(text) == "null" {
		return none, &weft.Error{Code: weft.Invalid, Message: httpx.MsgBodyEmpty}
	}
	// The decoder would silently put U+FFFD in the place of such text.
	if !utf8.Valid(body) {
		return none, &weft.Error{Code: weft.Invalid, Message: httpx.MsgNotUTF8}
	}
	var value T
	if err := json.Unmarshal(body, &value); err != nil {
		return none, explainJSON(body, err, func(doc []byte) error { return json.Unmarshal(doc, new(T)) })
	}
	return value, nil
}

func explainJSON(body []byte, err error, decode func([]byte) error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && !json.Valid(body) {
		return &httpx.Refusal{Code: weft.Invalid, Message: httpx.MsgBadJSON, Limit: syntax.Offset, Cause: err}
	}
	var field string
	if len(body) <= maxSearched {
		field, err = findFault(body, err, decode)
	}
	if weft.CodeOf(err) != weft.Internal {
		return err // an UnmarshalJSON method has its own words for the client
	}
	message := httpx.MsgBadValue
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		message, field = explainType(mistyped), cmp.Or(field, mistyped.Field)
	}
	return &httpx.Refusal{Code: weft.Invalid, Message: message, Field: cmp.Or(field, "body"), Cause: err}
}

// explainType names the spelling if that is the fault: to a client, "2" and 2.0 are whole numbers.
func explainType(e *json.UnmarshalTypeError) string {
	message := wanted(e.Type)
	digits, isNumber := strings.CutPrefix(e.Value, "number ")
	switch {
	case e.Value == "string" && (message == httpx.MsgWantInteger || message == httpx.MsgWantNumber):
		return httpx.MsgWantUnquoted
	case isNumber && message == httpx.MsgWantInteger && strings.ContainsAny(digits, ".eE"):
		return httpx.MsgWantDigits
	}
	return message
}

// These bound the work of findFault.
const (
	maxSearched      = 128 << 10
	maxSearchedDepth = 16
	maxSearchedPath  = 256
)

// findFault returns the path of the value that does not decode, and its error.
// The decoder gives no index in a list, and no path at all for a type that
// decodes itself, as time.Time does. So each member is tried alone, in its place.
func findFault(value []byte, err error, decode func([]byte) error) (string, error) {
	var path, before, after string
	for range maxSearchedDepth {
		members := json.NewDecoder(bytes.NewReader(value))
		token, _ := members.Token()
		open, ok := token.(json.Delim)
		if !ok || len(before) > maxSearchedPath {
			break
		}
		before, after = before+open.String(), map[json.Delim]string{'{': "}", '[': "]"}[open]+after
		if decode([]byte(before+after)) != nil {
			break // the container is at fault, whatever it holds
		}
		found := false
		for i := 0; !found && members.More(); i++ {
			step, key := "["+strconv.Itoa(i)+"]", ""
			if open == '{' {
				token, _ := members.Token()
				name, _ := token.(string)
				quoted, _ := json.Marshal(name)
				step, key = "."+name, string(quoted)+":"
			}
			var member json.RawMessage
			if members.Decode(&member) != nil {
				break
			}
			if memberErr := decode([]byte(before + key + string(member) + after)); memberErr != nil {
				found, value, err, path, before = true, member, memberErr, path+step, before+key
			}
		}
		if !found {
			break
		}
	}
	return strings.TrimPrefix(path, "."), err
}
