"""What all studies share: experiments, their runs, the work queue, share links and the pages around them."""
