"""Views, by what the user is doing."""
