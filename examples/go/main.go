// A neverlost worker on Temporal's Go SDK.
//
//	NEVERLOST_API_KEY=$(cat .neverlost/api.key) go -C examples/go run .
package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
)

// Run is a handler's one argument.
type Run[Payload any] struct {
	RunID          string  `json:"runId"`
	IdempotencyKey string  `json:"idempotencyKey"`
	Attempt        int     `json:"attempt"`
	ScheduledAt    string  `json:"scheduledAt"`
	Payload        Payload `json:"payload"`
}

type Cart struct {
	CartID int `json:"cartId"`
}

type Settlement struct {
	Seconds float64 `json:"seconds"`
}

func expireCart(_ context.Context, run Run[Cart]) (map[string]any, error) {
	if run.Payload.CartID == 0 {
		return nil, temporal.NewNonRetryableApplicationError("payload.cartId is missing", "BadPayload", nil)
	}
	// A run can be delivered twice. Store the key with the effect, and skip a key that is stored already.
	return map[string]any{"expired": run.Payload.CartID, "idempotencyKey": run.IdempotencyKey}, nil
}

func settle(ctx context.Context, run Run[Settlement]) (map[string]any, error) {
	fmt.Println("Settling", run.ScheduledAt)
	// Stands for long work. Give ctx to whatever you call, and return its error.
	select {
	case <-time.After(time.Duration(cmp.Or(run.Payload.Seconds, 1) * float64(time.Second))):
		return map[string]any{"settled": run.ScheduledAt}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func missingHandler(ctx context.Context, _ converter.EncodedValues) (any, error) {
	name := activity.GetInfo(ctx).ActivityType.Name
	return nil, fmt.Errorf("No handler %q on this worker. Add it to every worker of queue %q.", name, queue)
}

var (
	gateway = cmp.Or(os.Getenv("NEVERLOST_GATEWAY"), "127.0.0.1:7244")
	queue   = cmp.Or(os.Getenv("NEVERLOST_QUEUE"), "default")
)

func main() {
	grace, err := time.ParseDuration(cmp.Or(os.Getenv("GRACE_SECONDS"), "20") + "s")
	if err != nil {
		log.Fatalf("GRACE_SECONDS must be a number: %v", err)
	}

	// Unless told otherwise, Temporal's SDKs turn TLS on when they are given a key.
	connection := client.ConnectionOptions{TLSDisabled: true}
	address, isTLS := strings.CutPrefix(gateway, "https://")
	if isTLS {
		connection = client.ConnectionOptions{TLS: &tls.Config{}}
	}
	c, err := client.Dial(client.Options{
		HostPort:          address,
		Credentials:       client.NewAPIKeyStaticCredentials(os.Getenv("NEVERLOST_API_KEY")),
		ConnectionOptions: connection,
		Logger:            slog.Default(),
	})
	if err != nil {
		log.Fatalf("Cannot use the gateway at %s. Check NEVERLOST_GATEWAY and NEVERLOST_API_KEY.\n%v", gateway, err)
	}
	defer c.Close()

	w := worker.New(c, queue, worker.Options{
		// The gateway serves activities only.
		DisableWorkflowWorker:              true,
		MaxConcurrentActivityExecutionSize: 1000,
		MaxConcurrentActivityTaskPollers:   50,
		// Otherwise heartbeats are held back for 80% of the timeout.
		MaxHeartbeatThrottleInterval: 100 * time.Millisecond,
		// Longer than the grace period, so that handlers which were cut off can still be reported.
		WorkerStopTimeout: grace + 5*time.Second,
		Interceptors:      []interceptor.WorkerInterceptor{&supervisor{grace: grace}},
	})
	w.RegisterActivityWithOptions(expireCart, activity.RegisterOptions{Name: "expireCart"})
	w.RegisterActivityWithOptions(settle, activity.RegisterOptions{Name: "settle"})
	w.RegisterDynamicActivity(missingHandler, activity.DynamicRegisterOptions{})

	interrupt := worker.InterruptCh()
	fmt.Printf("polling queue %q at %s\n", queue, gateway)
	if err := w.Run(interrupt); err != nil {
		log.Fatal(err)
	}
}
