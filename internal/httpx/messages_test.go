package httpx

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestEveryPackagesMessagesAreTranslatedWithTheirBlanks(t *testing.T) {
	messages, chinese := builtInMessages(t), Chinese()
	blanks := regexp.MustCompile(`\{\w+\}|` + verb.String())
	for message, where := range messages {
		if got := chinese[message]; got == "" || !slices.Equal(blanks.FindAllString(got, -1), blanks.FindAllString(message, -1)) {
			t.Errorf("%s: %q is translated as %q; fix Chinese in internal/httpx/messages.go", where, message, got)
		}
	}
	for message := range chinese {
		if messages[message] == "" {
			t.Errorf("%q is translated, but no package says it", message)
		}
	}
}

// builtInMessages reads the module's source for what clients may be told, and where.
func builtInMessages(t *testing.T) map[string]string {
	const root = "../.."
	messages := map[string]string{}
	err := filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		_, noModule := os.Stat(filepath.Join(dir, "go.mod"))
		if name := entry.Name(); dir != root && (noModule == nil || name[0] == '.' || name == "testdata" || name == "fixture" || strings.HasSuffix(name, "test")) {
			return filepath.SkipDir
		}
		if dir == filepath.Join(root, "console") { // it answers operators itself, and its pages are in English
			return filepath.SkipDir
		}
		for _, message := range messagesOf(t, dir) {
			if verb.ReplaceAllString(message, "") != "" { // or it has no words of its own
				messages[message] = dir
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return messages
}

// messagesOf returns a package's Msg constants, and the constant messages of its coded errors.
func messagesOf(t *testing.T, dir string) (messages []string) {
	constants, said := map[string]ast.Expr{}, []ast.Expr{}
	say := func(code, message ast.Expr) {
		if code == nil || nameOf(code) != "Internal" {
			said = append(said, message)
		}
	}
	visit := func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.ValueSpec:
			for i, value := range n.Values {
				if constants[n.Names[i].Name] = value; strings.HasPrefix(n.Names[i].Name, "Msg") || strings.HasPrefix(n.Names[i].Name, "msg") {
					say(nil, value)
				}
			}
		case *ast.CallExpr:
			if name := nameOf(n.Fun); (name == "Errorf" || name == "Wrap") && len(n.Args) > 1 {
				say(n.Args[0], n.Args[1])
			} else if name == "BadField" {
				say(nil, n.Args[0])
			}
		case *ast.CompositeLit:
			if name := nameOf(n.Type); name == "Error" || name == "Refusal" {
				say(fieldOf(n, "Code"), fieldOf(n, "Message"))
			}
		}
		return true
	}
	names, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, visit)
	}
	for _, e := range said {
		if message := textOf(e, constants); message != "" {
			messages = append(messages, message)
		}
	}
	return messages
}

func nameOf(e ast.Expr) string {
	return strings.TrimPrefix(strings.TrimPrefix(types.ExprString(e), "weft."), "httpx.")
}

func fieldOf(literal *ast.CompositeLit, name string) ast.Expr {
	for _, element := range literal.Elts {
		if field, ok := element.(*ast.KeyValueExpr); ok && nameOf(field.Key) == name {
			return field.Value
		}
	}
	return nil
}

// textOf takes a sum's unknown parts as empty, so that such a message has no translation.
func textOf(e ast.Expr, constants map[string]ast.Expr) (text string) {
	switch e := e.(type) {
	case *ast.BasicLit:
		text, _ = strconv.Unquote(e.Value)
	case *ast.Ident:
		text = textOf(constants[e.Name], constants)
	case *ast.BinaryExpr:
		text = textOf(e.X, constants) + textOf(e.Y, constants)
	}
	return text
}
