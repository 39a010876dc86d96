package link

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"io"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	// ProjectKey replaces the scenario keys other than `from`. Its value is scenario JSON, compressed with DEFLATE and
	// encoded as unpadded base64url.
	ProjectKey = "project"
	// OmissionsKey lists the Omissions of ProjectKey's scenario.
	OmissionsKey = "project.omits"
	// DisplayZoneKey is the view key of an overview's time zone.
	DisplayZoneKey = "view.timezone"

	// maxProjectBytes leaves space for the view keys.
	maxProjectBytes = MaxBytes - 2<<10
	// maxProjectJSONBytes limits the decompressed value.
	maxProjectJSONBytes = 16 << 20
	// compressionChunkBytes is the input length between two yields.
	compressionChunkBytes = 4 << 10
)

// OverviewTabs are the values of `tab` that select a view of the overview.
var OverviewTabs = []string{"dags", "load", "calendar", "dependencies", "findings", "upgrade"}

// OverviewKeys are the view keys that a shared overview keeps, besides `tab` and DisplayZoneKey.
var OverviewKeys = []string{
	"view.search", "view.sort", "view.dag", "view.load", "view.calendar", "view.day", "view.release", "compare",
}

// Omission is a kind of data that was removed from a project's link. Links store these names.
type Omission string

// The values of Omission.
const (
	OmitsAnswers   Omission = "answers"   // the DAGs and values that depend on an answered variable
	OmitsFunctions Omission = "functions" // the source of callables
	OmitsParams    Omission = "params"    // the params, macros, attributes and Jinja statements of templates
	OmitsTemplates Omission = "templates" // the expressions of templates
	OmitsTasks     Omission = "tasks"     // the tasks that do not connect DAGs, and the edges between tasks
	OmitsFiles     Omission = "files"     // the files that could not be imported
)

// Omissions lists every Omission.
var Omissions = []Omission{OmitsAnswers, OmitsFiles, OmitsFunctions, OmitsParams, OmitsTemplates, OmitsTasks}

// Describe returns the consequence of the omission for a reader of the link.
func (o Omission) Describe() message.Message { return message.New("link.omits." + string(o)) }

// EncodeProject returns the value of ProjectKey for scenarioJSON, or an error if it does not fit in a link.
func EncodeProject(scenarioJSON []byte, yield func()) (string, *message.FieldError) {
	var compressed bytes.Buffer
	fits := func() bool {
		return len(scenarioJSON) <= maxProjectJSONBytes &&
			base64.RawURLEncoding.EncodedLen(compressed.Len()) <= maxProjectBytes
	}
	// The level is valid, and writes to a bytes.Buffer do not fail.
	writer, _ := flate.NewWriter(&compressed, flate.DefaultCompression)
	for start := 0; start < len(scenarioJSON) && fits(); start += compressionChunkBytes {
		_, _ = writer.Write(scenarioJSON[start:min(start+compressionChunkBytes, len(scenarioJSON))])
		yield()
	}
	_ = writer.Close()
	if !fits() {
		return "", checkLength(MaxBytes + 1)
	}
	return base64.RawURLEncoding.EncodeToString(compressed.Bytes()), nil
}

func decodeProject(text string) (*scenario.Scenario, *message.FieldError) {
	decoder := base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(strings.TrimSpace(text)))
	scenarioJSON, err := io.ReadAll(io.LimitReader(flate.NewReader(decoder), maxProjectJSONBytes+1))
	if err != nil {
		return nil, message.NewFieldError("link.bad_project")
	}
	if len(scenarioJSON) > maxProjectJSONBytes {
		return nil, message.NewFieldError("scenario.too_large", "limit", maxProjectJSONBytes>>10)
	}
	s, err := scenario.Decode(scenarioJSON)
	if err != nil {
		return nil, message.AsFieldError(err)
	}
	return s, nil
}

// parseProject sets the result for pairs that contain ProjectKey.
func (r *parser) parseProject(s groupedPairs, pairs []Pair) {
	for _, pair := range pairs {
		key := strings.TrimSpace(pair.Key)
		isAllowed := IsViewKey(key) || slices.Contains([]string{ProjectKey, OmissionsKey, "from", "v"}, key)
		if !isAllowed && pair.Value != "" {
			r.reportError(key, message.NewFieldError("link.not_with_project", "key", scenario.TruncateText(key)))
		}
	}
	for _, name := range input.ParseNames(s.global[OmissionsKey].Value) {
		if !slices.Contains(Omissions, Omission(name)) {
			r.reportError(OmissionsKey, newKeyError(name, "", ""))
		}
		r.Omissions = append(r.Omissions, Omission(name))
	}
	r.parseZones()
	project, err := decodeProject(s.global[ProjectKey].Value)
	if !r.reportError(ProjectKey, err) {
		return
	}
	from, hasFrom := r.parseValue(s.global["from"], field{"from", asInstant}).(tz.Instant)
	if !hasFrom {
		from = r.now
	}
	project.From, project.Until, r.FromAbsent, r.UntilAbsent = from, from, !hasFrom, true
	if r.Errors == nil {
		r.Scenario = project
	}
}
