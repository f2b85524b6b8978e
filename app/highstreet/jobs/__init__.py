"""One plain function per pipeline step. Commands and DAG tasks both call these."""
