package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"qie-mcp/internal/auth"
	"qie-mcp/internal/auth/oidc"
	"qie-mcp/internal/server"
	"qie-mcp/internal/text/doc"
	"qie-mcp/internal/visibility"
)

func newTokenCheckCommand(a *app) *cobra.Command {
	var config server.HTTPConfig
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Say whether a token on standard input would sign in, and as whom",
		Long: `Read a token from standard input, and say whether serve would accept it with the same flags, as whom,
and if not what to change. The token is never printed. The exit status is 1 if it would not sign in.`,
		Example: "  qie-mcp token check --public-url https://qie.example.org/mcp --oidc-issuer https://login.example.org < token.txt",
		Args:    withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			verifier, err := config.Verifier()
			if err != nil {
				return err
			}
			token, err := readToken(cmd)
			if err != nil {
				return err
			}
			return a.withSite(cmd.Context(), func(site *visibility.Site) error {
				state, err := site.Current()
				if err != nil {
					return err
				}
				return checkToken(cmd, token, verifier, state)
			})
		},
	}
	addHTTPFlags(cmd.Flags(), &config)
	return cmd
}

// readToken takes a token as people have it: bare, after "Bearer", or in the provider's JSON answer.
func readToken(cmd *cobra.Command) (string, error) {
	var text []byte
	var err error
	if file, isFile := cmd.InOrStdin().(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		fmt.Fprintln(cmd.ErrOrStderr(), "Paste the token, which is not shown, and press Enter.")
		text, err = term.ReadPassword(int(file.Fd()))
	} else {
		// Windows PowerShell redirects in UTF-16.
		text, err = io.ReadAll(transform.NewReader(io.LimitReader(cmd.InOrStdin(), 8*oidc.MaxTokenBytes), unicode.BOMOverride(transform.Nop)))
	}
	if err != nil {
		return "", err
	}
	if answer, err := doc.Parse(text); err == nil {
		text = []byte(answer.Text + answer.Get("access_token").Text + answer.Get("accessToken").Text)
	}
	words := strings.Fields(string(text))
	for _, label := range []string{"Authorization:", "Bearer"} {
		if len(words) > 0 && strings.EqualFold(words[0], label) {
			words = words[1:]
		}
	}
	if len(words) != 1 {
		return "", errors.New("standard input must hold one token, on one line")
	}
	return words[0], nil
}

// checkToken takes a token along the server's own path.
func checkToken(cmd *cobra.Command, token string, verifier *oidc.Verifier, state visibility.State) error {
	out, claims := cmd.OutOrStdout(), oidc.UnverifiedClaims(token)
	caller := auth.Bearer(cmd.Context(), "Bearer "+token, verifier)
	account, err := caller.SignIn(state, state.Now)
	if refusal, isRefused := errors.AsType[*auth.Refusal](err); isRefused {
		return errors.Join(say(out, "Refused: %s.", refusal.Reason), say(out, "%s", advise(refusal, claims, verifier, state)),
			errors.New("the token would not sign in"))
	} else if err != nil {
		return fmt.Errorf("the token cannot be judged, so check --oidc-issuer and the network: %w", err)
	}
	if err := say(out, "Signs in as %s, with the id %s.", account.Name, account.ID); err != nil || claims.Kind == doc.Null {
		return err
	}
	if len(caller.Groups) > 0 {
		return say(out, "Groups, from the claim %s: %s", verifier.GroupsClaim, strings.Join(caller.Groups, ", "))
	}
	return say(out, "No groups in the claim %s. If the policy reads groups, give --oidc-groups-claim one of: %s", verifier.GroupsClaim, claimNames(claims))
}

func advise(refusal *auth.Refusal, claims doc.Value, verifier *oidc.Verifier, state visibility.State) string {
	switch {
	case refusal.Advice != "":
		return refusal.Advice + choose(strings.Contains(refusal.Advice, "-claim "), " Its claims are: "+claimNames(claims), "")
	case refusal.Reason == auth.DisabledUser:
		return "Run: qie-mcp user enable " + refusal.User
	case refusal.Reason != auth.UnknownUser && verifier == nil && claims.Kind != doc.Null:
		return "It is a provider's token. Give --oidc-issuer, as for serve."
	case refusal.Reason != auth.UnknownUser || verifier == nil:
		return "Make a new one with qie-mcp token create. A provider's token must be a JWT, not opaque."
	}
	for _, claim := range claims.Fields {
		if account := state.Accounts().BySubject[claim.Value.Text]; account != nil {
			return fmt.Sprintf("Its %s claim is the subject of %s. If users cannot edit that claim, give it as --oidc-user-claim.", claim.Name, account.Name)
		}
	}
	return fmt.Sprintf("No one user has the subject in its %s claim. Run: qie-mcp user add NAME --subject '%s'",
		verifier.UserClaim, strings.ReplaceAll(refusal.User, "'", `'\''`))
}

func claimNames(claims doc.Value) string {
	names := make([]string, len(claims.Fields))
	for i, claim := range claims.Fields {
		names[i] = claim.Name
	}
	return strings.Join(names, ", ")
}
