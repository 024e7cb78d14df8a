package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay/assay/wasm/playground"
)

func playgroundCommand() *cobra.Command {
	var listen, export string
	cmd := &cobra.Command{
		Use:     "playground [SUITE]",
		Short:   "Write and debug a suite in the browser",
		Long:    "Write and debug a suite in the browser. Grading runs in the page. Judges are asked through this process, with the keys in its environment.",
		Example: "  assay playground\n  assay playground suite.yaml\n  assay playground --export site",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := playground.New(append(args, "")[0])
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("export") {
				return serveHTTP(cmd.Context(), listen, p)
			}
			if err = p.Export(export); err == nil {
				_, err = fmt.Printf("The playground is in %s. Any static host can serve it.\n", export)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8090", "serve on `ADDR`")
	cmd.Flags().StringVar(&export, "export", "", "write a static site to `DIR`, with the suite and its cases if one is named")
	cmd.MarkFlagsMutuallyExclusive("listen", "export")
	return cmd
}
