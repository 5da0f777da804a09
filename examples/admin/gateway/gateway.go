// Package gateway shares cache entries with a Java gateway, which keeps its
// replies in the same Redis as {"resultCode","resultMsg","errorMsg","data"}.
package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/weft/weft/cache"
)

// success is the resultCode of a reply that has data. Any other is a failure.
const success = "200"

type envelope[T any] struct {
	ResultCode json.Number `json:"resultCode"` // read with or without quotes
	ResultMsg  string      `json:"resultMsg"`
	ErrorMsg   string      `json:"errorMsg"`
	Data       *T          `json:"data"`
}

// An Envelope is a [cache.Handler] but for its Key. It takes the methods that
// have type=gateway and return a T.
type Envelope[T any] struct{}

// Handles implements [cache.Handler].
func (Envelope[T]) Handles(m *cache.Method) bool {
	return m.Type == "gateway" && m.Result == reflect.TypeFor[T]()
}

// Encode implements [cache.Handler]. It sees only successes, so no failure is stored.
func (Envelope[T]) Encode(_ *cache.Method, result any) ([]byte, error) {
	return json.Marshal(envelope[T]{ResultCode: success, ResultMsg: "success", Data: result.(*T)})
}

// Decode implements [cache.Handler]. A failure that the gateway left is a miss.
func (Envelope[T]) Decode(_ *cache.Method, content []byte, result any) error {
	var e envelope[T]
	switch err := json.Unmarshal(content, &e); {
	case err != nil:
		return err
	case e.ResultCode != success:
		return fmt.Errorf("the envelope has resultCode %q: %s", e.ResultCode, e.ErrorMsg)
	case e.Data == nil:
		return errors.New("the envelope has no data")
	}
	*result.(*T) = *e.Data
	return nil
}
