package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/run/pastrun"
	"github.com/assay/assay/internal/run/viewer"
	"github.com/assay/assay/internal/system/origin"
)

func viewCommand() *cobra.Command {
	var listen string
	var options pastrun.Options
	cmd := &cobra.Command{
		Use:     "view FOLDER…",
		Short:   "Browse every case of a run; with several, side by side",
		Long:    "Browse every case of a run; with several, side by side. Stored replies are read from the run's data file, and shown only as they were graded.",
		Example: "  assay view results\n  assay view results-main results\n  assay view results --data moved/cases.jsonl",
		Args:    needs(1, -1, "name the output folder of a run"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !origin.IsLoopback(listen) {
				return fmt.Errorf("--listen is %q, and the viewer serves only this machine; give 127.0.0.1:PORT, and from elsewhere forward that port, as ssh -L does", listen)
			}
			v, err := viewer.Open(args, options)
			if err != nil {
				return err
			}
			defer v.Close()
			return serveHTTP(cmd.Context(), listen, v.Path(), v)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8091", "serve on `ADDR`, which must be a loopback address")
	cmd.Flags().StringArrayVar(&options.Data, "data", nil, "also look for the cases and replies in `FILE`, as when it has moved; may be repeated")
	cmd.Flags().StringVar(&options.Suite, "suite", "", "the run's `SUITE`, if it has moved or the folder does not say where its cases are")
	return cmd
}
