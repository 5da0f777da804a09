package peers

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
)

const maxDecoded = 64 << 20

// Encode returns a value as the body of an answer, or nil if it would be past [MaxAnswer].
func Encode(value any) []byte {
	var body bytes.Buffer
	w := gzip.NewWriter(&body)
	if errors.Join(json.NewEncoder(w).Encode(value), w.Close()) != nil || body.Len() > MaxAnswer {
		return nil
	}
	return body.Bytes()
}

// Decode reads what [Encode] has returned. It fails for a reply without a body.
func (r Reply) Decode(value any) error {
	body, err := gzip.NewReader(bytes.NewReader(r.Body))
	if err != nil {
		return err
	}
	return json.NewDecoder(io.LimitReader(body, maxDecoded)).Decode(value)
}
