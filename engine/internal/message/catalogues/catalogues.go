// Package catalogues holds the engine's messages, a directory per language and a file per topic.
// The WASM does not import it: the build merges each directory into one file, which loads beside the WASM.
package catalogues

import (
	"embed"
	"encoding/json"
	"io/fs"

	"github.com/dagtime/dagtime/engine/internal/message"
)

//go:embed */*.json
var files embed.FS

// Load merges a language's files. They are part of the program, so a broken one panics.
func Load(language string) message.Catalogue {
	catalogue := message.Catalogue{}
	names, _ := fs.Glob(files, language+"/*.json")
	for _, name := range names {
		data, _ := files.ReadFile(name)
		if err := json.Unmarshal(data, &catalogue); err != nil {
			panic(name + ": " + err.Error())
		}
	}
	return catalogue
}
