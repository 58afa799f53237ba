package server

import (
	"net/http"
	"strings"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"qie-mcp/internal/auth"
	"qie-mcp/internal/auth/oidc"
)

// noOAuth is an OAuth error, since a client shows those to its user.
const noOAuth = `{"error":"invalid_request","error_description":"This server has no OAuth sign-in. ` +
	`Ask its administrator for a token from qie-mcp token create, and send it in the header Authorization: Bearer TOKEN."}`

// handleDiscovery tells clients where to get a token.
func (l *Listener) handleDiscovery(mux *http.ServeMux) {
	if l.verifier == nil {
		// Metadata must name a provider. A client that finds none tries these paths.
		for _, path := range []string{"/.well-known/", "/register", "/authorize", "/token"} {
			mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusNotFound, []byte(noOAuth)) })
		}
		return
	}
	metadata := mcpserver.NewProtectedResourceMetadataHandler(mcpserver.ProtectedResourceMetadataConfig{
		Resource: l.resource, AuthorizationServers: []string{l.verifier.Issuer}, ScopesSupported: l.verifier.Scopes(),
		BearerMethodsSupported: []string{"header"}, ResourceName: serverName,
	})
	const wellKnown = mcpserver.WellKnownProtectedResourcePath
	for path := range map[string]bool{wellKnown: true, wellKnown + mcpPath: true, mcpserver.ProtectedResourceMetadataPath(l.resource): true} {
		mux.Handle(path, metadata)
	}
}

// challenge answers a failed sign-in as RFC 6750 and RFC 9728 say.
func (l *Listener) challenge(w http.ResponseWriter, refusal *auth.Refusal) {
	parameters := []string{`realm="` + serverName + `"`}
	if l.verifier != nil {
		parameters = []string{`resource_metadata="` + l.origin() + mcpserver.ProtectedResourceMetadataPath(l.resource) + `"`}
		if scopes := l.verifier.Scopes(); len(scopes) > 0 {
			parameters = append(parameters, `scope="`+strings.Join(scopes, " ")+`"`)
		}
	}
	if refusal.Code != "" {
		parameters = append(parameters, `error="`+refusal.Code+`"`)
	}
	w.Header().Set("WWW-Authenticate", "Bearer "+strings.Join(parameters, ", "))
	if refusal.Code == oidc.InsufficientScope {
		http.Error(w, "The token was not granted this server's scope.", http.StatusForbidden)
	} else {
		http.Error(w, "Sign in with a valid bearer token.", http.StatusUnauthorized)
	}
}
