// Package words tests membership in lists of words that whitespace separates. Such a list is one string constant, which
// adds less to the WASM than a slice or a map does.
package words

import "strings"

// Contains reports whether word is one of the words in list.
func Contains(list, word string) bool {
	for offset := 0; word != ""; {
		index := strings.Index(list[offset:], word)
		if index < 0 {
			break
		}
		start, end := offset+index, offset+index+len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsAny(word, " \t\n")
		}
		offset = start + 1
	}
	return false
}

// NewSet returns the words in list as a set.
func NewSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
