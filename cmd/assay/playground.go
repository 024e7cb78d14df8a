package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay/assay/wasm/playground"
)

// noModule is the value of --module that has this process grade.
const noModule = "none"

func playgroundCommand() *cobra.Command {
	var listen, export, module string
	cmd := &cobra.Command{
		Use:   "playground [SUITE]",
		Short: "Write and debug a suite in the browser",
		Long: "Write and debug a suite in the browser. Grading runs in the page, or in this process if the build has no WebAssembly module. " +
			"Judges are asked through this process, with the keys in its environment.",
		Example: "  assay playground\n  assay playground suite.yaml\n  assay playground --export site",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			suite := ""
			if len(args) > 0 {
				suite = args[0]
			}
			p, err := playground.New(suite)
			if err == nil && module == noModule {
				err = p.UseModule("")
			} else if err == nil && module != "" {
				err = p.UseModule(module)
			}
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("export") {
				return exportPlayground(p, export)
			}
			return serveHTTP(cmd.Context(), listen, p.Path(), p)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8090", "serve on `ADDR`")
	cmd.Flags().StringVar(&export, "export", "", "write a static site to `DIR`, with the suite and its cases if one is named")
	cmd.Flags().StringVar(&module, "module", "", "grade in the page with this version's WebAssembly module from `FILE`, or with none in this process")
	cmd.MarkFlagsMutuallyExclusive("listen", "export")
	return cmd
}

func exportPlayground(p *playground.Playground, dir string) error {
	if err := p.Export(dir); err != nil {
		return err
	}
	message := fmt.Sprintf("The playground is in %s. Any static host can serve it.\n", dir)
	if !p.HasModule() {
		message += "It shows the graded cases, and cannot grade again: that needs a release's binary, or its assay.wasm as --module.\n"
	}
	_, err := fmt.Print(message)
	return err
}
