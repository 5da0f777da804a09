package httpx

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestEveryMessageIsTranslatedWithItsBlanks(t *testing.T) {
	source, err := os.ReadFile("messages.go")
	messages := regexp.MustCompile(`Msg\w+ += "(.*)"`).FindAllStringSubmatch(string(source), -1)
	if len(messages) == 0 {
		t.Fatal("no messages:", err)
	}
	blanks := regexp.MustCompile(`\{\w+\}`)
	for _, m := range messages {
		if got := Chinese()[m[1]]; got == "" || !slices.Equal(blanks.FindAllString(got, -1), blanks.FindAllString(m[1], -1)) {
			t.Errorf("%q is translated as %q", m[1], got)
		}
	}
}
