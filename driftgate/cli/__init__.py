"""The command line: options, output and the error handler."""
