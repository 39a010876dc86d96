package message

import "strings"

// FindNearest returns the element of names with the smallest edit distance to input, or "" if none is close enough.
func FindNearest(input string, names []string) string {
	best, minDistance := "", len(input)/3+2
	for _, name := range names {
		if difference := len(name) - len(input); difference >= minDistance || -difference >= minDistance {
			continue
		}
		count := computeEditDistance(strings.ToLower(input), strings.ToLower(name))
		if count < minDistance && count < len(name) {
			best, minDistance = name, count
		}
	}
	return best
}

// computeEditDistance returns the Levenshtein distance between a and b, in bytes.
func computeEditDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
