// Package suggest finds the word that someone probably meant.
package suggest

import "strings"

// Nearest returns the known word that is closest to word, if one is close enough to be a slip:
// letter case aside, at most one edit for every three letters, and three in all. Failing that,
// it returns one that word abbreviates or extends. Of equally close words the first wins.
func Nearest(word string, known []string) (string, bool) {
	lower := strings.ToLower(word)
	letters := []rune(lower)
	best, found, limit := "", false, min(max(len(letters)/3, 1), 3)
	for _, candidate := range known {
		other := []rune(strings.ToLower(candidate))
		if max(len(other)-len(letters), len(letters)-len(other)) > limit {
			continue
		}
		if d := distance(letters, other); d <= limit && d < max(len(letters), len(other)) {
			best, found, limit = candidate, true, d-1
		}
	}
	if found {
		return best, true
	}
	const shortestStem = 4
	for _, candidate := range known {
		other := strings.ToLower(candidate)
		if min(len(lower), len(other)) >= shortestStem && (strings.HasPrefix(other, lower) || strings.HasPrefix(lower, other)) {
			return candidate, true
		}
	}
	return "", false
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
