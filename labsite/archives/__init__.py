"""An experiment as one zip file, for readers and for other labs."""
