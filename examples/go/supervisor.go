package main

import (
	"cmp"
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
)

// By this type neverlost knows to deliver the run again under the same attempt.
var errShutdown = temporal.NewApplicationError("The worker shut down before the handler ended", "WorkerShutdown")

// supervisor heartbeats for every handler, and cuts it off at the end of a shutdown's grace period.
type supervisor struct {
	interceptor.WorkerInterceptorBase
	grace time.Duration
}

type supervised struct {
	interceptor.ActivityInboundInterceptorBase
	grace time.Duration
}

func (s *supervisor) InterceptActivity(
	_ context.Context, next interceptor.ActivityInboundInterceptor,
) interceptor.ActivityInboundInterceptor {
	return &supervised{interceptor.ActivityInboundInterceptorBase{Next: next}, s.grace}
}

func (s *supervised) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	handlerCtx, cutOff := context.WithCancelCause(ctx)
	defer cutOff(nil)
	ended := make(chan struct{})
	defer close(ended)
	go s.watch(ctx, ended, cutOff)

	result, err := s.Next.ExecuteActivity(handlerCtx, in)
	if context.Cause(handlerCtx) == errShutdown {
		return nil, errShutdown
	}
	return result, err
}

// A cancel arrives in the answer to a heartbeat, so these go on even with heartbeatTimeout "off".
func (s *supervised) watch(ctx context.Context, ended <-chan struct{}, cutOff context.CancelCauseFunc) {
	info := activity.GetInfo(ctx)
	beats := time.NewTicker(cmp.Or(info.HeartbeatTimeout, min(info.StartToCloseTimeout, time.Minute)) / 3)
	defer beats.Stop()
	stopping := activity.GetWorkerStopChannel(ctx)
	for {
		select {
		case <-beats.C:
			activity.RecordHeartbeat(ctx)
		case <-stopping:
			stopping = nil
			defer time.AfterFunc(s.grace, func() { cutOff(errShutdown) }).Stop()
		case <-ended:
			return
		}
	}
}
