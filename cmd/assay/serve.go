package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/server"
	"github.com/assay/assay/internal/team/store"
)

func serveCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the store in ASSAY_HOME to a team, with its console",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := store.Open(cmd.Context(), server.Home())
			if err != nil {
				return err
			}
			defer s.Close()
			if keys, err := s.Keys(cmd.Context()); err == nil && len(keys) == 0 {
				fmt.Fprintln(os.Stderr, "Every call needs a key, and there is none yet. Make one here with `assay keys create --scopes admin`.")
			}
			return serveHTTP(cmd.Context(), listen, "", server.New(s, api.Server, printError))
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8070", "serve on `ADDR`")
	return cmd
}

func keysCommand() *cobra.Command {
	list := listCommand("List the keys, without their secrets", "keys", "id\tname\tscopes\tdatasets\tagents\tmade\t", func(k api.Key) []string {
		state := ""
		if k.Revoked {
			state = "revoked"
		}
		return []string{strings.Join([]string{
			k.ID, report.Inert(k.Name), strings.Join(k.Scopes, ","), cmp.Or(report.Some(k.Datasets), "any"), cmp.Or(report.Some(k.Agents), "any"),
			k.Created.Format(time.DateOnly), state,
		}, "\t")}
	})
	revoke := &cobra.Command{
		Use:   "revoke ID",
		Short: "End a key's use at once",
		Args:  needs(1, 1, "name one key, by its id or its secret"),
		RunE: withStore(func(ctx context.Context, client *api.Client, args []string) error {
			key, err := api.Call[api.Key](ctx, client, api.Request{Method: http.MethodDelete, Path: "keys/" + url.PathEscape(store.KeyID(args[0]))})
			if err == nil {
				_, err = fmt.Printf("The key %s is revoked.\n", key.ID)
			}
			return err
		}),
	}
	return group("keys", "Manage the server's keys", createKeyCommand(), list, revoke)
}

func createKeyCommand() *cobra.Command {
	var key api.Key
	cmd := &cobra.Command{
		Use:     "create --scopes A,B",
		Short:   "Make a key, and print it this once",
		Example: "  assay keys create --scopes evals:read,ci:write --datasets support --agents support-bot",
		Args:    cobra.NoArgs,
	}
	cmd.RunE = withStore(func(ctx context.Context, client *api.Client, _ []string) error {
		// An empty variable in a script must not lift a restriction.
		if cmd.Flags().Changed("datasets") && len(key.Datasets) == 0 || cmd.Flags().Changed("agents") && len(key.Agents) == 0 {
			return errors.New("a restriction is empty; list names, or leave it out to allow any")
		}
		made, err := api.Call[api.Key](ctx, client, api.Request{Method: http.MethodPost, Path: "keys", Body: api.JSON(key), Once: true})
		if err == nil {
			_, err = fmt.Println(made.Secret)
		}
		return err
	})
	cmd.Flags().StringSliceVar(&key.Scopes, "scopes", nil, "what the key may do, of "+strings.Join(api.Scopes, ", "))
	cmd.Flags().StringSliceVar(&key.Datasets, "datasets", nil, "the only datasets that it may use")
	cmd.Flags().StringSliceVar(&key.Agents, "agents", nil, "the only agents whose sessions it may record or read")
	cmd.Flags().StringVar(&key.Name, "name", "", "what it is for")
	return cmd
}
