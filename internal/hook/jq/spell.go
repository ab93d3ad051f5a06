package jq

import "bytes"

// respelled maps gojq's spelling of a character to that of shell-operator's contexts.
var respelled = map[string]string{
	"<": `\u003c`, ">": `\u003e`, "&": `\u0026`, "\u2028": `\u2028`, "\u2029": `\u2029`,
	`\b`: `\u0008`, `\f`: `\u000c`, `\u007f`: "\x7f", `\ufffd`: "\ufffd",
}

// respell rewrites gojq's JSON, with the same values, so that a hook that hashes its context gets the digest that it always got.
func respell(text []byte) []byte {
	var out []byte
	copied, inString := 0, false
	for i, size := 0, 0; i < len(text); i += size {
		size = 1
		var with string
		switch rest := text[i:]; rest[0] {
		case '"':
			inString = !inString
		case '\\':
			if size = len(`\n`); rest[1] == 'u' {
				size = len(`\u0000`)
			}
			with = respelled[string(rest[:size])]
		case '<', '>', '&':
			with = respelled[string(rest[:size])]
		case "\u2028"[0]:
			size = len("\u2028")
			with = respelled[string(rest[:size])]
		case '-': // An exponent has two digits at least.
			if !inString && i > 0 && text[i-1] == 'e' && len(rest)-len(bytes.TrimLeft(rest[1:], "0123456789")) == len("-7") {
				with = "-0"
			}
		}
		if with != "" {
			out, copied = append(append(out, text[copied:i]...), with...), i+size
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}
