package values

import (
	"strings"
	"unicode"
)

// GlobalKey is the key of the section that all modules share.
const GlobalKey = "global"

// The endings that make a module's key that of one of its switches.
const (
	enabledSuffix     = "Enabled"
	maintenanceSuffix = "Maintenance"
)

// KeyOf gives the key of a module's values: edgeProxy for edge-proxy.
func KeyOf(name string) string {
	var key strings.Builder
	for i, word := range words(name) {
		letters := []rune(word)
		if i > 0 {
			letters[0] = unicode.ToUpper(letters[0])
		}
		key.WriteString(string(letters))
	}
	return key.String()
}

// NameOf gives the module that a key stands for. A module's name is valid only if NameOf(KeyOf(name)) gives it back.
func NameOf(key string) string { return strings.Join(words(key), "-") }

// words splits a name or a key, and gives the parts in lower case.
func words(text string) []string {
	letters := []rune(text)
	at := func(i int) rune {
		if i < 0 || i >= len(letters) {
			return 0
		}
		return letters[i]
	}
	var spaced strings.Builder
	for i, r := range letters {
		before, after := at(i-1), at(i+1)
		switch {
		case r == '-', r == '_', r == '.' && (!unicode.IsDigit(before) || !unicode.IsDigit(after)):
			r = ' '
		case unicode.IsUpper(r) && (unicode.IsLower(before) || unicode.IsDigit(before) || unicode.IsUpper(before) && unicode.IsLower(after)):
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
}
