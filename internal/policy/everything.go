package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"qie-mcp/internal/catalog"
)

const (
	// unheardOf is no object's id, name or zone, since PostgreSQL cannot store it.
	unheardOf = "\x00"
	// maxCases bounds the decisions of one type's proof.
	maxCases = 2000
)

// ReadsEverything reports whether the policy provably lets the user read every object that any zone
// could hold. It looks at no object, so its answer cannot tell whether one is hidden.
//
// The proof sets aside the rules that cannot hold for this user. If the others only compare an
// object's id, name, zone and environment for equality, then the values that they compare them with,
// and one more, are all the cases there are.
func (c *Caller) ReadsEverything(settings Settings) bool {
	for _, t := range catalog.Types {
		if !t.InZone() && t != catalog.Zone {
			continue
		}
		q := Question{Read, Object{Type: string(t), ID: unheardOf, Name: unheardOf, ZoneID: unheardOf, Environment: unheardOf, Exists: true}, settings}
		proof := caseSplit{policy: c.policy, input: q.valueFor(c.term), visited: map[*ast.Rule]bool{}, cases: []Question{q}}
		refuses := func(q Question) bool { return c.policy.Decide(q.About(c.user)).Outcome != Allow }
		if refuses(q) || c.policy.reads&replaced != 0 || !proof.follow(decisionTerm) || slices.ContainsFunc(proof.cases[1:], refuses) {
			return false
		}
	}
	return true
}

// caseSplit gathers the objects of one type that a policy can tell apart for one user.
type caseSplit struct {
	policy  *Policy
	input   ast.Value
	visited map[*ast.Rule]bool
	cases   []Question
}

const unknownParts = zonePart | identityPart

// follow reports false if some Rego, or a rule that it uses, does more with an object than compare it.
func (s *caseSplit) follow(node ast.Node) bool {
	program := s.policy.program
	found, _ := refs(node)
	for _, ref := range found {
		if partOf(ref)&unknownParts != 0 {
			return false
		}
		for _, rule := range program.rulesAt(ref) {
			if !s.visited[rule] && program.ruleReads[rule]&unknownParts != 0 && !s.followRule(rule) {
				return false
			}
		}
	}
	return true
}

func (s *caseSplit) followRule(rule *ast.Rule) bool {
	s.visited[rule] = true
	steps := s.policy.program.split(rule, unknownParts)
	if values, isKnown := s.values(ast.BooleanTerm(true), steps[len(steps)-1]); !isKnown || len(values) == 0 {
		return isKnown
	}
	return !slices.ContainsFunc(steps, func(each step) bool { return !s.addComparison(each) && !s.follow(each.node) })
}

func (s *caseSplit) values(term *ast.Term, at step) (values []*ast.Term, isKnown bool) {
	var one summarizer
	one.add(setOf(ast.VarTerm("$value"), append(slices.Clip(at.before), ast.Equality.Expr(ast.VarTerm("$value"), term))))
	sets, err := s.policy.valuesOf(one.query, s.input)
	if err != nil {
		return nil, false
	}
	return sets[0].Value.(ast.Set).Slice(), true
}

// addComparison adds the cases of a step that tests one field for equality with known values.
func (s *caseSplit) addComparison(at step) bool {
	expr, isExpr := at.node.(*ast.Expr)
	if !isExpr || !expr.IsEquality() {
		return false
	}
	field, other := expr.Operand(0), expr.Operand(1)
	if fieldIn(&Object{}, field) == nil {
		field, other = other, field
	}
	if fieldIn(&Object{}, field) == nil || s.policy.program.reads(other)&unknownParts != 0 || len(variables(other, false).Diff(at.bound)) > 0 {
		return false
	}
	values, isKnown := s.values(other, at)
	for _, q := range s.cases {
		if *fieldIn(&q.Object, field) != unheardOf {
			continue
		}
		for _, value := range values {
			if text, isText := value.Value.(ast.String); isText {
				if *fieldIn(&q.Object, field) = string(text); !slices.Contains(s.cases, q) {
					s.cases = append(s.cases, q)
				}
			}
		}
		if len(s.cases) > maxCases {
			return false
		}
	}
	return isKnown
}

// fieldIn returns the field of an object that a term names, or nil.
func fieldIn(object *Object, term *ast.Term) *string {
	return map[string]*string{
		"input.object.id": &object.ID, "input.object.name": &object.Name,
		"input.object.zoneId": &object.ZoneID, "input.object.environment": &object.Environment,
	}[term.String()]
}
