package httpx

import (
	"encoding/json"
	"net/http"
)

// TypeJSON is the Content-Type of JSON responses.
const TypeJSON = "application/json; charset=utf-8"

// WriteJSON answers with v as JSON. It fails only if v cannot be encoded, and has then written
// nothing.
func WriteJSON(w http.ResponseWriter, status int, contentType string, v any) error {
	body, err := json.Marshal(v)
	if err == nil {
		WriteEncoded(w, status, contentType, body)
	}
	return err
}

// WriteEncoded is [WriteJSON] for a body that is encoded already.
func WriteEncoded(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // the client has gone, which is no failure of the work
}
