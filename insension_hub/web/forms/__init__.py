"""The forms through which every key of the rules can be set."""
