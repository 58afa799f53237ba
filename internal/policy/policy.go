// Package policy compiles, checks and evaluates Rego policies. It holds no access rule.
package policy

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// decisionDeadline stops a runaway rule. A decision takes microseconds; the
// margin keeps a busy machine from turning a good policy into refusals.
const decisionDeadline = time.Second

var decisionTerm = ast.MustParseTerm(decisionQuery)

// Policy is one compiled revision. It never changes and is safe for concurrent use.
type Policy struct {
	query    rego.PreparedEvalQuery
	revision string
	deadline time.Duration

	program *program
	store   storage.Store
	reads   part
	// usersForAll tells users apart only as far as a decision goes that never reads an object's id or name.
	users, usersForAll     classifier
	questions, comparisons *summarizer
	cache                  atomic.Pointer[cache]

	readsEnvironment, namesHistory bool
}

func newPolicy(query rego.PreparedEvalQuery, revision string, compiler *ast.Compiler, store storage.Store) *Policy {
	rules := &program{compiler: compiler, ruleReads: map[*ast.Rule]part{}}
	return &Policy{
		query: query, revision: revision, deadline: decisionDeadline, program: rules, store: store, reads: rules.reads(decisionTerm),
		users: rules.newClassifier(0), usersForAll: rules.newClassifier(identityPart),
		questions: rules.newSummarizer(identityPart|requestPart, userPart, 0), comparisons: rules.newComparisons(),
		readsEnvironment: rules.readsEnvironment(), namesHistory: rules.names(string(ReadHistory)),
	}
}

// Revision names the policy's content in audit records and cache keys.
func (p *Policy) Revision() string { return p.revision }

// ReadsIdentity reports whether a rule may depend on an object's id or name.
// When none can, one decision serves all objects of a type in a zone.
func (p *Policy) ReadsIdentity() bool { return p.reads&identityPart != 0 }

// NamesHistory reports whether the Rego names the action read_history. If not, there is no history.
func (p *Policy) NamesHistory() bool { return p.namesHistory }

// outOfScope refuses what the policy's authors did not think of. A rule that hides a zone by its id
// would miss that zone's copy in another environment, and one that allows any action would open the past.
func (p *Policy) outOfScope(q Question) *Decision {
	switch {
	case q.Object.Environment != "" && !p.readsEnvironment:
		return &Decision{Outcome: NotFound, Reason: "policyNeverReadsEnvironment"}
	case q.Action == ReadHistory && !p.namesHistory:
		return &Decision{Outcome: NotFound, Reason: "policyNeverNamesHistory"}
	}
	return nil
}

func (p *Policy) logScope(log *slog.Logger) {
	if !p.readsEnvironment {
		log.Warn("only the default environment is shown, because the policy never reads input.object.environment", "policy", p.revision)
	}
	if !p.namesHistory {
		log.Warn("no history is shown, because the policy never names the action read_history", "policy", p.revision)
	}
}

// Decide evaluates data.qie.decision. Whatever goes wrong gives NotFound with Fault set.
func (p *Policy) Decide(in Input) Decision {
	if refusal := p.outOfScope(in.question()); refusal != nil {
		return *refusal
	}
	return p.evaluate(in.value())
}

func (p *Policy) evaluate(input ast.Value, options ...rego.EvalOption) (d Decision) {
	defer func() {
		if cause := recover(); cause != nil {
			d = fault(fmt.Sprint("evaluation panicked: ", cause))
		}
	}()
	// A timer is cheaper than the goroutine with which OPA would watch a context.
	cancel := topdown.NewCancel()
	defer time.AfterFunc(p.deadline, cancel.Cancel).Stop()

	results, err := p.query.Eval(context.Background(), append(options,
		rego.EvalParsedInput(input),
		rego.EvalExternalCancel(cancel),
		rego.EvalMetrics(metrics.NoOp()),
		rego.EvalGenerateJSON(keepValue),
	)...)
	switch {
	case cancel.Cancelled():
		d = fault(fmt.Sprint("no decision within ", p.deadline))
		d.TimedOut = true
		return d
	case err != nil:
		return fault("evaluation failed: " + err.Error())
	case len(results) == 0:
		return fault(decisionQuery + " is undefined")
	}
	result, _ := results[0].Expressions[0].Value.(ast.Value)
	if d, err = parseDecision(result); err != nil {
		return fault("malformed decision: " + err.Error())
	}
	return d
}

// keepValue stands in for OPA's conversion of a result to JSON.
func keepValue(term *ast.Term, _ *rego.EvalContext) (any, error) { return term.Value, nil }
