//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/chromedp/chromedp"
)

// view times `assay view` as a person sees it, in a browser that is already open.
func (b bench) view() error {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	browser, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	tab, closeTab := chromedp.NewContext(browser)
	defer closeTab()
	if err := chromedp.Do(tab, chromedp.EmulateViewport(1360, 850)); err != nil {
		return err
	}
	fmt.Println("assay view on the standard workload, in Chromium")
	return errors.Join(
		// The first phrase is in no case, and the last in half of them.
		b.viewRows(tab, standardRows, "no such phrase", "пароль", "the"),
		b.viewRows(tab, 10*standardRows, "no such phrase"),
	)
}

func (b bench) viewRows(tab context.Context, rows int, searches ...string) error {
	if err := b.makeCases(rows); err != nil {
		return err
	}
	if _, err := b.grade(); err != nil {
		return err
	}
	viewer := exec.Command(b.assay, "view", "results", "--listen", "127.0.0.1:0")
	viewer.Dir = b.scratch
	said, err := viewer.StderrPipe()
	if err != nil {
		return err
	}
	start := time.Now()
	if err := viewer.Start(); err != nil {
		return err
	}
	defer func() { _, _ = viewer.Process.Signal(syscall.SIGTERM), viewer.Wait() }()
	tab, cancel := context.WithTimeout(tab, 2*time.Minute)
	defer cancel()
	var address string
	if _, err := fmt.Fscanf(said, "listening on %s\n", &address); err != nil {
		return fmt.Errorf("assay view gave no address: %w", err)
	}
	if err := chromedp.Do(tab, chromedp.Navigate(address)); err != nil {
		return err
	}
	if _, err := inPage(tab, `await until(() => document.querySelector('[data-id="case-0"]')?.textContent.includes("The correct answer"))`); err != nil {
		return err
	}
	fmt.Printf("  %d cases: the first screen after %.2f s", rows, time.Since(start).Seconds())
	if _, err := inPage(tab, `await fetch("runs/" + JSON.parse(document.getElementById("data").textContent)[0].id)`); err != nil {
		return err
	}
	fmt.Printf(", and all the files read after %.2f s\n", time.Since(start).Seconds())
	for _, search := range searches {
		start, cpu := time.Now(), cpuOf(viewer)
		found, err := inPage(tab, fmt.Sprintf(`location.hash = new URLSearchParams({search: %q});
			const total = () => document.querySelector(".total").textContent;
			await until(() => total() === "Loading…");
			await until(() => total() !== "Loading…");
			return total()`, search))
		if err != nil {
			return err
		}
		fmt.Printf("    search %-16q %5.2f s  %5.2f s CPU  %s\n", search, time.Since(start).Seconds(), (cpuOf(viewer) - cpu).Seconds(), found)
	}
	peak, err := peakOf(viewer)
	fmt.Printf("    the server's peak: %d MiB\n", peak>>20)
	return err
}

// inPage runs statements that may await until(condition).
func inPage(tab context.Context, statements string) (string, error) {
	const until = `const until = async (isMet) => { while (!isMet()) await new Promise((wake) => setTimeout(wake, 4)) };`
	return chromedp.Run(tab, chromedp.Evaluate[string]("(async () => {"+until+statements+"})().then(String)", chromedp.EvalAwaitPromise))
}
