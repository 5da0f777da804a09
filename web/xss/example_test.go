package xss_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/weft/weft/web/xss"
)

func ExampleNew() {
	filter, err := xss.New(xss.Config{})
	if err != nil {
		panic(err)
	}
	handler := filter(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))

	for _, text := range []string{"1 < 2", "<script>alert(1)</script>"} {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/search?q="+url.QueryEscape(text), nil))
		fmt.Println(w.Code, text)
	}
	// Output:
	// 200 1 < 2
	// 400 <script>alert(1)</script>
}
