package gitfs

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"testing/fstest"
)

const setupScript = `
commit() { git init -q && git add -A && git -c user.name=test -c user.email=t@example.com commit -qm test; }
mkdir -p dags/team module links
printf a > 'dags/team/a b.py'
(cd module && printf m > m.py && commit)
ln -s ../dags/team links/team && ln -s .. links/parent && ln -s self links/self && ln -s ../../x links/outside
commit
printf changed > 'dags/team/a b.py'
`

func TestFS(t *testing.T) {
	setup := exec.Command("sh", "-ec", setupScript)
	setup.Dir, setup.Env = t.TempDir(), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	fsys, err := Open(t.Context(), setup.Dir, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	defer fsys.Close()
	dags, _ := fs.Sub(fsys, "dags")
	if err := fstest.TestFS(dags, "team/a b.py"); err != nil {
		t.Error(err)
	}
	for name, expected := range map[string]string{
		"dags/team/a b.py": "a", "links/team/a b.py": "a", "module/m.py": "m",
	} {
		if actual, err := fs.ReadFile(fsys, name); string(actual) != expected {
			t.Errorf("%s contains %q (%v), expected %q", name, actual, err, expected)
		}
	}
	for name, expected := range map[string]error{
		"links/parent": syscall.ELOOP, "links/self": syscall.ELOOP, "links/outside": fs.ErrNotExist,
		"x": fs.ErrNotExist,
	} {
		if _, err := fs.Stat(fsys, name); !errors.Is(err, expected) {
			t.Errorf("the error for %s is %v, expected %v", name, err, expected)
		}
	}
}
