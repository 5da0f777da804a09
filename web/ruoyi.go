package web

import (
	"encoding/json"
	"net/http"
	"reflect"
	"regexp"
	"time"

	"github.com/weft/weft/internal/httpx"
)

// RuoYi renders for RuoYi's Vue client, which reads a body only if the HTTP
// status is 200. The code is 200 for a result, 401 for a missing login, 500 for
// a fault or a failed login, and 601, which the client shows as a warning, for a
// refusal. A generic 403 or 404 keeps its number, for which the client has words of
// its own. A [Page] is {total,rows,code,msg}. A time has milliseconds.
type RuoYi struct{}

const ruoyiWarning = 601

// Success implements [Renderer].
func (RuoYi) Success(w http.ResponseWriter, _ int, message string, data any) error {
	var body any = envelope{http.StatusOK, message, data}
	if p, ok := data.(AnyPage); ok {
		body = struct {
			AnyPage
			envelope
		}{p, envelope{Code: http.StatusOK, Msg: message}}
	}
	text, err := json.Marshal(body)
	if err == nil {
		httpx.WriteEncoded(w, http.StatusOK, httpx.TypeJSON, withReadableTimes(text, data))
	}
	return err
}

// Failure implements [Renderer].
func (RuoYi) Failure(w http.ResponseWriter, p Problem) {
	code := ruoyiWarning
	switch {
	case p.Login, p.Status >= http.StatusInternalServerError: // for a 401 the client says "session expired"
		code = http.StatusInternalServerError
	case p.Status == http.StatusUnauthorized, p.Generic && (p.Status == http.StatusForbidden || p.Status == http.StatusNotFound):
		code = p.Status
	}
	body := httpx.ProblemEnvelope{Code: code, Msg: p.Message, Field: p.Field, Fields: p.Fields, RequestID: p.RequestID}
	_ = httpx.WriteJSON(w, http.StatusOK, httpx.TypeJSON, body) // always encodes
}

// unreadableTime matches what the client cannot parse. It drops three digits of a fraction,
// and takes each "-" for a part of the date.
var unreadableTime = regexp.MustCompile(`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+(?:Z|[+-]\d\d:\d\d)|-\d\d:\d\d)"`)

// withReadableTimes rewrites the times of data in its JSON. They stay valid for time.Time, since
// a form sends its row back. Text that only looks like a time stays as it is.
func withReadableTimes(text []byte, data any) []byte {
	var times timeSet
	return unreadableTime.ReplaceAllFunc(text, func(quoted []byte) []byte {
		if times.found == nil {
			times = timeSet{map[string]time.Time{}, map[reflect.Value]bool{}}
			times.add(reflect.ValueOf(data), 0)
		}
		t, ok := times.found[string(quoted[1:len(quoted)-1])]
		if !ok {
			return quoted
		}
		if _, offset := t.Zone(); offset < 0 {
			t = t.UTC()
		}
		return t.AppendFormat(nil, `"2006-01-02T15:04:05.000Z07:00"`)
	})
}

type timeSet struct {
	found    map[string]time.Time // by their text
	followed map[reflect.Value]bool
}

func (s timeSet) add(v reflect.Value, depth int) {
	const maxDepth = 100 // a type that encodes itself may have a cycle
	switch kind := v.Kind(); {
	case depth == maxDepth:
	case kind == reflect.Struct && v.Type().ConvertibleTo(reflect.TypeFor[time.Time]()) && v.CanInterface():
		t := v.Convert(reflect.TypeFor[time.Time]()).Interface().(time.Time)
		s.found[t.Format(time.RFC3339Nano)] = t
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				s.add(value, depth+1)
			}
		}
	case kind == reflect.Interface, kind == reflect.Pointer && !s.followed[v.Elem()]:
		s.followed[v.Elem()] = true
		s.add(v.Elem(), depth+1)
	case kind == reflect.Map, (kind == reflect.Slice || kind == reflect.Array) && v.Type().Elem().Kind() != reflect.Uint8:
		for _, value := range v.Seq2() {
			s.add(value, depth+1)
		}
	}
}
