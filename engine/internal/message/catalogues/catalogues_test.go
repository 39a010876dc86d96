package catalogues

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

var literalID = regexp.MustCompile(`message\.(?:New|NewFieldError)\(\s*"([^"]+)"\s*[,)]`)

func TestEveryIDInTheSourceHasEnglishText(t *testing.T) {
	english, source := Load("en"), os.DirFS("../../..")
	err := fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		code, err := fs.ReadFile(source, path)
		for _, match := range literalID.FindAllSubmatch(code, -1) {
			if english[string(match[1])] == "" {
				t.Errorf("%s references %q, which no English catalogue file has", path, match[1])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
