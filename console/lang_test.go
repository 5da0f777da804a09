package console

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/console/internal/lang"
)

// englishTexts returns what the console says: in its templates, its tables and its errors.
func englishTexts(t *testing.T) []string {
	texts := slices.Concat(slices.Collect(maps.Values(outcomes)), slices.Collect(maps.Values(refusals)), []string{failedRequest})
	for _, p := range pages {
		texts = append(texts, p.Title, p.Scope.Label)
	}
	for _, kind := range policyKinds {
		for _, f := range kind.figures {
			texts = append(texts, f.name)
		}
	}
	templates, _ := fs.Glob(assets, "assets/*.html")
	for _, name := range templates {
		source, _ := assets.ReadFile(name)
		for _, m := range regexp.MustCompile(`\[\[(.+?)\]\]`).FindAllSubmatch(source, -1) {
			texts = append(texts, string(m[1]))
		}
	}
	files, _ := filepath.Glob("*.go")
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if text, ok := textOfCall(node); ok {
				texts = append(texts, regexp.MustCompile(`%[.\d\[\]]*[qsd]`).ReplaceAllString(text, "%s"))
			}
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func textOfCall(node ast.Node) (string, bool) {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return "", false
	}
	function, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return "", false
	}
	i, ok := map[string]int{"Errorf": 1, "Wrap": 1, "chart": 0, "Text": 0}[function.Sel.Name]
	if !ok || i >= len(call.Args) {
		return "", false
	}
	literal, ok := call.Args[i].(*ast.BasicLit)
	if !ok {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil
}

func TestEveryTextHasChineseWithTheSameParts(t *testing.T) {
	chinese, parts := lang.All().For("zh"), regexp.MustCompile(`\{\{.*?\}\}|<code>.*?</code>|%(\[\d\])?s`)
	count := func(text string) int { return len(parts.FindAllString(text, -1)) }
	for _, english := range englishTexts(t) {
		if text := chinese.Text(english); text == english || count(text) != count(english) {
			t.Errorf("%s\t%s", english, text)
		}
	}
}

func TestTheBrowserChoosesTheLanguage(t *testing.T) {
	for accept, want := range map[string]string{
		"": "en", "zh-CN,zh;q=0.9,en;q=0.8": "zh-Hans", "ZH-tw": "zh-Hans", "en-US,zh;q=0.9": "en", "fr,zh;q=0.5": "zh-Hans", "zh;q=0": "en", ";;": "en",
	} {
		if got := lang.All().For(accept).Tag; got != want {
			t.Errorf("%q: got %s, want %s", accept, got, want)
		}
	}
}
