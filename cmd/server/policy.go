package main

import (
	"context"
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
	"qie-mcp/internal/policy/source"
	"qie-mcp/internal/visibility"
	"qie-mcp/internal/visibility/review"
)

// reviewer holds the settings of the policy commands.
type reviewer struct {
	*app
	policy source.Config
	groups []string
	// inForce names the policy that was loaded.
	inForce string
	asJSON  bool
}

func newPolicyCommand(a *app) *cobra.Command {
	r := &reviewer{app: a}
	group := newGroup("policy", "Review what a policy does on the real database", r.explainCommand(), r.accessCommand(), r.diffCommand())
	flags := group.PersistentFlags()
	addPolicyFlags(flags, &r.policy)
	flags.StringArrayVar(&r.groups, "group", nil, "OIDC `group` that users are taken to be in; may be repeated")
	flags.BoolVar(&r.asJSON, "json", false, "print JSON")
	return group
}

func (r *reviewer) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain USER ACTION TYPE [OBJECT]",
		Short: "Show why one decision comes out as it does",
		Long: `Show one decision's input, outcome and reason, and the rules that fired.

ACTION is list, read, read_script, read_content or read_history. OBJECT is an id or a name; for list, a zone's.`,
		Example: `  qie-mcp policy explain lab-analyst read channel "ADT In"`,
		Args:    withUsage(cobra.RangeArgs(3, 4)),
		RunE: func(cmd *cobra.Command, args []string) error {
			question := review.Question{User: args[0], Action: policy.Action(args[1]), Type: catalog.Type(args[2])}
			if len(args) == 4 {
				question.Object = args[3]
			}
			return r.withReview(cmd, func(site *review.Site) error {
				explained, err := site.Explain(question)
				if err != nil {
					return err
				}
				if r.asJSON {
					return printSafeJSON(cmd.OutOrStdout(), explained)
				}
				return printExplanation(cmd.OutOrStdout(), explained)
			})
		},
	}
}

func (r *reviewer) accessCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "access [USER...]",
		Short: "Show who can read what: counts by zone, or with --json every object",
		RunE: func(cmd *cobra.Command, names []string) error {
			return r.withReview(cmd, func(site *review.Site) error {
				users, err := site.Access(cmd.Context(), names)
				if err != nil {
					return err
				}
				if r.asJSON {
					return printAccessJSON(cmd.OutOrStdout(), r.inForce, users)
				}
				return printAccess(cmd.OutOrStdout(), r.inForce, users)
			})
		},
	}
}

func (r *reviewer) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "diff CANDIDATE",
		Short:   "Show who would gain or lose what under a candidate policy; fail if anyone gains",
		Example: "  qie-mcp policy diff site.tar.gz",
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			candidate, err := r.load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return r.withReview(cmd, func(site *review.Site) error {
				changes, err := site.Diff(cmd.Context(), candidate)
				if err != nil {
					return err
				}
				if r.asJSON {
					return errors.Join(printSafeJSON(cmd.OutOrStdout(), changes), refuseGains(changes))
				}
				return errors.Join(printChanges(cmd.OutOrStdout(), changes), say(cmd.OutOrStdout(), "Compared with: %s", r.inForce), refuseGains(changes))
			})
		},
	}
}

func refuseGains(changes []review.Change) error {
	for _, change := range changes {
		if len(change.Gains) > 0 {
			return errors.New("the candidate widens access")
		}
	}
	return nil
}

func (r *reviewer) load(ctx context.Context, location string) (*policy.Policy, error) {
	if location == "" { // A key may be there for the candidate alone.
		return policy.Builtin()
	}
	r.policy.Log = r.log
	opened, err := source.Open(ctx, r.policy.At(location))
	if err != nil {
		return nil, err
	}
	return opened.Current(), nil
}

func (r *reviewer) withReview(cmd *cobra.Command, work func(*review.Site) error) error {
	ctx := cmd.Context()
	debug.SetGCPercent(400) // Rego makes much garbage beside a small heap. Collecting it less often saves a fifth of the time.
	inForce, err := r.load(ctx, r.policy.Location)
	if err != nil {
		return err
	}
	r.inForce = choose(r.policy.Location == "", "the built-in one, since no --policy was given", "the one given by --policy") + "; revision " + inForce.Revision()
	return r.withSite(ctx, func(opened *visibility.Site) error {
		site, err := review.NewSite(opened, inForce, r.groups)
		if err != nil {
			return err
		}
		if show, erase := progressLine(cmd.ErrOrStderr()); show != nil {
			site.Progress = func(done, all int) {
				if show("users", done, all); done == all {
					erase()
				}
			}
		}
		return work(site)
	})
}
