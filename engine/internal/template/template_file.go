package template

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/scenario"
)

// isTemplateFilePath reports whether source ends with one of the template_ext in task.Attributes. Airflow does not
// render such a source: it loads the file with that literal name.
func isTemplateFilePath(task *scenario.Task, source string) bool {
	if task == nil || !bytes.Contains(task.Attributes, []byte(`"template_ext"`)) {
		return false
	}
	var attributes struct {
		Extensions []string `json:"template_ext"`
	}
	err := json.Unmarshal(task.Attributes, &attributes)
	isSuffix := func(extension string) bool { return strings.HasSuffix(source, extension) }
	return err == nil && slices.ContainsFunc(attributes.Extensions, isSuffix)
}
