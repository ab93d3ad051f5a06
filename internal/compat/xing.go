package compat

import (
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/davit-operator/davit/internal/flagenv"
	"github.com/davit-operator/davit/internal/peer"
)

var xing = &Tool{
	Name:     "kubernetes-deployment-restart-controller",
	Title:    "xing's deployment restart controller",
	aliases:  []string{"xing"},
	extras:   append([]string{"leader-elect", "namespaces", "namespace-selector", "ignore-namespaces"}, restartFlags...),
	defaults: map[string]string{"restart-max-per-hour": "0", "leader-elect": "true"},
	bind:     bindXing,
}

func bindXing(flags *pflag.FlagSet) func(*Setup, environment) error {
	check, grace, verbose := decimal(500), decimal(5), decimal(0)
	flags.VarP(&check, "restart-check-period", "c", "restart only at multiples of this many `milliseconds` [$RESTART_CHECK_PERIOD]")
	flags.VarP(&grace, "restart-grace-period", "r", "merge the changes of this many `seconds` into one restart [$RESTART_GRACE_PERIOD]")
	flags.VarP(&verbose, "verbose", "v", "log `level`; 2 or more shows every decision [$VERBOSE]")
	ignored := flags.StringArray("ignored-errors", nil,
		"only log a refused patch whose error holds this `text`; repeatable [$IGNORED_ERRORS, split at ;]")

	return func(s *Setup, getenv environment) error {
		err := errors.Join(
			flagenv.Fill(flags.Lookup("restart-check-period"), "RESTART_CHECK_PERIOD", getenv),
			flagenv.Fill(flags.Lookup("restart-grace-period"), "RESTART_GRACE_PERIOD", getenv),
			flagenv.Fill(flags.Lookup("verbose"), "VERBOSE", getenv))
		if err != nil {
			return err
		}
		if check < 0 {
			return errors.New("restart-check-period is negative; give milliseconds, such as 500")
		}
		if list := getenv("IGNORED_ERRORS"); list != "" && !flags.Changed("ignored-errors") {
			*ignored = strings.Split(list, ";")
		}
		restart := &s.Config.Restart
		restart.GracePeriod = time.Duration(max(grace, 0)) * time.Second
		restart.MaxDelay = restart.GracePeriod // The window is fixed.
		restart.Peers.Xing = &peer.Xing{CheckPeriod: time.Duration(check) * time.Millisecond, IgnoredErrors: *ignored}
		// xing's role has no rule for Leases. Only someone who asks for an election is made to wait for one.
		s.Config.Leader.Optional = !flags.Changed("leader-elect")
		if verbose >= 2 {
			s.LogLevel = slog.LevelDebug
		}
		s.Listen = "0.0.0.0:10254"
		s.credentials = credentials{kubeconfig: homeKubeconfig(getenv), podFirst: true}
		return nil
	}
}

// decimal is an integer flag in which, unlike in pflag's, 010 is ten. As seconds, any of them fits a Duration.
type decimal int32

func (*decimal) Type() string     { return "int" }
func (d *decimal) String() string { return strconv.Itoa(int(*d)) }

func (d *decimal) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 32)
	if err == nil {
		*d = decimal(n)
	}
	return err
}
