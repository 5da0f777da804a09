// Package validate checks a method's arguments before it runs.
//
//	//weft:validate
//	func (o *Orders) doPlace(ctx context.Context, order Order) error { … }
//
// It calls each parameter's Validate method, and the function that [Use] has given to the App.
// A refusal is one [weft.Error], with the code Invalid and all the fields at fault.
package validate

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/weft/weft"
)

// Stage is after auth, and before a limit counts the call.
const Stage = weft.StageValidate

// A Func checks a pointer to a struct. The method StructCtx of go-playground/validator is one.
//
// It refuses the value with an error of that library or of protovalidate, or one whose code is
// Invalid, such as [weft.BadField] returns. Any other error means that the check itself has failed.
type Func func(ctx context.Context, value any) error

// Use has //weft:validate call check for each argument that is a struct, and each struct in one
// that is a slice or a map.
func Use(check Func) weft.Option {
	return func(app *weft.App) error {
		if check == nil {
			return errors.New("validate: Use was given no function")
		}
		return weft.Provide(app, "", check)
	}
}

// Options are the arguments of //weft:validate, which has none.
type Options struct{}

// Aspect is //weft:validate. It refuses a call whose arguments fail their checks.
func Aspect(site *weft.Site, _ Options) error {
	args, _ := site.Types()
	general, _ := weft.Lookup[Func](site.App(), "")
	type parameter struct {
		index int
		name  string
		check check
	}
	var parameters []parameter
	for field := range args.Fields() {
		name := field.Tag.Get("weft")
		check, err := checkFor(field.Type, general, 0)
		if err != nil {
			return fmt.Errorf("the parameter %s: %w", name, err)
		}
		if check != nil {
			parameters = append(parameters, parameter{field.Index[0], name, check})
		}
	}
	if parameters == nil {
		return errors.New("no parameter can be checked; give one's type the method Validate() error, or pass validate.Use to weft.New and take a struct")
	}
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			var found findings
			values := reflect.ValueOf(args).Elem()
			for _, p := range parameters {
				p.check(ctx, values.Field(p.index), place{name: p.name}, &found)
			}
			if err := found.err(); err != nil {
				return err
			}
			return next(ctx, args, result)
		}
	})
	return nil
}

// Do checks one value as the directive does.
func Do(ctx context.Context, app *weft.App, value any) error {
	general, _ := weft.Lookup[Func](app, "")
	check, err := checkFor(reflect.TypeOf(value), general, 0)
	if check == nil {
		return fmt.Errorf("validate: %T cannot be checked: %w", value, errors.Join(err, errors.New("give it the method Validate() error, or pass validate.Use to weft.New")))
	}
	var found findings
	check(ctx, reflect.ValueOf(value), place{}, &found)
	return found.err()
}
