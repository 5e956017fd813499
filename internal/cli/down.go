package cli

import "github.com/spf13/cobra"

func (a *app) down() *cobra.Command {
	return &cobra.Command{
		Use:   "down",
		Short: "Stop the management plane",
		Long:  `Stops the plane and waits until it is gone. Its state stays, and clusters keep running.`,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := a.home()
			if err != nil {
				return err
			}
			switch wasRunning, err := home.Stop(cmd.Context()); {
			case err != nil:
				return err
			case wasRunning:
				a.sayf("The plane has stopped. Its state is kept in %s.", home)
			default:
				a.sayf("No plane is running in %s.", home)
			}
			return nil
		},
	}
}
