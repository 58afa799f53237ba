package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// part is a set of parts of the input.
type part uint8

const (
	userPart part = 1 << iota
	// zonePart is the object's zone and environment.
	zonePart
	// identityPart is the object's id and name.
	identityPart
	// requestPart is the rest: the action, the settings, and the object's type and existence.
	requestPart
	// replaced marks a with, under which rules read something other than the input.
	replaced

	wholeInput = userPart | zonePart | identityPart | requestPart
)

var (
	environmentRef = ast.MustParseRef("input.object.environment")
	inputParts     = []struct {
		path ast.Ref
		part part
	}{
		{ast.MustParseRef("input.user"), userPart},
		{ast.MustParseRef("input.action"), requestPart},
		{ast.MustParseRef("input.settings"), requestPart},
		{ast.MustParseRef("input.object.type"), requestPart},
		{ast.MustParseRef("input.object.exists"), requestPart},
		{ast.MustParseRef("input.object.zoneId"), zonePart},
		{environmentRef, zonePart},
		{ast.MustParseRef("input.object.id"), identityPart},
		{ast.MustParseRef("input.object.name"), identityPart},
		{ast.MustParseRef("input.object"), wholeInput &^ userPart},
		{ast.InputRootRef, wholeInput},
	}
)

// partOf returns what a reference reads of the input itself.
func partOf(ref ast.Ref) part {
	for _, each := range inputParts {
		if ref.HasPrefix(each.path) {
			return each.part
		}
	}
	return 0
}

// readsItself returns the parts of the input that some Rego reads, not counting the rules that it uses.
func readsItself(node ast.Node) (parts part) {
	found, _ := refs(node)
	for _, ref := range found {
		parts |= partOf(ref)
	}
	return parts
}

// program is compiled Rego, in which imports and aliases are already full paths.
type program struct {
	compiler *ast.Compiler
	// ruleReads is filled for every rule that the decision can reach before anything else reads it.
	ruleReads map[*ast.Rule]part
}

// refs returns the references within some Rego, and whether it has a with.
func refs(node ast.Node) (found []ast.Ref, hasWith bool) {
	var visitor *ast.GenericVisitor
	visitor = ast.NewGenericVisitor(func(node any) (skipChildren bool) {
		switch node := node.(type) {
		case *ast.Head:
			visitor.Walk(node.Reference) // OPA's walk leaves this part of a head out.
		case *ast.With:
			hasWith = true
		case ast.Ref:
			found = append(found, node)
			for _, key := range node[1:] {
				visitor.Walk(key)
			}
			if _, isVariable := node[0].Value.(ast.Var); !isVariable {
				visitor.Walk(node[0])
			}
			return true
		case ast.Var:
			if node.Equal(ast.InputRootDocument.Value) || node.Equal(ast.DefaultRootDocument.Value) {
				found = append(found, ast.Ref{ast.NewTerm(node)})
			}
		}
		return false
	})
	visitor.Walk(node)
	return found, hasWith
}

// rulesAt returns the rules that a reference may evaluate, and each else among them.
func (p *program) rulesAt(ref ast.Ref) (rules []*ast.Rule) {
	if !ref.HasPrefix(ast.DefaultRootRef) {
		return nil
	}
	for _, rule := range p.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{IncludeHiddenModules: true}) {
		for ; rule != nil && !slices.Contains(rules, rule); rule = rule.Else {
			rules = append(rules, rule)
		}
	}
	return rules
}

// reads returns the parts of the input that some Rego may read, itself or through other rules.
func (p *program) reads(node ast.Node) (parts part) {
	found, hasWith := refs(node)
	if hasWith {
		parts = replaced
	}
	for _, ref := range found {
		parts |= partOf(ref)
		for _, rule := range p.rulesAt(ref) {
			if _, isKnown := p.ruleReads[rule]; !isKnown {
				p.ruleReads[rule] = p.reads(rule) // Rego has no recursion.
			}
			parts |= p.ruleReads[rule]
		}
	}
	return parts
}

// names reports whether any module holds a string. That includes the keys of paths.
func (p *program) names(text string) (found bool) {
	for _, module := range p.compiler.Modules {
		for _, rule := range module.Rules {
			ast.WalkTerms(rule, func(term *ast.Term) bool {
				found = found || ast.String(text).Equal(term.Value)
				return found
			})
		}
	}
	return found
}

// readsEnvironment reports whether any rule reads the object's environment, by its path or by its key.
func (p *program) readsEnvironment() bool {
	for _, module := range p.compiler.Modules {
		for _, rule := range module.Rules {
			found, _ := refs(rule)
			for _, ref := range found {
				isWhole := partOf(ref)&^userPart == wholeInput&^userPart
				if ref.HasPrefix(environmentRef) || isWhole && p.names("environment") {
					return true
				}
			}
		}
	}
	return false
}

// step is a part of a rule that cannot be evaluated without some parts of the input.
type step struct {
	// node is an expression, or the rule's head.
	node ast.Node
	// before holds the expressions before it that can be, and bound the variables that they bind.
	before ast.Body
	bound  ast.VarSet
}

// split returns the steps of a rule that need the unknown parts of the input, or a function's
// arguments. The last one is always its head.
func (p *program) split(rule *ast.Rule, unknown part) (steps []step) {
	var known ast.Body
	bound, dependent := ast.NewVarSet(), rule.Head.Args.Vars()
	for _, expr := range rule.Body {
		all := variables(expr, false)
		if p.reads(expr)&unknown == 0 && len(all.Intersect(dependent)) == 0 {
			known = append(known, expr)
			bound.Update(variables(expr, true))
			continue
		}
		steps = append(steps, step{expr, slices.Clip(known), bound.Copy()})
		dependent.Update(all.Diff(bound))
	}
	return append(steps, step{rule.Head, known, bound})
}

func variables(node ast.Node, skipClosures bool) ast.VarSet {
	visitor := ast.NewVarVisitor().WithParams(ast.VarVisitorParams{SkipRefCallHead: true, SkipClosures: skipClosures})
	visitor.Walk(node)
	if head, isHead := node.(*ast.Head); isHead {
		visitor.Walk(head.Ref()[1:])
	}
	return visitor.Vars().Diff(ast.ReservedVars)
}

// identityTracer notes whether an evaluation comes to anything that reads an object's id or name.
type identityTracer struct{ isRead bool }

func (*identityTracer) Enabled() bool               { return true }
func (*identityTracer) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (t *identityTracer) TraceEvent(event topdown.Event) {
	node := event.Node
	if rule, isRule := node.(*ast.Rule); isRule && event.Op == topdown.EnterOp {
		node = rule.Head
	} else if event.Op != topdown.EvalOp {
		return
	}
	t.isRead = t.isRead || readsItself(node)&identityPart != 0
}
