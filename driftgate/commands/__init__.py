"""What is built on an audit. A small command is here whole, and a large one has its options and output in `cli/`."""
