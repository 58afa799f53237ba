package policy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// summarizer evaluates all that a policy can learn from one side of the input, the user or the
// question, within a zone. It is made of the policy's own expressions. For the rule
//
//	withheld if { startswith(input.object.name, "Tox"); not administrator }
//
// a question's summary says whether the name starts so, and a user's whether they are an administrator.
// Two inputs whose summaries are equal on both sides get the same decision, so one is made for both.
type summarizer struct {
	// query gives a variable the value of each of some comprehensions. Those values are the summary.
	query ast.Body
	// isOff says that the policy cannot be summarized, so that only equal inputs are alike.
	isOff atomic.Bool
}

// newSummarizer covers an evaluation up to where it first reads one of the parts in stop, if any.
func (p *program) newSummarizer(side, other, stop part) *summarizer {
	s := &summarizer{}
	if p.reads(decisionTerm)&replaced != 0 {
		s.isOff.Store(true)
		return s
	}
	visited := map[*ast.Rule]bool{}
	var follow func(node ast.Node)
	follow = func(node ast.Node) {
		found, _ := refs(node)
		for _, ref := range found {
			if partOf(ref)&side != 0 {
				s.addDocument(ref)
			}
			for _, rule := range p.rulesAt(ref) {
				if visited[rule] || p.ruleReads[rule]&side == 0 {
					continue
				}
				visited[rule] = true
				steps := p.split(rule, other)
				if at := slices.IndexFunc(steps, func(each step) bool { return readsItself(each.node)&stop != 0 }); at >= 0 {
					steps = append(steps[:at], step{node: ast.BooleanTerm(true), before: steps[at].before})
				}
				s.addSteps(p, steps, side)
				for _, each := range steps {
					follow(each.node)
				}
			}
		}
	}
	follow(decisionTerm)
	return s
}

// newComparisons summarizes a whole input by the rules in which an object's id or name first meets the
// user. Every other rule learns of the id and name through these alone.
func (p *program) newComparisons() *summarizer {
	s := &summarizer{}
	s.isOff.Store(p.reads(decisionTerm)&replaced != 0)
	visited := map[*ast.Rule]bool{}
	var follow func(rule *ast.Rule)
	follow = func(rule *ast.Rule) {
		if visited[rule] || p.ruleReads[rule]&identityPart == 0 {
			return
		}
		visited[rule] = true
		var used []*ast.Rule
		found, _ := refs(rule)
		for _, ref := range found {
			used = append(used, p.rulesAt(ref)...)
		}
		bringsIdentity := func(other *ast.Rule) bool {
			return p.ruleReads[other]&identityPart != 0 && (p.ruleReads[other]&userPart == 0 || len(other.Head.Args) > 0)
		}
		if readsItself(rule)&identityPart != 0 || slices.ContainsFunc(used, bringsIdentity) {
			s.addDocument(rule.Ref())
			return
		}
		for _, other := range used {
			follow(other)
		}
	}
	for _, rule := range p.rulesAt(decisionTerm.Value.(ast.Ref)) {
		follow(rule)
	}
	return s
}

// classifier summarizes a user in two parts, of which the first is the same in every zone.
type classifier struct{ anywhere, inZone *summarizer }

func (p *program) newClassifier(stop part) classifier {
	whole, c := p.newSummarizer(userPart, identityPart|requestPart, stop), classifier{&summarizer{}, &summarizer{}}
	c.inZone.isOff.Store(whole.isOff.Load())
	for _, assignment := range whole.query {
		if set := assignment.Operand(1); p.reads(set)&zonePart != 0 {
			c.inZone.add(set)
		} else {
			c.anywhere.add(set)
		}
	}
	return c
}

// addSteps adds, for each step, the values with which this side's expressions arrive at it.
func (s *summarizer) addSteps(p *program, steps []step, side part) {
	needed := ast.NewVarSet()
	for _, each := range steps {
		needed.Update(variables(each.node, false))
	}
	for _, each := range steps {
		var parts part
		for _, expr := range each.before {
			parts |= p.reads(expr)
		}
		if parts&side == 0 {
			continue
		}
		var values []*ast.Term
		for _, name := range each.bound.Intersect(needed).Sorted() {
			values = append(values, ast.NewTerm(name))
		}
		s.add(setOf(ast.ArrayTerm(values...), each.before))
	}
}

// addDocument adds the whole value, if there is one, that a reference leads into.
func (s *summarizer) addDocument(ref ast.Ref) {
	value := ast.VarTerm("value")
	s.add(ast.SetComprehensionTerm(value, ast.NewBody(ast.Equality.Expr(value, ast.NewTerm(ref.GroundPrefix())))))
}

func (s *summarizer) add(set *ast.Term) {
	if !slices.ContainsFunc(s.query, func(known *ast.Expr) bool { return known.Operand(1).Equal(set) }) {
		s.query.Append(ast.Equality.Expr(ast.VarTerm("result$"+strconv.Itoa(len(s.query))), set))
	}
}

// setOf is the set of a term's values wherever the expressions hold.
func setOf(term *ast.Term, exprs ast.Body) *ast.Term {
	return ast.SetComprehensionTerm(term, ast.NewBody(append(exprs.Copy(), ast.NewExpr(ast.BooleanTerm(true)))...))
}

// summary is the hash of a summary.
type summary [sha256.Size]byte

// summarize falls back on the input itself where an expression fails that the policy might never reach.
func (p *Policy) summarize(s *summarizer, input ast.Value) summary {
	if !s.isOff.Load() {
		values, err := p.valuesOf(s.query, input)
		if err == nil {
			return sha256.Sum256([]byte(ast.NewArray(values...).String()))
		}
		if topdown.IsCancel(err) {
			s.isOff.Store(true)
		}
	}
	return sha256.Sum256([]byte(input.String()))
}

// valuesOf evaluates a summarizer's query over the policy's rules. It skips nothing, so that it meets
// every error that the policy could.
func (p *Policy) valuesOf(query ast.Body, input ast.Value) (values []*ast.Term, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("evaluation panicked: %v", cause)
		}
	}()
	cancel := topdown.NewCancel()
	defer time.AfterFunc(p.deadline, cancel.Cancel).Stop()

	if len(query) == 0 {
		return nil, nil
	}
	ctx := context.Background()
	err = storage.Txn(ctx, p.store, storage.TransactionParams{}, func(txn storage.Transaction) error {
		return topdown.NewQuery(query).WithCompiler(p.program.compiler).WithStore(p.store).WithTransaction(txn).WithInput(ast.NewTerm(input)).
			WithCancel(cancel).WithMetrics(metrics.NoOp()).WithStrictBuiltinErrors(true).WithIndexing(false).WithEarlyExit(false).
			Iter(ctx, func(found topdown.QueryResult) error {
				for _, assignment := range query {
					values = append(values, found[assignment.Operand(0).Value.(ast.Var)])
				}
				return nil
			})
	})
	return values, err
}
