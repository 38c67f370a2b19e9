"""What is built on an audit."""
