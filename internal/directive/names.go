package directive

import (
	"go/ast"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// BodyPrefix turns the name of a method into that of its body.
const BodyPrefix = "do"

var predeclared = strings.Fields("any bool byte complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr")

// MethodName returns "Get" for "doGet", and whether the name is one that a body
// can have.
func MethodName(body string) (string, bool) {
	name, ok := strings.CutPrefix(body, BodyPrefix)
	r, _ := utf8.DecodeRuneInString(name)
	return name, ok && unicode.IsLetter(r) && !unicode.IsLower(r)
}

// FieldTypeFor returns the usual name for the type of a type's weft field:
// usersWeft for Users, apiKeysWeft for APIKeys.
func FieldTypeFor(typeName string) string { return Unexported(typeName) + "Weft" }

// Capitalised returns the name with its first letter in upper case.
func Capitalised(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}

// Unexported lowers a name's leading capitals: users for Users, httpClient for
// HTTPClient.
func Unexported(exported string) string {
	name := []rune(exported)
	for i := 0; i < len(name) && unicode.IsUpper(name[i]); i++ {
		if i > 0 && i+1 < len(name) && unicode.IsLower(name[i+1]) {
			break
		}
		name[i] = unicode.ToLower(name[i])
	}
	return string(name)
}

// ReceiverName returns the name of a method's receiver type, or "".
func ReceiverName(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return ""
	}
	return pointeeName(fn.Recv.List[0].Type)
}

// pointeeName is baseName, but also returns "T" for *T.
func pointeeName(t ast.Expr) string {
	if star, ok := ast.Unparen(t).(*ast.StarExpr); ok {
		t = star.X
	}
	return baseName(t)
}

// baseName returns "T" for T and T[...], and "" for any other type.
func baseName(t ast.Expr) string {
	switch t := ast.Unparen(t).(type) {
	case *ast.Ident:
		return t.Name
	case *ast.IndexExpr:
		return baseName(t.X)
	case *ast.IndexListExpr:
		return baseName(t.X)
	}
	return ""
}

// fieldNamed returns the field that a struct type declares under the name, or nil.
func fieldNamed(spec *ast.TypeSpec, name string) *ast.Field {
	for _, field := range spec.Type.(*ast.StructType).Fields.List {
		if slices.ContainsFunc(field.Names, func(id *ast.Ident) bool { return id.Name == name }) {
			return field
		}
	}
	return nil
}
