package validate_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/validate"
	"github.com/weft/weft/wefttest"
)

// message has the methods that protoc-gen-validate writes.
type message struct{ err error }

func (m message) Validate() error    { return m.err }
func (m message) ValidateAll() error { return m.err }

type (
	stricter       struct{ message }
	stricterAsking struct{ message }
)

func (stricter) Validate() error                      { return weft.BadField("a", "bad") }
func (stricterAsking) Validate(context.Context) error { return weft.BadField("a", "bad") }

func TestAnEmbeddedValidateAllDoesNotHideValidate(t *testing.T) {
	for _, value := range []any{stricter{}, stricterAsking{}, message{weft.BadField("a", "bad")}} {
		if got := fieldsOf(t, validate.Do(t.Context(), wefttest.New(t), value)); !slices.Equal(got, []string{"a=bad"}) {
			t.Errorf("%T: got %q", value, got)
		}
	}
}

// byName has the shape of ozzo-validation's Errors.
type byName map[string]error

func (byName) Error() string { return "the library's own text" }

func TestALibrarysErrorHasItsFieldsWhenItIsWrapped(t *testing.T) {
	wrapped := fmt.Errorf("checking the order: %w", byName{"item": errors.New("cannot be blank")})
	for _, value := range []any{pure{wrapped}, asking{wrapped}} {
		if got := fieldsOf(t, validate.Do(t.Context(), wefttest.New(t), value)); !slices.Equal(got, []string{"item=item: cannot be blank"}) {
			t.Errorf("%T: got %q", value, got)
		}
	}
}

func TestARulesCodeAndCauseCountInsideALibrarysError(t *testing.T) {
	app, cause := wefttest.New(t), errors.New("dial tcp 10.0.0.7:5432")
	for _, code := range []weft.Code{weft.Unavailable, weft.Invalid} {
		for _, nested := range []bool{false, true} {
			faults := byName{"name": weft.Wrap(code, "cannot be used", cause)}
			if nested {
				faults = byName{"owner": faults}
			}
			err := validate.Do(t.Context(), app, asking{faults})
			if e, _ := errors.AsType[*weft.Error](err); e.Code != code || strings.Contains(fmt.Sprint(e.Message, e.Fields), "dial") {
				t.Errorf("got the code %q and the message %q, want %q without the cause", e.Code, e.Message, code)
			}
		}
	}
}
