// Package rate gets exchange rates from a provider that often fails.
package rate

//go:generate go tool weft gen

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/weft/weft"
)

// A Rate is the price of one unit of a currency, in yuan.
type Rate struct {
	Yuan  float64 `json:"yuan"`
	Known bool    `json:"known"`
}

// A Service asks one provider.
type Service struct {
	weft     serviceWeft
	provider string // its URL
}

// NewService returns a Service that is woven into app.
func NewService(app *weft.App, provider string) (*Service, error) {
	s := &Service{provider: provider}
	return s, s.weave(app)
}

// Get returns a currency's rate. While the provider fails, that may be an hour old, or unknown.
//
//weft:fallback to={s.unknown}
//weft:cache name=rates key="{currency}" ttl=5s stale=1h
//weft:retry backoff=20ms
//weft:breaker name=rate-provider
//weft:bulkhead name=rate-provider max=8 wait=1s
//weft:timeout after=500ms
func (s *Service) doGet(ctx context.Context, currency string) (Rate, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.provider+"?currency="+url.QueryEscape(currency), nil)
	if err != nil {
		return Rate{}, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Rate{}, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		rate := Rate{Known: true}
		err = json.NewDecoder(response.Body).Decode(&rate.Yuan)
		return rate, err
	case http.StatusNotFound: // a code keeps it from being retried, and from opening the breaker
		return Rate{}, weft.Errorf(weft.NotFound, "no such currency; try USD or EUR")
	default:
		return Rate{}, fmt.Errorf("the provider of rates answers %s", response.Status)
	}
}

func (*Service) unknown(context.Context, string, error) (Rate, error) { return Rate{}, nil }
