// Command refresh rewrites the engine's zone data from an IANA release. It needs zic.
// Run it in the repository root:
//
//	go run ./engine/internal/tz/refresh /usr/share/zoneinfo/tzdata.zi
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"strings"
)

const dataDirectory = "engine/internal/tz/data/"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./engine/internal/tz/refresh TZDATA.ZI")
	}
	if err := refreshData(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func refreshData(source string) (err error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	var release string
	if _, err := fmt.Sscanf(string(text), "# version %s", &release); err != nil {
		return fmt.Errorf("%s has no version line: %w", source, err)
	}
	compiled, err := os.MkdirTemp("", "zones")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(compiled)) }()
	if output, err := exec.Command("zic", "-b", "slim", "-d", compiled, source).CombinedOutput(); err != nil {
		return fmt.Errorf("zic: %w: %s", err, output)
	}
	return writeData(release, os.DirFS(compiled))
}

// writeData stores each distinct file once.
func writeData(release string, compiled fs.FS) error {
	var distinct []string
	names := map[string][]string{}
	err := fs.WalkDir(compiled, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "Factory" {
			return err
		}
		data, err := fs.ReadFile(compiled, name)
		file := string(data)
		if names[file] == nil {
			distinct = append(distinct, file)
		}
		names[file] = append(names[file], name)
		return err
	})
	if err != nil {
		return err
	}
	index := []byte(release + "\n")
	for _, file := range distinct {
		index = fmt.Appendln(index, len(file), strings.Join(names[file], " "))
	}
	return errors.Join(
		os.WriteFile(dataDirectory+"index.txt", index, 0o644),
		os.WriteFile(dataDirectory+"zones.tzif", []byte(strings.Join(distinct, "")), 0o644),
	)
}
