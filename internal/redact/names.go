package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Names is a set of names in which letter case and punctuation do not count.
type Names struct{ folded []string }

// NewNames returns the set of the given names.
func NewNames(names ...string) (set Names) {
	for _, name := range names {
		set.folded = append(set.folded, fold(name))
	}
	return set
}

// Has reports whether the name is in the set.
func (n Names) Has(name string) bool {
	return len(n.folded) > 0 && slices.Contains(n.folded, fold(name))
}

// fold keeps the letters and digits of a name, in lower case.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// secretParts make a name secret wherever in it they stand.
var secretParts = strings.Fields(`
	passw passphrase passcode pwd secret token credential authorization cookie mnemonic
	apikey appkey accesskey privatekey privkey signingkey encryptionkey masterkey sessionkey sessionid
	aeskey signkey encryptkey mchkey apiv2key apiv3key
	newpass oldpass userpass cardnumber creditcard smscode authcode verifycode verificationcode recoverycode securitycode
	密码 密碼 口令 密钥 秘钥 私钥 令牌 验证码`)

// secretWords are too short for that: they must be a word of the name.
var secretWords = strings.Fields("pass pw psw pswd pin otp totp cvv cvc ssn jwt salt sig signature bearer")

func isSecret(name string) bool {
	folded := strings.Replace(fold(name), "secretar", "-ecretar", 1) // so that "secretary" does not match
	if folded == "auth" || slices.ContainsFunc(secretParts, func(part string) bool { return strings.Contains(folded, part) }) {
		return true
	}
	return hasWord(name, secretWords)
}

func hasWord(name string, words []string) bool {
	for start, i := 0, 1; i <= len(name); i++ {
		if i < len(name) && !startsWord(name, i) {
			continue
		}
		if isOneOf(words, name[start:i]) {
			return true
		}
		start = i
	}
	return false
}

// measure matches the words by which a name says that it is about secrets, and holds none.
// They are at an end, unlike the "time" of oneTimePassword.
var measure = regexp.MustCompile(`^(?:max|min|num|total)(?:[^a-z]|$)|^(?:Max|Min|Num|Total)[^a-z]|^(?:MAX|MIN|NUM|TOTAL)_|(?:次数|数量|长度|时间|天数|有效期)$`)

var lastMeasures = strings.Fields(`max min count total length len size limit rate score tokens used usage remaining
	attempts retries errors ttl timeout expires expiry expire age at in time date days hours minutes seconds version`)

func measures(name string) bool {
	last := len(name) - 1
	for last > 0 && !startsWord(name, last) {
		last--
	}
	return isOneOf(lastMeasures, name[max(last, 0):]) || measure.MatchString(name)
}

// quantity matches a number, a time or a duration, as JSON or as text.
var quantity = regexp.MustCompile(`^"?-?\d[-+.:\d TZhmsµne]*"?$`)

// isHarmless reports whether a value cannot be the secret that its name suggests. It is a
// switch, or a quantity whose name says what it measures.
func isHarmless(name, value string) bool {
	if inList := strings.Trim(value, "[]"); !hasSuffixFold(name, "tokens") { // as a form has each value
		value = inList
	}
	switch strings.Trim(value, `"`) {
	case "true", "false":
		return true
	}
	return quantity.MatchString(value) && measures(name)
}

// confirmations name the field in which a form has its password typed again.
var confirmations = strings.Fields("confirm confirmation repeat retype again verify")

func isConfirmation(name string) bool { return isOneOf(confirmations, name) }

func isOneOf(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return len(w) == len(word) && strings.EqualFold(w, word) })
}

// startsWord splits "userPINCode2" before P, C and 2.
func startsWord(name string, i int) bool {
	before, c := name[i-1], name[i]
	if !isLetter(before) || !isLetter(c) {
		return true
	}
	return c <= 'Z' && (before >= 'a' || i+1 < len(name) && name[i+1] >= 'a')
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
