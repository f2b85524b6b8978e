"""The command line, the pipeline's jobs, the local stack and the demo."""
