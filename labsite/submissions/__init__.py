"""What happens to every form that is sent: it is acted on once, or handed back to its page."""
