package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const configFileName = "pyproject.toml"

// config is the table [tool.dagtime]. Its paths are relative to directory.
type config struct {
	Airflow        string              `toml:"airflow"`
	Timezone       string              `toml:"timezone"`
	Language       string              `toml:"lang"`
	BaseURL        string              `toml:"base-url"`
	DAGDirectories []string            `toml:"dag-directories"`
	ImportRoots    []string            `toml:"import-roots"`
	Env            map[string]string   `toml:"env"`
	Variables      map[string]string   `toml:"variables"`
	Unset          []string            `toml:"unset"`
	FailOn         string              `toml:"fail-on"`
	Ignore         []string            `toml:"ignore"`
	PerFileIgnores map[string][]string `toml:"per-file-ignores"`

	// displayPath is empty if there is no configuration. directory is relative to the project's root.
	displayPath, directory string
}

func (c *config) formatKey(key string) string { return c.displayPath + ": tool.dagtime." + key }

// selectValue returns flagValue, or else configValue, and the label for an error in it. key names both.
func (c *config) selectValue(flagValue, configValue, key string) (value, label string) {
	if flagValue != "" {
		return flagValue, "--" + key
	}
	return configValue, c.formatKey(key)
}

// resolvePath converts a path or a glob in c to one that is relative to the project's root.
func (c *config) resolvePath(name string) string {
	return path.Join(c.directory, strings.ReplaceAll(name, `\`, "/"))
}

// loadConfig returns the configuration in --config, or else in the nearest pyproject.toml of s that has one.
func (a *app) loadConfig(s *source) (*config, error) {
	if a.flags.configFile != "" {
		return a.loadConfigFlag(s)
	}
	for directory := s.findCommonDirectory(); ; directory = path.Dir(directory) {
		name := path.Join(directory, configFileName)
		data, err := fs.ReadFile(s.fsys, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, a.newPathError(s.formatPath(name), err)
		}
		c, err := a.decodeConfig(data, s.formatPath(name))
		switch {
		case err != nil:
			return nil, err
		case c != nil:
			c.directory = directory
			return c, nil
		case directory == ".":
			return &config{}, nil
		}
	}
}

// loadConfigFlag reads --config. Its paths are relative to the root of s, unless the file itself is under that root.
func (a *app) loadConfigFlag(s *source) (*config, error) {
	file := a.flags.configFile
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, labelError("--config", a.newPathError(file, err))
	}
	c, err := a.decodeConfig(data, file)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return nil, labelError("--config", a.newError("cli.error.no_config", "path", file))
	}
	c.directory, _ = s.convertPath(filepath.Dir(file))
	return c, nil
}

// decodeConfig returns nil if data has no [tool.dagtime].
func (a *app) decodeConfig(data []byte, displayPath string) (*config, error) {
	text := strings.TrimPrefix(string(data), "\ufeff")
	if !strings.Contains(text, "dagtime") {
		return nil, nil // Another tool's syntax error is irrelevant.
	}
	var untyped struct {
		Tool struct{ Dagtime map[string]any }
	}
	var typed struct{ Tool struct{ Dagtime config } }
	if err := toml.Unmarshal([]byte(text), &untyped); err != nil || untyped.Tool.Dagtime == nil {
		return nil, locateTOMLError(displayPath, err)
	}
	c := &typed.Tool.Dagtime
	c.displayPath = displayPath
	for _, key := range slices.Sorted(maps.Keys(untyped.Tool.Dagtime)) {
		if err := a.validateConfigEntry(key, untyped.Tool.Dagtime[key]); err != nil {
			return nil, labelError(c.formatKey(key), err)
		}
	}
	return c, locateTOMLError(displayPath, toml.Unmarshal([]byte(text), &typed))
}

// validateConfigEntry replaces the TOML library's errors, which name Go types, and which strict decoding would also
// return for other tools' tables.
func (a *app) validateConfigEntry(key string, value any) error {
	var keys []string
	for field := range reflect.TypeFor[config]().Fields() {
		if field.Tag.Get("toml") == key && !hasType(value, field.Type) {
			return a.newError("cli.error.config_type", "example", key+" = "+formatExample(field.Type))
		}
		if field.IsExported() {
			keys = append(keys, field.Tag.Get("toml"))
		}
	}
	return a.requireExactChoice(key, keys)
}

// hasType reports whether a decoded TOML value fits expected, which is made of strings, slices and maps.
func hasType(value any, expected reflect.Type) bool {
	isMismatch := func(element any) bool { return !hasType(element, expected.Elem()) }
	switch value := value.(type) {
	case []any:
		return expected.Kind() == reflect.Slice && !slices.ContainsFunc(value, isMismatch)
	case map[string]any:
		return expected.Kind() == reflect.Map && !slices.ContainsFunc(slices.Collect(maps.Values(value)), isMismatch)
	}
	return reflect.TypeOf(value) == expected
}

func formatExample(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "[" + formatExample(t.Elem()) + "]"
	case reflect.Map:
		return `{ "…" = ` + formatExample(t.Elem()) + " }"
	}
	return `"…"`
}

func locateTOMLError(displayPath string, err error) error {
	if decodeError, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeError.Position()
		return fmt.Errorf("%s:%d: %w", displayPath, line, err)
	}
	return labelError(displayPath, err)
}
