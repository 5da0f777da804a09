package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/microcosm-cc/bluemonday"

	"github.com/weft/weft/web/xss"
)

func xssCases() []benchCase {
	return []benchCase{
		xssCase("xss-clean", func(i int) any {
			return map[string]any{
				"id": firstID + i, "name": fmt.Sprint("Customer number ", i), "active": true, "tags": []string{"retail", "north"},
				"note": "Please leave the parcel with the neighbour if nobody answers the door",
			}
		}),
		xssCase("xss-clean-mixed", func(i int) any {
			return map[string]any{
				"id": firstID + i, "url": fmt.Sprintf("https://example.com/orders?id=%d&page=2", i), "at": "2026-01-02T03:04:05+08:00",
				"tags": []string{"零售", "华北"}, "note": "备注：如果家中无人，请把包裹交给邻居，谢谢",
			}
		}),
	}
}

// xssCase filters 100 KB of JSON that is made of records without markup.
func xssCase(name string, record func(i int) any) benchCase {
	return benchCase{
		name: name, peer: "decode, bluemonday, encode", goal: 20,
		ours: func(*rig) (work, error) {
			filter, err := xss.New(xss.Config{})
			if err != nil {
				return nil, err
			}
			return postThrough(filter, record)
		},
		theirs: func(*rig) (work, error) { return postThrough(sanitizeJSON, record) },
	}
}

func postThrough(filter func(http.Handler) http.Handler, record func(i int) any) (_ work, err error) {
	var body []byte
	for records := []any{}; len(body) < 100_000 && err == nil; {
		records = append(records, record(len(records)))
		body, err = json.Marshal(map[string]any{"items": records})
	}
	var received int64
	handler := filter(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		received, _ = io.Copy(io.Discard, r.Body) // an error shows as a short body
	}))
	return func(ctx context.Context, n int) error {
		for range laps(ctx, n) {
			r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/orders", bytes.NewReader(body))
			r.Header.Set("Content-Type", "application/json")
			received = 0
			if handler.ServeHTTP(httptest.NewRecorder(), r); received < int64(len(body)) {
				return fmt.Errorf("the handler got %d of %d bytes", received, len(body))
			}
		}
		return nil
	}, err
}

// sanitizeJSON is the usual hand-written filter. It leaves keys alone.
func sanitizeJSON(next http.Handler) http.Handler {
	policy := bluemonday.UGCPolicy()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var document any
		decoder := json.NewDecoder(r.Body)
		decoder.UseNumber()
		var cleaned bytes.Buffer
		err := decoder.Decode(&document)
		if err == nil {
			err = json.NewEncoder(&cleaned).Encode(sanitizeValue(policy, document))
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(&cleaned)
		next.ServeHTTP(w, r)
	})
}

func sanitizeValue(policy *bluemonday.Policy, value any) any {
	switch v := value.(type) {
	case string:
		return policy.Sanitize(v)
	case []any:
		for i := range v {
			v[i] = sanitizeValue(policy, v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = sanitizeValue(policy, v[key])
		}
	}
	return value
}
