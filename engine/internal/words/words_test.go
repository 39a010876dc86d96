package words

import "testing"

func TestContainsMatchesOnlyWholeWords(t *testing.T) {
	const list = "dags dag\n\ttask_id"
	set := NewSet(list)
	for word, expected := range map[string]bool{
		"dags": true, "dag": true, "task_id": true, "": false, "task": false, "id": false, "dags dag": false,
	} {
		if Contains(list, word) != expected || set[word] != expected {
			t.Errorf("%q: expected %t", word, expected)
		}
	}
}
