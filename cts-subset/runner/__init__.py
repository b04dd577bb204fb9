"""The conformance runner behind cts-subset/run."""
