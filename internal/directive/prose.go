package directive

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A mention is a line that starts with "weft", or a typo of it, and a name. It is either a
// mistyped directive or prose.
type mention struct {
	marked    bool   // it has a sign in front, as an annotation has
	word      string // "weft", or its typo
	separator string
	name      string
	rest      string
}

const afterWord = `([A-Za-z]\w*(?:\.\w+)?)(.*)`

var (
	// In order: the word itself; a typo of it before a colon; and one before anything else.
	mentions = []*regexp.Regexp{
		regexp.MustCompile(`^((?i:weft))([^\pL\pN]+)` + afterWord),
		regexp.MustCompile(`^(\S.{1,4}?)(\s*:[^\pL\pN]*)` + afterWord),
		regexp.MustCompile(`^(\S.{3,4})(\s*:[^\pL\pN]*)` + afterWord),
		regexp.MustCompile(`^((?i:weft))(\pN?)` + afterWord),
		regexp.MustCompile(`^(\pL{3,5})([\s.;]+)` + afterWord),
	}
	mark         = regexp.MustCompile(`^(?:go:|[/@+#!:\\]\s?)+`)
	hasArguments = regexp.MustCompile(`^[\s(:,;]*\w+\s*=`)
	isRemark     = regexp.MustCompile(`^\s*(?:$|//|/\*|#|--)`)
	isLabel      = regexp.MustCompile(`^\s*[(\p{Han}]`) // a remark without a sign

	// ownWords follow "weft" in prose: its commands, and the ends of its packages' names.
	ownWords  = strings.Fields("gen check explain fix vet cron version test s generated")
	realWords = strings.Fields("left west wet heft deft wept welt")
	// joiners go on with a sentence. Chinese has no spaces, so its joiners count as prefixes and suffixes.
	joiners = strings.Fields(`a an the and or but so as of on in at to by with without from into than that which who whose when if unless because like
		is are was were has have had does do did can cannot may must should will would no around see use uses package e.g. i.e.`)
	adverbs = strings.Fields("only already also never always just still")
	// One character is too little where it also begins or ends ordinary words, as in 用户, 会员 and 调用.
	chineseJoiners = strings.Fields("是 的 和 与 及 或 由 将 把 会将 会把 会在 用于 用来 可以 表示 指令 负责 保证 参见 详见 例如 比如 通过 加上 添加 不需要")
)

// meantDirective returns the name of the directive that a line was meant as. It gives the
// same answer whether or not gofmt has put a space before the line.
func meantDirective(line, previous string, attached bool) (name string, meant bool) {
	if strings.HasPrefix(line, "//") || !strings.ContainsAny(line, "wWfFｗＷｆＦ") {
		return "", false // it is commented out, or plain prose
	}
	line = strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r): // invisible
			return -1
		case unicode.IsSpace(r):
			return ' '
		case '！' <= r && r <= '～': // full-width
			return r - '！' + '!'
		}
		return r
	}, line[:min(len(line), 200)])
	text := strings.TrimSpace(mark.ReplaceAllString(strings.TrimSpace(line), ""))
	for _, pattern := range mentions {
		if parts := pattern.FindStringSubmatch(text); parts != nil && Distance(strings.ToLower(parts[1]), "weft") <= 1 {
			m := mention{text != line, strings.ToLower(parts[1]), parts[2], parts[3], parts[4]}
			return strings.ToLower(m.name), m.isMeant(previous, attached)
		}
	}
	return "", false
}

func (m mention) isMeant(previous string, attached bool) bool {
	colon, tight, alone := strings.Contains(m.separator, ":"), strings.Trim(m.separator, ":") == "" && m.separator != "", isRemark.MatchString(m.rest)
	switch {
	case slices.Contains(realWords, m.word) && !tight:
		return false
	case hasArguments.MatchString(m.rest):
		return colon || !endsOpen(previous)
	case alone && colon:
		return attached || m.word == "weft" && tight
	case !attached:
		return false
	case tight:
		stops := strings.TrimRight(m.rest, ".。") != m.rest
		endsSentence := stops && (endsOpen(previous) || previous != "" && strings.TrimRight(m.rest, ".。") == "")
		return !continuesSentence(m.rest) && !endsSentence
	case endsOpen(previous):
		return false
	case colon && isLabel.MatchString(m.rest):
		alone = true
	}
	// Not a sentence's last line, such as "weft.App" or "weft gen".
	return alone && m.word == "weft" && (m.marked || unicode.IsLower(rune(m.name[0]))) && !slices.Contains(ownWords, m.name)
}

// endsOpen reports whether a line leaves its sentence unfinished.
func endsOpen(line string) bool {
	return slices.Contains(joiners, strings.ToLower(line[strings.LastIndexByte(line, ' ')+1:])) || strings.HasSuffix(line, ",") ||
		slices.ContainsFunc(chineseJoiners, func(j string) bool { return strings.HasSuffix(line, j) })
}

// continuesSentence reports whether what follows a directive's name makes it the subject of a sentence.
// "checks the caller" does, and "staff only" does not.
func continuesSentence(rest string) bool {
	words := strings.Fields(strings.TrimLeft(rest, ",、"))
	switch {
	case len(words) == 0:
		return false
	case strings.HasPrefix(words[0], "weft:"), slices.ContainsFunc(chineseJoiners, func(j string) bool { return strings.HasPrefix(words[0], j) }):
		return true
	case len(words) == 1:
		return false
	}
	if slices.Contains(adverbs, words[0]) {
		words = words[1:]
	}
	verb := len(words) > 2 && strings.HasSuffix(words[0], "s") && !slices.Contains([]string{"and", "or", "only", "can", "may"}, words[1])
	return verb || strings.HasSuffix(words[0], "n't") || slices.Contains(joiners, words[0])
}
