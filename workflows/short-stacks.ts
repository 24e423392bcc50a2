// The SDK takes a stack trace for every promise in a workflow, and each frame costs CPU.
Error.stackTraceLimit = 3;
