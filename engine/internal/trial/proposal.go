package trial

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Verdict is the result of verifying a proposal by simulation.
type Verdict string

// The verdicts. VerdictInfo marks an informational result, which is not verified.
const (
	VerdictPassed  Verdict = "holds"
	VerdictPartial Verdict = "partly"
	VerdictFailed  Verdict = "fails"
	VerdictInfo    Verdict = "remark"
)

// Proposal is a suggested change or command, with the result of simulating it.
type Proposal struct {
	Title   message.Message
	Verdict Verdict
	// Code contains the Python lines or shell commands to copy.
	Code  string
	Notes []message.Message
	// Exceptions lists the days on which the result differs from the request.
	Exceptions []message.Message
	Table      *Table
	// Verification describes what was simulated.
	Verification message.Message
	// Applied is the scenario with the proposal applied, or nil.
	Applied *scenario.Scenario
	// Previews contains the user's templates, rendered before and after the proposal is applied.
	Previews []Preview
	// DisplayZone is a time zone to display once the proposal is applied, or nil.
	DisplayZone *tz.Zone
}

// Table is tabular detail of a proposal. Each cell is a string or a message.Message.
type Table struct {
	Header []any
	Rows   [][]any
}

// AddNote appends m to p.Notes.
func (p *Proposal) AddNote(m message.Message) { p.Notes = append(p.Notes, m) }

// NewEmptyResult returns the result of a request for which there is no proposal, with reason as its title.
func NewEmptyResult(reason message.Message) []Proposal {
	return []Proposal{{Title: reason, Verdict: VerdictInfo}}
}
