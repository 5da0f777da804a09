package gen

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// An argument is a name that a directive accepts.
type argument struct {
	name     string       // in lower case
	fields   []*types.Var // of the options; the first that can take the value gets it
	required bool
	inherit  bool       // a method's directive that leaves it out has the value of its type's
	params   *types.Var // the key field that defaults to all parameters, or nil
}

// readOptions finds the aspect's arguments in the fields of its options.
func (a *aspect) readOptions() error {
	options := a.options.Underlying().(*types.Struct)
	a.flags = map[string][]string{}
	for i := range options.NumFields() {
		field, tag := options.Field(i), reflect.StructTag(options.Tag(i)).Get("weft")
		if tag == "-" || !field.Exported() && field.Name() != "_" {
			continue
		}
		words := strings.Split(tag, ",")
		arg := &argument{}
		if field.Exported() {
			arg = a.addArgument(cmp.Or(words[0], field.Name()))
			arg.fields = append(arg.fields, field)
		}
		for _, flag := range words[1:] {
			switch {
			case flag == "required" && field.Exported():
				arg.required = true
			case flag == "inherit" && field.Exported():
				arg.inherit = true
			case flag == "params" && keyInput(field.Type()) != nil:
				arg.params = field
			case flag == "repeatable" && !field.Exported():
				a.repeatable = true
			case slices.Contains(dataFlags, flag):
				a.flags[flag] = append(a.flags[flag], arg.name)
			default:
				return faultf("the options of %s have the flag %q on field %s", a.name, flag, field.Name()).
					fixf("in its weft tag use required, inherit, stores, nostore, keys, nokey, json, params (on a key.Template) or repeatable (on a blank field)")
			}
		}
	}
	return nil
}

func (a *aspect) addArgument(name string) *argument {
	arg := a.argument(name)
	if arg == nil {
		arg = &argument{name: strings.ToLower(name)}
		a.arguments = append(a.arguments, arg)
	}
	return arg
}

// argument returns the argument of the given name, in any letter case, or nil.
func (a *aspect) argument(name string) *argument {
	if i := slices.IndexFunc(a.arguments, func(arg *argument) bool { return strings.EqualFold(arg.name, name) }); i >= 0 {
		return a.arguments[i]
	}
	return nil
}

func (a *aspect) unknownArgument(name string) error {
	unknown := faultf("%s has no argument %s", a.name, name)
	if len(a.arguments) == 0 {
		return unknown.fixf("remove it, since %s takes none", a.name)
	}
	var choices []string
	for _, arg := range a.arguments {
		choices = append(choices, arg.name)
	}
	return unknown.fixf("%s", suggest(name, choices))
}
