package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"qie-mcp/internal/store"
)

func newRoleCommand(a *app) *cobra.Command {
	return newGroup("role", "Add, remove and list roles, and change who has them",
		newRoleAddCommand(a),
		newRemoveCommand(a, "ROLE", "Delete a role, with its permissions and memberships", (*store.Writer).RemoveRole),
		newMembershipCommand(a, "join", "Give a user a role", (*store.Writer).Join, "now has", "already had"),
		newMembershipCommand(a, "leave", "Take a role from a user; no file gives it back until join", (*store.Writer).Leave, "no longer has", "did not have"),
		newRoleListCommand(a))
}

func newRoleAddCommand(a *app) *cobra.Command {
	var administrator bool
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Add a role",
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE: a.runWrite(func(ctx context.Context, writer *store.Writer, args []string) (string, error) {
			id, err := writer.AddRole(ctx, args[0], administrator)
			return fmt.Sprintf("Added %s, with the id %s. Next: qie-mcp role join %[2]s USER", args[0], id), err
		}),
	}
	cmd.Flags().BoolVar(&administrator, "admin", false, "make the role's users administrators")
	return cmd
}

func newMembershipCommand(a *app, verb, short string, change func(w *store.Writer, ctx context.Context, role, user string) (bool, error), did, didNot string) *cobra.Command {
	return &cobra.Command{
		Use:   verb + " ROLE USER",
		Short: short,
		Args:  withUsage(cobra.ExactArgs(2)),
		RunE: a.runWrite(func(ctx context.Context, writer *store.Writer, args []string) (string, error) {
			changed, err := change(writer, ctx, args[0], args[1])
			return fmt.Sprintf("%s %s the role %s.", args[1], choose(changed, did, didNot), args[0]), err
		}),
	}
}

func newRoleListCommand(a *app) *cobra.Command {
	return newListCommand(a, "List roles, with their users and permissions", (*store.Writer).Roles,
		[]string{"NAME", "ID", "ADMIN", "USERS", "PERMISSIONS"}, func(r store.Role) []string {
			return []string{r.Name, r.ID, choose(r.Administrator, "yes", "no"), strings.Join(r.Users, ", "), strings.Join(r.Grants, ", ")}
		})
}
