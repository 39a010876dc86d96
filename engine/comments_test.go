package engine

import (
	"slices"
	"strings"
	"testing"
)

const commentedSource = `# a
x = "# not a comment"  # b
with DAG(
    """
    # not a comment
    """,  # c
):
    # d

    @task
    def f():  # e
        pass
y = 1  # f`

func TestListComments(t *testing.T) {
	expected := []Comment{
		{"# a", 1, 2, 2}, {"# b", 2, 2, 2}, {"# c", 6, 3, 7}, {"# d", 8, 10, 11}, {"# e", 11, 10, 11},
		{"# f", 13, 13, 13},
	}
	for _, source := range []string{commentedSource, "\ufeff" + strings.ReplaceAll(commentedSource, "\n", "\r\n")} {
		if actual := ListComments(source); !slices.Equal(actual, expected) {
			t.Errorf("ListComments(%q) = %v, expected %v", source, actual, expected)
		}
	}
}

func FuzzListComments(f *testing.F) {
	f.Add(commentedSource)
	f.Add("f('''\n# a")
	f.Fuzz(func(t *testing.T, source string) {
		for _, comment := range ListComments(source) {
			if comment.Line < 1 || comment.FirstLine > comment.LastLine {
				t.Errorf("%q has the comment %v", source, comment)
			}
		}
	})
}
